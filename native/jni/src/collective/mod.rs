//! Collective calls.

mod express;
mod scalar;

use std::ops::ControlFlow::Break;
use std::sync::Arc;

use mpj_engine::collective::{self, Block, Blocks, Call as Kind, Collective, HeadStart, Operation};
use mpj_engine::op::Predefined;
use mpj_engine::{
    Bytes, Completion, ContextId, Element, Engine, Pending, Product, Request, Result, Shape,
    Status, error,
};

pub use self::express::Plans;
use crate::bridge::Bridge;
use crate::call::{Call, Guard, enter};
use crate::desk::Desk;
use crate::env::{Class, Env, Object};
use crate::operand::Operand;
use crate::operation::{COMPLETE, conclude};
use crate::parcel::EMPTY_GROUP;
use crate::user_function::JavaFunction;

/// Which call this is, and what comes with it, as `mpjdev.Invocation` packs them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
struct Form(u32);

impl Form {
    const INPUT: u32 = 1 << 16;
    const OUTPUT: u32 = 1 << 17;
    const COMMUTES: u32 = 1 << 18;
    /// The input could not be encoded.
    const FAILED: u32 = 1 << 19;
    /// The call involves neither objects nor a user's operation.
    const PLAIN: u32 = 1 << 20;
    /// The input has a table. The next bit says the same of the output.
    const TABLE: u32 = 1 << 21;

    #[inline]
    fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// Whether there is an input, which is side 0, or an output.
    #[inline]
    fn has_side(self, side: usize) -> bool {
        self.has(Self::INPUT << side)
    }

    #[inline]
    fn has_tables(self) -> bool {
        self.has(Self::TABLE | Self::TABLE << 1)
    }

    /// None for Reduce_local.
    #[inline]
    fn kind(self) -> Option<Kind> {
        Kind::from_code(self.0 as u8 as u16)
    }

    #[inline]
    fn predefined(self) -> Option<Predefined> {
        Predefined::from_code((self.0 >> 8) as u8)
    }

    /// The tables of the input and the output, which are empty if they have none.
    #[inline]
    fn tables<'a>(self, desk: Desk) -> [&'a [i64]; 2] {
        // SAFETY: Java has staged the table, and the entry point is done with it before it waits.
        let table = |side| unsafe { desk.table(side) };
        [0, 1].map(|side| if self.has(Self::TABLE << side) { table(side) } else { &[] })
    }

    #[inline(never)]
    fn operands(
        self,
        desk: Desk,
        bridge: &mut Bridge,
        [input, output]: [Object; 2],
    ) -> Result<[Option<Operand>; 2]> {
        Ok(match (self.has(Self::INPUT), self.has(Self::OUTPUT)) {
            (true, true) => desk.operands(bridge, input, output)?.map(Some),
            (true, false) => [Some(desk.input(bridge, input)?), None],
            (false, true) => [None, Some(desk.output(bridge, output)?)],
            (false, false) => [None, None],
        })
    }
}

/// Turns a call's operands into blocks, and sees to what Java has left to do afterwards.
#[derive(Default)]
pub struct Arguments {
    /// The blocks that objects will arrive in, by rank.
    arrivals: Vec<Block>,
    function: Option<Arc<JavaFunction>>,
    /// Java holds an exception that stopped this rank from encoding its objects.
    failed: bool,
}

impl Arguments {
    /// The one block of an operand.
    #[inline]
    pub fn block(&mut self, operand: Option<Operand>) -> Result<Option<Block>> {
        Ok(match operand {
            None => None,
            Some(Operand::Typed(typed)) => Some(typed.exact()?.into()),
            Some(Operand::Objects(encoding, _)) => Some(self.objects(encoding)),
        })
    }

    /// A block of objects. With no encoding, it is for objects to arrive in. A count of zero travels
    /// as no bytes, since it matches that of any other type.
    fn objects(&mut self, encoding: Bytes) -> Block {
        let arrives = encoding.is_empty();
        let block = if *encoding == *EMPTY_GROUP { Block::elastic() } else { encoding.into() };
        self.arrivals.extend(arrives.then(|| block.clone()));
        block
    }

