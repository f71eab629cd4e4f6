//! How ranks find out that they disagree about a collective call.
//!
//! Every message of a call carries the call's sequence number and signature. A message that meets
//! a receive is checked against it. One that meets none is checked against the ledger when its
//! rank has waited long, begins another call, frees the communicator or finalizes.

use std::collections::VecDeque;
use std::fmt;

use crate::context::{Context, ContextId};
use crate::engine::State;
use crate::op::Predefined;
use crate::p2p::MessageId;
use crate::wire::{Header, Signature};
use crate::{ANY_TAG, Class, Element, Error, Result, error};

/// Defines [`Call`], numbered from 1 since 0 marks a point-to-point message.
macro_rules! calls {
    ($first:ident $(, $call:ident)* $(,)?) => {
        /// The collective calls, spelt as users know them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, non_camel_case_types, reason = "these are MPI's own names")]
        pub enum Call { $first = 1, $($call),* }

        impl Call {
            const ALL: &[Self] = &[Self::$first, $(Self::$call),*];
        }
    };
}

calls!(
    Barrier,
    Bcast,
    Gather,
    Gatherv,
    Scatter,
    Scatterv,
    Allgather,
    Allgatherv,
    Alltoall,
    Alltoallv,
    Alltoallw,
    Reduce,
    Allreduce,
    Reduce_scatter,
    Reduce_scatter_block,
    Scan,
    Exscan,
    Neighbor_allgather,
    Neighbor_allgatherv,
    Neighbor_alltoall,
    Neighbor_alltoallv,
    Neighbor_alltoallw,
    Win_create,
    Win_allocate,
    Win_allocate_shared,
    Win_free,
    Fence,
    Finalize,
    Dup,
    Split,
    Split_type,
    Create,
    Create_group,
    Create_intercomm,
    Merge,
    Create_cart,
    Create_graph,
    Sub,
    Dist_graph_create_adjacent,
    Dist_graph_create,
    Open,
    Close,
    Set_size,
    Preallocate,
    Sync,
    Set_atomicity,
    Set_info,
    Set_view,
    Seek_shared,
    Read_all,
    Read_at_all,
    Read_ordered,
    Write_all,
    Write_at_all,
    Write_ordered,
    Init,
    Spawn,
    Accept,
    Connect,
    Disconnect,
);

impl Call {
    /// The call with this number.
    #[inline]
    pub fn from_code(code: u16) -> Option<Self> {
        Self::ALL.get(usize::from(code).wrapping_sub(1)).copied()
    }

    /// Whether the call combines the ranks' data.
    #[inline]
    pub fn is_reduction(self) -> bool {
        (Self::Reduce as u16..=Self::Exscan as u16).contains(&(self as u16))
    }

    /// Whether the call goes along the edges of a topology.
    #[inline]
    pub fn is_neighbourhood(self) -> bool {
        (Self::Neighbor_allgather as u16..=Self::Neighbor_alltoallw as u16).contains(&(self as u16))
    }

    /// The rank whose operand comes first when `rank` combines all in one step. The others follow
    /// in ascending order, going round.
    #[inline]
    pub(super) fn first_operand(self, rank: usize) -> usize {
        if matches!(self, Self::Allreduce | Self::Scan | Self::Exscan) { 0 } else { rank }
    }
}

impl Signature {
    /// The `root` of a call that has none.
    pub const NO_ROOT: i32 = -1;
    /// The `op` of a call that has none. A predefined operation's is its number plus one.
    pub const NO_OP: u16 = 0;
    /// The `op` of every commutative user operation, since ranks cannot compare them.
    pub const USER_OP: u16 = u16::MAX;
    /// The `op` of every other user operation.
    pub const ORDERED_USER_OP: u16 = u16::MAX - 1;

    /// The signature of a call with no root, operation or amount.
    pub fn of(call: Call) -> Self {
        Self { call: call as u16, op: Self::NO_OP, root: Self::NO_ROOT, amount: 0 }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = Call::from_code(self.call).ok_or(fmt::Error)?;
        write!(f, "{call:?}{}", self.arguments())
    }
}

