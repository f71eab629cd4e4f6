//! Collective calls, each a task over an [`Exchange`].
//!
//! A [`Collective`] checks a call's arguments and starts its task. The task runs a building block
//! from `movement` or `reduction`, which asks `choice` for an algorithm; each family of algorithms
//! has a file. Other tasks may run any number of building blocks within an exchange of their own.
//!
//! A building block returns once its buffers are free. It returns an error only if the exchange
//! cannot go on, and reports any other through [`Exchange::verdict`].

mod block;
mod butterfly;
mod calls;
mod choice;
pub(crate) mod direct;
mod exchange;
mod express;
mod inter;
mod movement;
mod neighbourhood;
mod operation;
mod partners;
mod placement;
mod prefix;
mod reduction;
mod relay;
mod ring;
mod signature;
#[cfg(test)]
mod tests;
mod tree;

pub use block::{Block, Blocks};
pub use calls::{Collective, ROOT, reduce_local};
pub(crate) use exchange::{Exchange, Receipt};
pub use express::{Express, Plan, Side, Spans, Underway};
pub(crate) use movement::{allgather_bytes, barrier, bcast, bcast_bytes, scatter, tree_barrier};
pub(crate) use neighbourhood::Neighbourhood;
pub use operation::{Operation, UserFunction};
pub use partners::HeadStart;
pub(crate) use placement::Placement;
pub use signature::Call;
pub(crate) use signature::{Ledger, check_part, unanswered};
