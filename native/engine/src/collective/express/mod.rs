//! A short cut for small calls of one step, in which a rank has one frame for each partner.
//!
//! It makes no task and no request, which saves two thirds of such a call's cost. Like the short cut
//! for messages, it reports no errors but declines. Its frames are those of the general path, so the
//! ranks need not take the same one, and a rank may change paths at any time, with a
//! [`HeadStart`](super::HeadStart).
//!
//! A call is first worked out into a [`Plan`], which is most of what is left of its cost. A plan knows
//! nothing of the buffers but the shape of their blocks, so it serves every call of the same shape.

mod flow;
mod plan;
mod underway;

pub use plan::{Express, Plan, Spans};
pub use underway::{Side, Underway};
