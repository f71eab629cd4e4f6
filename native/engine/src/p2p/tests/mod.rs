//! MPI's rules for point-to-point messages, under seeded schedules.

mod express;

use fastrand::Rng;

use crate::sim::{ROOMY, Sim, TIGHT, ints, values};
use crate::*;

fn payload(label: i32, len: usize) -> Vec<i32> {
    (0..len as i32).map(|i| label * 10_000 + i).collect()
}

fn send(rank: &Engine, values: &[i32], dest: i32, tag: i32, mode: Mode) -> Option<Request> {
    let message = Outgoing { data: ints(values), objects: 0, dest, tag, mode, batched: false };
    rank.send(&rank.predefined().world, message).unwrap()
}

fn receive(rank: &Engine, room: usize, source: i32, tag: i32) -> (Request, Buffer) {
    let buffer = ints(&vec![-1; room]);
    let sink = Sink::Fill(buffer.clone());
    (rank.receive(&rank.predefined().world, source, tag, sink).unwrap(), buffer)
}

fn status(rank: &Engine, request: Request) -> Status {
    rank.collect(request).expect("complete").unwrap().status
}

fn assert_clean(sim: &Sim) {
    for rank in &sim.ranks {
        assert_eq!((rank.request_count(), rank.state().inbox.messages.len()), (0, 0));
        assert_eq!(rank.state().inbox.held, 0);
        assert!(
            rank.state().links.iter().all(|(_, l)| l.known.is_empty() && l.awaiting.is_empty())
        );
    }
}

/// Every rank sends the same plan to rank 0, which receives it with random wildcards and sinks.
#[test]
fn messages_arrive_whole_and_never_overtake() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let size = rng.usize(1..5);
        let length = |rng: &mut Rng| [0, 1, 40, 256, 257, 3000][rng.usize(..6)];
        let plan: Vec<_> = (0..30).map(|_| (rng.i32(0..3), length(&mut rng), rng.bool())).collect();
        let mut sim = Sim::new(size, seed, TIGHT);
        sim.run(|rank, world| {
            let (plan, mut rng) = (plan.clone(), rng.clone());
            async move {
                let start = |(label, &(tag, len, synchronous)): (i32, &(i32, usize, bool))| {
                    let mode = if synchronous { Mode::Synchronous } else { Mode::Standard };
                    let request = send(&rank, &payload(label, len), 0, tag, mode);
                    request.filter(|_| label % 3 == 0).inspect(|&send| rank.spill(send).unwrap());
                    Pending::new(&rank, request)
                };
                let sends: Vec<_> = (0..).zip(&plan).map(start).collect();
                let senders = if world.rank == 0 { size } else { 0 };
                let mut due: Vec<Vec<usize>> = vec![(0..plan.len()).collect(); senders];
                while let Some(from) =
                    rng.choice((0..senders).filter(|&r| !due[r].is_empty()).collect::<Vec<_>>())
                {
                    let source = if rng.bool() { from as i32 } else { ANY_SOURCE };
                    let tag =
                        if rng.bool() { plan[*rng.choice(&due[from]).unwrap()].0 } else { ANY_TAG };
                    let buffer = ints(&[-1; 3001]);
                    let (fill, hold) =
                        (Sink::Fill(buffer.clone()), Sink::Hold(buffer.shape().clone()));
                    let sink = if rng.bool() { fill } else { hold };
                    let request = if rng.u8(..4) == 0 {
                        let claim = rank.receive(&world, source, tag, Sink::Claim)?;
                        let Product::Matched(message) = Pending::new(&rank, claim).await?.product
                        else {
                            panic!("no message was claimed");
                        };
                        rank.receive_matched(message, sink)?
                    } else {
                        rank.receive(&world, source, tag, sink)?
                    };
                    let Completion { status, product } = Pending::new(&rank, request).await?;
                    if let Product::Held(bytes, _) = product {
                        buffer.write(0, &bytes);
                    }
                    assert!(source == ANY_SOURCE || source == status.source);
                    let due = &mut due[status.source as usize];
                    let oldest =
                        due.iter().position(|&label| tag == ANY_TAG || plan[label].0 == tag);
                    let label = due.remove(oldest.unwrap());
                    let (tag, len, _) = plan[label];
                    assert_eq!((status.tag, status.bytes), (tag, 4 * len), "seed {seed}");
                    assert_eq!(
                        values(&buffer)[..=len],
                        [payload(label as i32, len), vec![-1]].concat()
                    );
                }
                for send in sends {
                    send.await?;
                }
                Ok(())
            }
        });
        assert_clean(&sim);
    }
}

