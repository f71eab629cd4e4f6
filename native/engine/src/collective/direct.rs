//! Direct exchanges: every block goes straight to the rank that wants it, all in one step.
//!
//! No byte is moved twice and none is held, at the price of a message for each block. They win for
//! large blocks, and for any blocks among few ranks.

use smallvec::SmallVec;

use super::block::segments;
use super::choice::SEGMENT;
use super::exchange::Receipt;
use super::{Block, Blocks, Exchange};
use crate::op::Kernel;
use crate::{Buffer, Result, Sink};

/// The most that an all-to-all exchange in place holds at a time.
const PIECE: usize = 1 << 20;

/// The other ranks, starting after this one so that not all turn to the same rank at once.
#[inline]
pub(super) fn others(call: &Exchange) -> impl DoubleEndedIterator<Item = usize> + use<> {
    let (rank, size) = call.rank_and_size();
    let remote = usize::from(call.comm.remote.is_some());
    (size.min(rank + 1)..size).chain(0..size.min(rank + remote))
}

/// Starts to receive a block, which may be one of the [`pieces`] of a longer one.
#[inline]
fn receive(call: &Exchange, from: usize, room: Block) -> Receipt<'_> {
    let has_sequel = room.known_size() == Some(PIECE);
    let mut receipt = call.receive(from, room);
    receipt.has_sequel = has_sequel;
    receipt
}

/// Receives each block from its rank, in any order, and then waits for the sends under way.
pub(crate) async fn collect(
    call: &Exchange,
    blocks: impl Iterator<Item = (usize, Block)>,
) -> Result<()> {
    let mut receipts: SmallVec<[_; 3]> =
        blocks.map(|(from, room)| receive(call, from, room)).collect();
    for receipt in &mut receipts {
        receipt.await?;
    }
    call.flush().await
}

/// Returns once every rank has called it.
pub(super) async fn barrier(call: &Exchange) -> Result<()> {
    others(call).for_each(|dest| call.send(dest, call.nothing()));
    for source in others(call) {
        call.receive(source, call.nothing()).await?;
    }
    call.flush().await
}

/// Gives every rank the combination of all ranks' `input`, or of the remote group's, which each works
/// out in rank order.
pub(super) async fn allreduce(
    call: &Exchange,
    kernel: Kernel,
    vectors: (&Buffer, &Buffer),
) -> Result<()> {
    combine_first(call, kernel, vectors, others(call), call.rank_and_size().1).await
}

/// The same for the ranks before this one, and for this one too if `inclusive`.
pub(super) async fn scan(
    call: &Exchange,
    kernel: Kernel,
    vectors: (&Buffer, &Buffer),
    inclusive: bool,
) -> Result<()> {
    let (rank, size) = call.rank_and_size();
    combine_first(call, kernel, vectors, rank + 1..size, rank + usize::from(inclusive)).await
}

/// Sends `input` to the `dests`, and combines the inputs of so many `sources` from rank 0 on.
async fn combine_first(
    call: &Exchange,
    kernel: Kernel,
    (input, result): (&Buffer, &Buffer),
    dests: impl Iterator<Item = usize>,
    sources: usize,
) -> Result<()> {
    let own = input.snapshot()?;
    dests.for_each(|dest| call.send(dest, own.clone().into()));
    for source in 0..sources {
        match (source == call.comm.rank && call.comm.remote.is_none(), source) {
            (true, 0) => result.copy_from(&own),
            (true, _) => result.combine(kernel, result, 0, &own.to_bytes()?),
            (false, 0) => call.receive(source, result.clone().into()).await?,
            _ => call.absorb(source, Sink::combine(kernel, result.clone(), result.clone())).await?,
        }
    }
    call.flush().await
}