    /// The blocks of an operand for `ranks` ranks. `table` is from `mpjdev.Blocks`: the size of each
    /// encoding, or a count, a displacement and a datatype for each block, or else empty.
    #[inline]
    pub fn blocks(
        &mut self,
        bridge: &Bridge,
        operand: Option<Operand>,
        table: &[i64],
        ranks: usize,
    ) -> Result<Option<Blocks>> {
        let blocks: Result<_> = match operand {
            None => return Ok(None),
            Some(Operand::Typed(typed)) if table.is_empty() => {
                let all = typed.repeated(typed.count, ranks)?;
                return Ok(Some(Blocks::Even(all, typed.count as usize * typed.datatype.size())));
            }
            Some(Operand::Typed(typed)) => {
                let block = |&[count, displacement, datatype]: &[i64; 3]| match datatype {
                    0 => typed.block(
                        displacement.saturating_mul(typed.datatype.extent()),
                        count as i32,
                        &typed.datatype,
                    ),
                    _ => typed.block(displacement, count as i32, bridge.datatype(datatype as u64)?),
                };
                table.as_chunks().0.iter().map(|row| block(row).map(Block::from)).collect()
            }
            Some(Operand::Objects(encodings, _)) => {
                let mut rest = &encodings[..];
                let block = |rank| {
                    let (encoding, later) =
                        rest.split_at(table.get(rank).map_or(0, |&len| len as usize));
                    rest = later;
                    Ok(self.objects(Bytes::copy_of(encoding)?))
                };
                (0..ranks).map(block).collect()
            }
        };
        Ok(Some(Blocks::Each(blocks?)))
    }

    /// The operation of a reduction over `operand`: the user's `function`, unless that is null.
    #[inline]
    fn operation(
        &mut self,
        env: Env,
        form: Form,
        function: Object,
        operand: &Operand,
    ) -> Result<Operation> {
        let object;
        let datatype = match operand {
            Operand::Typed(typed) => &typed.datatype,
            Operand::Objects(..) => {
                object = mpj_engine::datatype::Datatype::basic(Element::Object)?;
                &object
            }
        };
        if let Some(op) = form.predefined() {
            return Operation::predefined(op, datatype);
        }
        let function = self.function.insert(Arc::new(JavaFunction::new(env, function)));
        Ok(Operation::user(function.clone(), form.has(Form::COMMUTES), datatype))
    }

    /// The request that Java is to complete for the task `started`. It yields the objects that
    /// arrived, end to end, or is marked cancelled if Java holds the exception to throw.
    #[inline]
    pub fn finish(self, engine: &Engine, started: Request) -> Request {
        if self.arrivals.is_empty() && self.function.is_none() && !self.failed {
            return started;
        }
        let started = Pending::new(engine, started);
        engine.spawn_with_status(async move {
            let outcome = started.await;
            if self.failed || self.function.is_some_and(|function| function.has_thrown()) {
                return Ok(Status { cancelled: true, ..Status::EMPTY }.into());
            }
            outcome?;
            let mut arrivals = self.arrivals.iter().map(|block| match block.take()? {
                nothing if nothing.is_empty() => Bytes::copy_of(EMPTY_GROUP),
                group => Ok(group),
            });
            let Some(mut all) = arrivals.next().transpose()? else {
                return Ok(Status::EMPTY.into());
            };
            for arrival in arrivals {
                let arrival = arrival?;
                all.extend(arrival.len())?.copy_from_slice(&arrival);
            }
            Ok(Completion {
                status: Status { bytes: all.len(), ..Status::EMPTY },
                product: Product::Held(all, Shape::run(Element::Object, 0)),
            })
        })
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Invocation_start(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    form: Form,
    root: i32,
    input: Object,
    output: Object,
    function: Object,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine()?;
        let call = Invocation { desk, comm, form, root };
        let Break(head_start) = call.try_express(guard, &engine, [input, output]) else {
            return Ok(COMPLETE);
        };
        let operands = form.operands(desk, guard.binding(), [input, output])?;
        call.start(guard, &engine, head_start, operands, function)
    })
}

/// What Java has passed, but for the buffers.
#[derive(Clone, Copy)]
struct Invocation {
    desk: Desk,
    comm: u64,
    form: Form,
    root: i32,
}

