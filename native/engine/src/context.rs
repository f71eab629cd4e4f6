//! Contexts: the matching queues behind each communicator, from its making to its end.

use std::collections::VecDeque;
use std::rc::Rc;

use mpj_xdev::Peer;
use slotmap::{Key, KeyData, SlotMap};

use crate::collective::Ledger;
use crate::engine::State;
use crate::matching::{Posted, Unexpected};
use crate::p2p::MessageId;
use crate::{Comm, Engine, Error, Request, Result, Route, error};

slotmap::new_key_type! {
    /// Names a context of one process. A freed one's id is not given out again.
    pub struct ContextId;
}

impl ContextId {
    /// The id as other processes hold it.
    #[inline]
    pub fn bits(self) -> u64 {
        self.data().as_ffi()
    }

    /// Undoes [`ContextId::bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }
}

#[derive(Default)]
pub(crate) struct Queues {
    pub posted: Posted<Request>,
    pub unexpected: Unexpected<MessageId>,
}

#[derive(Default)]
pub(crate) struct Context {
    /// None while the members are still telling each other their contexts.
    pub comm: Option<Rc<Comm>>,
    /// Point-to-point traffic, then collective traffic: neither can match the other.
    queues: [Queues; 2],
    pub ledger: Ledger,
    /// Its point-to-point messages are a window's own, whose tags mean nothing to a user.
    pub is_window: bool,
    /// The other of an intercommunicator's two contexts, across and within.
    pub twin: Option<ContextId>,
    freed: bool,
    /// Persistent requests, which may be started on it even after it is freed.
    holds: usize,
}

impl Context {
    #[inline]
    pub fn queues(&mut self, collective: bool) -> &mut Queues {
        &mut self.queues[usize::from(collective)]
    }

    pub fn unexpected(&self, collective: bool) -> impl Iterator<Item = MessageId> {
        self.queues[usize::from(collective)].unexpected.iter()
    }

    #[inline]
    pub fn has_nothing_posted(&self, collective: bool) -> bool {
        self.queues[usize::from(collective)].posted.is_empty()
    }

    /// Whether it is either held or not freed.
    #[inline]
    pub fn is_live(&self) -> bool {
        !self.freed || self.holds > 0
    }

    #[inline]
    pub fn has_nothing_unexpected(&self, collective: bool) -> bool {
        self.queues[usize::from(collective)].unexpected.is_empty()
    }

    fn is_idle(&self) -> bool {
        self.holds == 0
            && self.queues.iter().all(|queues| queues.posted.is_empty())
            && self.ledger.is_idle()
    }
}

/// The communicators that exist from the start.
#[derive(Clone)]
pub struct PredefinedComms {
    /// Every rank of the job.
    pub world: Rc<Comm>,
    /// This rank alone.
    pub alone: Rc<Comm>,
    /// A second world, in which Finalize cannot be mistaken for a call of the user's.
    pub(crate) finalizing: Rc<Comm>,
}

pub(crate) struct Contexts {
    pub table: SlotMap<ContextId, Context>,
    pub predefined: PredefinedComms,
    /// Freed, but kept for operations that were still pending, or for holds.
    closing: VecDeque<ContextId>,
}

impl Contexts {
    /// The communicator of a context that is complete and live.
    #[inline]
    pub fn live(&self, id: ContextId) -> Option<&Rc<Comm>> {
        self.table.get(id).filter(|context| context.is_live())?.comm.as_ref()
    }

    pub fn new(me: Peer, size: usize) -> Self {
        let mut table = SlotMap::with_key();
        // Every rank makes these in the same order, so their ids are the same everywhere.
        let mut predefine = |name, peers: std::ops::Range<u32>| {
            let (context, rank) = (table.insert(Context::default()), me.0 - peers.start);
            let routes = peers.map(|peer| Route { peer: Peer(peer), context }).collect();
            table[context].comm.insert(Rc::new(Comm::new(name, routes, rank as usize))).clone()
        };
        let predefined = PredefinedComms {
            world: predefine("COMM_WORLD", 0..size as u32),
            alone: predefine("COMM_SELF", me.0..me.0 + 1),
            finalizing: predefine("COMM_WORLD", 0..size as u32),
        };
        Self { table, predefined, closing: VecDeque::new() }
    }
}

impl State {
    /// Ends a context that is idle, and otherwise keeps it for a later try.
    fn close(&mut self, id: ContextId) {
        if self.contexts.table[id].is_idle() {
            self.drop_unreceived(id);
            self.contexts.table.remove(id);
        } else {
            self.contexts.closing.push_back(id);
        }
    }
}

impl Engine {
    /// The communicators that exist from the start.
    pub fn predefined(&self) -> PredefinedComms {
        self.state().contexts.predefined.clone()
    }

    /// Opens a context for a communicator in the making. Messages may arrive in it at once.
    pub fn open_context(&self) -> ContextId {
        self.state().contexts.table.insert(Context::default())
    }

    /// Completes a communicator whose context is open.
    pub fn register(&self, comm: Comm) -> Rc<Comm> {
        let table = &mut self.state().contexts.table;
        if let Some(local) = &comm.local {
            table[comm.context].twin = Some(local.context);
            table[local.context].twin = Some(comm.context);
        }
        table[comm.context].comm.insert(Rc::new(comm)).clone()
    }

    /// The communicator of a context.
    #[inline]
    pub fn comm(&self, id: ContextId) -> Result<Rc<Comm>> {
        self.state().contexts.live(id).cloned().ok_or_else(no_such_comm)
    }

    /// Keeps a communicator usable through [`Engine::free_context`], until the hold is released.
    pub fn hold_context(&self, comm: &Comm) {
        self.state().contexts.table[comm.context].holds += 1;
    }

    /// Undoes one [`Engine::hold_context`].
    pub fn release_context(&self, id: ContextId) {
        self.state().contexts.table[id].holds -= 1;
    }

    /// Frees a context. Its pending operations complete as usual.
    ///
    /// Fails, having freed it, if a message of a collective call was left over in it.
    pub fn free_context(&self, id: ContextId) -> Result<()> {
        // A held context is still found after its first Free.
        if self.state().contexts.table[id].freed {
            return Err(no_such_comm());
        }
        let local = self.comm(id).ok().and_then(|comm| comm.local.clone());
        let hidden = local.map_or(Ok(()), |local| self.free_context(local.context));
        let state = &mut *self.state();
        let leftover = state.check_leftovers(id).and(hidden);
        state.contexts.table[id].freed = true;
        // Trying two for each one that is added keeps the list short at a constant cost.
        for _ in 0..2 {
            if let Some(earlier) = state.contexts.closing.pop_front() {
                state.close(earlier);
            }
        }
        state.close(id);
        leftover
    }
}

#[cold]
fn no_such_comm() -> Error {
    error!(Comm, "the communicator is null or has been freed.")
}
