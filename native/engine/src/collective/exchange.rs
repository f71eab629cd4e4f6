//! The messages of one collective call.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};

use super::choice::SEGMENT;
use super::partners::Partners;
use super::signature::{Sender, aside, check_block, next_sequence};
use super::{Block, Placement};
use crate::matching::Pattern;
use crate::p2p::{Receive, Send};
use crate::wire::{Header, Kind, Signature};
use crate::{
    ANY_TAG, Bytes, Class, Comm, Element, Engine, Error, Pending, Product, Result, Shape, Sink,
    ensure, error,
};

/// A message this long waits for its receive, and so takes none of the receiver's memory.
const UNBUFFERED: usize = 1 << 20;
/// So does one that would take this much if every rank sent the like.
const UNBUFFERED_IN_ALL: usize = 4 << 20;

/// One rank's part in one collective call. Between two ranks, its messages match in order.
///
/// A rank that fails is *poisoned*: it still takes every step, so that no rank hangs, but marks
/// what it sends, which poisons the ranks whose results depend on it.
pub(crate) struct Exchange {
    pub engine: Engine,
    pub comm: Rc<Comm>,
    sequence: i32,
    signature: Signature,
    failure: OnceCell<Error>,
    /// The ranks whose first message has been sent already, by the express path.
    head_start: Cell<Partners>,
    /// The sends that did not complete at once, oldest first.
    sends: RefCell<VecDeque<Pending>>,
}

impl Exchange {
    /// Gives a call its place in the communicator's sequence. Do this before spawning its task, and
    /// only after checking its arguments.
    #[inline]
    pub fn begin(engine: &Engine, comm: &Rc<Comm>, signature: Signature) -> Result<Self> {
        // The oldest is enough: every message is the oldest in its turn.
        engine.state().judge_unmatched(comm.context, 1)?;
        Ok(Self::resume(engine, comm, signature, Partners::NONE))
    }

    /// As [`Exchange::begin`], for a call that has `sent` to some ranks on the express path, and so
    /// can no longer be refused.
    #[inline]
    pub(super) fn resume(
        engine: &Engine,
        comm: &Rc<Comm>,
        signature: Signature,
        sent: Partners,
    ) -> Self {
        let sequence = comm.next_call.replace(next_sequence(comm.next_call.get()));
        let call = Self::numbered(engine, comm, signature, sequence);
        call.head_start.set(sent);
        call
    }

    /// As [`Exchange::begin`], for a call that only some ranks make. It matches by the user's `tag`.
    pub fn aside(engine: &Engine, comm: &Rc<Comm>, signature: Signature, tag: i32) -> Result<Self> {
        ensure!(
            tag != ANY_TAG,
            Tag,
            "the tag is ANY_TAG ({ANY_TAG}), which only a receive may use."
        );
        Ok(Self::numbered(engine, comm, signature, aside(tag)))
    }

    #[inline]
    fn numbered(engine: &Engine, comm: &Rc<Comm>, signature: Signature, sequence: i32) -> Self {
        engine.state().contexts.table[comm.context].ledger.begin(sequence, signature);
        Self {
            engine: engine.clone(),
            comm: comm.clone(),
            sequence,
            signature,
            failure: OnceCell::new(),
            head_start: Cell::default(),
            sends: RefCell::default(),
        }
    }

    /// This rank, and how many ranks it can address.
    #[inline]
    pub fn rank_and_size(&self) -> (usize, usize) {
        (self.comm.rank, self.comm.routes.len())
    }

    #[inline]
    pub(super) fn placement(&self) -> &Placement {
        self.comm.placement(&self.engine)
    }

    /// A block of no bytes, which costs no allocation.
    #[inline]
    pub fn nothing(&self) -> Block {
        self.placement().nothing.clone().into()
    }

    /// Records why this rank's part has failed, unless it had failed already.
    #[cold]
    pub fn poison(&self, why: Error) {
        self.failure.get_or_init(|| why);
    }

    /// The value of a local step, whose failure poisons the exchange.
    #[inline]
    pub fn attempt<T>(&self, step: Result<T>) -> Option<T> {
        step.map_err(|why| self.poison(why)).ok()
    }