impl Signature {
    /// The call's arguments in parentheses, or nothing if it has none.
    pub(crate) fn arguments(&self) -> String {
        let predefined = u8::try_from(self.op.wrapping_sub(1)).ok().and_then(Predefined::from_code);
        let op = match (predefined, self.op) {
            (Some(op), _) => op.to_string(),
            (None, Self::USER_OP) => "a user operation".to_owned(),
            (None, _) => "a non-commutative user operation".to_owned(),
        };
        let parts = [
            (self.root != Self::NO_ROOT).then(|| format!("root={}", self.root)),
            (self.op != Self::NO_OP).then(|| format!("op={op}")),
            (self.amount != 0).then(|| format!("{} bytes", self.amount)),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
    }
}

/// The latest calls that a ledger remembers, so that a late message can be set beside its call.
const REMEMBERED: usize = 16;

/// The collective calls of one communicator.
#[derive(Default)]
pub(crate) struct Ledger {
    /// The sequence number of the latest call.
    latest: Option<i32>,
    /// The latest calls, by the low bits of their numbers. A blank is no call's signature.
    recent: [(i32, Signature); REMEMBERED],
    /// The calls that are running, oldest first.
    running: VecDeque<(i32, Signature)>,
    /// How many calls are running that have no place in the sequence.
    asides: usize,
}

impl Ledger {
    #[inline]
    pub fn begin(&mut self, sequence: i32, signature: Signature) {
        if is_aside(sequence) {
            self.asides += 1;
        } else {
            self.note(sequence, signature);
            self.running.push_back((sequence, signature));
        }
    }

    /// Enters the next call, which is all that one needs that is over already.
    #[inline(always)]
    pub fn note(&mut self, sequence: i32, signature: Signature) {
        self.latest = Some(sequence);
        self.recent[sequence as usize % REMEMBERED] = (sequence, signature);
    }

    #[inline]
    pub fn end(&mut self, sequence: i32) {
        if is_aside(sequence) {
            self.asides -= 1;
        } else {
            self.running.remove(self.place(sequence).expect("a call ends once"));
        }
    }

    #[inline]
    fn place(&self, sequence: i32) -> Option<usize> {
        self.running.binary_search_by_key(&0, |call| sequence_distance(sequence, call.0)).ok()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.asides == 0
    }

    /// The signature of the call with this number, if it is remembered, and whether it is running.
    pub fn find(&self, sequence: i32) -> Option<(Signature, bool)> {
        if let Some(place) = self.place(sequence).filter(|_| !is_aside(sequence)) {
            return Some((self.running[place].1, true));
        }
        let (number, signature) = self.recent[sequence as usize % REMEMBERED];
        (number == sequence && signature != Signature::default()).then_some((signature, false))
    }

    fn has_begun(&self, sequence: i32) -> bool {
        self.latest.is_some_and(|latest| sequence_distance(sequence, latest) >= 0)
    }

    /// What is wrong with a message that no receive has matched, if that is certain by now.
    fn judge(&self, header: &Header) -> Result<()> {
        match self.find(header.tag) {
            _ if is_aside(header.tag) => Ok(()),
            Some((mine, _)) if mine != header.signature => Err(disagreement(mine, header)),
            Some((_, true)) => Ok(()),
            None if !self.has_begun(header.tag) => Ok(()),
            _ => Err(unanswered(header)),
        }
    }
}

/// Sequence numbers are tags, so they stay positive and clear of the wildcard as they wrap.
pub(super) fn next_sequence(sequence: i32) -> i32 {
    sequence.wrapping_add(1) & i32::MAX
}

/// The number of a call that only some ranks make, which has the user's tag and no place in the
/// sequence. It is negative, and clear of the wildcard.
pub(super) fn aside(tag: i32) -> i32 {
    (tag | i32::MIN).min(ANY_TAG - 1)
}

#[inline]
fn is_aside(sequence: i32) -> bool {
    sequence < 0
}

/// How many calls after `earlier` the call `later` is, which may be negative.
fn sequence_distance(earlier: i32, later: i32) -> i32 {
    later.wrapping_sub(earlier) << 1 >> 1
}

/// The rank that a block has come from, as a diagnosis names it.
#[derive(Clone, Copy)]
pub(super) struct Sender {
    pub rank: usize,
    pub is_remote: bool,
}

impl Sender {
    #[inline]
    fn of(header: &Header) -> Self {
        Self { rank: header.source as usize, is_remote: header.has(Header::ACROSS) }
    }
}

impl fmt::Display for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}rank {}", if self.is_remote { "remote " } else { "" }, self.rank)
    }
}

