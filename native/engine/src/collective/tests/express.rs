//! The express path, mixed at random with the general one, whose results it must give bit for bit.

use std::cell::RefCell;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;

use super::{collective, intercommunicators, sites, worlds};
use crate::collective::{Block, Blocks, Call, Collective, Express, HeadStart, Operation};
use crate::collective::{Plan, ROOT, Side, Spans, Underway};
use crate::datatype::Datatype;
use crate::op::Predefined;
use crate::sim::{ROOMY, Sim};
use crate::topology::{Cartesian, DistGraph, Topology};
use crate::{
    Buffer, Bytes, Comm, Element, Engine, Look, PROC_NULL, Request, Route, Shape, Site, Span,
};

type Array = RefCell<Bytes>;

/// The byte of its array from which an argument's blocks are placed, so that some lie before it.
const ORIGIN: i64 = 16;

/// One buffer argument, which both paths can reach.
struct Argument {
    array: Rc<Array>,
    /// One block, or one for each rank, from the [`ORIGIN`].
    spans: Vec<Span<i64>>,
    is_even: bool,
}

impl Argument {
    fn new(counts: Vec<usize>, is_even: bool, rng: &mut Rng) -> Self {
        let term = |_| (rng.f64() - 0.5) * 2f64.powi(rng.i32(0..40));
        let terms: Vec<_> = (0..counts.iter().sum()).map(term).collect();
        let span = |end: &mut usize, count: usize| {
            let at = std::mem::replace(end, *end + 8 * count);
            Some(Span { at: at as i64 - ORIGIN, len: 8 * count, element: Element::Double })
        };
        let array = Rc::new(Bytes::copy_of(bytemuck::cast_slice(&terms)).unwrap().into());
        Self { array, spans: counts.into_iter().scan(0, span).collect(), is_even }
    }

    fn whole(&self) -> Buffer {
        Buffer::new(self.array.clone(), Shape::run(Element::Double, self.array.borrow().len()))
    }

    fn block(&self) -> Block {
        self.whole().into()
    }

    fn blocks(&self) -> Blocks {
        let block = |span: &Span<i64>| self.whole().slice(bytes(span)).into();
        match self.is_even {
            true => Blocks::Even(self.whole(), self.spans[0].len),
            false => Blocks::Each(self.spans.iter().map(block).collect()),
        }
    }

    fn spans(&self) -> Spans<'_> {
        let (len, blocks) = (self.array.borrow().len(), self.spans.len());
        match self.spans[..] {
            [span] => Spans::One(span),
            [first, ..] if self.is_even => Spans::Even(Span { len, ..first }, blocks),
            _ => Spans::Each(&self.spans),
        }
    }

    fn side(&self) -> Side<'_, Array> {
        Side { memory: &self.array, view: 0..self.array.borrow().len(), origin: ORIGIN }
    }
}

fn bytes(span: &Span<i64>) -> Range<usize> {
    let start = (ORIGIN + span.at) as usize;
    start..start + span.len
}

/// One rank's part in one call.
struct Part {
    call: Call,
    root: i32,
    input: Option<Argument>,
    output: Option<Argument>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Intra,
    Inter,
    Topology,
}

impl Kind {
    fn calls(self) -> Vec<Call> {
        let (first, last) = match self {
            Self::Intra => (Call::Barrier, Call::Exscan),
            Self::Inter => (Call::Barrier, Call::Reduce_scatter_block),
            Self::Topology => (Call::Neighbor_allgather, Call::Neighbor_alltoallw),
        };
        (first as u16..=last as u16).filter_map(Call::from_code).collect()
    }

    fn communicators(self, ranks: &[Engine], rng: &mut Rng) -> Vec<Rc<Comm>> {
        match self {
            Self::Intra => worlds(ranks),
            Self::Inter => intercommunicators(ranks, rng.usize(1..ranks.len())),
            Self::Topology => topologies(ranks, rng),
        }
    }
}

