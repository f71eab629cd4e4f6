//! Calls that ranks disagree about, and calls that fail on one rank.

use std::rc::Rc;
use std::sync::Arc;

use super::costs::start;
use super::{collective, intercommunicators, sites, worlds};
use crate::collective::{Block, Blocks, Call, Collective, Operation, ROOT, UserFunction};
use crate::datatype::Datatype;
use crate::op::Predefined;
use crate::sim::{Sim, TIGHT, ints};
use crate::{
    Buffer, Bytes, Class, Comm, Element, Engine, Error, PROC_NULL, Pending, Request, Result, error,
};

/// Each rank's error from one call, after which a barrier must work.
fn errors(size: usize, call: impl Fn(&Engine, &Rc<Comm>) -> Result<Request>) -> Vec<Option<Error>> {
    Sim::at(&sites(vec![0; size], false), 1, TIGHT).run(|engine, world| {
        let started = call(&engine, &world).map(|request| Pending::new(&engine, request));
        async move {
            let outcome = async { started?.await }.await;
            Pending::new(&engine, start(&engine, &world, Call::Barrier, 0)?).await?;
            Ok(outcome.err())
        }
    })
}

/// The errors that ranks have from a call, or from the waiting or freeing that follows it.
fn complaints(size: usize, call: impl Fn(&Engine, &Rc<Comm>) -> Result<Request>) -> String {
    let mut sim = Sim::new(size, 1, TIGHT);
    let comms = worlds(&sim.ranks);
    let requests = start_all(&mut sim, &comms, call);
    let complaint = |(rank, request): (&Engine, Request)| match rank.collect(request) {
        None => rank.obstacle(request),
        Some(outcome) => {
            outcome.and_then(|_| rank.free_context(rank.predefined().world.context)).err()
        }
    };
    sim.ranks.iter().zip(requests).filter_map(complaint).map(|error| error.to_string()).collect()
}

/// Has every rank make a call, and lets it go as far as it can.
fn start_all(
    sim: &mut Sim,
    comms: &[Rc<Comm>],
    call: impl Fn(&Engine, &Rc<Comm>) -> Result<Request>,
) -> Vec<Request> {
    let requests = sim.ranks.iter().zip(comms).map(|(rank, comm)| call(rank, comm).unwrap());
    let requests = requests.collect();
    sim.settle();
    requests
}

fn assert_names(complaints: &str, sides: [&str; 2]) {
    assert!(sides.iter().all(|side| complaints.contains(side)), "{sides:?} in {complaints:?}");
}

fn on_ints(op: Predefined) -> Operation {
    Operation::predefined(op, &Datatype::basic(Element::Int).unwrap()).unwrap()
}

#[test]
fn different_amounts_are_named_whatever_algorithms_they_pick() {
    let calls = [
        Call::Bcast,
        Call::Gather,
        Call::Scatter,
        Call::Allgather,
        Call::Alltoall,
        Call::Reduce,
        Call::Allreduce,
        Call::Scan,
    ];
    for (call, size) in calls.into_iter().flat_map(|call| [2, 5, 11].map(|size| (call, size))) {
        for (odd, [most, one]) in
            [(0, [8, 400_000]), (1, [40_000, 8]), (size - 1, [8, 16]), (size - 1, [8, 400_000])]
        {
            let text = complaints(size, |engine, world| {
                start(engine, world, call, if world.rank == odd { one } else { most })
            });
            assert_names(&text, [&format!("{most} bytes"), &format!("{one} bytes")]);
        }
    }
}

