//! The sender's side of a message.

use mpj_xdev::{Device, Fill, Frame, Pace, Peer};

use super::buffered::Attached;
use super::cost;
use super::link::Link;
use super::source::read_for;
use crate::engine::{Core, State};
use crate::request::{Completion, Work};
use crate::wire::{Header, Kind};
use crate::{
    ANY_TAG, Buffer, Comm, ContextId, Engine, Error, Pending, Request, Result, Route, Status,
    ensure,
};

/// Frames that one peer gets in a row, before other peers and incoming frames have their turn.
const BURST: usize = 8;
/// Bytes after which a burst ends sooner, since an array may be pinned for all of it.
const BURST_BYTES: usize = 384 << 10;

/// When a send completes (MPI 3.1, section 3.4). A ready send is a standard one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// When its buffer is no longer needed.
    Standard,
    /// When it has also met its receive.
    Synchronous,
    /// At once, if the attached buffer has room for it.
    Buffered,
}

/// A message to send.
pub struct Outgoing {
    /// The payload, which the engine reads until the send completes or is spilled.
    pub data: Buffer,
    /// How many objects the payload encodes.
    pub objects: u32,
    /// The receiver's rank, or `PROC_NULL`.
    pub dest: i32,
    /// Any tag but `ANY_TAG`.
    pub tag: i32,
    /// When the send completes.
    pub mode: Mode,
    /// The caller will not wait now, so more sends may follow and share a packet with this one.
    pub batched: bool,
}

impl Outgoing {
    /// Checks the message, and gives its route unless it is for `PROC_NULL`.
    #[inline(always)]
    pub fn route(&self, comm: &Comm) -> Result<Option<Route>> {
        let route = comm.route(self.dest)?;
        ensure!(
            self.tag != ANY_TAG || route.is_none(),
            Tag,
            "the tag is ANY_TAG ({ANY_TAG}), which only a receive may use."
        );
        ensure!(self.data.size() <= Header::MAX_LENGTH, Count, "a message holds less than 1 TiB.");
        Ok(route)
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    /// What spilled sends hold.
    spilled: usize,
    pub(super) attached: Option<Attached>,
}

/// A send that is under way.
pub(crate) struct Send {
    /// Its kind is that of the next frame.
    pub header: Header,
    pub to: Peer,
    /// The receiver's rank and this rank's own context, for diagnoses.
    pub dest: i32,
    pub context: ContextId,
    /// The part of the payload that has not left.
    rest: Buffer,
    pace: Pace,
    /// Whether it is in its link's queue.
    queued: bool,
    /// Whether it is in its link's `awaiting`.
    awaiting: bool,
    /// Whether the device took nothing at the last try, and so may well not at the next.
    stalled: bool,
    cancelled: bool,
    /// Its share of `Outbox::spilled`.
    spilled: usize,
}

/// How far [`Send::push`] got.
#[derive(PartialEq, Eq)]
enum Pushed {
    Nothing,
    Some,
    All,
}

impl Send {
    /// A standard send of `data` to rank `dest` of `comm`, which `route` leads to.
    #[inline(always)]
    pub fn new(comm: &Comm, dest: i32, route: Route, tag: i32, data: Buffer) -> Self {
        let mut header = Header::new(Kind::Eager, 0, data.size());
        header.context = route.context.bits();
        header.set_envelope(comm.rank as i32, tag, data.element());
        Self {
            header,
            to: route.peer,
            dest,
            context: comm.context,
            rest: data,
            pace: Pace::Prompt,
            queued: false,
            awaiting: false,
            stalled: false,
            cancelled: false,
            spilled: 0,
        }
    }

    /// Sends what the device takes of the frames that are due.
    #[inline(always)]
    fn push(&mut self, device: &mut dyn Device, link: &mut Link) -> Pushed {
        let Self { header, to, rest, pace, stalled, .. } = self;
        let due = if header.kind == Kind::Announce { 0 } else { rest.size() };
        let (mut sent, frames_before) = (0, link.frames_sent);
        read_for(device, *to, if *stalled { 0 } else { due }, rest, |device, rest| {
            for _ in 0..BURST {
                let (remaining, total) = (due - sent, Some(header.length()));
                let frame = Frame { header: header.bytes(), remaining, total, pace: *pace };
                let Ok(len) = rest.send(device, *to, frame, sent) else {
                    return;
                };
                link.frames_sent += 1;
                sent += len;
                if sent == due {
                    return;
                }
                header.kind = Kind::Fragment;
                if sent >= BURST_BYTES {
                    return;
                }
            }
        });
        rest.advance(sent);
        *stalled = link.frames_sent == frames_before;
        match *stalled {
            true => Pushed::Nothing,
            false if sent == due => Pushed::All,
            false => Pushed::Some,
        }
    }

