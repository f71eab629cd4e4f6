//! Java arrays and direct buffers as engine memory.
//!
//! A call lends its array by the local reference that it was given, which costs nothing. Only if
//! the engine still refers to the array when the lock is released does it get a global reference.
//! So whenever the lock is free, any thread can use any memory that the engine holds.

use std::cell::Cell;
use std::ptr::dangling_mut;
use std::rc::Rc;
use std::slice;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use mpj_engine::{Element, Memory};
use mpj_sys::cache;

use crate::env::{Env, Object};

/// A copy holds up the JVM's safepoints, so a long one is made in pieces of this size.
const PIECE: usize = 256 << 10;
/// From this size on, pinning and `memcpy` beat the JVM's element-by-element region copy.
const PIN_FROM: usize = 256;

static PINNING_IS_SAFE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static REFRAINS: Cell<bool> = const { Cell::new(false) };
}

/// Allows arrays to be pinned for microseconds. Before JDK 25 that can make other threads'
/// allocations fail, unless the JVM was started with a flag.
pub fn allow_pinning() {
    PINNING_IS_SAFE.store(true, Relaxed);
}

/// Keeps the calling thread from ever pinning, so that it cannot delay the application's collector.
pub fn refrain_from_pinning() {
    REFRAINS.set(true);
}

/// Where a memory's bytes are.
#[derive(Clone, Copy)]
pub enum Storage {
    /// In an array of this element.
    Array(Element),
    /// At this address, for as long as the buffers are reachable.
    Direct(*mut u8),
}

/// The first `size` bytes of a Java array, or those of one or two overlapping direct buffers.
#[derive(Clone, Copy)]
pub struct Region {
    objects: [Object; 2],
    storage: Storage,
    size: usize,
}

impl Region {
    /// # Safety
    ///
    /// `objects[0]` is an array of that element with at least `size` bytes, or the objects keep
    /// that many bytes mapped at that address. The region is used only while they are valid.
    #[inline]
    pub unsafe fn new(objects: [Object; 2], storage: Storage, size: usize) -> Self {
        Self { objects, storage, size }
    }

    /// A region with no bytes.
    #[inline]
    pub fn empty() -> Self {
        Self { objects: Default::default(), storage: Storage::Direct(dangling_mut()), size: 0 }
    }

    /// What the region is an array of, if it is one.
    #[inline]
    pub fn element(&self) -> Option<Element> {
        match self.storage {
            Storage::Array(element) => Some(element),
            Storage::Direct(_) => None,
        }
    }

    /// Whether to pin rather than call for a region.
    #[inline]
    fn prefers_pinning(element: Element, len: usize) -> bool {
        len >= PIN_FROM && element.size() > 1 && may_pin()
    }

    /// Panics unless `len` bytes from `at` lie inside.
    #[inline]
    pub fn check(&self, at: usize, len: usize) {
        assert!(len <= self.size && at <= self.size - len, "an access leaves its buffer");
    }
}

#[inline]
fn may_pin() -> bool {
    PINNING_IS_SAFE.load(Relaxed) && !REFRAINS.get()
}

impl Memory for Region {
    fn size(&self) -> usize {
        self.size
    }

    #[inline]
    fn read(&self, at: usize, into: &mut [u8]) {
        self.check(at, into.len());
        let (env, array) = (Env::current(), self.objects[0]);
        for (at, piece) in (at..).step_by(PIECE).zip(into.chunks_mut(PIECE)) {
            let (into, len) = (piece.as_mut_ptr(), piece.len());
            // SAFETY: the range lies within the region, which is what `Region::new` was promised.
            unsafe {
                let copy = |start: *mut u8| cache::copy(start.add(at), into, len);
                match self.storage {
                    Storage::Direct(start) => copy(start),
                    Storage::Array(element)
                        if Self::prefers_pinning(element, len) && env.pinned(array, copy) => {}
                    Storage::Array(element) => {
                        let shift = element.size().trailing_zeros();
                        env.get_region(array, element, at >> shift, len >> shift, into);
                    }
                }
            }
        }
    }

