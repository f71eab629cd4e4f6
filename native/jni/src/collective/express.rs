//! A collective call on the engine's express path, and the plans that are kept for it.
//!
//! Programs make the same few calls again and again, often on other parts of other arrays. So the
//! latest plans are kept, each under all that went into it.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use mpj_engine::collective::{Call as Kind, Express, HeadStart, Plan, Side, Spans};
use mpj_engine::datatype::Datatype;
use mpj_engine::{ContextId, Engine, Memory, Span};
use smallvec::SmallVec;

use super::{Form, Invocation};
use crate::bridge::{Bridge, Handles};
use crate::call::Guard;
use crate::env::Object;
use crate::operand::Plain;

/// Enough that the calls of one loop seldom meet in a slot.
const SLOTS: usize = 256;
/// The multiplier of Fibonacci hashing.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
/// The numbers in a row of a table from `mpjdev.Blocks`.
const ROW: usize = 3;

type Table = SmallVec<[Span<i64>; 8]>;

/// All that decides a plan, but for the tables. A handle never comes to name something else.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key {
    comm: u64,
    form: Form,
    root: i32,
    /// The count and the datatype of the input and of the output.
    items: [(i64, u64); 2],
}

#[derive(Default)]
struct Slot {
    key: Key,
    tables: [Vec<i64>; 2],
    /// None if such a call takes the general path.
    plan: Option<Rc<Plan>>,
}

/// The latest call of each hash, and its plan.
pub struct Plans(Box<[Slot; SLOTS]>);

impl Default for Plans {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Slot::default())))
    }
}

impl Invocation {
    /// Takes a call with staged buffers as far as it goes on the express path. It breaks off with what
    /// it has done, unless it gets to the end.
    #[inline(always)]
    pub(super) fn try_express(
        &self,
        guard: &mut Guard,
        engine: &Engine,
        objects: [Object; 2],
    ) -> ControlFlow<HeadStart> {
        let Self { desk, form, .. } = *self;
        let plain = |side| match form.has_side(side) {
            true => desk.plain(side, objects[side]),
            false => Some(Plain::absent()),
        };
        let (true, Some(input), Some(output)) = (form.has(Form::PLAIN), plain(0), plain(1)) else {
            return Break(HeadStart::default());
        };
        let items = |side| (desk.staged(side).count, desk.staged(side).datatype);
        let plan = self.plan(guard.binding(), engine, items);
        let sides = [input.side(), output.side()];
        let outcome = self.follow(guard, engine, plan, sides, || desk.is_aliased());
        match outcome {
            Continue(()) => desk.hand_back(&output.memory),
            Break(_) => output.memory.empty_pocket(),
        }
        outcome
    }

    /// The same for a call whose plan and buffers are at hand.
    #[inline(always)]
    pub(super) fn follow(
        &self,
        guard: &mut Guard,
        engine: &Engine,
        plan: Option<Rc<Plan>>,
        sides: [Side<impl Memory>; 2],
        is_aliased: impl FnOnce() -> bool,
    ) -> ControlFlow<HeadStart> {
        let plan = plan.map_or(Break(HeadStart::default()), Continue)?;
        let waits = self.desk.waits();
        let mut underway = plan.start(engine, sides, is_aliased, waits)?;
        let outcome = guard.spin_express(
            engine,
            waits,
            #[inline(always)]
            || underway.look(engine),
        );
        outcome.map_or(Break(underway.head_start), |_| Continue(()))
    }

    /// The call's plan, if it has one. `items` gives the count and the datatype of a side.
    #[inline(always)]
    pub(super) fn plan(
        &self,
        bridge: &mut Bridge,
        engine: &Engine,
        items: impl Fn(usize) -> (i64, u64),
    ) -> Option<Rc<Plan>> {
        let Self { desk, comm, form, root } = *self;
        let items = [0, 1].map(|side| if form.has_side(side) { items(side) } else { (0, 0) });
        let (key, tables) = (Key { comm, form, root, items }, form.tables(desk));
        let slot = &mut bridge.plans.0[key.slot(tables)];
        if slot.key != key || form.has_tables() && slot.tables != tables {
            slot.fill(key, tables, &bridge.datatypes, engine);
        }
        slot.plan.clone()
    }
}

impl Slot {
    #[inline(never)]
    fn fill(
        &mut self,
        key: Key,
        tables: [&[i64]; 2],
        datatypes: &Handles<Datatype>,
        engine: &Engine,
    ) {
        // Such a call has no plan, and its tables would only take up memory.
        if tables.iter().any(|table| table.len() > ROW * Plan::MOST_PARTNERS) {
            return *self = Self::default();
        }
        self.key = key;
        tables.iter().zip(&mut self.tables).for_each(|(&table, kept)| table.clone_into(kept));
        self.plan = key.plan(tables, datatypes, engine).map(Rc::new);
    }
}

