//! Sends, receives and probes.

use mpj_engine::{
    Buffer, ContextId, Element, Engine, Matched, Mode, Outgoing, Result, Run, Sequel, Shape, Sink,
};

use crate::call::{Call, Guard, enter, warn};
use crate::desk::{Desk, Staged};
use crate::env::{Class, Env, Object};
use crate::operand::Operand;
use crate::operation::{
    COMPLETE, conclude, conclude_at_once, conclude_regardless, receive_express,
};

/// A nonblocking receive of up to this many bytes is copied into its array when it is collected,
/// which costs less than the global reference that would let the engine fill it.
const DEFER_UP_TO: usize = 1024;

/// By the numbers of `mpjdev.SendMode`.
const MODES: [Mode; 3] = [Mode::Standard, Mode::Synchronous, Mode::Buffered];

#[inline(always)]
fn outgoing(input: Operand, dest: i32, tag: i32, mode: Mode, batched: bool) -> Result<Outgoing> {
    let (data, objects) = match input {
        Operand::Typed(typed) => (typed.exact()?, 0),
        Operand::Objects(encoding, count) => (Buffer::owning(Element::Object, encoding), count),
    };
    Ok(Outgoing { data, objects, dest, tag, mode, batched })
}

#[inline(always)]
fn defers(desk: Desk, len: usize) -> bool {
    !desk.waits() && !desk.staged(1).is_direct() && len <= DEFER_UP_TO
}