    #[inline]
    fn write(&self, at: usize, from: &[u8]) {
        self.check(at, from.len());
        let (env, array) = (Env::current(), self.objects[0]);
        for (at, piece) in (at..).step_by(PIECE).zip(from.chunks(PIECE)) {
            let (from, len) = (piece.as_ptr(), piece.len());
            // SAFETY: the range lies within the region, which is what `Region::new` was promised.
            unsafe {
                let copy = |start: *mut u8| cache::copy(from, start.add(at), len);
                match self.storage {
                    Storage::Direct(start) => copy(start),
                    Storage::Array(element)
                        if Self::prefers_pinning(element, len) && env.pinned(array, copy) => {}
                    Storage::Array(element) => {
                        let shift = element.size().trailing_zeros();
                        env.set_region(array, element, at >> shift, len >> shift, from);
                    }
                }
            }
        }
    }

    fn lend(&self, borrower: &mut dyn FnMut(&mut [u8])) -> bool {
        // SAFETY: the bytes stay at `start` during the call, and a borrower touches no other
        // memory that has them, so no second slice exists. Java threads may use the rest of the
        // array, but MPI forbids them the bytes that the borrower touches.
        let mut lend = |start| borrower(unsafe { slice::from_raw_parts_mut(start, self.size) });
        match self.storage {
            Storage::Direct(start) => {
                lend(start);
                true
            }
            Storage::Array(_) => {
                // SAFETY: it is a primitive array, and a borrower at most pins another.
                may_pin() && unsafe { Env::current().pinned(self.objects[0], lend) }
            }
        }
    }
}

/// A region that the engine may keep.
struct Loan {
    region: Cell<Region>,
    is_global: Cell<bool>,
}

impl Memory for Loan {
    fn size(&self) -> usize {
        self.region.get().size
    }

    fn read(&self, at: usize, into: &mut [u8]) {
        self.region.get().read(at, into);
    }

    fn write(&self, at: usize, from: &[u8]) {
        self.region.get().write(at, from);
    }

    fn lend(&self, borrower: &mut dyn FnMut(&mut [u8])) -> bool {
        self.region.get().lend(borrower)
    }
}

impl Loan {
    #[cold]
    fn make_global(&self) {
        let (env, region) = (Env::current(), self.region.get());
        let global = |object: Object| {
            if object.is_null() { object } else { env.new_global(object) }
        };
        self.region.set(Region { objects: region.objects.map(global), ..region });
        self.is_global.set(true);
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if self.is_global.get() {
            for object in self.region.get().objects.into_iter().filter(|object| !object.is_null()) {
                // SAFETY: `make_global` made it, and this was its only holder.
                unsafe { Env::current().delete_global(object) };
            }
        }
    }
}

/// The loans of the thread that holds the lock, and spare ones, so that a call allocates none.
#[derive(Default)]
pub struct Loans {
    all: Vec<Rc<Loan>>,
    lent: usize,
}

impl Loans {
    /// Lends a region of the current call's to the engine.
    #[inline(always)]
    pub fn lend(&mut self, region: Region) -> Rc<dyn Memory> {
        if self.lent == self.all.len() {
            self.all.push(Rc::new(Loan { region: Cell::new(region), is_global: Cell::new(false) }));
        }
        let loan = &self.all[self.lent];
        loan.region.set(region);
        self.lent += 1;
        loan.clone()
    }

    /// Takes back the loans that have ended, and makes the others good for any thread.
    #[inline(always)]
    pub fn settle(&mut self) {
        if self.lent > 0 {
            self.settle_each();
        }
    }

    fn settle_each(&mut self) {
        for index in (0..std::mem::take(&mut self.lent)).rev() {
            if Rc::strong_count(&self.all[index]) > 1 {
                self.all.swap_remove(index).make_global();
            }
        }
    }
}
