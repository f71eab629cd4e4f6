//! The building blocks that combine data.
//!
//! Each takes an input and a result, which either coincide or do not overlap. Operands are combined
//! in an order that the ranks' placement fixes, never in the order of their arrival.

use std::ops::Range;

use super::choice::{SEGMENT, allreduces_in_ring};
use super::placement::Team;
use super::tree::{Node, Tree};
use super::{
    Block, Blocks, Call, Exchange, Operation, bcast, butterfly, direct, prefix, ring, scatter,
};
use crate::op::Kernel;
use crate::{Buffer, Result};

/// This rank's neighbours in a tree from rank 0 along which `operation` may combine `input`.
pub(super) fn node_towards_zero(call: &Exchange, operation: &Operation, input: &Block) -> Node {
    let tree = match input.known_size() {
        bytes if operation.commutes() => Tree::new(call, 0, bytes),
        bytes => Tree::ordered(call, bytes),
    };
    tree.node(call.comm.rank)
}

/// Gives `root` the combination of every rank's `input`. Only the root has a result.
pub(crate) async fn reduce(
    call: &Exchange,
    operation: &Operation,
    (input, result): (&Block, Option<&Block>),
    root: usize,
) -> Result<()> {
    let (top, node) = if operation.commutes() {
        (root, Tree::new(call, root, input.known_size()).node(call.comm.rank))
    } else {
        (0, node_towards_zero(call, operation, input))
    };
    for range in operation.segments(input) {
        let outcome = node.reduce(call, operation, (input, result), range.clone()).await?;
        match (outcome, result.map(|result| result.slice(range))) {
            (Some(outcome), Some(result)) => call.deliver_own(&outcome, &result),
            (Some(outcome), None) => {
                call.flush().await?;
                call.send(root, outcome);
            }
            (None, Some(result)) => call.receive(top, result).await?,
            (None, None) => {}
        }
    }
    call.flush().await
}

/// Gives every rank the combination of every rank's `input`.
pub(crate) async fn allreduce(
    call: &Exchange,
    operation: &Operation,
    (input, result): (&Block, &Block),
) -> Result<()> {
    let placement = call.placement();
    if let (Some(kernel), Block::Fixed(input), Block::Fixed(result)) =
        (operation.kernel(), input, result)
        && placement.is_one_host()
        && placement.size() > 1
    {
        if placement.size() > 2 && placement.takes_one_step(Call::Allreduce, input.size()) {
            return Box::pin(direct::allreduce(call, kernel, (input, result))).await;
        }
        if !placement.prefers_tree(input.size()) {
            let team = placement.hosts.part_with(call.comm.rank);
            return allreduce_among(call, team, kernel, (input, result)).await;
        }
    }
    Box::pin(allreduce_in_stages(call, operation, (input, result))).await
}

async fn allreduce_among(
    call: &Exchange,
    team: Team<'_>,
    kernel: Kernel,
    (input, result): (&Buffer, &Buffer),
) -> Result<()> {
    // A share that has just been combined is still in the cache when it is passed on.
    for range in super::block::segments(input.size(), 2 * SEGMENT * team.size()) {
        let vectors = (&input.slice(range.clone()), &result.slice(range.clone()));
        if allreduces_in_ring(team.size(), range.len()) {
            Box::pin(ring::allreduce(call, team, kernel, vectors)).await?;
        } else {
            butterfly::allreduce(call, team, kernel, vectors).await?;
        }
    }
    Ok(())
}

