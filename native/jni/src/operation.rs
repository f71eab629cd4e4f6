//! Completing what an entry point has started.

use mpj_engine::{Completion, Engine, Lookout, Product, Request, Result, Run, Status};
use mpj_rank::Waiter;

use crate::call::{Call, Guard, RANK, enter, infallible};
use crate::desk::Desk;
use crate::env::{Array, Class, Env, Object};
use crate::parcel::Parcel;
use crate::pocket::Pocketed;

/// What an entry point returns when the outcome is on the desk. Otherwise it returns the request.
pub const COMPLETE: u64 = 0;

/// Ends an entry point that has started `request`: by waiting for it, if the call is one that waits.
#[inline(always)]
pub fn conclude(guard: &mut Guard, engine: &Engine, desk: Desk, request: Request) -> Result<u64> {
    if desk.waits() && guard.wait_any(engine, desk.waiter(), &[request]) {
        return report(guard, engine, desk, request, None);
    }
    guard.hand_over(engine);
    Ok(request.bits())
}

/// As [`conclude`], but waits even in a nonblocking call, and even on a virtual thread's carrier.
#[cold]
pub fn conclude_regardless(
    guard: &mut Guard,
    engine: &Engine,
    desk: Desk,
    request: Request,
) -> Result<u64> {
    guard.wait_any(engine, Waiter { parks: false, ..desk.waiter() }, &[request]);
    report(guard, engine, desk, request, None)
}

/// Waits briefly for a message on the express path. If it comes, its outcome is on the desk.
#[inline(always)]
pub fn receive_express(
    guard: &mut Guard,
    engine: &Engine,
    desk: Desk,
    lookout: &Lookout,
    room: &Run<Pocketed>,
) -> bool {
    let status = guard.spin_express(engine, true, || lookout.receive(engine, room));
    if let Some(status) = &status {
        desk.hand_back(room.0);
        desk.report(status, 0);
    }
    status.is_some()
}

/// The array that a small receive did not lend to the engine. Java passes it again to collect it.
#[derive(Clone, Copy)]
struct Deferred(crate::memory::Region);

impl Deferred {
    #[inline]
    fn staged(desk: Desk, array: Object) -> Option<Self> {
        (!array.is_null()).then(|| Self(desk.staged(1).region_of(array)))
    }
}

/// Collects a complete request, and puts its outcome on the desk.
#[inline(always)]
fn report(
    guard: &mut Guard,
    engine: &Engine,
    desk: Desk,
    request: Request,
    array: Option<Deferred>,
) -> Result<u64> {
    guard.flush(engine);
    engine.collect_with(request, |Completion { status, product }| {
        let value = match (&*product, array) {
            (Product::Nothing, _) => 0,
            (Product::Held(bytes, shape), Some(Deferred(array))) => {
                let array = desk.pocketed(1, array);
                shape.write(&array, 0, bytes);
                desk.hand_back(&array);
                0
            }
            _ => give(guard, std::mem::take(product)),
        };
        desk.report(status, value);
        COMPLETE
    })
}

/// The number by which Java can get at a product.
fn give(guard: &mut Guard, product: Product) -> u64 {
    match product {
        Product::Held(bytes, _) => Parcel::give(bytes),
        Product::Matched(message) => message.bits(),
        Product::Value(value) if !value.is::<()>() => guard.binding().values.insert(value),
        Product::Value(_) | Product::Nothing => 0,
    }
}

/// Ends an entry point whose operation was complete as soon as it started.
#[inline(always)]
pub fn conclude_at_once(guard: &mut Guard, engine: &Engine, desk: Desk) -> u64 {
    guard.hand_over(engine);
    if !desk.waits() && engine.device().is_holding() {
        // Waiting for this request is what tells the device that the burst is over.
        return engine.spawn(async { Ok(()) }).bits();
    }
    desk.report(&Status::EMPTY, 0);
    COMPLETE
}

/// Waits for a request, or tests it, by the desk.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operation_complete(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    request: u64,
    array: Object,
) -> u64 {
    enter(env, call, |guard| {
        let (engine, requests) = (guard.engine_since_init()?, [Request::from_bits(request)]);
        let array = Deferred::staged(desk, array);
        if let Some(Deferred(array)) = array
            && desk.waits()
            && let Some((lookout, span)) = engine.lookout_for(requests[0])
            && receive_express(guard, &engine, desk, &lookout, &Run(&desk.pocketed(1, array), span))
        {
            engine.retire(requests[0]);
            return Ok(COMPLETE);
        }
        if any_is_complete(guard, &engine, desk, &requests) {
            return report(guard, &engine, desk, requests[0], array);
        }
        Ok(request)
    })
}

/// Waits for any of the requests, or tests them, and gives the places of those that are complete.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operation_ready(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    requests: Array<i64>,
) -> Array<i32> {
    let request = |bits: i64| Request::from_bits(bits as u64);
    let places = enter(env, call, |guard| {
        let engine = guard.engine_since_init()?;
        let requests: Vec<_> = env.to_vec(requests).into_iter().map(request).collect();
        if any_is_complete(guard, &engine, desk, &requests) {
            guard.catch_up(&engine);
        }
        let complete = (0..).zip(requests).filter(|&(_, request)| engine.is_complete(request));
        Ok(Some(complete.map(|(place, _)| place).collect::<Vec<i32>>()))
    });
    places.map(|places| env.new_array(&places)).unwrap_or_default()
}

#[inline]
fn any_is_complete(guard: &mut Guard, engine: &Engine, desk: Desk, requests: &[Request]) -> bool {
    if desk.waits() {
        return guard.wait_any(engine, desk.waiter(), requests);
    }
    let complete = guard.test_any(engine, requests);
    if !complete {
        guard.note_fruitless_test(engine, requests);
    }
    complete
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operation_cancel(env: Env, _: Class, call: Call, request: u64) {
    enter(env, call, |guard| {
        let engine = guard.engine_since_init()?;
        engine.cancel(Request::from_bits(request))?;
        guard.flush(&engine);
        Ok(())
    });
}

/// Lets a request run on with nobody to collect it. A deferred array is lent after all.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operation_detach(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    request: u64,
    array: Object,
) {
    enter(env, call, |guard| {
        let (engine, mut request) = (guard.engine_since_init()?, Request::from_bits(request));
        if let Some(Deferred(array)) = Deferred::staged(desk, array) {
            request = engine.deliver_into(request, guard.binding().loans.lend(array));
        }
        engine.free(request);
        Ok(())
    });
}

/// Frees the request of an operation that Java has dropped, unless it is gone already.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operation_forget(env: Env, _: Class, request: u64) {
    let forget = |guard: &mut Guard| {
        guard.engine_since_init().map(|engine| engine.free(Request::from_bits(request)))
    };
    infallible(env, || RANK.enter(forget).expect("there are requests only after Init"));
}

/// Waits until some parked virtual threads should run, and gives their ids.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Parking_awaitDue(env: Env, _: Class, thread: u64) -> Array<i64> {
    let due = |guard: &mut Guard| {
        guard.engine_since_init().map(|engine| guard.await_parked(&engine, thread))
    };
    let due = infallible(env, || RANK.enter(due).expect("threads park only after Init"));
    env.new_array(&due.into_iter().map(|thread| thread as i64).collect::<Vec<_>>())
}
