//! smpdev: shared memory between the ranks of one host.
//!
//! Small frames travel in a ring per pair of ranks. Long payloads travel in chunks that the sender
//! owns, a few at a time, so that one rank fills the next chunk while the other drains the last.

mod burst;
mod channel;
mod copier;
mod doorbell;
mod ring;
mod segment;
#[cfg(test)]
mod tests;

/// The atomics of the two lock-free protocols, which the model checker replaces with its own.
mod sync {
    pub use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};
}

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use self::channel::{Incoming, Outgoing};
use self::segment::{CHUNKS, INLINE_MAX, Segment};
use crate::{Bell, Device, Fill, Frame, Full, Handle, Header, Peer, Ticket, Wake};

/// A rank's segment, before it has met the others.
pub struct Unattached(Segment);

impl Unattached {
    /// Makes a segment for a host with `ranks` ranks.
    pub fn new(ranks: usize) -> io::Result<Self> {
        Segment::create(ranks).map(Self)
    }

    /// What the other ranks need to open the segment.
    pub fn token(&self) -> &str {
        self.0.memory().token()
    }

    /// Maps the segments of the host's ranks, which all list them in the same order.
    ///
    /// No rank may exit until all have done this, since a token dies with its owner.
    pub fn attach(self, me: Peer, locals: &[(Peer, &str)]) -> io::Result<Smp> {
        let own = Arc::new(self.0);
        let mut smp = Smp {
            caller: locals.iter().position(|&(peer, _)| peer == me).expect("a rank is local"),
            neighbours: Vec::new(),
            local_ranks: Vec::new(),
            incoming: Vec::new(),
            rings: Vec::new(),
            next: 0,
            callers_seen: 0,
            frames_received: 0,
            frames_sent: 0,
            free_chunks: (0..CHUNKS as u8).rev().collect(),
            staging: Vec::new(),
            own,
        };
        for (index, &(peer, token)) in locals.iter().enumerate() {
            let segment = Arc::new(smp.own.open_sibling(token)?);
            smp.neighbours.push(Neighbour { peer, segment, outgoing: None });
            smp.local_ranks.resize(smp.local_ranks.len().max(peer.index() + 1), u32::MAX);
            smp.local_ranks[peer.index()] = index as u32;
        }
        smp.rings = vec![u32::MAX; smp.local_ranks.len()];
        Ok(smp)
    }
}

struct Neighbour {
    peer: Peer,
    segment: Arc<Segment>,
    outgoing: Option<Outgoing>,
}

/// The shared-memory device.
pub struct Smp {
    own: Arc<Segment>,
    /// This rank's place among the neighbours.
    caller: usize,
    neighbours: Vec<Neighbour>,
    /// Each peer's place among the neighbours, or `u32::MAX`.
    local_ranks: Vec<u32>,
    /// Only the rings that are in use are polled.
    incoming: Vec<Incoming>,
    /// Each peer's place among them, or `u32::MAX`.
    rings: Vec<u32>,
    /// The ring to poll first, which rotates so that no peer is starved.
    next: usize,
    callers_seen: u32,
    frames_received: u64,
    frames_sent: u64,
    /// A stack, so that the chunks in use stay few and in cache.
    free_chunks: Vec<u8>,
    /// What the copiers need for a fragment that they cannot stream from where it lies.
    staging: Vec<u8>,
}

impl Smp {
    /// Whether `peer` is on this host.
    #[inline]
    pub fn reaches(&self, peer: Peer) -> bool {
        self.local_ranks.get(peer.index()).is_some_and(|&place| place != u32::MAX)
    }

    #[inline]
    fn neighbour(&self, peer: Peer) -> &Neighbour {
        &self.neighbours[self.local_ranks[peer.index()] as usize]
    }

    #[inline]
    fn admit_callers(&mut self) {
        let count = self.own.caller_count().load(Acquire);
        if count == self.callers_seen {
            return;
        }
        self.callers_seen = count;
        for (caller, neighbour) in self.neighbours.iter().enumerate() {
            let ring = &mut self.rings[neighbour.peer.index()];
            if *ring == u32::MAX && self.own.caller_flag(caller).load(Relaxed) {
                *ring = self.incoming.len() as u32;
                let (own, theirs) = (self.own.clone(), neighbour.segment.clone());
                self.incoming.push(Incoming::open(own, caller, neighbour.peer, theirs));
            }
        }
    }

    #[cold]
    fn reclaim_chunks(&mut self) {
        for outgoing in self.neighbours.iter_mut().filter_map(|n| n.outgoing.as_mut()) {
            outgoing.reclaim(&mut self.free_chunks);
        }
    }
}

impl Device for Smp {
    #[inline]
    fn send(&mut self, to: Peer, frame: Frame<'_>, fill: Fill<'_>) -> Result<usize, Full> {
        if frame.remaining > INLINE_MAX && self.free_chunks.is_empty() {
            self.reclaim_chunks();
        }
        self.frames_sent += 1;
        let Neighbour { segment, outgoing, .. } =
            &mut self.neighbours[self.local_ranks[to.index()] as usize];
        outgoing
            .get_or_insert_with(|| Outgoing::open(self.own.clone(), self.caller, segment.clone()))
            .send(frame, fill, &mut self.free_chunks, &mut self.staging, self.frames_received)
    }

    #[inline]
    fn receive(&mut self, handle: Handle<'_>) -> bool {
        self.admit_callers();
        for _ in 0..self.incoming.len() {
            let ring = self.next;
            self.next = if ring + 1 < self.incoming.len() { ring + 1 } else { 0 };
            let incoming = &mut self.incoming[ring];
            if let Some((header, fragment)) = incoming.peek() {
                handle(incoming.from, header, fragment);
                incoming.skip(self.frames_sent);
                self.frames_received += 1;
                return true;
            }
        }
        false
    }

    fn is_near(&self, peer: Peer) -> bool {
        self.reaches(peer)
    }

    #[inline(always)]
    fn peek(&self, from: Peer) -> Option<(&Header, &[u8])> {
        self.incoming.get(self.rings[from.index()] as usize)?.peek_awaited(self.frames_sent)
    }

    #[inline(always)]
    fn skip(&mut self, from: Peer) {
        self.incoming[self.rings[from.index()] as usize].skip(self.frames_sent);
        self.frames_received += 1;
    }

    #[inline]
    fn notify(&mut self, to: Peer) {
        self.neighbour(to).segment.notify(false);
    }

    fn flush(&mut self) -> bool {
        true
    }

    fn gone(&mut self, peer: Peer) -> Option<String> {
        // In this order: a rank that has ended publishes nothing after we have looked.
        let ended = self.neighbour(peer).segment.memory().is_orphaned();
        self.admit_callers();
        (ended && self.peek(peer).is_none()).then(|| "its process has ended".to_owned())
    }

    fn arm(&mut self, wake: Wake) -> Ticket {
        Ticket(self.own.doorbell().arm(wake == Wake::WhenNeeded))
    }

    fn disarm(&mut self) {
        self.own.doorbell().disarm();
    }

    fn bell(&self) -> Arc<dyn Bell> {
        self.own.clone()
    }
}