#[cold]
fn disagreement(mine: Signature, header: &Header) -> Error {
    error!(
        NotSame,
        "this rank called {mine}, but {} called {}. Every rank must make the same collective \
         calls, in the same order, with the same root, operation and amount of data.",
        Sender::of(header),
        header.signature
    )
}

/// The error for a collective message that no call of this rank will ever take.
#[cold]
pub(crate) fn unanswered(header: &Header) -> Error {
    error!(
        NotSame,
        "{} called {}, but this rank made no call that agrees with it. Every rank must make \
         the same collective calls, in the same order.",
        Sender::of(header),
        header.signature
    )
}

/// Checks a collective message against its receive, which takes exactly `len` bytes if it says so.
#[inline]
pub(crate) fn check_part(
    mine: Signature,
    element: Element,
    len: Option<usize>,
    header: &Header,
) -> Result<()> {
    if mine != header.signature {
        return Err(disagreement(mine, header));
    }
    if header.has(Header::POISONED) {
        return Ok(());
    }
    let sent = (header.element(), header.length());
    check_block(mine, Sender::of(header), sent, (element, len))
}

/// Checks the elements and bytes that `source` sent against those that this rank expects.
#[inline]
pub(super) fn check_block(
    call: Signature,
    source: Sender,
    (sent, sent_len): (Element, usize),
    (wanted, wanted_len): (Element, Option<usize>),
) -> Result<()> {
    let is_packed =
        [sent, wanted].contains(&Element::Packed) && ![sent, wanted].contains(&Element::Object);
    let class = match wanted_len {
        _ if sent_len > 0 && sent != wanted && !is_packed => Class::Type,
        Some(len) if sent_len > len => Class::Truncate,
        Some(len) if sent_len < len => Class::Count,
        _ => return Ok(()),
    };
    let amount = |element: Element, len: Option<usize>| match len {
        Some(len) if element != Element::Object => format!("{} {element}", len / element.size()),
        _ => element.to_string(),
    };
    Err(Error::new(
        class,
        format!(
            "{source} sent {} elements in {call}, but this rank expects {} elements. The \
             counts and types of the two sides must describe the same data.",
            amount(sent, Some(sent_len)),
            amount(wanted, wanted_len)
        ),
    ))
}

impl State {
    /// Fails if any of the first `limit` unmatched collective messages of a context is wrong, and
    /// discards that message so that it is reported once.
    #[inline]
    pub(crate) fn judge_unmatched(&mut self, id: ContextId, limit: usize) -> Result<()> {
        let Some((message, verdict)) = self.find_wrong_message(id, limit) else {
            return Ok(());
        };
        self.discard(message);
        Err(verdict)
    }

    /// Ranks that disagree about a call on an intercommunicator may take its steps in different
    /// contexts, so this looks in both.
    #[inline(always)]
    pub(crate) fn find_wrong_message(
        &self,
        id: ContextId,
        limit: usize,
    ) -> Option<(MessageId, Error)> {
        let find = |context: &Context| {
            (!context.has_nothing_unexpected(true)).then(|| self.judge_queue(context, limit))?
        };
        let context = self.contexts.table.get(id)?;
        find(context).or_else(|| find(self.contexts.table.get(context.twin?)?))
    }

    #[inline(never)]
    fn judge_queue(&self, context: &Context, limit: usize) -> Option<(MessageId, Error)> {
        context.unexpected(true).take(limit).find_map(|message| {
            Some((message, context.ledger.judge(&self.inbox.messages[message].header).err()?))
        })
    }

    /// Fails if a context on which no more calls will be made holds a message of one.
    pub(crate) fn check_leftovers(&mut self, id: ContextId) -> Result<()> {
        self.judge_unmatched(id, usize::MAX)?;
        let context = &self.contexts.table[id];
        let headers = context.unexpected(true).map(|message| &self.inbox.messages[message].header);
        let mut future = headers.filter(|header| !context.ledger.has_begun(header.tag));
        future.next().map_or(Ok(()), |header| Err(unanswered(header)))
    }
}