/// A grid or a graph, either of which may have repeated edges, and edges from a rank to itself.
fn topologies(ranks: &[Engine], rng: &mut Rng) -> Vec<Rc<Comm>> {
    let size = ranks.len() as i32;
    let grid = Cartesian::new(&[size, 1], &[rng.bool(), rng.bool()], ranks.len()).unwrap();
    let edges: Vec<_> = (0..2 * size).map(|_| [(); 2].map(|()| rng.i32(0..size))).collect();
    let graph = |rank: usize| {
        let far_ends = |near: usize| edges.iter().filter(move |edge| edge[near] == rank as i32);
        let [ins, outs] = [1, 0].map(|near| Vec::from_iter(far_ends(near).map(|it| it[1 - near])));
        Topology::DistGraph(DistGraph::adjacent(&ins, None, &outs, None, ranks.len()).unwrap())
    };
    let route = |rank: &Engine| Route { peer: rank.me(), context: rank.open_context() };
    let (routes, is_grid): (Box<[_]>, _) = (ranks.iter().map(route).collect(), rng.bool());
    let side = |(rank, engine): (usize, &Engine)| {
        let topology = if is_grid { Topology::Cartesian(grid.clone()) } else { graph(rank) };
        engine.register(Comm {
            topology: Some(topology.into()),
            ..Comm::new("", routes.clone(), rank)
        })
    };
    ranks.iter().enumerate().map(side).collect()
}

/// The processes that a rank has blocks for, and those that it has blocks from.
fn partners(comm: &Comm) -> [Vec<usize>; 2] {
    let process = |rank: Option<usize>| comm.routes[rank.unwrap_or(0)].peer.index();
    let everyone = || (0..comm.routes.len()).map(Some).collect();
    let ranks = match &comm.topology {
        Some(it) => [it.destinations(comm.rank).unwrap(), it.sources(comm.rank).unwrap()],
        None => [everyone(), everyone()],
    };
    ranks.map(|ranks| ranks.into_iter().map(process).collect())
}

/// Every process's part in a random one of `calls`.
fn parts(comms: &[Rc<Comm>], calls: &[Call], rng: &mut Rng) -> Vec<Part> {
    use Call::*;
    let call = calls[rng.usize(..calls.len())];
    let (root, each, salt) =
        (rng.usize(..comms.len()), [0, 1, 3, 40, 600][rng.usize(..5)], rng.usize(..9));
    let count = |from: usize, to: usize| match call {
        Gatherv | Allgatherv | Neighbor_allgatherv => each * ((from + salt) % 3),
        Alltoallv | Alltoallw => each * ((from + 2 * to + salt) % 3),
        Neighbor_alltoallv | Neighbor_alltoallw => each * ((from + 2 * to + salt) % 3),
        Scatterv | Reduce_scatter | Reduce_scatter_block => each * ((to + salt) % 3),
        _ => each,
    };
    let is_even = count(0, 0) == count(1, 0) && count(0, 0) == count(0, 1) && each > 0;
    let part = |(me, comm): (usize, &Rc<Comm>)| {
        let ([dests, sources], is_inter) = (partners(comm), comm.remote.is_some());
        let (is_root, is_member) = (me == root, sources.contains(&root));
        let one = || Some(vec![count(me, me)]);
        let outgoing = || Some(dests.iter().map(|&to| count(me, to)).collect());
        let incoming = || Some(sources.iter().map(|&from| count(from, me)).collect());
        let (mut input, output) = match call {
            Barrier => (None, None),
            Bcast => (one().filter(|_| is_root), one().filter(|_| is_member && !is_root)),
            Gather | Gatherv => (one().filter(|_| is_member), incoming().filter(|_| is_root)),
            Scatter | Scatterv => (outgoing().filter(|_| is_root), one().filter(|_| is_member)),
            Allgather | Allgatherv | Neighbor_allgather | Neighbor_allgatherv => {
                (one(), incoming())
            }
            Reduce => (one().filter(|_| is_member), one().filter(|_| is_root)),
            Reduce_scatter | Reduce_scatter_block if is_inter => {
                (Some(vec![each * dests.len(); comm.size()]), Some(vec![each * dests.len()]))
            }
            Reduce_scatter | Reduce_scatter_block => (outgoing(), one()),
            Allreduce | Scan | Exscan => (one(), one()),
            _ => (outgoing(), incoming()),
        };
        let may_be_in_place = !is_inter && comm.topology.is_none() && output.is_some();
        if may_be_in_place && input.as_ref().is_some_and(|it| it.len() == 1) && rng.bool() {
            input = None;
        }
        let root = match is_member {
            true => comms[root].rank as i32,
            false if is_root => ROOT,
            false => PROC_NULL,
        };
        let mut argument = |counts: Option<Vec<_>>| {
            Some(Argument::new(counts.filter(|it| !it.is_empty())?, is_even, rng))
        };
        Part { call, root, input: argument(input), output: argument(output) }
    };
    comms.iter().enumerate().map(part).collect()
}

