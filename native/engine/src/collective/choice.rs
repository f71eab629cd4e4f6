//! The table that picks each call's algorithm.
//!
//! Invariant: a choice depends only on the placement, and on sizes that the call's signature
//! holds every rank to. A size of None is one that not all ranks know.

use mpj_xdev::UNCUT_MAX;

use super::tree::Fanout;
use super::{Call, Placement};
use crate::Comm;

/// Bytes that a pipeline passes on at a time.
pub(super) const SEGMENT: usize = 256 << 10;
/// Segments that a rank sends to another before it waits for the first to be taken.
pub(super) const WINDOW: usize = 2;
/// Up to this many bytes, a message's cost is mostly not its copying.
const SMALL: usize = 4 << 10;
/// Up to this many ranks, a message to each costs less than passing anything on.
const FEW: usize = 8;
/// The same for ranks that share memory and take turns on the processors, where every step costs
/// each of them a context switch.
const FEW_IF_CROWDED: usize = 64;
/// Up to this many bytes, two ranks both combine all of a vector instead of half each.
pub(super) const UNHALVED: usize = 32 << 10;

/// Up to this many crowded ranks, each telling every other costs less than one more turn each.
const ALL_TO_ALL_IF_CROWDED: usize = 16;

impl Placement {
    /// Whether each block of a call goes straight from the rank that has it to each that needs it.
    /// `bytes` is the amount in the call's signature, and the blocks each fit a frame.
    #[inline(always)]
    pub(super) fn takes_one_step(&self, call: Call, bytes: usize) -> bool {
        let size = self.size();
        let is_close = self.is_one_host() && self.is_few();
        match call {
            Call::Reduce_scatter | Call::Reduce_scatter_block => is_close,
            _ if size <= 2 => true,
            Call::Barrier | Call::Allreduce | Call::Scan | Call::Exscan => {
                is_close
                    && self.shares_memory
                    && size <= ALL_TO_ALL_IF_CROWDED
                    && (size - 1) * bytes <= 2 * SMALL
            }
            Call::Bcast | Call::Reduce => {
                let limit = if self.crowded { UNCUT_MAX } else { SMALL };
                is_close && self.shares_memory && (1..=limit).contains(&bytes)
            }
            _ => is_close,
        }
    }

    /// Whether each rank may as well talk to every other.
    #[inline]
    fn is_few(&self) -> bool {
        match self.size() {
            ..=3 => true,
            _ if !(self.is_one_host() && self.shares_memory) => false,
            size => size <= if self.crowded { FEW_IF_CROWDED } else { FEW },
        }
    }

    /// The shape of a tree for `bytes`: within a host, then across hosts.
    #[inline]
    pub(super) fn fanouts(&self, bytes: Option<usize>) -> [Fanout; 2] {
        let streaming = |members: usize| match bytes {
            Some(bytes) if bytes / SEGMENT >= members => Fanout::Chain,
            _ => Fanout::Radix(2),
        };
        let within = match bytes {
            Some(bytes @ ..=UNCUT_MAX) if self.takes_one_step(Call::Bcast, bytes) => {
                Fanout::Radix(FEW_IF_CROWDED)
            }
            Some(..=SMALL) | None if self.crowded => Fanout::Radix(FEW_IF_CROWDED),
            Some(..=SMALL) if self.shares_memory => Fanout::Radix(4),
            _ if self.crowded => Fanout::Radix(2),
            _ => streaming(self.fullest),
        };
        [within, streaming(self.hosts.parts.len())]
    }

    /// Whether an all-to-all result for `bytes` goes up a tree and down again on one host, which
    /// takes the fewest messages, instead of taking the fewest steps.
    #[inline]
    pub(super) fn prefers_tree(&self, bytes: usize) -> bool {
        self.crowded && self.size() > 2 && bytes <= SMALL
    }

    /// The largest block that a call relays, if its blocks of `each` bytes are not all to go direct.
    #[inline]
    pub(super) fn relay_limit(&self, each: Option<usize>) -> Option<usize> {
        /// What a rank may have to hold of other ranks' blocks.
        const HELD: usize = 2 << 20;
        if self.is_few() {
            return None;
        }
        let limit = (HELD / (self.size() * self.fullest)).clamp(16, 512);
        each.is_none_or(|each| each <= limit).then_some(limit)
    }

    /// Whether a Reduce_scatter of `bytes` in all sends each block straight to its owner, instead
    /// of reducing the vector along a tree and scattering it.
    #[inline]
    pub(super) fn scatters_first(&self, bytes: usize) -> bool {
        self.is_one_host() && (self.is_few() || bytes > SMALL * self.size())
    }

    /// Whether a scan of `bytes` passes along the ranks, instead of doubling its reach each step.
    #[inline]
    pub(super) fn scans_in_chain(&self, bytes: Option<usize>) -> bool {
        let size = self.size();
        size <= 3 || bytes.is_some_and(|bytes| bytes / SEGMENT * size.ilog2() as usize >= size)
    }
}

/// Whether a Bcast or an Allreduce of `bytes` on an intercommunicator goes straight to each rank that
/// needs it, instead of through the two ranks 0. A Reduce never does: a rank that disagreed about
/// that would send to one that has left the call, and nobody would report it.
#[inline]
pub(super) fn crosses_directly(comm: &Comm, bytes: Option<usize>) -> bool {
    let most = comm.size().max(comm.routes.len());
    most <= FEW && bytes.is_some_and(|bytes| (1..=2 * SMALL / most).contains(&bytes))
}

/// As [`Placement::takes_one_step`], on an intercommunicator.
#[inline]
pub(super) fn takes_one_step_across(comm: &Comm, call: Call, bytes: usize) -> bool {
    match call {
        _ if !super::inter::has_stages(call) || comm.size() + comm.routes.len() == 2 => true,
        Call::Bcast | Call::Allreduce => crosses_directly(comm, Some(bytes)),
        _ => false,
    }
}

/// Whether an Allreduce of `bytes` among `ranks` goes round a ring instead of through a butterfly.
#[inline]
pub(super) fn allreduces_in_ring(ranks: usize, bytes: usize) -> bool {
    !ranks.is_power_of_two() && bytes >= ranks * UNHALVED
}
