//! A mutex that costs its usual thread no atomic instruction.
//!
//! Most ranks make all their calls from one thread, and the two atomics of an ordinary mutex are a
//! tenth of a small message's cost. So the first thread to lock many times in a row becomes the
//! *favourite*. While it is favoured, it locks by raising a flag and seeing that it still is. Any other
//! thread takes the ordinary mutex, withdraws the favour, makes every thread pass a fence, and waits
//! for the flag to fall. The fence sees to it that one of the two notices the other.

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize, compiler_fence};
use std::sync::{Once, OnceLock};
use std::thread;
use std::time::Duration;

use mpj_sys::cpus::ProcessFence;
use parking_lot::{Mutex, MutexGuard};

/// Locks in a row that earn the favour. They cost far more than withdrawing it does.
const STREAK: u32 = 4096;
const NOBODY: usize = 0;

static FENCE: OnceLock<ProcessFence> = OnceLock::new();

/// A number that no other live thread has.
#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: Cell<u8> = const { Cell::new(0) });
    MARK.with(|mark| mark.as_ptr().addr())
}

/// What is known of the threads that take the ordinary mutex.
#[derive(Default)]
struct History {
    latest: usize,
    streak: u32,
    /// It never changes, so that the flag has only one writer.
    favourite: Option<usize>,
}

#[derive(Default)]
pub(crate) struct BiasedMutex<T> {
    /// The favourite while it is favoured, or else [`NOBODY`]. Written only under `ordinary`.
    favoured: AtomicUsize,
    /// The favourite holds the lock by its favour, or is about to find out whether it does.
    flag: AtomicBool,
    ordinary: Mutex<History>,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through a guard, and there is one guard at a time.
unsafe impl<T: Send> Sync for BiasedMutex<T> {}

/// The lock, held. It is two words, so that it passes in registers.
pub(crate) struct BiasedGuard<'a, T> {
    mutex: &'a BiasedMutex<T>,
    /// None if it is held by favour.
    ordinary: Option<MutexGuard<'a, History>>,
}

impl<T> BiasedMutex<T> {
    /// The lock, if this thread is favoured.
    #[inline(always)]
    pub fn lock_by_favour(&self) -> Option<BiasedGuard<'_, T>> {
        let me = this_thread();
        if self.favoured.load(Relaxed) != me {
            return None;
        }
        assert!(!self.flag.load(Relaxed), "a thread has locked twice");
        self.flag.store(true, Relaxed);
        // `take_over` makes this a true fence whenever that matters.
        compiler_fence(SeqCst);
        let guard = BiasedGuard { mutex: self, ordinary: None };
        (self.favoured.load(Acquire) == me).then_some(guard)
    }

    /// The lock, unless another thread holds it.
    pub fn try_lock(&self) -> Option<BiasedGuard<'_, T>> {
        let history = self.ordinary.try_lock().filter(|_| !self.flag.load(Relaxed))?;
        self.take_over().then(|| self.guard(history))
    }

    pub fn lock(&self) -> BiasedGuard<'_, T> {
        let history = self.ordinary.lock();
        while !self.take_over() {
            thread::sleep(Duration::from_micros(20));
        }
        self.guard(history)
    }

    /// Withdraws any favour, under the ordinary mutex, and says whether the favourite is outside.
    #[inline]
    fn take_over(&self) -> bool {
        if self.favoured.load(Relaxed) != NOBODY {
            self.favoured.store(NOBODY, Relaxed);
            FENCE.get().expect("there is no favour without a fence").pass();
        }
        // Pairs with the Release store that lowers the flag.
        !self.flag.load(Acquire)
    }

    #[inline]
    fn guard<'a>(&'a self, mut history: MutexGuard<'a, History>) -> BiasedGuard<'a, T> {
        let me = this_thread();
        history.streak = if history.latest == me { history.streak + 1 } else { 0 };
        history.latest = me;
        if history.streak == STREAK {
            history.streak = 0;
            if is_fence_enabled() && *history.favourite.get_or_insert(me) == me {
                self.flag.store(true, Relaxed);
                self.favoured.store(me, Relaxed);
                return BiasedGuard { mutex: self, ordinary: None };
            }
        }
        BiasedGuard { mutex: self, ordinary: Some(history) }
    }
}

/// Asks for the fence, which takes too long to wait for, and says whether it has come.
#[cold]
fn is_fence_enabled() -> bool {
    static ASK: Once = Once::new();
    ASK.call_once(|| {
        let enable = || ProcessFence::enable().map(|fence| FENCE.set(fence));
        // Without a thread, the mutex stays an ordinary one.
        drop(thread::Builder::new().name("mpj-fence".into()).spawn(enable));
    });
    FENCE.get().is_some()
}

impl<T> BiasedGuard<'_, T> {
    /// Unlocks, in favour of a thread that is waiting.
    pub fn unlock_fair(mut self) {
        if let Some(history) = self.ordinary.take() {
            // The flag is the favourite's to lower.
            std::mem::forget(self);
            MutexGuard::unlock_fair(history);
        }
    }
}

impl<T> Drop for BiasedGuard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.ordinary.is_none() {
            self.mutex.flag.store(false, Release);
        }
    }
}

impl<T> Deref for BiasedGuard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: this is the one guard.
        unsafe { &*self.mutex.value.get() }
    }
}

impl<T> DerefMut for BiasedGuard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the one guard, and it is borrowed uniquely.
        unsafe { &mut *self.mutex.value.get() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The other thread cuts in whenever the favour has been earned again.
    #[test]
    fn no_update_is_lost_while_the_favour_comes_and_goes() {
        const CUTS: u64 = 200;
        let has_fence = ProcessFence::enable().is_some();
        let (mutex, is_over) = (BiasedMutex::<u64>::default(), AtomicBool::new(false));
        let add = |mut guard: BiasedGuard<u64>| *guard = std::hint::black_box(*guard) + 1;
        let mut locks = [0, 0];
        thread::scope(|scope| {
            scope.spawn(|| {
                for _ in 0..CUTS {
                    while has_fence && mutex.favoured.load(Relaxed) == NOBODY {
                        thread::sleep(Duration::from_micros(100));
                    }
                    add(mutex.try_lock().unwrap_or_else(|| mutex.lock()));
                }
                is_over.store(true, Relaxed);
            });
            while !is_over.load(Relaxed) {
                let favoured = mutex.lock_by_favour();
                locks[usize::from(favoured.is_some())] += 1;
                add(favoured.unwrap_or_else(|| mutex.lock()));
            }
        });
        assert_eq!(*mutex.lock(), locks[0] + locks[1] + CUTS);
        assert_eq!(locks[1] > 0, has_fence);
    }
}