/// It must not take a later call to find out, since some rank would wait for ever in this one.
#[test]
fn different_amounts_between_two_groups_are_named_in_the_call() {
    let calls = [Call::Bcast, Call::Reduce, Call::Allreduce];
    for (call, odd) in calls.into_iter().flat_map(|call| [0, 2, 4].map(|odd| (call, odd))) {
        for [most, one] in [[2, 3000], [3000, 2], [2, 0]] {
            let mut sim = Sim::new(5, 1, TIGHT);
            let comms = intercommunicators(&sim.ranks, 2);
            let requests = start_all(&mut sim, &comms, |engine, comm| {
                let me = engine.me().index();
                let block = || Some(ints(&vec![0; if me == odd { one } else { most }]).into());
                let (start, sum) = (collective(engine, comm, call), on_ints(Predefined::Sum));
                let root = [ROOT, PROC_NULL, 0, 0, 0][me];
                match call {
                    Call::Bcast => start.bcast(block(), root),
                    Call::Reduce => start.reduce(Some(sum), block(), block(), root),
                    _ => start.allreduce(sum, block(), block()),
                }
            });
            let is_told = |(rank, request): (&Engine, Request)| {
                let error =
                    rank.collect(request).map_or_else(|| rank.obstacle(request), Result::err);
                error.is_some_and(|error| error.class() == Class::NotSame)
            };
            assert!(sim.ranks.iter().zip(requests).any(is_told), "{call:?}: {one} on {odd}");
        }
    }
}

#[test]
fn a_rank_of_the_other_group_is_named_as_remote() {
    let mut sim = Sim::new(2, 1, TIGHT);
    let comms = intercommunicators(&sim.ranks, 1);
    let requests = start_all(&mut sim, &comms, |engine, comm| {
        let block = || Some(ints(&vec![0; 1 + engine.me().index()]).into());
        collective(engine, comm, Call::Allreduce).allreduce(
            on_ints(Predefined::Sum),
            block(),
            block(),
        )
    });
    for (rank, request) in sim.ranks.iter().zip(requests) {
        let text = rank.collect(request).unwrap().err().unwrap().to_string();
        assert!(text.contains("but remote rank 0 called Allreduce"), "{text}");
    }
}

#[test]
fn different_calls_roots_operations_and_elements_are_named() {
    for size in [2, 3, 12] {
        let text = complaints(size, |engine, world| {
            start(engine, world, if world.rank == 0 { Call::Allgather } else { Call::Alltoall }, 8)
        });
        assert_names(&text, ["Allgather", "Alltoall"]);
        let text = complaints(size, |engine, world| {
            collective(engine, world, Call::Bcast)
                .bcast(Some(ints(&[1]).into()), world.rank.min(1) as i32)
        });
        assert_names(&text, ["root=0", "root=1"]);
        let text = complaints(size, |engine, world| {
            let op = if world.rank == 0 { Predefined::Max } else { Predefined::Sum };
            collective(engine, world, Call::Allreduce).allreduce(
                on_ints(op),
                None,
                Some(ints(&[1]).into()),
            )
        });
        assert_names(&text, ["op=MAX", "op=SUM"]);
        let text = complaints(size, |engine, world| {
            let all = Buffer::scratch(
                if world.rank == 0 { Element::Int } else { Element::Float },
                4 * size,
            )?;
            collective(engine, world, Call::Allgather).allgather(None, Some(Blocks::Even(all, 4)))
        });
        assert_names(&text, ["1 INT", "1 FLOAT"]);
    }
}

#[test]
fn a_block_of_the_wrong_size_fails_only_its_receiver() {
    for size in [3, 12] {
        for (sent, class) in [(1, Class::Count), (3, Class::Truncate), (3000, Class::Truncate)] {
            let errors = errors(size, |engine, world| {
                let mine = ints(&vec![0; if world.rank == 2 { sent } else { 2 }]).into();
                let all = (world.rank == 0)
                    .then(|| Blocks::Each((0..size).map(|_| ints(&[0; 2]).into()).collect()));
                collective(engine, world, Call::Gatherv).gather_or_scatter(Some(mine), all, 0)
            });
            let error = errors[0].as_ref().unwrap();
            assert_eq!(error.class(), class);
            assert_names(&error.to_string(), [&format!("rank 2 sent {sent} INT"), "expects 2 INT"]);
            assert!(errors[1..].iter().all(Option::is_none));
        }
    }
}