impl Invocation {
    /// Takes the general path. It is kept out of line, so as not to crowd the express path.
    #[inline(never)]
    fn start(
        self,
        guard: &mut Guard,
        engine: &Engine,
        head_start: HeadStart,
        [input, output]: [Option<Operand>; 2],
        function: Object,
    ) -> Result<u64> {
        let Self { desk, comm, form, root } = self;
        let (env, comm) = (Env::current(), engine.comm(ContextId::from_bits(comm))?);
        let failed = form.has(Form::FAILED);
        let (bridge, ranks) = (guard.binding(), comm.routes.len());
        let [input_table, output_table] = form.tables(desk);
        let mut arguments = Arguments { failed, ..Arguments::default() };
        let kind = form.kind();
        let call = Collective {
            engine,
            comm: &comm,
            call: kind.unwrap_or(Kind::Reduce),
            head_start,
            failure: failed.then(|| error!(Type, "an object cannot be serialized.")),
        };
        let started = match call.call {
            Kind::Barrier => call.barrier(),
            Kind::Bcast => call.bcast(arguments.block(input.or(output))?, root),
            Kind::Gather | Kind::Gatherv => {
                let all = arguments.blocks(bridge, output, output_table, ranks)?;
                call.gather_or_scatter(arguments.block(input)?, all, root)
            }
            Kind::Scatter | Kind::Scatterv => {
                let all = arguments.blocks(bridge, input, input_table, ranks)?;
                call.gather_or_scatter(arguments.block(output)?, all, root)
            }
            Kind::Allgather | Kind::Allgatherv => {
                let all = arguments.blocks(bridge, output, output_table, ranks)?;
                call.allgather(arguments.block(input)?, all)
            }
            Kind::Alltoall | Kind::Alltoallv | Kind::Alltoallw => {
                let outgoing = arguments.blocks(bridge, input, input_table, ranks)?;
                call.alltoall(outgoing, arguments.blocks(bridge, output, output_table, ranks)?)
            }
            Kind::Neighbor_allgather | Kind::Neighbor_allgatherv => {
                let (ins, outs) = comm.degrees()?;
                let copies = |mine| Blocks::Each(vec![mine; outs]);
                let outgoing = arguments.block(input)?.map(copies);
                call.neighbourhood(outgoing, arguments.blocks(bridge, output, output_table, ins)?)
            }
            Kind::Neighbor_alltoall | Kind::Neighbor_alltoallv | Kind::Neighbor_alltoallw => {
                let (ins, outs) = comm.degrees()?;
                let outgoing = arguments.blocks(bridge, input, input_table, outs)?;
                call.neighbourhood(outgoing, arguments.blocks(bridge, output, output_table, ins)?)
            }
            _ => {
                let operation = input
                    .as_ref()
                    .or(output.as_ref())
                    .map(|operand| arguments.operation(env, form, function, operand));
                let reduction = (kind, operation.transpose()?, root);
                reduce(call, reduction, &mut arguments, [input, output], input_table)
            }
        };
        let request = arguments.finish(engine, started?);
        conclude(guard, engine, desk, request)
    }
}

#[inline]
fn reduce(
    call: Collective,
    (kind, operation, root): (Option<Kind>, Option<Operation>, i32),
    arguments: &mut Arguments,
    operands: [Option<Operand>; 2],
    bounds: &[i64],
) -> Result<Request> {
    let misplaced = || error!(Buffer, "IN_PLACE cannot stand for this buffer. Pass a buffer.");
    if let (
        Some(Kind::Reduce_scatter | Kind::Reduce_scatter_block),
        Some(operation),
        [Some(Operand::Typed(input)), Some(Operand::Typed(result))],
    ) = (kind, &operation, &operands)
    {
        let ranks = call.comm.size();
        let bound = |rank: usize| match bounds {
            [] => rank * result.count as usize,
            _ => bounds[rank] as usize,
        };
        let vector = input.repeated(1, bound(ranks))?;
        let bounds = (0..=ranks).map(|rank| bound(rank) * input.datatype.size());
        return call.reduce_scatter(operation.clone(), vector, result.exact()?, bounds.collect());
    }
    let [input, result] = operands;
    let (input, result) = (arguments.block(input)?, arguments.block(result)?);
    if kind == Some(Kind::Reduce) {
        return call.reduce(operation, input, result, root);
    }
    let operation = operation.ok_or_else(misplaced)?;
    match kind {
        None => {
            let (input, inout) = input.zip(result).ok_or_else(misplaced)?;
            collective::reduce_local(call.engine, operation, input, inout)
        }
        Some(Kind::Scan | Kind::Exscan) => call.scan(operation, input, result),
        // Only Java can cut encoded objects, so it scatters them by keeping its own share of all.
        Some(_) => call.allreduce(operation, input, result),
    }
}
