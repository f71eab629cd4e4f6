//! The receiver's side of a message, from its first frame to its last.

use std::collections::VecDeque;

use mpj_xdev::Peer;
use slotmap::SlotMap;

use super::receive::Stage;
use super::{Matched, Receive, Sink, cost};
use crate::context::ContextId;
use crate::engine::State;
use crate::matching::{Pattern, Place};
use crate::request::{Completion, Product, Work};
use crate::session::Strays;
use crate::wire::{Header, Kind};
use crate::{Bytes, Request, Result, Status};

slotmap::new_key_type! {
    pub(crate) struct MessageId;
}

/// Who a message is for.
#[derive(Clone, Copy)]
enum Owner {
    /// It stands in its context's unexpected queue.
    Queue(Place),
    /// A matched probe has claimed it.
    Claim,
    Receive(Request),
    /// The rest of its payload is thrown away.
    Nobody,
}

/// A message that could not be delivered by the frame that began it.
pub(crate) struct Message {
    /// Its kind stays `Announce` until the payload has been asked for or has begun.
    pub header: Header,
    pub from: Peer,
    owner: Owner,
    /// Bytes of the payload that have arrived, or None before its first frame.
    arrived: Option<usize>,
    /// Room for the whole payload, while there is no direct sink for it.
    stash: Option<Bytes>,
    /// Whether it counts in `Inbox::held`.
    charged: bool,
}

impl Message {
    pub fn is_claimed(&self) -> bool {
        matches!(self.owner, Owner::Claim)
    }

    /// The header and the payload, once all of that is here.
    #[inline]
    pub fn whole(&self) -> Option<(&Header, &[u8])> {
        Some((&self.header, self.stash.as_deref().filter(|_| self.is_whole())?))
    }

    fn is_whole(&self) -> bool {
        self.arrived == Some(self.header.length())
    }
}

#[derive(Default)]
pub(crate) struct Inbox {
    pub messages: SlotMap<MessageId, Message>,
    /// The cost of the payloads that no receive has asked for.
    pub(super) held: usize,
    /// Announced messages that are small enough to buffer, once there is room.
    bufferable: VecDeque<MessageId>,
    pub strays: Strays,
}

impl State {
    /// Acts on one frame.
    #[inline]
    pub(crate) fn on_frame(&mut self, from: Peer, header: &mpj_xdev::Header, fragment: &[u8]) {
        let header = &Header::from_bytes(header);
        self.links[from].frames_received += 1;
        match header.kind {
            Kind::Eager | Kind::Announce => self.on_envelope(from, header, fragment),
            _ => self.on_follow_up(from, header, fragment),
        }
    }

    fn on_follow_up(&mut self, from: Peer, header: &Header, fragment: &[u8]) {
        let link = &mut self.links[from];
        match header.kind {
            Kind::Body => {
                link.arriving = link.known.remove(&header.serial);
                self.on_fragment(from, fragment);
            }
            Kind::Fragment => self.on_fragment(from, fragment),
            Kind::Credit => link.credit += header.length(),
            Kind::Ping => self.links.reply(from, Kind::Done, header.serial),
            Kind::Cancel => self.on_cancel(from, header.serial),
            _ => self.on_reply(from, header.kind, header.serial),
        }
    }

    #[inline]
    fn on_envelope(&mut self, from: Peer, header: &Header, fragment: &[u8]) {
        let receive = self.take_posted(header);
        let is_whole = header.kind == Kind::Eager && fragment.len() == header.length();
        if is_whole && receive.is_some_and(|request| self.deliver_whole(request, header, fragment))
        {
            self.links.refund(from, cost(fragment.len()));
            if header.serial != 0 {
                self.links.reply(from, Kind::Done, header.serial);
            }
        } else if receive.is_some()
            || !header.is_all_of(fragment)
            || !self.shelve(from, header, fragment)
        {
            self.admit(from, header, fragment, receive);
        }
    }