    #[inline]
    pub fn is_poisoned(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Fails if the exchange is poisoned, in which case what it has received means nothing.
    #[inline]
    pub fn verdict(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Starts to send `data`, which must stay unchanged until [`Exchange::flush`].
    #[inline]
    pub fn send(&self, to: usize, data: Block) {
        self.keep(self.start_send(to, data));
    }

    /// Starts to send `data`, which may change at once: what cannot leave now is copied aside.
    #[inline]
    pub fn send_copy(&self, to: usize, data: Block) -> Result<()> {
        let send = self.start_send(to, data);
        let request = send.request();
        self.keep(send);
        request.map_or(Ok(()), |request| self.engine.spill(request))
    }

    #[inline]
    fn keep(&self, send: Pending) {
        if send.request().is_some() {
            self.sends.borrow_mut().push_back(send);
        }
    }

    #[inline]
    fn start_send(&self, to: usize, data: Block) -> Pending {
        if self.head_start.get().has(to) {
            self.head_start.set(self.head_start.get().but(Partners::only(to)));
            return Pending::new(&self.engine, None);
        }
        let data = match data {
            // It may be scratch memory that was never written.
            Block::Fixed(_) if self.is_poisoned() => self.nothing(),
            _ => data,
        };
        let (data, routes) = (data.into_buffer(), &self.comm.routes);
        let len = data.size();
        let mut send = Send::new(&self.comm, to as i32, routes[to], self.sequence, data);
        send.header.signature = self.signature;
        if len >= UNBUFFERED || len * routes.len() >= UNBUFFERED_IN_ALL {
            (send.header.kind, send.header.flags) = (Kind::Announce, Header::SYNCHRONOUS);
        } else if len >= SEGMENT {
            // The sender of many segments then runs no further ahead than it chooses to.
            send.header.flags = Header::SYNCHRONOUS;
        }
        if self.comm.remote.is_some() {
            send.header.flags |= Header::ACROSS;
        }
        if self.is_poisoned() {
            send.header.flags |= Header::POISONED;
        }
        let request = self.engine.core().start_send(send);
        Pending::new(&self.engine, request)
    }

    /// Waits until all but the latest `spared` of the unfinished sends are complete.
    #[inline]
    pub fn drain(&self, spared: usize) -> impl Future<Output = Result<()>> {
        std::future::poll_fn(move |context| {
            let mut sends = self.sends.borrow_mut();
            while sends.len() > spared {
                ready!(Pin::new(&mut sends[0]).poll(context))?;
                sends.pop_front();
            }
            Poll::Ready(Ok(()))
        })
    }

    /// Waits until every send is complete.
    #[inline]
    pub fn flush(&self) -> impl Future<Output = Result<()>> {
        self.drain(0)
    }

    /// Starts to receive the next message of this call from a rank.
    #[inline]
    pub fn receive(&self, from: usize, into: Block) -> Receipt<'_> {
        match into {
            Block::Fixed(buffer) => self.absorb(from, Sink::Fill(buffer)),
            Block::Elastic(bytes) => {
                let mut receipt = self.absorb(from, Sink::Hold(Shape::run(Element::Object, 0)));
                receipt.elastic = Some(bytes);
                receipt
            }
        }
    }

    /// As [`Exchange::receive`], into any sink.
    #[inline]
    pub(super) fn absorb(&self, from: usize, sink: Sink) -> Receipt<'_> {
        let pattern = Pattern { source: from as i32, tag: self.sequence };
        let receive = Receive::new(&self.comm, pattern, self.signature, sink);
        let request = self.engine.state().post(receive);
        Receipt {
            call: self,
            pending: Pending::new(&self.engine, request),
            elastic: None,
            has_sequel: false,
        }
    }

    #[inline]
    fn sender(&self, rank: usize) -> Sender {
        Sender { rank, is_remote: self.comm.remote.is_some() }
    }

    /// Whether the elements and bytes that rank `source` gave fit `room`. If not, this poisons.
    #[inline]
    pub(super) fn fits(&self, source: usize, sent: (Element, usize), room: &Block) -> bool {
        let wanted = (room.element(), room.known_size());
        self.attempt(check_block(self.signature, self.sender(source), sent, wanted)).is_some()
    }

    /// Delivers this rank's block for itself.
    #[inline]
    pub(super) fn deliver_own(&self, data: &Block, room: &Block) {
        let sent = (data.element(), data.size());
        if !self.is_poisoned() && self.fits(self.comm.rank, sent, room) {
            self.attempt(room.copy_from(data));
        }
    }
}

impl Drop for Exchange {
    #[inline]
    fn drop(&mut self) {
        for send in self.sends.get_mut().iter().filter_map(Pending::request) {
            // The call has failed, and its caller is about to have the buffers back.
            if let Err(exhausted) = self.engine.spill(send) {
                self.engine.state().abandon_send(send, exhausted);
            }
        }
        self.engine.state().contexts.table[self.comm.context].ledger.end(self.sequence);
    }
}

/// A receive of an exchange. A message that is poisoned or does not fit poisons the exchange.
#[must_use]
pub(crate) struct Receipt<'a> {
    call: &'a Exchange,
    pending: Pending,
    elastic: Option<Rc<RefCell<Bytes>>>,
    /// If this message fits, another follows. If not, there is no telling, and the exchange ends.
    pub(super) has_sequel: bool,
}

impl Future for Receipt<'_> {
    type Output = Result<()>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        match ready!(Pin::new(&mut self.pending).poll(context)) {
            Ok(message) => {
                if message.status.poisoned {
                    self.call
                        .poison(failed_elsewhere(self.call.sender(message.status.source as usize)));
                }
                if let (Some(room), Product::Held(bytes, _)) = (&self.elastic, message.product) {
                    *room.borrow_mut() = bytes;
                }
            }
            // The ranks agree on the call, and so on the steps that remain.
            Err(misfit)
                if !self.has_sequel
                    && matches!(misfit.class(), Class::Type | Class::Count | Class::Truncate) =>
            {
                self.call.poison(misfit);
            }
            Err(fatal) => return Poll::Ready(self.call.verdict().and(Err(fatal))),
        }
        Poll::Ready(Ok(()))
    }
}

#[cold]
fn failed_elsewhere(source: Sender) -> Error {
    error!(
        Other,
        "the call failed on {source}, or on a rank whose data it passes on, so there is no \
         result here. The exception on the rank that failed first gives the cause."
    )
}
