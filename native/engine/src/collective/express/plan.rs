//! What a call on the express path is to do, as far as its counts and types decide that.

use std::rc::Rc;

use mpj_xdev::Peer;

use super::flow::Flow;
use crate::collective::choice::takes_one_step_across;
use crate::collective::neighbourhood::Edge;
use crate::collective::partners::Partners;
use crate::collective::{Call, inter};
use crate::op::{Kernel, Predefined};
use crate::wire::{Header, Kind, Signature};
use crate::{Comm, ContextId, Engine, Route, Span};

/// Where each block of a buffer argument lies, from its origin.
#[derive(Clone, Copy)]
pub enum Spans<'a> {
    /// One block stands for every rank's.
    One(Span<i64>),
    /// So many blocks of one size fill this span.
    Even(Span<i64>, usize),
    /// By rank, or by neighbour.
    Each(&'a [Span<i64>]),
}

impl Spans<'_> {
    #[inline]
    fn of(self, block: usize) -> Span<i64> {
        match self {
            Self::One(span) => span,
            Self::Even(all, blocks) => {
                let len = all.len / blocks.max(1);
                Span { at: all.at + (block * len) as i64, len, ..all }
            }
            Self::Each(spans) => spans[block],
        }
    }

    #[inline]
    fn longest(self) -> usize {
        match self {
            Self::Each(spans) => spans.iter().map(|span| span.len).max().unwrap_or(0),
            _ => self.of(0).len,
        }
    }

    /// The least span that holds every block.
    #[inline]
    fn hull(self) -> Option<Span<i64>> {
        match self {
            Self::One(span) | Self::Even(span, _) => Some(span),
            Self::Each(spans) => spans.iter().copied().try_fold(*spans.first()?, Span::hull),
        }
    }
}

/// A call's arguments, but for the buffers themselves.
pub struct Express<'a> {
    /// The call.
    pub call: Call,
    /// Ignored if the call has none.
    pub root: i32,
    /// The operation of a reduction.
    pub operation: Option<(Predefined, Kernel)>,
    /// None if it is in place or means nothing here.
    pub input: Option<Spans<'a>>,
    /// None if it is in place or means nothing here.
    pub output: Option<Spans<'a>>,
}

/// The way of one block, to or from a partner.
pub(super) struct Leg {
    pub partner: Partners,
    pub peer: Peer,
    pub is_near: bool,
    pub span: Span<i64>,
    /// That of its frame, but for the call's sequence number.
    pub header: Header,
}

/// The block that a rank has for itself.
pub(super) struct Own {
    pub from: Span<i64>,
    pub to: Span<i64>,
    /// How many of the received blocks come before it in a reduction.
    pub turn: usize,
}

/// A call that has been checked, and is known to take one step.
pub struct Plan {
    pub(super) context: ContextId,
    pub(super) comm: Rc<Comm>,
    /// The hidden communicator on which the general path would count the call too.
    pub(super) within: Option<Rc<Comm>>,
    pub(super) signature: Signature,
    /// What the input and the output must hold.
    pub(super) hulls: [Span<i64>; 2],
    /// Whether what is sent lies in the output.
    pub(super) is_in_place: bool,
    pub(super) sends: Vec<Leg>,
    /// In the order in which a reduction combines them.
    pub(super) receives: Vec<Leg>,
    pub(super) own: Option<Own>,
    /// None unless there are blocks to combine.
    pub(super) kernel: Option<Kernel>,
    pub(super) is_along_edges: bool,
}

impl Plan {
    /// A call with more sources or destinations than this has no plan.
    pub const MOST_PARTNERS: usize = Partners::MAX;
}