impl Part {
    fn general(&self, engine: &Engine, comm: &Rc<Comm>, head_start: HeadStart) -> Request {
        use Call::*;
        let start = Collective { head_start, ..collective(engine, comm, self.call) };
        let (input, output, root) = (self.input.as_ref(), self.output.as_ref(), self.root);
        let [mine, result] = [input, output].map(|side| side.map(Argument::block));
        let [outgoing, incoming] = [input, output].map(|side| side.map(Argument::blocks));
        let sum = Operation::predefined(Predefined::Sum, &double()).unwrap();
        let started = match self.call {
            Barrier => start.barrier(),
            Bcast => start.bcast(mine.or(result), root),
            Gather | Gatherv => start.gather_or_scatter(mine, incoming, root),
            Scatter | Scatterv => start.gather_or_scatter(result, outgoing, root),
            Allgather | Allgatherv => start.allgather(mine, incoming),
            Alltoall | Alltoallv | Alltoallw => start.alltoall(outgoing, incoming),
            Reduce => start.reduce(Some(sum), mine, result, root),
            Allreduce => start.allreduce(sum, mine, result),
            Scan | Exscan => start.scan(sum, mine, result),
            Neighbor_allgather | Neighbor_allgatherv => {
                let copies = |mine| Blocks::Each(vec![mine; comm.degrees().unwrap().1]);
                start.neighbourhood(mine.map(copies), incoming)
            }
            _ if self.call.is_neighbourhood() => start.neighbourhood(outgoing, incoming),
            _ => {
                let (input, output) = (input.unwrap(), output.unwrap());
                let ends = input.spans.iter().map(|span| bytes(span).end);
                let bounds = std::iter::once(0).chain(ends).collect();
                start.reduce_scatter(sum, input.whole(), output.whole(), bounds)
            }
        };
        started.unwrap()
    }

    fn plan(&self, engine: &Engine, comm: &Rc<Comm>) -> Option<Plan> {
        let sum = (Predefined::Sum, Predefined::Sum.kernel(&double()).unwrap());
        Express {
            call: self.call,
            root: self.root,
            operation: self.call.is_reduction().then_some(sum),
            input: self.input.as_ref().map(Argument::spans),
            output: self.output.as_ref().map(Argument::spans),
        }
        .plan(engine, comm)
    }

    fn sides<'a>(&'a self, nothing: &'a Array) -> [Side<'a, Array>; 2] {
        let absent = || Side { memory: nothing, view: 0..0, origin: 0 };
        [&self.input, &self.output].map(|side| side.as_ref().map_or_else(absent, Argument::side))
    }
}

fn double() -> Datatype {
    Datatype::basic(Element::Double).unwrap()
}

enum Stage<'a> {
    Between,
    Express(Underway<'a, Array>),
    General(Request),
}