    /// Queues a whole message that wants no reply, if it has a context and there is room.
    #[inline(always)]
    fn shelve(&mut self, from: Peer, header: &Header, payload: &[u8]) -> bool {
        let context = self.contexts.table.get_mut(ContextId::from_bits(header.context));
        let (Some(context), Ok(stash)) = (context, Bytes::new(payload.len())) else {
            return false;
        };
        let unexpected = &mut context.queues(header.is_collective()).unexpected;
        let id = self.inbox.messages.insert_with_key(|id| Message {
            header: *header,
            from,
            owner: Owner::Queue(unexpected.push(header.pattern(), id)),
            arrived: Some(payload.len()),
            stash: Some(stash),
            charged: true,
        });
        self.inbox.messages[id].stash.iter_mut().for_each(|stash| stash.copy_from_slice(payload));
        self.inbox.held += cost(payload.len());
        true
    }

    /// Ends a queued message that is whole and wants no reply, now that it has been read.
    #[inline]
    pub(crate) fn consume(&mut self, id: MessageId) {
        self.dequeue(id);
        self.discharge(id);
        let Message { from, header, .. } = &self.inbox.messages[id];
        self.links.refund(*from, cost(header.length()));
        self.inbox.messages.remove(id);
        self.buffer_announced();
    }

    /// Takes a message out of its queue, if it is in one.
    #[inline]
    fn dequeue(&mut self, id: MessageId) {
        if let Message { header, owner: Owner::Queue(place), .. } = &self.inbox.messages[id] {
            let context = &mut self.contexts.table[ContextId::from_bits(header.context)];
            context.queues(header.is_collective()).unexpected.remove(*place);
        }
    }

    /// The common case, which needs no [`Message`]: one frame, for a receive that can take it.
    #[inline(always)]
    fn deliver_whole(&mut self, request: Request, header: &Header, payload: &[u8]) -> bool {
        let Some(Work::Receive(receive)) = self.requests.work(request) else {
            unreachable!("only receives are posted");
        };
        if receive.check(header).is_err() {
            return false;
        }
        let status = Status::of(header);
        if receive.sink.is_direct() {
            receive.sink.absorb(0, payload);
            self.requests.complete_with(request, || Ok(status.into()));
            return true;
        }
        let (Sink::Hold(shape), Ok(bytes)) = (&receive.sink, Bytes::new(payload.len())) else {
            return false;
        };
        let product = Product::Held(bytes, shape.clone());
        if let Some(Completion { product: Product::Held(bytes, _), .. }) =
            self.requests.complete_with(request, || Ok(Completion { status, product }))
        {
            bytes.copy_from_slice(payload);
        }
        true
    }

    /// The oldest posted receive that accepts `header`. Probes that are older still complete.
    #[inline]
    fn take_posted(&mut self, header: &Header) -> Option<Request> {
        let context = self.contexts.table.get_mut(ContextId::from_bits(header.context))?;
        let posted = &mut context.queues(header.is_collective()).posted;
        loop {
            let request = posted.take(header.pattern())?;
            match self.requests.work(request) {
                Some(Work::Receive(Receive { sink: Sink::Probe, .. })) => {
                    self.requests.complete(request, Ok(Status::of(header).into()));
                }
                _ => return Some(request),
            }
        }
    }

    /// The oldest unexpected message that `pattern` accepts.
    #[inline(always)]
    pub(crate) fn find_unexpected(
        &mut self,
        context: ContextId,
        collective: bool,
        pattern: Pattern,
    ) -> Option<MessageId> {
        Some(self.contexts.table[context].queues(collective).unexpected.find(pattern)?.1)
    }

