//! The messages of a call on the express path.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use mpj_xdev::{Pace, UNCUT_MAX};

use super::plan::{Leg, Own, Plan};
use crate::collective::partners::HeadStart;
use crate::collective::signature::next_sequence;
use crate::engine::Core;
use crate::p2p::Source;
use crate::wire::Header;
use crate::{Comm, ContextId, Engine, Look, Memory, Run, Span, Status};

/// A buffer argument of a call. One that the plan has no blocks in may be empty.
pub struct Side<'a, M> {
    /// Where its bytes are.
    pub memory: &'a M,
    /// The part of the memory that the user passed.
    pub view: Range<usize>,
    /// The byte of the view from which blocks are placed.
    pub origin: i64,
}

/// A memory that holds all the blocks of a buffer argument, and their origin in it.
struct Anchor<'a, M>(&'a M, i64);

impl<'a, M> Side<'a, M> {
    #[inline(always)]
    fn holding(&self, hull: Span<i64>) -> Option<Anchor<'a, M>> {
        let placed = hull.placed(self.view.clone(), self.origin)?;
        Some(Anchor(self.memory, placed.at as i64 - hull.at))
    }
}

impl<'a, M> Anchor<'a, M> {
    #[inline(always)]
    fn run(&self, Span { at, len, element }: Span<i64>) -> Run<'a, M> {
        Run(self.0, Span { at: (self.1 + at) as usize, len, element })
    }
}

/// A call that has sent all of its messages.
pub struct Underway<'a, M> {
    plan: &'a Plan,
    output: Anchor<'a, M>,
    sequence: i32,
    /// If the call turns to the general path, it must pass this on.
    pub head_start: HeadStart,
    /// The receives whose message must be seen to be sound before any is taken.
    unseen: &'a [Leg],
    /// How many of the receives have taken their message.
    taken: usize,
    /// This rank's own block, if it waits in the scratch memory.
    kept: Option<&'a Own>,
}

impl Plan {
    /// Sends this rank's frames, or else says what the general path need not do again.
    ///
    /// `is_aliased` says whether writing to the output might change the input. A call that never
    /// `waits` has no time to poll sockets.
    #[inline(always)]
    pub fn start<'a, M: Memory>(
        &'a self,
        engine: &Engine,
        [input, output]: [Side<'a, M>; 2],
        is_aliased: impl FnOnce() -> bool,
        waits: bool,
    ) -> ControlFlow<HeadStart, Underway<'a, M>> {
        let (core, mut head_start) = (&mut *engine.core(), HeadStart::default());
        let output = output.holding(self.hulls[1]).map_or(Break(head_start), Continue)?;
        let input = match self.is_in_place {
            true => Anchor(output.0, output.1),
            false => input.holding(self.hulls[0]).map_or(Break(head_start), Continue)?,
        };
        if !(waits || self.receives.iter().all(|leg| leg.is_near))
            || !core.is_clear_for_express(self.context, true)
            || core.state.find_wrong_message(self.context, 1).is_some()
        {
            return Break(head_start);
        }
        let sequence = self.comm.next_call.get();
        let pace = if self.sends.len() > 1 { Pace::Quiet } else { Pace::Prompt };
        let mut sent = 0;
        while let Some(leg) = self.sends.get(sent)
            && core.send_whole(leg.peer, &leg.header.tagged(sequence), pace, &input.run(leg.span))
        {
            head_start.sent = head_start.sent.with(leg.partner);
            sent += 1;
        }
        for leg in self.sends[..sent].iter().filter(|leg| leg.is_near && pace == Pace::Quiet) {
            core.device.notify(leg.peer);
        }
        if sent < self.sends.len() {
            return Break(head_start);
        }
        // This rank's own block is dealt with while the others' are on their way.
        let mut kept = None;
        if let Some(own) = &self.own {
            let (from, block) = (input.run(own.from), &mut core.state.scratch[0][..own.from.len]);
            if self.kernel.is_some() || self.is_in_place || is_aliased() {
                from.read(0, block);
                kept = Some(own);
            } else {
                output.run(own.to).copy_from(&from, block);
            }
        }
        // The general path can go on from some edges, and a repeated edge's next message shows only
        // once the last is gone. Other calls take all of their messages or none.
        let unseen = self.receives.get(1..).filter(|_| !self.is_along_edges).unwrap_or_default();
        Continue(Underway { plan: self, output, sequence, head_start, unseen, taken: 0, kept })
    }
}