/// Runs a seeded series of calls, with the ranks taking steps in a random order. Gives every output,
/// and the calls that some rank has finished on the express path.
fn run(kind: Kind, sites: &[Site], seed: u64, tries_express: bool) -> (Vec<Vec<u8>>, Vec<Call>) {
    const CALLS: usize = 12;
    let (sim, mut rng) = (Sim::at(sites, seed, ROOMY), Rng::with_seed(seed));
    let (comms, mut short_cuts) = (kind.communicators(&sim.ranks, &mut rng), Vec::new());
    let calls: Vec<_> = (0..CALLS).map(|_| parts(&comms, &kind.calls(), &mut rng)).collect();
    let plan = |(rank, part): (usize, &Part)| part.plan(&sim.ranks[rank], &comms[rank]);
    let plans =
        Vec::from_iter(calls.iter().map(|it| Vec::from_iter(it.iter().enumerate().map(plan))));
    let nothing = Array::default();
    let mut ranks: Vec<_> = sites.iter().map(|_| (0, Stage::Between)).collect();
    for steps in 0.. {
        assert!(steps < 1_000_000, "seed {seed} hangs");
        if ranks.iter().all(|&(done, _)| done == CALLS) {
            break;
        }
        let rank = rng.usize(..sites.len());
        let ((done, stage), engine, comm) = (&mut ranks[rank], &sim.ranks[rank], &comms[rank]);
        let Some(part) = calls.get(*done).map(|parts| &parts[rank]) else {
            engine.progress();
            continue;
        };
        let general = |done| Stage::General(part.general(engine, comm, done));
        *stage = match std::mem::replace(stage, Stage::Between) {
            Stage::Between => match &plans[*done][rank] {
                Some(plan) if tries_express && rng.u8(..5) > 0 => {
                    match plan.start(engine, part.sides(&nothing), || rng.bool(), true) {
                        Continue(underway) => Stage::Express(underway),
                        Break(done) => general(done),
                    }
                }
                _ => general(HeadStart::default()),
            },
            Stage::Express(mut underway) => match underway.look(engine) {
                Look::Received(_) => {
                    short_cuts.push(part.call);
                    Stage::Between
                }
                Look::Nothing | Look::Moved if rng.u8(..40) > 0 => Stage::Express(underway),
                _ => general(underway.head_start),
            },
            Stage::General(request) => {
                engine.progress();
                let outcome = engine.collect(request).map(|outcome| drop(outcome.unwrap()));
                outcome.map_or(Stage::General(request), |()| Stage::Between)
            }
        };
        *done += usize::from(matches!(stage, Stage::Between));
    }
    for (engine, comm) in sim.ranks.iter().zip(&comms) {
        assert_eq!(engine.free_context(comm.context), Ok(()));
    }
    let outputs = calls.iter().flatten().filter_map(|part| part.output.as_ref());
    (outputs.map(|output| output.array.borrow().to_vec()).collect(), short_cuts)
}

fn check_mixtures(kind: Kind) {
    let over_tcp = |size| vec![Site::default(); size];
    let placements = [
        sites([0; 2], false),
        sites([0, 1], false),
        over_tcp(2),
        over_tcp(3),
        sites([0; 3], false),
        sites([0, 0, 1], false),
        sites([0; 7], false),
        sites([0; 10], true),
    ];
    let mut short_cuts = Vec::new();
    for (seed, placement) in (0..400).zip(placements.iter().cycle()) {
        let (outputs, taken) = run(kind, placement, seed, true);
        assert!(outputs == run(kind, placement, seed, false).0, "seed {seed}");
        short_cuts.extend(taken);
    }
    for call in kind.calls() {
        assert!(short_cuts.contains(&call), "{call:?} never took the express path");
    }
}

#[test]
fn both_paths_give_the_same_bits_in_any_mixture() {
    check_mixtures(Kind::Intra);
}

#[test]
fn both_paths_agree_between_two_groups() {
    check_mixtures(Kind::Inter);
}

#[test]
fn both_paths_agree_along_the_edges_of_a_topology() {
    check_mixtures(Kind::Topology);
}