#[test]
fn receives_match_in_the_order_posted() {
    for seed in 0..50 {
        let mut sim = Sim::new(2, seed, TIGHT);
        let patterns = [(0, 9), (ANY_SOURCE, 5), (0, ANY_TAG), (0, 5), (ANY_SOURCE, ANY_TAG)];
        let posted = patterns.map(|(source, tag)| receive(&sim.ranks[1], 900, source, tag));
        for (label, tag) in (0..).zip([5, 5, 5, 5, 9]) {
            let request = send(&sim.ranks[0], &payload(label, 900), 1, tag, Mode::Standard);
            sim.ranks[0].free(request.unwrap());
        }
        sim.settle();
        for ((request, buffer), label) in posted.into_iter().zip([4, 0, 1, 2, 3]) {
            status(&sim.ranks[1], request);
            assert_eq!(values(&buffer), payload(label, 900));
        }
        assert_clean(&sim);
    }
}

#[test]
fn a_flood_is_held_back_and_does_not_block_a_wanted_message() {
    let mut sim = Sim::new(2, 1, TIGHT);
    let (sender, receiver) = (sim.ranks[0].clone(), sim.ranks[1].clone());
    let flood: Vec<_> =
        (0..500).flat_map(|i| send(&sender, &payload(i, 200), 1, 0, Mode::Standard)).collect();
    let wanted = send(&sender, &[7], 1, 1, Mode::Standard).unwrap();
    let (request, buffer) = receive(&receiver, 1, 0, 1);
    sim.settle();
    assert!(receiver.is_complete(request) && sender.is_complete(wanted));
    assert_eq!(values(&buffer), [7]);
    assert!(receiver.state().inbox.held <= TIGHT.budget);
    assert!(flood.iter().filter(|&&send| !sender.is_complete(send)).count() > 450);
    for label in 0..500 {
        let (request, buffer) = receive(&receiver, 200, 0, 0);
        sim.settle();
        status(&receiver, request);
        assert_eq!(values(&buffer), payload(label, 200));
    }
}

#[test]
fn a_standard_send_within_the_eager_limit_is_buffered_even_without_credit() {
    let mut sim = Sim::new(64, 1, TIGHT);
    let [within, beyond, synchronous] =
        [(256, Mode::Standard), (257, Mode::Standard), (1, Mode::Synchronous)]
            .map(|(len, mode)| send(&sim.ranks[0], &payload(0, len), 1, 0, mode).unwrap());
    sim.settle();
    assert_eq!(
        [within, beyond, synchronous].map(|send| sim.ranks[0].is_complete(send)),
        [true, false, false]
    );
}

#[test]
fn a_cancelled_send_completes_while_its_message_is_only_claimed() {
    for (len, mode) in [(1, Mode::Synchronous), (3000, Mode::Synchronous), (3000, Mode::Standard)] {
        let mut sim = Sim::new(2, 1, TIGHT);
        let [sender, receiver] = [0, 1].map(|rank| sim.ranks[rank].clone());
        let probe = receiver.receive(&receiver.predefined().world, 0, 0, Sink::Claim).unwrap();
        let request = send(&sender, &payload(1, len), 1, 0, mode).unwrap();
        sender.cancel(request).unwrap();
        sim.settle();
        assert!(!status(&sender, request).cancelled);

        let Product::Matched(message) = receiver.collect(probe).unwrap().unwrap().product else {
            panic!("the probe claimed nothing");
        };
        let room = ints(&vec![-1; len]);
        let request = receiver.receive_matched(message, Sink::Fill(room.clone())).unwrap();
        sim.settle();
        assert_eq!((status(&receiver, request).bytes, values(&room)), (4 * len, payload(1, len)));
        assert_clean(&sim);
    }
}

#[test]
fn a_cancelled_send_is_either_withdrawn_or_delivered() {
    for seed in 0..300 {
        let (mut rng, mut sim) = (Rng::with_seed(seed), Sim::new(2, seed, TIGHT));
        let (sender, receiver) = (sim.ranks[0].clone(), sim.ranks[1].clone());
        let len = [1, 250, 2000][rng.usize(..3)];
        let request = send(&sender, &payload(1, len), 1, 0, Mode::Synchronous).unwrap();
        let early = rng.bool().then(|| receive(&receiver, len, 0, 0));
        for _ in 0..rng.usize(..4) {
            sim.ranks[rng.usize(..2)].progress();
        }
        sender.cancel(request).unwrap();
        sim.settle();
        let withdrawn = status(&sender, request).cancelled;
        assert!(withdrawn || early.is_some());
        let (request, buffer) = early.unwrap_or_else(|| receive(&receiver, len, 0, 0));
        receiver.cancel(request).unwrap();
        assert_eq!(status(&receiver, request).cancelled, withdrawn, "seed {seed}");
        assert_eq!(values(&buffer) == payload(1, len), !withdrawn);
        assert_clean(&sim);
    }
}

