//! Receives and probes.

use std::rc::Rc;

use super::{MessageId, Outgoing, Sink};
use crate::context::ContextId;
use crate::engine::State;
use crate::matching::Pattern;
use crate::request::{Completion, Work};
use crate::wire::{Header, Signature};
use crate::{
    ANY_TAG, Class, Comm, Engine, Error, Memory, PROC_NULL, Pending, Product, Request, Result,
    Status, error,
};

/// A message that a matched probe has claimed.
#[derive(Clone, Copy, Debug)]
pub struct Matched(pub(super) MessageId);

impl Matched {
    /// The message as a number, which is never zero.
    pub fn bits(self) -> u64 {
        slotmap::Key::data(&self.0).as_ffi()
    }

    /// Undoes [`Matched::bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(slotmap::KeyData::from_ffi(bits).into())
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// In its context's posted queue, with this turn.
    Posted(u64),
    /// Taking in this message.
    Matched(MessageId),
}

/// A receive that is under way.
pub(crate) struct Receive {
    pub context: ContextId,
    pub pattern: Pattern,
    /// That of its collective call, if it belongs to one.
    pub signature: Signature,
    pub sink: Sink,
    pub stage: Stage,
}

impl Receive {
    #[inline(always)]
    pub fn new(comm: &Comm, pattern: Pattern, signature: Signature, sink: Sink) -> Self {
        Self { context: comm.context, pattern, signature, sink, stage: Stage::Posted(0) }
    }

    #[inline]
    pub fn is_collective(&self) -> bool {
        self.signature.call != 0
    }

    /// Checks that this receive can take the message that it has matched.
    #[inline(always)]
    pub(super) fn check(&self, header: &Header) -> Result<()> {
        let Some(shape) = self.sink.shape() else {
            return Ok(());
        };
        if self.is_collective() {
            let expected = self.sink.is_direct().then(|| shape.size());
            return crate::collective::check_part(
                self.signature,
                shape.element(),
                expected,
                header,
            );
        }
        shape
            .check_message(header.element(), header.length())
            .map_err(|misfit| name(header, &misfit))
    }
}

#[cold]
fn name(header: &Header, misfit: &Error) -> Error {
    let message = format!("the message from rank {} (tag {})", header.source, header.tag);
    match misfit.class() {
        Class::Type | Class::Truncate => Error::new(misfit.class(), format!("{message} {misfit}")),
        _ => error!(Truncate, "{message} does not fit: {misfit}"),
    }
}

impl State {
    /// Matches a receive with the oldest message that it accepts, or else posts it.
    #[inline(always)]
    pub(crate) fn post(&mut self, mut receive: Receive) -> Request {
        let queues = self.contexts.table[receive.context].queues(receive.is_collective());
        let Some((place, message)) = queues.unexpected.find(receive.pattern) else {
            return self.requests.slots.insert_with_key(|request| {
                receive.stage = Stage::Posted(queues.posted.push(receive.pattern, request));
                Work::Receive(receive).into()
            });
        };
        if matches!(receive.sink, Sink::Probe) {
            let status = Status::of(&self.inbox.messages[message].header);
            return self.requests.insert(Work::Done(Ok(status.into())));
        }
        queues.unexpected.remove(place);
        let request = self.requests.insert(Work::Receive(receive));
        self.bind(message, request);
        request
    }

    pub(crate) fn cancel_receive(&mut self, request: Request) {
        if let Some(Work::Receive(Receive { stage: Stage::Posted(_), .. })) =
            self.requests.work(request)
        {
            self.abandon_receive(request, Ok(Status::CANCELLED.into()));
        }
    }

    /// Completes a pending receive without its message. The rest of a matched one is discarded.
    pub(crate) fn abandon_receive(&mut self, request: Request, outcome: Result<Completion>) {
        let Some(Work::Receive(receive)) = self.requests.work(request) else {
            return;
        };
        match receive.stage {
            Stage::Posted(turn) => {
                let queues = self.contexts.table[receive.context].queues(receive.is_collective());
                queues.posted.remove(receive.pattern, turn);
            }
            Stage::Matched(message) => self.discard(message),
        }
        self.requests.complete(request, outcome);
    }
}

impl Engine {
    /// Starts a receive or a probe.
    #[inline(always)]
    pub fn receive(&self, comm: &Comm, source: i32, tag: i32, sink: Sink) -> Result<Request> {
        comm.check_source(source)?;
        let mut state = self.state();
        if source == PROC_NULL {
            let status = Status { source: PROC_NULL, tag: ANY_TAG, ..Status::EMPTY };
            return Ok(state.requests.insert(Work::Done(Ok(status.into()))));
        }
        Ok(state.post(Receive::new(comm, Pattern { source, tag }, Signature::default(), sink)))
    }

    /// Starts a send and a receive as one request, which has the receive's outcome. The two
    /// buffers may overlap.
    #[inline]
    pub fn send_receive(
        &self,
        comm: &Comm,
        message: Outgoing,
        source: i32,
        tag: i32,
        sink: Sink,
    ) -> Result<Request> {
        comm.check_source(source)?;
        let overlap = matches!(&sink, Sink::Fill(buffer) if buffer.overlaps(&message.data));
        let Some(send) = self.send(comm, message)? else {
            return self.receive(comm, source, tag, sink);
        };
        if overlap && let Some(withdrawal) = self.spill_or_withdraw(send) {
            return Ok(self.receive_after(withdrawal, comm, Pattern { source, tag }, sink));
        }
        let sent = Pending::new(self, send);
        let received = Pending::new(self, self.receive(comm, source, tag, sink)?);
        Ok(self.spawn_with_status(async move {
            let outcome = received.await;
            sent.await.and(outcome)
        }))
    }

    /// Replaces `earlier` by a receive that is posted once that has succeeded.
    #[cold]
    fn receive_after(&self, earlier: Request, comm: &Comm, from: Pattern, sink: Sink) -> Request {
        let (engine, context, earlier) = (self.clone(), comm.context, Pending::new(self, earlier));
        self.hold_context(comm);
        self.spawn_with_status(async move {
            let comm = earlier.await.and(engine.comm(context));
            let receive = comm.and_then(|comm| engine.receive(&comm, from.source, from.tag, sink));
            engine.release_context(context);
            Pending::new(&engine, receive?).await
        })
    }

    /// Replaces a receive that holds its message by a request that copies it into `memory`.
    pub fn deliver_into(&self, receive: Request, memory: Rc<dyn Memory>) -> Request {
        let received = Pending::new(self, receive);
        self.spawn(async move {
            if let Product::Held(bytes, shape) = received.await?.product {
                shape.write(&*memory, 0, &bytes);
            }
            Ok(())
        })
    }

    /// Starts to receive a message that a matched probe has claimed.
    pub fn receive_matched(&self, Matched(id): Matched, sink: Sink) -> Result<Request> {
        let mut state = self.state();
        let message = state.inbox.messages.get(id).filter(|message| message.is_claimed());
        let header = message
            .map(|message| message.header)
            .ok_or_else(|| error!(Arg, "the matched message has already been received."))?;
        let request = state.requests.insert(Work::Receive(Receive {
            context: ContextId::from_bits(header.context),
            pattern: header.pattern(),
            signature: Signature::default(),
            sink,
            stage: Stage::Matched(id),
        }));
        state.bind(id, request);
        Ok(request)
    }
}