/// Gives every rank the `blocks` of the `sources`, each of which has already sent its own to
/// [`first_takers`]. A block crosses to a host once, and the rank that takes it there passes it on.
///
/// Every rank lists the sources in the same order, and leaves itself out.
pub(super) async fn spread(call: &Exchange, blocks: &Blocks, sources: &[usize]) -> Result<()> {
    let (hosts, rank) = (&call.placement().hosts, call.comm.rank);
    let neighbours = hosts.part_with(rank).ranks;
    let carrier = |source: usize| match hosts.seats[source] {
        (host, _) if host == hosts.seats[rank].0 => rank,
        seat => taker(neighbours, seat),
    };
    let carried = || sources.iter().copied().filter(|&source| carrier(source) == rank);
    collect(call, carried().map(|source| (source, blocks.of(source)))).await?;
    for source in carried().filter(|&source| hosts.seats[source].0 != hosts.seats[rank].0) {
        for &neighbour in neighbours.iter().filter(|&&neighbour| neighbour != rank) {
            call.send(neighbour, blocks.of(source));
        }
    }
    let passed_on = sources.iter().filter(|&&source| carrier(source) != rank);
    collect(call, passed_on.map(|&source| (carrier(source), blocks.of(source)))).await
}

/// Which of a host's `ranks` takes the block of the rank that has this seat on another host.
fn taker(ranks: &[usize], (host, place): (usize, usize)) -> usize {
    ranks[(host + place) % ranks.len()]
}

/// The ranks that get this rank's block from itself, in [`spread`].
#[inline]
pub(super) fn first_takers(call: &Exchange) -> impl Iterator<Item = usize> {
    let hosts = &call.placement().hosts;
    let seat = hosts.seats[call.comm.rank];
    others(call).filter(move |&rank| {
        let host = hosts.seats[rank].0;
        host == seat.0 || taker(&hosts.parts[host], seat) == rank
    })
}

/// The messages that a block of an all-to-all exchange travels in. Only the last is short, so if
/// two ranks disagree about its size, they disagree about one of the messages.
#[inline]
pub(super) fn pieces(block: Block) -> impl Iterator<Item = Block> {
    let len = block.known_size().unwrap_or(0);
    segments(len + 1, PIECE).map(move |range| block.slice(range.start..range.end.min(len)))
}

/// Swaps each of `blocks` that is `due` for its rank's block for this one, a piece at a time.
pub(super) async fn swap_in_place(
    call: &Exchange,
    blocks: &Blocks,
    due: impl Fn(usize) -> bool,
) -> Result<()> {
    let (rank, size) = call.rank_and_size();
    // In each round, the ranks whose numbers add up to the round's pair off.
    let partners = (0..size).map(|round| (round + size - rank) % size);
    for partner in partners.filter(|&partner| partner != rank && due(partner)) {
        for piece in pieces(blocks.of(partner)) {
            call.send_copy(partner, piece.clone())?;
            receive(call, partner, piece).await?;
            call.flush().await?;
        }
    }
    Ok(())
}

/// Gives each rank the combination of all ranks' `input` between its two `bounds`.
///
/// The result may be the start of the input: a round overwrites only what has been sent by then.
pub(super) async fn reduce_scatter(
    call: &Exchange,
    kernel: Kernel,
    (input, result): (&Buffer, &Buffer),
    bounds: &[usize],
) -> Result<()> {
    let in_place = input.overlaps(result);
    let longest = bounds.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
    for round in segments(longest, 4 * SEGMENT) {
        let part = |rank: usize| {
            let [start, end] =
                [round.start, round.end].map(|at| bounds[rank + 1].min(bounds[rank] + at));
            input.slice(start..end)
        };
        others(call).for_each(|rank| call.send(rank, part(rank).into()));
        let own = part(call.comm.rank);
        let outcome = result.slice(round.start.min(result.size())..round.end.min(result.size()));
        let room =
            if in_place { Buffer::scratch(own.element(), own.size())? } else { outcome.clone() };
        let mut partial = own;
        for rank in others(call) {
            call.absorb(rank, Sink::combine(kernel, partial, room.clone())).await?;
            partial = room.clone();
        }
        call.flush().await?;
        call.deliver_own(&partial.into(), &outcome.into());
    }
    Ok(())
}
