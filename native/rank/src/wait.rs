//! Waiting and testing for requests.

use std::thread;
use std::time::{Duration, Instant};

use mpj_engine::{Engine, Error, Look, Request, Status};
use mpj_xdev::Wake;

use crate::idle::Idle;
use crate::lock::{Binding, Guard, Locked};
use crate::sleepers::{Bed, Sleeper};

/// How long a thread polls before it sleeps. Waking costs both sides tens of microseconds.
const PATIENCE: Duration = Duration::from_millis(2);
/// The same for a thread that parks, whose carrier has other threads to run.
const PARKING_PATIENCE: Duration = Duration::from_micros(5);
/// How often a rank that hears nothing asks whether it ever will.
const AUDIT_EVERY: Duration = Duration::from_millis(200);
/// How long an express call waits: with a processor for each rank, and without.
const EXPRESS_PATIENCE: [Duration; 2] = [Duration::from_micros(5), Duration::from_micros(100)];
/// The looks that it takes without a pause, which would add a tenth to the latency.
const EAGER_LOOKS: u32 = 128;
/// Express calls that count as one poll.
const EXPRESS_CALLS_PER_POLL: u32 = 16;
/// An express call's looks in all, so that it ends however busy the peers are.
const MOST_LOOKS: u32 = 4096;
/// Steps that a test takes at most, so that it returns however busy the peers are.
const STEPS_PER_TEST: usize = 256;
/// Fruitless tests between looks at the clock.
const TESTS_PER_CHECK: u32 = 1024;
/// About how fast memory is copied, in bytes a microsecond.
const COPY_RATE: usize = 8000;

/// A thread of the binding's.
#[derive(Clone, Copy, Debug)]
pub struct Waiter {
    /// A number that no other live thread has.
    pub thread: u64,
    /// It must not sleep in native code. The binding parks it instead, until
    /// [`Guard::await_parked`] names it, and then has it wait again.
    pub parks: bool,
}

/// A run of tests that have all found nothing.
#[derive(Default)]
pub(crate) struct Polling {
    tests: u32,
    since: Option<Instant>,
    hopeless: bool,
}

impl Polling {
    /// Counts a test, and says whether it is time to ask if there is hope.
    #[inline]
    fn is_due(&mut self) -> bool {
        self.tests = self.tests.wrapping_add(1);
        let is_due = self.tests.is_multiple_of(TESTS_PER_CHECK)
            && self.since.get_or_insert_with(Instant::now).elapsed() >= AUDIT_EVERY;
        self.since.take_if(|_| is_due).is_some()
    }
}