impl<M: Memory> Underway<'_, M> {
    /// Looks for the messages that are missing, and ends the call if none is.
    #[inline(always)]
    pub fn look(&mut self, engine: &Engine) -> Look {
        let core = &mut *engine.core();
        if let Break(look) = self.receive_all(core) {
            assert!(self.taken == 0 || self.plan.is_along_edges, "a message that was seen is gone");
            return look;
        }
        let Plan { comm, within, kernel, hulls: [_, output], .. } = self.plan;
        let [own, other] = &*core.state.scratch;
        match (kernel, self.kept) {
            (Some(_), _) => {
                let result = if self.is_own_first() { own } else { other };
                self.output.run(*output).write(&result[..output.len]);
            }
            (None, Some(Own { to, .. })) => self.output.run(*to).write(&own[..to.len]),
            (None, None) => {}
        }
        self.count(core, self.plan.context, comm);
        within.iter().for_each(|within| self.count(core, within.context, within));
        Look::Received(Status::EMPTY)
    }

    #[inline(always)]
    fn receive_all(&mut self, core: &mut Core) -> ControlFlow<Look> {
        while let [leg, rest @ ..] = self.unseen {
            self.meet(core, leg, false)?;
            self.unseen = rest;
        }
        while let Some(leg) = self.plan.receives.get(self.taken) {
            self.meet(core, leg, true)?;
            self.head_start.received = self.head_start.received.with(leg.partner);
            self.taken += 1;
        }
        Continue(())
    }

    /// Goes on if a source's message is here and sound, and then `takes` it or leaves it.
    #[inline(always)]
    fn meet(&self, core: &mut Core, leg: &Leg, takes: bool) -> ControlFlow<Look> {
        let (Core { device, state }, wanted) = (&mut *core, leg.header.tagged(self.sequence));
        let queued = state.find_unexpected(self.plan.context, true, wanted.pattern());
        let (header, block) = match queued {
            Some(id) => match state.inbox.messages[id].whole() {
                Some((header, block)) => (header.bytes(), block),
                None => return Break(Look::Declined),
            },
            None if leg.is_near => device.peek(leg.peer).map_or(Break(Look::Nothing), Continue)?,
            None => return Break(core.pass_frame(None)),
        };
        if !wanted.is_same(header) || block.len() != leg.span.len {
            return Break(match wanted.is_for_same_receive(&Header::from_bytes(header)) {
                true => Look::Declined,
                false => core.pass_frame(Some(leg.peer)),
            });
        }
        if takes {
            self.absorb(leg, block, &mut state.scratch);
            match queued {
                Some(id) => state.consume(id),
                None => core.skip_whole(leg.peer, leg.span.len),
            }
        }
        Continue(())
    }

    /// Whether a reduction builds up in this rank's own block, and not in the other of the scratch.
    #[inline(always)]
    fn is_own_first(&self) -> bool {
        self.kept.is_some_and(|own| own.turn == 0)
    }

    /// Puts the next block in its place, or combines it with those before it.
    #[inline(always)]
    fn absorb(&self, leg: &Leg, block: &[u8], [own, other]: &mut [[u8; UNCUT_MAX]; 2]) {
        let Some(kernel) = self.plan.kernel else {
            return self.output.run(leg.span).write(block);
        };
        let (own, other) = (&mut own[..block.len()], &mut other[..block.len()]);
        let is_own_next = self.kept.is_some_and(|own| own.turn == self.taken + 1);
        if self.is_own_first() {
            kernel.combine(block, own);
        } else if self.taken > 0 {
            kernel.combine(block, other);
            if is_own_next {
                kernel.combine(own, other);
            }
        } else if is_own_next {
            kernel.combine_into(own, block, other);
        } else {
            other.copy_from_slice(block);
        }
    }

    /// Gives the finished call its place in a communicator's sequence.
    #[inline(always)]
    fn count(&self, core: &mut Core, context: ContextId, comm: &Comm) {
        let sequence = comm.next_call.replace(next_sequence(comm.next_call.get()));
        core.state.contexts.table[context].ledger.note(sequence, self.plan.signature);
    }
}