#[test]
fn a_message_that_does_not_fit_is_an_error_and_the_next_one_arrives() {
    for (seed, len) in (0..60).zip([8, 250, 2000].into_iter().cycle()) {
        let mut sim = Sim::new(2, seed, TIGHT);
        let sends =
            [1, 2].map(|label| send(&sim.ranks[0], &payload(label, len), 1, 7, Mode::Standard));
        if seed % 2 == 0 {
            sim.settle();
        }
        let [(short, untouched), (next, buffer)] =
            [len / 2, len].map(|room| receive(&sim.ranks[1], room, 0, 7));
        sim.settle();
        let error = sim.ranks[1].collect(short).unwrap().err().unwrap();
        assert_eq!(error.class(), Class::Truncate);
        assert!(
            error
                .to_string()
                .starts_with(&format!("the message from rank 0 (tag 7) holds {len} INT"))
        );
        status(&sim.ranks[1], next);
        assert_eq!((values(&untouched), values(&buffer)), (vec![-1; len / 2], payload(2, len)));
        sends
            .into_iter()
            .flatten()
            .for_each(|send| assert!(!status(&sim.ranks[0], send).cancelled));
        assert_clean(&sim);
    }
}

#[test]
fn a_rank_that_leaves_hands_over_its_pending_sends() {
    for seed in 0..50 {
        let mut sim = Sim::new(2, seed, TIGHT);
        for label in 0..20 {
            let mode = if label % 2 == 0 { Mode::Standard } else { Mode::Synchronous };
            send(&sim.ranks[0], &payload(label, 2000), 1, 0, mode);
        }
        let leaving = sim.ranks[0].leave();
        sim.settle();
        assert!(sim.ranks[0].is_complete(leaving));
        sim.end(0);
        for label in 0..20 {
            let (request, buffer) = receive(&sim.ranks[1], 2000, 0, 0);
            status(&sim.ranks[1], request);
            assert_eq!(values(&buffer), payload(label, 2000));
        }
        let (request, _) = receive(&sim.ranks[1], 1, 0, 0);
        assert_eq!(sim.ranks[1].obstacle(request).unwrap().class(), Class::ProcAborted);
    }
}

#[test]
fn frames_for_a_rank_that_has_ended_do_not_hide_a_stall() {
    let mut sim = Sim::new(2, 1, TIGHT);
    let sender = sim.ranks[0].clone();
    while sender.is_quiescent() {
        send(&sender, &payload(1, 40), 1, 0, Mode::Standard);
    }
    assert!(!sender.is_stalled());
    sim.end(1);
    assert!(sender.is_stalled());
}

#[test]
fn a_matched_receive_is_described_after_its_communicator_is_freed() {
    let mut sim = Sim::new(2, 1, TIGHT);
    let receiver = sim.ranks[1].clone();
    send(&sim.ranks[0], &payload(1, 3000), 1, 7, Mode::Standard);
    sim.settle();
    let (request, _) = receive(&receiver, 3000, 0, 7);
    let world = receiver.predefined().world;
    receiver.free_context(world.context).unwrap();
    assert_eq!(receiver.describe(request), "(source=0, tag=7)");
}

#[test]
fn a_send_that_is_spilled_twice_gives_back_all_its_room() {
    let mut sim = Sim::new(2, 1, TIGHT);
    let sender = sim.ranks[0].clone();
    let request = send(&sender, &payload(1, 3000), 1, 0, Mode::Standard).unwrap();
    sender.spill(request).unwrap();
    sender.spill(request).unwrap();
    receive(&sim.ranks[1], 3000, 0, 0);
    sim.settle();
    sender.check_spill(TIGHT.spill).unwrap();
}

#[test]
fn buffered_sends_are_limited_by_the_attached_buffer() {
    let mut sim = Sim::new(2, 1, TIGHT);
    let sender = sim.ranks[0].clone();
    let bsend = || {
        let (data, mode) = (ints(&payload(1, 1000)), Mode::Buffered);
        let message = Outgoing { data, objects: 0, dest: 1, tag: 0, mode, batched: false };
        sender.send(&sender.predefined().world, message).map_err(|error| error.class())
    };
    assert_eq!(bsend(), Err(Class::Buffer));
    sender.attach_buffer(8000).unwrap();
    assert_eq!([bsend(), bsend(), bsend()], [Ok(None), Ok(None), Err(Class::Buffer)]);
    receive(&sim.ranks[1], 1000, 0, 0);
    sim.settle();
    assert_eq!(bsend(), Ok(None));
    let detaching = sender.detach_buffer();
    sim.settle();
    assert!(!sender.is_complete(detaching));
    receive(&sim.ranks[1], 1000, 0, 0);
    receive(&sim.ranks[1], 1000, 0, 0);
    sim.settle();
    assert!(sender.is_complete(detaching));
}

#[test]
fn finalize_drops_unreceived_messages_with_a_warning_and_allows_a_fresh_start() {
    for (seed, limits) in (0..40).zip([TIGHT, ROOMY].into_iter().cycle()) {
        let mut sim = Sim::new(5, seed, limits);
        let warnings = sim.run(|rank, world| async move {
            if world.rank == 3 {
                send(&rank, &payload(1, 2000), 1, 41, Mode::Standard)
                    .inspect(|&send| rank.free(send));
            }
            let done = Pending::new(&rank, rank.finalize()?).await?;
            Ok(done.product.into_value::<Option<String>>())
        });
        let warning = "a message from rank 3 with tag 41 on COMM_WORLD was never received";
        assert_eq!(warnings, [None, Some(warning.to_owned()), None, None, None]);
        assert_clean(&sim);
    }
}