impl<B: Binding> Guard<'_, B> {
    /// Takes one step, user code included, and says whether anything moved.
    #[inline]
    fn step(&mut self, engine: &Engine) -> bool {
        engine.progress() || self.run_callback(engine, None)
    }

    /// A waiter that has slept gets up first. The code may take long, and meanwhile its thread is
    /// neither blocked nor able to make progress for others.
    #[inline]
    fn run_callback(&mut self, engine: &Engine, waiter: Option<Waiter>) -> bool {
        let Some(callback) = engine.take_callback() else {
            return false;
        };
        if let Some(waiter) = waiter {
            self.get_up(waiter);
        }
        engine.resume(self.unlocked(|| callback.run()));
        true
    }

    /// Waits until one of `requests` is complete. Returns false if the waiter must park first.
    #[inline]
    pub fn wait_any(&mut self, engine: &Engine, waiter: Waiter, requests: &[Request]) -> bool {
        let mut checked = None;
        self.wait_until(engine, waiter, requests, |_| match requests {
            &[request] => engine.is_complete(request),
            _ => {
                checked.replace(engine.epoch()) != Some(engine.epoch())
                    && requests.iter().any(|&request| engine.is_complete(request))
            }
        })
    }

    /// Looks again and again, briefly, for what an express call is waiting for. A call that does not
    /// wait never pauses.
    #[inline(always)]
    pub fn spin_express(
        &mut self,
        engine: &Engine,
        waits: bool,
        mut look: impl FnMut() -> Look,
    ) -> Option<Status> {
        // Express calls do little for other peers, so only frequent ones keep the helper away.
        let calls = &mut self.locked().express_calls;
        *calls = calls.wrapping_add(1);
        if calls.is_multiple_of(EXPRESS_CALLS_PER_POLL) {
            self.rank.helper.note_poll();
        }
        let is_crowded = self.locked().running().climate.crowded;
        let mut eager_looks = if is_crowded { 0 } else { EAGER_LOOKS };
        let mut idle = Idle::new(EXPRESS_PATIENCE[usize::from(is_crowded)]);
        for _ in 0..MOST_LOOKS {
            match look() {
                Look::Received(status) => {
                    self.hand_over(engine);
                    return Some(status);
                }
                Look::Nothing if eager_looks > 0 => eager_looks -= 1,
                _ if self.rank.is_contended() => break,
                Look::Moved if self.locked().sleepers.is_empty() => {}
                Look::Nothing if waits && idle.pause(&mut self.locked().running().climate) => {}
                _ => break,
            }
        }
        None
    }

    /// Waits, as `thread`, until some parked threads should wait again, and returns them. There
    /// are none once the rank has left its job. User code is left for one of them to run.
    pub fn await_parked(&mut self, engine: &Engine, thread: u64) -> Vec<u64> {
        let (mut due, mut checked) = (Vec::new(), None);
        self.wait_until(engine, Waiter { thread, parks: false }, &[], |guard| {
            if checked.replace(engine.epoch()) != Some(engine.epoch()) {
                due.extend(guard.locked().sleepers.due_parked(engine));
            }
            !due.is_empty() || guard.locked().sleepers.has_left
        });
        self.locked().sleepers.threads.retain(|thread, _| due.binary_search(thread).is_err());
        due
    }

    #[inline]
    fn wait_until(
        &mut self,
        engine: &Engine,
        waiter: Waiter,
        requests: &[Request],
        mut is_over: impl FnMut(&mut Self) -> bool,
    ) -> bool {
        self.rank.helper.note_poll();
        let patience = if waiter.parks { PARKING_PATIENCE } else { PATIENCE };
        let mut idle = Idle::new(patience);
        while !is_over(self) {
            let is_waker = requests.is_empty();
            if engine.progress() || !is_waker && self.run_callback(engine, Some(waiter)) {
                idle.reset();
                self.share();
            } else if self.rank.is_contended() || !idle.pause(&mut self.locked().running().climate)
            {
                if waiter.parks {
                    self.lie_down(waiter, requests, Bed::Parked);
                    return false;
                }
                if self.sleep(engine, waiter, requests) {
                    idle.reset();
                }
            }
        }
        if !self.locked().sleepers.is_empty() {
            self.get_up(waiter);
        }
        true
    }

    /// Lets other threads have the lock, and what they have been waiting for.
    #[inline]
    fn share(&mut self) {
        let locked = self.locked();
        if !locked.sleepers.is_empty() {
            locked.sleepers.rouse(locked.running.as_ref().expect("threads sleep only after Init"));
        }
        if self.rank.is_contended() {
            self.unlocked(|| ());
        }
    }

    fn lie_down(&mut self, waiter: Waiter, requests: &[Request], bed: Bed) {
        let sleeper = || Sleeper { requests: requests.to_vec(), bed: Bed::Woken, hopeless: false };
        self.locked().sleepers.threads.entry(waiter.thread).or_insert_with(sleeper).bed = bed;
    }

    #[cold]
    fn get_up(&mut self, waiter: Waiter) {
        self.locked().sleepers.threads.remove(&waiter.thread);
        if self.locked().sleepers.is_empty() {
            self.rank.helper.recall();
        }
    }

    /// Sleeps once, and says whether anything moved instead.
    #[cold]
    fn sleep(&mut self, engine: &Engine, waiter: Waiter, requests: &[Request]) -> bool {
        if self.locked().sleepers.is_watched() {
            self.lie_down(waiter, requests, Bed::Following(thread::current()));
            self.unlocked(thread::park);
            self.lie_down(waiter, requests, Bed::Woken);
            return false;
        }
        let ticket = engine.device().arm(Wake::Always);
        let moved = engine.progress();
        if !moved {
            self.lie_down(waiter, requests, Bed::Watching);
            let bell = self.locked().running().bell.clone();
            self.unlocked(|| bell.sleep(ticket, AUDIT_EVERY));
            self.lie_down(waiter, requests, Bed::Woken);
        }
        engine.device().disarm();
        if !moved && self.locked().last_audit.is_none_or(|last| last.elapsed() >= AUDIT_EVERY / 2) {
            self.audit(engine);
        }
        moved
    }

    /// Fails the waits that can never end, and tells the launcher that this rank is blocked.
    ///
    /// It takes two audits to fail one. If the peer has crashed, the launcher says so meanwhile,
    /// and its account is the better one.
    fn audit(&mut self, engine: &Engine) {
        self.locked().last_audit = Some(Instant::now());
        let sleepers = self.locked().sleepers.threads.values_mut();
        let mut blocked = false;
        for sleeper in sleepers.filter(|sleeper| !sleeper.requests.is_empty()) {
            give_up_if_hopeless(engine, &sleeper.requests, &mut sleeper.hopeless);
            blocked = true;
        }
        if blocked && let Ok(job) = self.rank.job() {
            job.report_blocked();
        }
    }

    /// Makes what progress it can without waiting, until one of `requests` is complete.
    #[inline]
    pub fn test_any(&mut self, engine: &Engine, requests: &[Request]) -> bool {
        self.rank.helper.note_poll();
        for step in 0..STEPS_PER_TEST {
            if requests.iter().any(|&request| engine.is_complete(request)) {
                (self.locked().polling, self.locked().probing) = Default::default();
                return true;
            }
            if !self.step(engine) {
                if step == 0 && self.locked().running().climate.crowded {
                    self.unlocked(thread::yield_now);
                }
                break;
            }
        }
        false
    }

    /// Takes in what has already arrived.
    pub fn catch_up(&mut self, engine: &Engine) {
        (0..STEPS_PER_TEST).all(|_| self.step(engine));
    }

    /// Notes a test that found nothing. A loop of tests is a wait, and ends as one does if its
    /// peer has gone.
    pub fn note_fruitless_test(&mut self, engine: &Engine, requests: &[Request]) {
        let polling = &mut self.locked().polling;
        if polling.is_due() {
            give_up_if_hopeless(engine, requests, &mut polling.hopeless);
        }
    }

    /// Notes a probe that found nothing. Once in a rank's life, it gives the reason why a loop of
    /// them never will. That is no error, since a program may probe in passing.
    pub fn note_fruitless_probe(&mut self, engine: &Engine, probe: Request) -> Option<Error> {
        let Locked { probing, has_doubted_probes, .. } = self.locked();
        if *has_doubted_probes || !probing.is_due() {
            return None;
        }
        let obstacle = engine.obstacle(probe);
        *has_doubted_probes =
            std::mem::replace(&mut probing.hopeless, obstacle.is_some()) && obstacle.is_some();
        obstacle.filter(|_| *has_doubted_probes)
    }

    /// Makes a send independent of its buffer: by feeding it to its receiver for as long as that
    /// keeps up, and by copying the rest aside once waiting would cost more than the copy.
    /// Gives the send's [withdrawal](Engine::spill_or_withdraw) if there is no memory for the copy.
    #[must_use]
    pub fn free_buffer(&mut self, engine: &Engine, send: Request) -> Option<Request> {
        self.rank.helper.note_poll();
        let mut unsent = engine.unsent(send);
        let idle_for = |unsent| {
            let copying = Duration::from_micros((unsent / COPY_RATE) as u64);
            Idle::new(copying.min(PATIENCE))
        };
        let mut idle = idle_for(unsent);
        while unsent > 0 {
            engine.progress();
            if engine.unsent(send) < unsent {
                unsent = engine.unsent(send);
                idle = idle_for(unsent);
                self.share();
            } else if unsent < COPY_RATE || !idle.pause(&mut self.locked().running().climate) {
                break;
            }
        }
        engine.spill_or_withdraw(send)
    }
}

/// Fails the first of `requests` if none can complete, and `was_hopeless` says so too.
fn give_up_if_hopeless(engine: &Engine, requests: &[Request], was_hopeless: &mut bool) {
    let obstacles: Option<Vec<_>> =
        requests.iter().map(|&request| engine.obstacle(request)).collect();
    let first = obstacles.and_then(|obstacles| obstacles.into_iter().next());
    if std::mem::replace(was_hopeless, first.is_some())
        && let Some(obstacle) = first
    {
        engine.give_up(requests[0], obstacle);
    }
}