/// Combines within each host, then among the hosts' leaders, which hand the result out again.
///
/// A user's operation runs along one tree instead, so that all ranks share the fate of one result.
async fn allreduce_in_stages(
    call: &Exchange,
    operation: &Operation,
    (input, result): (&Block, &Block),
) -> Result<()> {
    let rank = call.comm.rank;
    let Some(kernel) = operation.kernel() else {
        let node = node_towards_zero(call, operation, input);
        reduce_along(call, operation, &node, (input, result)).await?;
        return bcast(call, result, 0).await;
    };
    let node = Tree::new(call, 0, input.known_size()).local_node(rank);
    reduce_along(call, operation, &node, (input, result)).await?;
    if let Some(leaders) = call.placement().hosts.leaders_with(rank).filter(|team| team.size() > 1)
    {
        let result = result.clone().into_buffer();
        allreduce_among(call, leaders, kernel, (&result, &result)).await?;
    }
    node.bcast(call, result, SEGMENT).await
}

/// Gives the top of a tree the combination of the inputs. Every rank's `result` serves as scratch.
async fn reduce_along(
    call: &Exchange,
    operation: &Operation,
    node: &Node,
    (input, result): (&Block, &Block),
) -> Result<()> {
    for range in operation.segments(input) {
        if let Some(outcome) =
            node.reduce(call, operation, (input, Some(result)), range.clone()).await?
        {
            call.deliver_own(&outcome, &result.slice(range));
        }
    }
    call.flush().await
}

/// Gives each rank the combination of all inputs between its two `bounds`, which are in bytes.
/// The result may also be the start of the input.
pub(crate) async fn reduce_scatter(
    call: &Exchange,
    operation: &Operation,
    (input, result): (&Buffer, &Buffer),
    bounds: &[usize],
) -> Result<()> {
    if let Some(kernel) = operation.kernel()
        && call.placement().scatters_first(input.size())
    {
        return direct::reduce_scatter(call, kernel, (input, result), bounds).await;
    }
    let input = input.clone().into();
    let node = node_towards_zero(call, operation, &input);
    for range in operation.segments(&input) {
        let outcome = node.reduce(call, operation, (&input, None), range.clone()).await?;
        scatter_segment(call, (outcome, range), result, bounds).await?;
    }
    Ok(())
}

/// Gives each rank what lies between its two `bounds` of a `range` of a vector, which rank 0 holds.
pub(super) async fn scatter_segment(
    call: &Exchange,
    (segment, range): (Option<Block>, Range<usize>),
    result: &Buffer,
    bounds: &[usize],
) -> Result<()> {
    let (rank, size) = call.rank_and_size();
    let block = |rank: usize| bounds[rank]..bounds[rank + 1];
    let parts = segment.map(|segment| {
        let part = |rank| segment.slice(part_of(&range, block(rank)));
        Blocks::Each((0..size).map(part).collect())
    });
    let mine = result.slice(part_of(&block(rank), range)).into();
    scatter(call, parts.as_ref(), Some(&mine), (0, None)).await
}

/// The part of `whole` that lies in `other`, counted from the start of `whole`.
fn part_of(whole: &Range<usize>, other: Range<usize>) -> Range<usize> {
    let place = |at: usize| at.clamp(whole.start, whole.end) - whole.start;
    place(other.start)..place(other.end)
}

/// Gives each rank the combination of the inputs of the ranks before it, and of its own if
/// `inclusive`. Otherwise rank 0's result is left alone.
pub(crate) async fn scan(
    call: &Exchange,
    operation: &Operation,
    (input, result): (&Block, &Block),
    inclusive: bool,
) -> Result<()> {
    let placement = call.placement();
    if let (Some(kernel), Block::Fixed(input), Block::Fixed(result)) =
        (operation.kernel(), input, result)
        && placement.size() > 2
        && placement.takes_one_step(Call::Scan, input.size())
    {
        return Box::pin(direct::scan(call, kernel, (input, result), inclusive)).await;
    }
    let in_chain = placement.scans_in_chain(input.known_size());
    for range in operation.segments(input) {
        let vectors = (&input.slice(range.clone()), &result.slice(range));
        if in_chain {
            prefix::chain(call, operation, vectors, inclusive).await?;
        } else {
            prefix::doubling(call, operation, vectors, inclusive).await?;
        }
    }
    call.flush().await
}