    /// Whether the receiver has yet to hear of this send.
    fn is_unheard_of(&self) -> bool {
        self.queued && matches!(self.header.kind, Kind::Eager | Kind::Announce)
    }
}

impl Core {
    /// Starts a send. Returns None if it is already complete.
    #[inline(always)]
    pub(crate) fn start_send(&mut self, mut send: Send) -> Option<Request> {
        let (link, header) = (&mut self.state.links[send.to], &mut send.header);
        if header.kind == Kind::Eager {
            match link.credit.checked_sub(cost(header.length())) {
                Some(left) if header.length() <= self.state.limits.eager => link.credit = left,
                _ => header.kind = Kind::Announce,
            }
        }
        if header.kind != Kind::Eager || header.has(Header::SYNCHRONOUS) {
            (header.serial, send.pace, send.awaiting) = (link.next_serial(), Pace::Urgent, true);
        }
        send.queued = !link.queue.is_empty() || send.push(&mut *self.device, link) != Pushed::All;
        (send.queued || send.awaiting).then(|| self.state.keep_send(send))
    }

    /// Gives each peer with queued frames a turn, and says whether any frame left.
    pub(crate) fn work_off_backlog(&mut self) -> bool {
        let mut moved = false;
        for _ in 0..self.state.links.backlog_len() {
            let peer = self.state.links.first_in_backlog();
            moved |= self.push_replies(peer) | self.push_queue(peer);
            self.state.links.rotate_backlog();
        }
        moved
    }

    fn push_replies(&mut self, to: Peer) -> bool {
        let link = &mut self.state.links[to];
        let before = link.frames_sent;
        while let Some(reply) = link.replies.front() {
            let urgent = matches!(reply.kind, Kind::Grant | Kind::Cancel);
            let pace = if urgent { Pace::Urgent } else { Pace::Prompt };
            let frame = Frame { header: reply.bytes(), remaining: 0, total: None, pace };
            if self.device.send(to, frame, Fill::NOTHING).is_err() {
                break;
            }
            link.frames_sent += 1;
            link.replies.pop_front();
        }
        link.frames_sent != before
    }

    fn push_queue(&mut self, to: Peer) -> bool {
        for burst in 0..BURST {
            let link = &mut self.state.links[to];
            let Some(&request) = link.queue.front() else {
                return burst > 0;
            };
            let Some(Work::Send(send)) = self.state.requests.work(request) else {
                unreachable!("a send leaves its queue before it completes");
            };
            match send.push(&mut *self.device, link) {
                Pushed::Nothing => return burst > 0,
                Pushed::Some => return true,
                Pushed::All => send.queued = false,
            }
            link.queue.pop_front();
            self.state.settle_send(request);
        }
        true
    }
}

impl State {
    fn keep_send(&mut self, send: Send) -> Request {
        let Send { to, queued, awaiting, header, .. } = send;
        let request = self.requests.insert(Work::Send(send));
        if awaiting {
            self.links[to].awaiting.insert(header.serial, request);
        }
        if queued {
            self.links.enqueue(to, request);
        }
        request
    }

    fn send_of(&mut self, request: Request) -> Option<&mut Send> {
        match self.requests.work(request)? {
            Work::Send(send) => Some(send),
            _ => None,
        }
    }

    /// Completes a send that has nothing left to say or to hear.
    fn settle_send(&mut self, request: Request) {
        if let Some(&mut Send { queued: false, awaiting: false, cancelled, .. }) =
            self.send_of(request)
        {
            let status = if cancelled { Status::CANCELLED } else { Status::EMPTY };
            self.end_send(request, Ok(status.into()));
        }
    }

    /// Fails a send that can never complete: its peer has gone, or will never grant it.
    pub(crate) fn abandon_send(&mut self, request: Request, error: Error) {
        self.end_send(request, Err(error));
    }

    fn end_send(&mut self, request: Request, outcome: Result<Completion>) {
        let Some(&mut Send { to, header, queued, awaiting, spilled, .. }) = self.send_of(request)
        else {
            return;
        };
        let link = &mut self.links[to];
        if queued && let Some(at) = link.queue.iter().position(|&other| other == request) {
            link.queue.remove(at);
        }
        if awaiting {
            link.awaiting.remove(&header.serial);
        }
        self.outbox.spilled -= spilled;
        self.requests.complete(request, outcome);
    }

    /// Acts on a `Grant`, `Done` or `Cancelled`. One may cross with the end of its send.
    pub(crate) fn on_reply(&mut self, from: Peer, kind: Kind, serial: u32) {
        let Some(request) = self.links[from].awaiting.remove(&serial) else {
            return;
        };
        let send = self.send_of(request).expect("a send leaves `awaiting` before it completes");
        send.awaiting = false;
        send.cancelled = kind == Kind::Cancelled;
        if kind != Kind::Grant {
            return self.settle_send(request);
        }
        (send.header.kind, send.pace) = (Kind::Body, Pace::Prompt);
        if !std::mem::replace(&mut send.queued, true) {
            self.links.enqueue(from, request);
        }
    }