    /// Makes a [`Message`] of a first frame.
    fn admit(&mut self, from: Peer, header: &Header, fragment: &[u8], receive: Option<Request>) {
        let eager = header.kind == Kind::Eager;
        let id = self.inbox.messages.insert(Message {
            header: *header,
            from,
            owner: Owner::Nobody,
            arrived: None,
            stash: None,
            charged: false,
        });
        if header.serial != 0 {
            self.links[from].known.insert(header.serial, id);
        }
        if eager {
            self.links[from].arriving = Some(id);
        }
        let context = self.contexts.table.get_mut(ContextId::from_bits(header.context));
        match (receive, context) {
            (Some(request), _) => self.bind(id, request),
            (None, Some(context)) => {
                let unexpected = &mut context.queues(header.is_collective()).unexpected;
                self.inbox.messages[id].owner = Owner::Queue(unexpected.push(header.pattern(), id));
                if !eager
                    && !header.has(Header::SYNCHRONOUS)
                    && header.length() <= self.limits.eager
                {
                    self.inbox.bufferable.push_back(id);
                    self.buffer_announced();
                }
            }
            (None, None) => {
                self.inbox.strays.record(header, "a communicator that has been freed");
                self.discard(id);
            }
        }
        if eager {
            self.on_fragment(from, fragment);
        }
    }

    /// Takes in the next fragment of the message that is arriving from a peer.
    fn on_fragment(&mut self, from: Peer, fragment: &[u8]) {
        // A rank that is about to end may send a payload that has already been declined.
        let Some(id) = self.links[from].arriving else {
            return;
        };
        let message = &mut self.inbox.messages[id];
        let position = message.arrived.unwrap_or(0);
        message.arrived = Some(position + fragment.len());
        if message.header.kind == Kind::Announce {
            message.header.kind = Kind::Body;
        }
        if message.stash.is_none() && matches!(message.owner, Owner::Queue(_) | Owner::Claim) {
            // The payload is on its way and cannot be refused, so there is no way to carry on.
            self.hold(id).unwrap_or_else(|exhausted| panic!("{exhausted}"));
        }
        let message = &mut self.inbox.messages[id];
        if let Some(stash) = &mut message.stash {
            stash[position..][..fragment.len()].copy_from_slice(fragment);
        } else if let Owner::Receive(request) = message.owner
            && let Some(Work::Receive(receive)) = self.requests.work(request)
        {
            receive.sink.absorb(position, fragment);
        }
        if message.is_whole() {
            self.links[from].arriving = None;
            self.finish(id);
        }
    }

    /// Finds room for a payload that no receive has asked for.
    fn hold(&mut self, id: MessageId) -> Result<()> {
        let message = &mut self.inbox.messages[id];
        let len = message.header.length();
        message.stash = Some(Bytes::new(len)?);
        message.charged = true;
        self.inbox.held += cost(len);
        Ok(())
    }

    /// Lets a message's sender finish before there is a receive, if there is memory for the payload.
    fn grant_early(&mut self, id: MessageId) {
        if self.inbox.messages[id].stash.is_some() || self.hold(id).is_ok() {
            self.answer(id, Kind::Grant);
        }
    }

    /// Stops counting a message against the budget.
    fn discharge(&mut self, id: MessageId) {
        let message = &mut self.inbox.messages[id];
        if std::mem::take(&mut message.charged) {
            self.inbox.held -= cost(message.header.length());
        }
    }

    /// Asks for the announced payloads that the budget has room for, oldest first.
    fn buffer_announced(&mut self) {
        while let Some(&id) = self.inbox.bufferable.front() {
            let waiting = self.inbox.messages.get(id).filter(|m| m.header.kind == Kind::Announce);
            if let Some(message) = waiting {
                if self.inbox.held + cost(message.header.length()) > self.limits.budget {
                    return;
                }
                self.grant_early(id);
            }
            self.inbox.bufferable.pop_front();
        }
    }