impl Key {
    #[inline(always)]
    fn slot(&self, tables: [&[i64]; 2]) -> usize {
        let Self { comm, form, root, items: [input, output] } = *self;
        let words =
            [comm, form.0.into(), root as u64, input.0 as u64, input.1, output.0 as u64, output.1];
        // A sum of products has no chain of steps to wait for.
        let product = |(turn, word): (u32, u64)| word.wrapping_mul(GOLDEN.wrapping_pow(turn));
        let mut hash = (1..).zip(words).map(product).fold(0, u64::wrapping_add);
        if form.has_tables() {
            let mix = |hash: u64, &word: &i64| hash.rotate_left(7) ^ word as u64;
            hash = tables.iter().copied().flatten().fold(hash, mix).wrapping_mul(GOLDEN);
        }
        (hash >> (u64::BITS - SLOTS.ilog2())) as usize
    }

    #[inline]
    fn plan(
        &self,
        tables: [&[i64]; 2],
        datatypes: &Handles<Datatype>,
        engine: &Engine,
    ) -> Option<Plan> {
        let (call, comm) = (self.form.kind()?, engine.comm(ContextId::from_bits(self.comm)).ok()?);
        let (ins, outs) = match call.is_neighbourhood() {
            true => comm.degrees().ok()?,
            false => (comm.routes.len(), comm.routes.len()),
        };
        let (mut rooms, mut sides, mut operation) = ([Table::new(), Table::new()], [None; 2], None);
        for (side, room) in rooms.iter_mut().enumerate().filter(|(it, _)| self.form.has_side(*it)) {
            let (count, datatype) = (self.items[side].0, datatypes.get(self.items[side].1)?);
            sides[side] = Some(match (cuts(call)?[side], tables[side]) {
                (false, _) => Spans::One(Span::of_items(0, count, datatype)?),
                (true, []) => {
                    let (each, blocks) = match call.is_reduction() {
                        true => (self.items[1].0, comm.size()),
                        false => (count, [outs, ins][side]),
                    };
                    Spans::Even(Span::of_items(0, each * blocks as i64, datatype)?, blocks)
                }
                (true, bounds) if call.is_reduction() => shares(datatype, bounds, room)?,
                (true, rows) => each(datatypes, datatype, rows, room)?,
            });
            if let (None, true, Some(op)) = (operation, call.is_reduction(), self.form.predefined())
            {
                operation = Some((op, op.kernel(datatype).ok()?));
            }
        }
        let [input, output] = sides;
        Express { call, root: self.root, operation, input, output }.plan(engine, &comm)
    }
}

/// Whether the input and the output have a block for each partner, if the express path knows the call.
#[inline]
fn cuts(call: Kind) -> Option<[bool; 2]> {
    use Kind::*;
    Some(match call {
        Barrier | Bcast | Reduce | Allreduce | Scan | Exscan => [false, false],
        Gather | Gatherv | Allgather | Allgatherv => [false, true],
        Neighbor_allgather | Neighbor_allgatherv => [false, true],
        Scatter | Scatterv | Reduce_scatter | Reduce_scatter_block => [true, false],
        Alltoall | Alltoallv | Alltoallw => [true, true],
        Neighbor_alltoall | Neighbor_alltoallv | Neighbor_alltoallw => [true, true],
        _ => return None,
    })
}

/// Where the blocks lie that have `rows` from `mpjdev.Blocks`.
#[inline]
fn each<'a>(
    datatypes: &Handles<Datatype>,
    common: &Datatype,
    rows: &[i64],
    room: &'a mut Table,
) -> Option<Spans<'a>> {
    for &[count, displacement, datatype] in rows.as_chunks::<ROW>().0 {
        let (displacement, datatype) = match datatype {
            0 => (displacement.checked_mul(common.extent())?, common),
            _ => (displacement, datatypes.get(datatype as u64)?),
        };
        room.push(Span::of_items(displacement, count, datatype)?);
    }
    Some(Spans::Each(room))
}

/// Where each rank's share of a vector lies, between its two `bounds`.
#[inline]
fn shares<'a>(datatype: &Datatype, bounds: &[i64], room: &'a mut Table) -> Option<Spans<'a>> {
    for pair in bounds.windows(2) {
        let start = pair[0].checked_mul(datatype.extent())?;
        room.push(Span::of_items(start, pair[1] - pair[0], datatype)?);
    }
    Some(Spans::Each(room))
}
