//! Reductions of one element, which is what most programs reduce. It passes by value, so neither Java
//! nor the bridge has a buffer to describe. `mpjdev.Scalar` is the other half.

use std::cell::Cell;
use std::ops::ControlFlow::Break;
use std::rc::Rc;

use mpj_engine::Memory;
use mpj_engine::collective::Side;

use super::{Form, Invocation};
use crate::call::{Call, enter};
use crate::desk::Desk;
use crate::env::{Class, Env, Object};
use crate::operand::{Operand, Typed};
use crate::operation::COMPLETE;
use crate::pocket::copy;

/// An element, in the first of these bytes.
#[derive(Default)]
struct Word(Cell<[u8; 8]>);

impl Word {
    #[inline(always)]
    fn side(&self) -> Side<'_, Self> {
        Side { memory: self, view: 0..self.size(), origin: 0 }
    }

    #[inline(always)]
    fn bits(&self) -> u64 {
        u64::from_le_bytes(self.0.get())
    }
}

impl Memory for Word {
    #[inline(always)]
    fn size(&self) -> usize {
        size_of::<Self>()
    }

    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        copy(&self.0.get()[at..][..into.len()], into);
    }

    #[inline(always)]
    fn write(&self, at: usize, from: &[u8]) {
        let mut bytes = self.0.get();
        copy(from, &mut bytes[at..][..from.len()]);
        self.0.set(bytes);
    }

    fn lend(&self, _: &mut dyn FnMut(&mut [u8])) -> bool {
        false
    }
}

/// Gives the result, if this rank has one. The calling thread is one that waits, and never parks.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Scalar_reduce(
    env: Env,
    _: Class,
    call: Call,
    desk: Desk,
    comm: u64,
    form: Form,
    root: i32,
    datatype: u64,
    operand: u64,
) -> u64 {
    enter(env, call, |guard| {
        let (engine, call) = (guard.engine()?, Invocation { desk, comm, form, root });
        let words = [Word(operand.to_le_bytes().into()), Word::default()];
        let plan = call.plan(guard.binding(), &engine, |_| (1, datatype));
        let sides = [words[0].side(), words[1].side()];
        let Break(head_start) = call.follow(guard, &engine, plan, sides, || false) else {
            return Ok(words[1].bits());
        };
        let (datatype, words) = (guard.binding().datatype(datatype)?, words.map(Rc::new));
        let operand = |side: usize| Operand::Typed(Typed::lone(words[side].clone(), datatype));
        let operands = [0, 1].map(|side| form.has_side(side).then(|| operand(side)));
        let request = call.start(guard, &engine, head_start, operands, Object::default())?;
        assert_eq!(request, COMPLETE);
        Ok(words[1].bits())
    })
}