#[test]
fn a_long_block_that_ends_early_is_named() {
    let text = complaints(2, |engine, world| {
        let block = |len| Buffer::scratch(Element::Byte, len).map(Block::from);
        let [outgoing, incoming] = [1 << 20, 3 << 20].map(|len| {
            let lens = if world.rank == 0 { [0, len] } else { [len, 0] };
            Blocks::Each(lens.map(|len| block(len).unwrap()).into())
        });
        collective(engine, world, Call::Alltoallv).alltoall(Some(outgoing), Some(incoming))
    });
    assert_names(&text, ["rank 0 sent", "rank 1 sent"]);
}

/// Fails whenever it is given a negative operand.
struct Picky;

impl UserFunction for Picky {
    fn apply(&self, left: Bytes, right: Bytes, _: usize, _: usize) -> Result<Bytes> {
        if left[0] == 0xff || right[0] == 0xff { Err(error!(Op, "picky")) } else { Ok(right) }
    }
}

#[test]
fn a_failed_operation_fails_every_rank_of_an_allreduce() {
    for (size, commutes) in [(2, true), (5, false), (16, true)] {
        for culprit in 0..size {
            let errors = errors(size, |engine, world| {
                let operation =
                    Operation::user(Arc::new(Picky), commutes, &Datatype::basic(Element::Int)?);
                let vector = ints(&[-i32::from(world.rank == culprit); 2000]).into();
                collective(engine, world, Call::Allreduce).allreduce(operation, None, Some(vector))
            });
            let classes: Vec<_> =
                errors.iter().map(|error| error.as_ref().unwrap().class()).collect();
            assert_eq!(classes.iter().filter(|&&class| class == Class::Op).count(), 1);
        }
    }
}

#[test]
fn a_rank_with_nothing_to_give_fails_the_ranks_that_need_it() {
    for (size, len) in [(3, 10), (12, 10), (12, 3000)] {
        for call in [Call::Bcast, Call::Scatter, Call::Allgather, Call::Alltoall] {
            let errors = errors(size, |engine, world| {
                let block = || Block::from(Bytes::new(len).unwrap());
                let (each, room) =
                    (Blocks::Each((0..size).map(|_| block()).collect()), Blocks::elastic(size));
                let failure = (world.rank == 1).then(|| error!(Type, "no encoding"));
                let start = Collective { failure, ..collective(engine, world, call) };
                match call {
                    Call::Bcast => start.bcast(Some(block()), 1),
                    Call::Scatter => {
                        start.gather_or_scatter(Some(block()), (world.rank == 1).then_some(each), 1)
                    }
                    Call::Allgather => start.allgather(Some(block()), Some(room)),
                    _ => start.alltoall(Some(each), Some(room)),
                }
            });
            assert!(errors.iter().all(Option::is_some), "{call:?} on {size}");
        }
    }
}

#[test]
fn a_refused_call_has_not_happened() {
    let errors = errors(4, |engine, world| match world.rank {
        0 => collective(engine, world, Call::Bcast).bcast(Some(ints(&[1]).into()), 4),
        1 => {
            collective(engine, world, Call::Bcast).bcast(Some(ints(&[1]).into()), crate::PROC_NULL)
        }
        2 => collective(engine, world, Call::Gather).gather_or_scatter(None, None, 0),
        _ => collective(engine, world, Call::Allreduce).allreduce(
            on_ints(Predefined::Sum),
            Some(ints(&[1]).into()),
            None,
        ),
    });
    let classes: Vec<_> = errors.into_iter().flatten().map(|error| error.class()).collect();
    assert_eq!(classes, [Class::Root, Class::Root, Class::Buffer, Class::Buffer]);
}