impl Express<'_> {
    /// None if the call is one for the general path.
    #[inline]
    pub fn plan(mut self, engine: &Engine, comm: &Rc<Comm>) -> Option<Plan> {
        let (call, flow) = (self.call, Flow::of(self.call, self.root, comm)?);
        let (op, kernel) = self.operation.filter(|(op, _)| op.is_reduction()).unzip();
        if call.is_reduction() && kernel.is_none() || call == Call::Scan && self.output.is_none() {
            return None;
        }
        let hull = |side: Option<Spans>| side.map_or(Some(Span::NOTHING), Spans::hull);
        let (hulls, is_in_place) = ([hull(self.input)?, hull(self.output)?], self.input.is_none());
        if call.is_reduction() || matches!(call, Call::Allgather | Call::Allgatherv) {
            let own = |(output, rank): (Spans, _)| Spans::One(output.of(rank));
            self.input = self.input.or(self.output.zip(flow.own).map(own));
        }
        let turn = |rank| flow.sources.before(rank, call.first_operand(rank));
        let own = match (flow.own, self.input, self.output) {
            (Some(rank), Some(input), Some(output)) if !is_in_place || call.is_reduction() => {
                Some(Own { from: input.of(rank), to: output.of(rank), turn: turn(rank) })
            }
            _ => None,
        };
        let amount = self.check(&flow, own.as_ref(), engine.state().express_limit)?;
        let takes_one_step = match (flow.own, flow.neighbourhood) {
            (Some(_), _) => comm.placement(engine).takes_one_step(call, amount),
            (None, None) => takes_one_step_across(comm, call, amount),
            (None, Some(_)) => true,
        };
        if !takes_one_step {
            return None;
        }

        let op = op.map_or(Signature::NO_OP, |op| op as u16 + 1);
        let signature = Signature { op, root: flow.root, amount: amount as u32, call: call as u16 };
        let device = engine.device();
        let leg = |partner, is_sent| {
            let Edge { rank, block } = if is_sent { flow.to(partner) } else { flow.from(partner) };
            let Route { peer, context } = comm.routes[rank];
            let (side, source, context) = match is_sent {
                true => (self.input, comm.rank, context),
                false => (self.output, rank, comm.context),
            };
            let span = side.map_or(Span::NOTHING, |side| side.of(block));
            let mut header = Header::new(Kind::Eager, 0, span.len);
            (header.context, header.signature) = (context.bits(), signature);
            header.flags = if comm.remote.is_some() { Header::ACROSS } else { 0 };
            header.set_envelope(source as i32, 0, span.element);
            Leg {
                partner: Partners::only(partner),
                peer,
                is_near: device.is_near(peer),
                span,
                header,
            }
        };
        let sources = flow.sources.from(call.first_operand(flow.first()));
        let receives: Vec<_> = sources.map(|source| leg(source, false)).collect();
        let own = own.filter(|_| call != Call::Exscan);
        Some(Plan {
            context: comm.context,
            comm: comm.clone(),
            within: comm.local.clone().filter(|_| inter::has_stages(call)),
            signature,
            hulls,
            is_in_place,
            sends: flow.dests.from(flow.first()).map(|dest| leg(dest, true)).collect(),
            kernel: kernel.filter(|_| receives.len() + usize::from(own.is_some()) > 1),
            receives,
            own,
            is_along_edges: flow.neighbourhood.is_some(),
        })
    }

    /// The amount in the call's signature, if the blocks that it needs are there, agree and are small.
    #[inline]
    fn check(&self, flow: &Flow, own: Option<&Own>, limit: usize) -> Option<usize> {
        use Call::*;
        if self.call == Barrier {
            return Some(0);
        }
        for (side, partners) in [(self.input, flow.dests), (self.output, flow.sources)] {
            side.map_or(partners == Partners::NONE, |side| side.longest() <= limit).then_some(())?;
        }
        if let Some(Own { from, to, .. }) = own {
            ((from.element, from.len) == (to.element, to.len)).then_some(())?;
        }
        Some(match (self.call, self.input.or(self.output)?) {
            (Gatherv | Scatterv | Allgatherv | Alltoallv | Alltoallw, _) => 0,
            (Allgather | Alltoall, _) if flow.own.is_none() => 0,
            _ if flow.neighbourhood.is_some() => 0,
            (_, Spans::Each(spans)) => spans.iter().map(|span| span.len).sum(),
            (Reduce_scatter | Reduce_scatter_block, Spans::Even(all, _)) => all.len,
            (_, side) => side.longest(),
        })
    }
}
