//! One rank's engine, and the step by which it moves.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use mpj_xdev::{Device, Peer, UNCUT_MAX};

use crate::construct::Directory;
use crate::context::Contexts;
use crate::p2p::{Inbox, Links, Outbox};
use crate::request::Requests;
use crate::task::Callbacks;

/// How much memory a rank spends on messages that are not yet received. All are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The largest standard send that completes without waiting for its receive.
    pub eager: usize,
    /// About how much a rank holds of messages that it has not asked for.
    pub budget: usize,
    /// How much a rank holds of its own nonblocking sends.
    pub spill: usize,
}

/// Where a peer runs. All ranks that know a peer agree on this, so it may steer an algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Site {
    /// The same for processes, of any job, that can map each other's memory.
    pub machine: u64,
    /// The same for the ranks of one job on one host, and for no others.
    pub host: u64,
    /// The host has more of those ranks than processors for them.
    pub crowded: bool,
    /// They reach each other through shared memory.
    pub shares_memory: bool,
}

/// A handle on a rank's engine. No method blocks: a caller starts a request, then calls
/// [`Engine::progress`] until the request is complete.
#[derive(Clone)]
pub struct Engine(Rc<RefCell<Core>>);

pub(crate) struct Core {
    pub device: Box<dyn Device>,
    pub state: State,
}

/// Everything but the device, so that it can change while the device lends out a frame.
pub(crate) struct State {
    pub me: Peer,
    pub limits: Limits,
    /// The largest payload that is eager and may ask to travel in one frame.
    pub express_limit: usize,
    /// Calls that have tried the express path.
    pub express_calls: u32,
    /// Two blocks' worth of room for a collective call on the express path.
    pub scratch: Box<[[u8; UNCUT_MAX]; 2]>,
    /// By peer.
    pub sites: Vec<Site>,
    pub directory: Directory,
    pub links: Links,
    pub contexts: Contexts,
    pub requests: Requests,
    pub inbox: Inbox,
    pub outbox: Outbox,
    pub callbacks: Callbacks,
    pub accesses: Rc<crate::file::AllAccesses>,
}

impl Engine {
    /// The engine of rank `me` in a job with a rank at each of `sites`, all of which `device` reaches.
    pub fn new(device: Box<dyn Device>, me: Peer, sites: Vec<Site>, limits: Limits) -> Self {
        let size = sites.len();
        let state = State {
            me,
            limits,
            express_limit: UNCUT_MAX.min(limits.eager),
            express_calls: 0,
            scratch: bytemuck::zeroed_box(),
            sites,
            directory: Directory::default(),
            links: Links::new(size, limits.budget),
            contexts: Contexts::new(me, size),
            requests: Requests::default(),
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            callbacks: Callbacks::default(),
            accesses: Rc::default(),
        };
        Self(Rc::new(RefCell::new(Core { device, state })))
    }

    /// Never held across an `await`, or while a task is polled or dropped.
    #[inline]
    pub(crate) fn core(&self) -> RefMut<'_, Core> {
        self.0.borrow_mut()
    }

    #[inline]
    pub(crate) fn state(&self) -> RefMut<'_, State> {
        RefMut::map(self.core(), |core| &mut core.state)
    }

    /// The device, for sleeping on it.
    pub fn device(&self) -> RefMut<'_, dyn Device> {
        RefMut::map(self.core(), |core| &mut *core.device)
    }

    /// This rank.
    pub fn me(&self) -> Peer {
        self.state().me
    }

    /// Where `peer` runs.
    pub fn site(&self, peer: Peer) -> Site {
        self.state().sites[peer.index()]
    }

    /// Takes one step, and says whether anything moved.
    ///
    /// A step receives one frame at most. A frame that stays in the device until its receive is
    /// posted is copied once instead of twice.
    #[inline]
    pub fn progress(&self) -> bool {
        let mut core = self.core();
        let Core { device, state } = &mut *core;
        let mut moved =
            device.receive(&mut |from, header, fragment| state.on_frame(from, header, fragment));
        if state.links.has_backlog() {
            moved |= core.work_off_backlog();
        }
        let tasks_are_ready = core.state.requests.has_ready_task();
        drop(core);
        if tasks_are_ready {
            self.run_ready_tasks();
        }
        moved | tasks_are_ready
    }

    /// Sends what is queued and the device will take, receiving nothing.
    pub fn push(&self) {
        self.core().work_off_backlog();
    }

    /// A number that changes whenever a thread that sleeps on the device has reason to look again.
    #[inline]
    pub fn epoch(&self) -> u64 {
        let state = self.state();
        state.requests.epoch() + state.links.epoch() + state.callbacks.epoch()
    }

    /// Whether other ranks may be waiting for this one to act on frames that are not urgent.
    #[inline(always)]
    pub fn has_duties(&self) -> bool {
        let Core { device, state } = &*self.core();
        state.links.has_backlog() || state.requests.has_tasks() || device.is_holding()
    }
}
