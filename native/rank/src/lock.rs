//! The one lock around a rank's state.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use mpj_control::Job;
use mpj_engine::{Engine, Result, ensure, error};
use mpj_xdev::{Bell, nio};

use crate::biased::{BiasedGuard, BiasedMutex};
use crate::dynamic::Dynamic;
use crate::helper::Helper;
use crate::idle::Climate;
use crate::sleepers::Sleepers;
use crate::wait::Polling;

/// The state that a language binding keeps under the rank's lock.
///
/// # Safety
///
/// The engine counts references without atomics. The binding must keep everything that is not
/// `Send` either here or inside the closure that it passes to [`Rank::enter`].
pub unsafe trait Binding: Default {
    /// Makes all memory that the engine still refers to usable by any thread.
    fn before_unlock(&mut self);
}

/// What exists from the first Init to the end of the process.
pub(crate) struct Running {
    pub engine: Engine,
    pub bell: Arc<dyn Bell>,
    pub climate: Climate,
    /// Where it listens, if it comes to open a port.
    pub tcp: nio::Options,
}

#[derive(Default)]
pub(crate) struct Locked<B> {
    pub binding: B,
    pub running: Option<Running>,
    /// Between Init and Finalize.
    pub active: bool,
    pub sleepers: Sleepers,
    pub last_audit: Option<Instant>,
    pub express_calls: u32,
    pub polling: Polling,
    pub probing: Polling,
    pub has_doubted_probes: bool,
    /// The helper is asleep on the device, and must be told when a thread takes over.
    pub helper_watches: bool,
}

// SAFETY: the values here that are not `Send` are reference counts and cells shared only with each
// other and, by the contract of `Binding`, with the stack of a thread that uses them under the lock.
unsafe impl<B: Binding> Send for Locked<B> {}

/// This process's part in its job.
#[derive(Default)]
pub struct Rank<B> {
    locked: BiasedMutex<Locked<B>>,
    /// Threads that want the lock. A waiter that holds it watches this.
    contenders: AtomicUsize,
    pub(crate) helper: Helper,
    pub(crate) dynamic: Dynamic,
    pub(crate) job: OnceLock<Result<Box<dyn Job>>>,
}

impl<B: Binding> Rank<B> {
    /// Runs `body` under the lock. Only the waiting methods of the guard release it meanwhile.
    #[inline]
    pub fn enter<T>(&self, body: impl FnOnce(&mut Guard<'_, B>) -> T) -> T {
        body(&mut Guard { rank: self, locked: Some(self.lock()) })
    }

    /// The lock if it is free, for the helper, which must not disturb a thread that holds it.
    pub(crate) fn try_enter(&self) -> Option<Guard<'_, B>> {
        Some(Guard { rank: self, locked: Some(self.locked.try_lock()?) })
    }

    #[inline(always)]
    fn lock(&self) -> BiasedGuard<'_, Locked<B>> {
        let mut locked = self.locked.lock_by_favour().unwrap_or_else(|| self.contend());
        if locked.helper_watches {
            locked.helper_watches = false;
            locked.running().bell.ring();
        }
        locked
    }

    #[inline(never)]
    fn contend(&self) -> BiasedGuard<'_, Locked<B>> {
        if let Some(locked) = self.locked.try_lock() {
            return locked;
        }
        self.contenders.fetch_add(1, Relaxed);
        let locked = self.locked.lock();
        self.contenders.fetch_sub(1, Relaxed);
        locked
    }

    #[inline]
    pub(crate) fn is_contended(&self) -> bool {
        self.contenders.load(Relaxed) > 0
    }
}

impl<B> Locked<B> {
    #[inline]
    pub fn running(&mut self) -> &mut Running {
        self.running.as_mut().expect("requests exist only after Init")
    }
}

/// The lock, held.
pub struct Guard<'a, B: Binding> {
    pub(crate) rank: &'a Rank<B>,
    /// None only inside [`Guard::unlocked`].
    locked: Option<BiasedGuard<'a, Locked<B>>>,
}

impl<B: Binding> Guard<'_, B> {
    #[inline]
    pub(crate) fn locked(&mut self) -> &mut Locked<B> {
        self.locked.as_mut().expect("the lock is held")
    }

    /// The binding's own state.
    #[inline]
    pub fn binding(&mut self) -> &mut B {
        &mut self.locked().binding
    }

    /// The engine, for communicating: only between Init and Finalize.
    #[inline]
    pub fn engine(&mut self) -> Result<Engine> {
        let active = self.locked().active;
        let engine = self.engine_since_init()?;
        ensure!(active, Other, "Finalize has been called. Call Init again before communicating.");
        Ok(engine)
    }

    /// The engine, for queries that stay valid after Finalize.
    #[inline]
    pub fn engine_since_init(&mut self) -> Result<Engine> {
        let running = self.locked().running.as_ref();
        let engine = running.map(|running| running.engine.clone());
        engine.ok_or_else(|| error!(Other, "MPI has not been initialized. Call Init first."))
    }

    /// Runs `body`, which is `Send` and so holds nothing of the engine's, without the lock.
    pub fn unlocked<T>(&mut self, body: impl FnOnce() -> T + Send) -> T {
        self.prepare_unlock();
        if let Some(locked) = self.locked.take() {
            locked.unlock_fair();
        }
        let result = body();
        self.locked = Some(self.rank.lock());
        result
    }

    #[inline(always)]
    fn prepare_unlock(&mut self) {
        let Some(Locked { binding, running, sleepers, .. }) = self.locked.as_deref_mut() else {
            return;
        };
        binding.before_unlock();
        if !sleepers.is_empty()
            && let Some(running) = running
        {
            sleepers.rouse(running);
        }
    }
}

impl<B: Binding> Drop for Guard<'_, B> {
    #[inline(always)]
    fn drop(&mut self) {
        self.prepare_unlock();
    }
}