#[inline(always)]
fn sink(output: Operand, desk: Desk) -> Result<Sink> {
    let Operand::Typed(typed) = output else {
        let element = match desk.staged(1).storage {
            Staged::PACKED_PARCEL => Element::Packed,
            _ => Element::Object,
        };
        return Ok(Sink::Hold(Shape::run(element, usize::MAX)));
    };
    let room = typed.room()?;
    Ok(if defers(desk, room.size()) {
        Sink::Hold(room)
    } else {
        Sink::Fill(typed.into_buffer(room))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_send(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    buffer: Object,
    dest: i32,
    tag: i32,
    mode: i32,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine()?;
        let (context, mode) = (ContextId::from_bits(comm), MODES[mode as usize]);
        let sequel = if desk.waits() { Sequel::Return } else { Sequel::Burst };
        if mode == Mode::Standard
            && let Some((memory, span)) = desk.run(0, guard.binding(), buffer)
            && engine.send_express(context, dest, tag, &Run(&memory, span), sequel)
        {
            return Ok(conclude_at_once(guard, &engine, desk));
        }
        let comm = engine.comm(context)?;
        let input = desk.input(guard.binding(), buffer)?;
        let is_direct = matches!(&input, Operand::Typed(typed) if !typed.is_array);
        let copies = !desk.waits() && !is_direct;
        let message = outgoing(input, dest, tag, mode, !desk.waits())?;
        if copies {
            check_spill(guard, &engine, message.data.size())?;
        }
        let Some(send) = engine.send(&comm, message)? else {
            return Ok(conclude_at_once(guard, &engine, desk));
        };
        let withdrawal = match mode {
            Mode::Buffered => Some(send),
            _ if copies => guard.free_buffer(&engine, send),
            _ => None,
        };
        match withdrawal {
            Some(withdrawal) => conclude_regardless(guard, &engine, desk, withdrawal),
            None => conclude(guard, &engine, desk, send),
        }
    })
}

#[inline]
fn check_spill(guard: &mut Guard, engine: &Engine, len: usize) -> Result<()> {
    engine.check_spill(len).or_else(|_| {
        guard.catch_up(engine);
        engine.check_spill(len)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_receive(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    buffer: Object,
    source: i32,
    tag: i32,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine()?;
        let context = ContextId::from_bits(comm);
        receive(guard, &engine, desk, buffer, (context, source, tag))
    })
}

#[inline(always)]
fn receive(
    guard: &mut Guard,
    engine: &Engine,
    desk: Desk,
    buffer: Object,
    (context, source, tag): (ContextId, i32, i32),
) -> Result<u64> {
    let run = desk.run(1, guard.binding(), buffer);
    if let Some((memory, span)) = &run
        && desk.waits()
        && let Some(lookout) = engine.lookout(context, source, tag)
        && receive_express(guard, engine, desk, &lookout, &Run(memory, *span))
    {
        return Ok(COMPLETE);
    }
    let comm = engine.comm(context)?;
    let sink = match run {
        Some((_, span)) if defers(desk, span.size()) => Sink::Hold(span.into()),
        _ => sink(desk.output(guard.binding(), buffer)?, desk)?,
    };
    conclude(guard, engine, desk, engine.receive(&comm, source, tag, sink)?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_receiveMatched(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    message: u64,
    buffer: Object,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine()?;
        let sink = sink(desk.output(guard.binding(), buffer)?, desk)?;
        let receive = engine.receive_matched(Matched::from_bits(message), sink)?;
        conclude(guard, &engine, desk, receive)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_exchange(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    input: Object,
    dest: i32,
    send_tag: i32,
    output: Object,
    source: i32,
    receive_tag: i32,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine()?;
        let comm = engine.comm(ContextId::from_bits(comm))?;
        // The receive must be known to be in order before anything is sent.
        if comm.check_source(source).is_ok()
            && desk.run(1, guard.binding(), output).is_some()
            && let Some((memory, span)) = desk.run(0, guard.binding(), input)
            && let data = Run(&memory, span)
            && engine.send_express(comm.context, dest, send_tag, &data, Sequel::Receive)
        {
            return receive(guard, &engine, desk, output, (comm.context, source, receive_tag));
        }
        let [input, output] = desk.operands(guard.binding(), input, output)?;
        let message = outgoing(input, dest, send_tag, Mode::Standard, false)?;
        let both = engine.send_receive(&comm, message, source, receive_tag, sink(output, desk)?)?;
        conclude(guard, &engine, desk, both)
    })
}

/// Refuses what a send or a receive with these arguments would refuse.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Persistent_check(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    buffer: Object,
    sends: bool,
    peer: i32,
    tag: i32,
) {
    enter(env, call, |guard| {
        let comm = guard.engine()?.comm(ContextId::from_bits(comm))?;
        if sends {
            let input = desk.input(guard.binding(), buffer)?;
            outgoing(input, peer, tag, Mode::Standard, false)?.route(&comm).map(drop)
        } else {
            sink(desk.output(guard.binding(), buffer)?, desk).and(comm.check_source(peer))
        }
    });
}

/// A probe that does not wait is cancelled if it finds nothing.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_probe(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    source: i32,
    tag: i32,
    claims: bool,
    waits: bool,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine()?;
        let context = ContextId::from_bits(comm);
        if waits
            && !claims
            && let Some(lookout) = engine.lookout(context, source, tag)
            && let Some(status) = guard.spin_express(&engine, true, || lookout.probe(&engine))
        {
            desk.report(&status, 0);
            return Ok(COMPLETE);
        }
        let comm = engine.comm(context)?;
        let probe =
            engine.receive(&comm, source, tag, if claims { Sink::Claim } else { Sink::Probe })?;
        if !waits && !guard.test_any(&engine, &[probe]) {
            if let Some(why) = guard.note_fruitless_probe(&engine, probe) {
                warn(&engine, "Iprobe", &why);
            }
            engine.cancel(probe)?;
        }
        conclude(guard, &engine, desk, probe)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_attachBuffer(
    env: Env,
    _: Class,
    call: Call,
    capacity: u64,
) {
    enter(env, call, |guard| guard.engine()?.attach_buffer(capacity as usize));
}

#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_PointToPoint_detachBuffer(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
) -> u64 {
    enter(env, call, |guard| {
        let engine = guard.engine_since_init()?;
        conclude(guard, &engine, desk, engine.detach_buffer())
    })
}