    /// Sends the one reply that a message's sender may be waiting for.
    fn answer(&mut self, id: MessageId, reply: Kind) {
        let Message { header, from, .. } = &mut self.inbox.messages[id];
        let reply = match header.kind {
            Kind::Announce => reply,
            Kind::Eager if header.serial != 0 && reply == Kind::Grant => Kind::Done,
            Kind::Eager if header.serial != 0 => reply,
            _ => return,
        };
        self.links.reply(*from, reply, header.serial);
        if reply == Kind::Grant {
            header.kind = Kind::Body;
        } else {
            self.links[*from].known.remove(&std::mem::take(&mut header.serial));
        }
    }

    /// Gives a message that is in no queue to the receive that matched it.
    pub(super) fn bind(&mut self, id: MessageId, request: Request) {
        let Some(Work::Receive(receive)) = self.requests.work(request) else {
            unreachable!("only receives are posted");
        };
        let message = &mut self.inbox.messages[id];
        if matches!(receive.sink, Sink::Claim) {
            message.owner = Owner::Claim;
            let (status, product) = (Status::of(&message.header), Product::Matched(Matched(id)));
            return self.requests.complete(request, Ok(Completion { status, product }));
        }
        (receive.stage, message.owner) = (Stage::Matched(id), Owner::Receive(request));
        if let Err(refusal) = receive.check(&message.header).and_then(|()| attach(receive, message))
        {
            return self.abandon_receive(request, Err(refusal));
        }
        self.discharge(id);
        self.answer(id, Kind::Grant);
        if self.inbox.messages[id].is_whole() {
            self.finish(id);
        }
    }

    /// Throws away a message, and whatever more arrives of it.
    pub(crate) fn discard(&mut self, id: MessageId) {
        self.decline(id, Kind::Done);
    }

    fn decline(&mut self, id: MessageId, reply: Kind) {
        self.dequeue(id);
        self.discharge(id);
        self.answer(id, reply);
        let message = &mut self.inbox.messages[id];
        (message.owner, message.stash) = (Owner::Nobody, None);
        if message.is_whole() || message.header.kind == Kind::Announce {
            self.finish(id);
        }
    }

    fn on_cancel(&mut self, from: Peer, serial: u32) {
        let Some(&id) = self.links[from].known.get(&serial) else {
            return;
        };
        let Message { header, owner, .. } = self.inbox.messages[id];
        match owner {
            _ if header.kind == Kind::Body => {}
            Owner::Queue(_) => self.decline(id, Kind::Cancelled),
            // Too late, but the sender's wait must end whatever this rank does next (MPI 3.1,
            // section 3.8.4).
            Owner::Claim => self.grant_early(id),
            Owner::Receive(_) | Owner::Nobody => {}
        }
    }

    /// Ends a message of which nothing more will arrive, unless it still waits for a receive.
    fn finish(&mut self, id: MessageId) {
        if matches!(self.inbox.messages[id].owner, Owner::Queue(_) | Owner::Claim) {
            return;
        }
        let message = self.inbox.messages.remove(id).expect("just indexed");
        if let Owner::Receive(request) = message.owner
            && let Some(Work::Receive(receive)) = self.requests.work(request)
        {
            let product = match (&receive.sink, message.stash) {
                (Sink::Hold(shape), Some(bytes)) => Product::Held(bytes, shape.clone()),
                _ => Product::Nothing,
            };
            let status = Status::of(&message.header);
            self.requests.complete(request, Ok(Completion { status, product }));
        }
        if message.header.kind == Kind::Eager {
            self.links.refund(message.from, cost(message.header.length()));
        }
        self.buffer_announced();
    }
}

/// Moves what has arrived of a message into a direct sink, or else makes sure that it has a stash.
fn attach(receive: &Receive, message: &mut Message) -> Result<()> {
    if receive.sink.is_direct() {
        if let Some(stash) = message.stash.take() {
            receive.sink.absorb(0, &stash[..message.arrived.unwrap_or(0)]);
        }
    } else if message.stash.is_none() {
        message.stash = Some(Bytes::new(message.header.length())?);
    }
    Ok(())
}