    pub(crate) fn cancel_send(&mut self, request: Request) {
        let Some(send) = self.send_of(request) else {
            return;
        };
        let (to, header) = (send.to, send.header);
        if send.is_unheard_of() {
            if header.kind == Kind::Eager {
                self.links[to].credit += cost(header.length());
            }
            self.end_send(request, Ok(Status::CANCELLED.into()));
        } else if send.awaiting {
            self.links.reply(to, Kind::Cancel, header.serial);
        }
    }

    /// Queues the payload of every announced send without waiting for its grant, for a rank that
    /// is about to end. The receivers then hold what this rank would have held.
    pub(crate) fn release_announced(&mut self) {
        let announced = |(request, slot): (Request, &crate::request::Slot)| match &slot.work {
            Work::Send(send) if send.header.kind == Kind::Announce => Some(request),
            _ => None,
        };
        for request in self.requests.slots.iter().filter_map(announced).collect::<Vec<_>>() {
            let send = self.send_of(request).expect("just listed");
            if send.queued {
                send.header.kind = Kind::Eager;
            } else {
                let (to, serial) = (send.to, send.header.serial);
                self.on_reply(to, Kind::Grant, serial);
            }
        }
    }
}

impl Engine {
    /// Starts a send. Returns None if it is already complete, as a buffered send is unless it gives
    /// a [withdrawal](Engine::spill_or_withdraw).
    #[inline(always)]
    pub fn send(&self, comm: &Comm, message: Outgoing) -> Result<Option<Request>> {
        let Some(route) = message.route(comm)? else {
            return Ok(None);
        };
        let Outgoing { data, objects, dest, tag, mode, batched } = message;
        let mut send = Send::new(comm, dest, route, tag, data);
        send.header.signature.amount = objects;
        match mode {
            Mode::Standard if batched => send.pace = Pace::Batched,
            Mode::Standard => {}
            Mode::Synchronous => send.header.flags = Header::SYNCHRONOUS,
            Mode::Buffered => return self.send_buffered(send),
        }
        Ok(self.core().start_send(send))
    }

    /// A request that completes when `peer` has received every frame sent to it so far.
    pub(crate) fn ping(&self, peer: Peer) -> Option<Request> {
        let world = self.predefined().world;
        let route = Route { peer, context: world.context };
        let mut ping = Send::new(&world, peer.0 as i32, route, 0, Buffer::empty());
        ping.header.kind = Kind::Ping;
        self.core().start_send(ping)
    }

    /// Checks that a send of `len` bytes could be spilled.
    #[inline]
    pub fn check_spill(&self, len: usize) -> Result<()> {
        let state = self.state();
        let (held, limit) = (state.outbox.spilled, state.limits.spill);
        ensure!(
            held + len <= limit,
            NoMem,
            "this message of {len} bytes and the {held} that earlier nonblocking sends still hold \
             exceed the limit of {limit}. Wait for earlier sends, use a blocking send or a direct \
             buffer, or raise MPJ_SPILL_LIMIT."
        );
        Ok(())
    }

    /// How many bytes a send has yet to read from its buffer.
    pub fn unsent(&self, request: Request) -> usize {
        self.state().send_of(request).map_or(0, |send| send.rest.size())
    }

    /// Copies what a send has yet to read into private memory, so that its buffer is free.
    ///
    /// If there is no memory for that, the send goes on from its buffer.
    pub(crate) fn spill(&self, request: Request) -> Result<()> {
        let state = &mut *self.state();
        let Some(send) = state.send_of(request) else {
            return Ok(());
        };
        send.rest = send.rest.snapshot()?;
        let held = cost(send.rest.size());
        let held_before = std::mem::replace(&mut send.spilled, held);
        state.outbox.spilled = state.outbox.spilled - held_before + held;
        Ok(())
    }

    /// Frees a send's buffer by copying what is unread. If there is no memory for that, the send is
    /// replaced by the request that this returns, which may read the buffer until it completes.
    ///
    /// That request succeeds if the message had gone too far to be taken back, and has been sent
    /// after all. If it fails, the message is never received, so the caller may send it again.
    #[must_use]
    pub fn spill_or_withdraw(&self, send: Request) -> Option<Request> {
        let exhausted = self.spill(send).err()?;
        self.state().cancel_send(send);
        let sent = Pending::new(self, send);
        Some(self.spawn(async move {
            if sent.await?.status.cancelled { Err(exhausted) } else { Ok(()) }
        }))
    }
}
