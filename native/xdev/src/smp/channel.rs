//! The two ends of the channel from one rank to another: a ring, and the chunks it points to.
//!
//! Invariant: a chunk belongs to its owner while it is in the free list, and to the receiver from
//! the frame that names it until the read position passes that frame.

use std::cell::Cell;
use std::collections::VecDeque;
use std::hint::spin_loop;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use mpj_sys::cache::{prefetch, prefetch_for_write};

use super::burst::Burst;
use super::copier::Copier;
use super::ring::{Receiver, Sender};
use super::segment::{CHUNK, INLINE_MAX, LINE, PREFIX, Ring, Segment};
use crate::{FRAGMENT_ALIGN, Fill, Frame, Full, Header, Pace, Peer};

/// Chunks that one receiver may hold, so that a sleeping one cannot take them all.
const CHUNKS_PER_PEER: usize = 16;
/// A payload is cut into about this many fragments, so that both ranks copy at once.
const PIPELINE_DEPTH: usize = 4;
/// Below this, a fragment's frame costs more than the overlap gains.
const FRAGMENT_MIN: usize = 8 << 10;
/// Chunks that a receiver gives back at a time while more frames are waiting. Each time costs it a
/// cache miss, since the sender is watching.
const CHUNKS_PER_RELEASE: usize = CHUNKS_PER_PEER / 4;

/// The frames of a burst after which its sender fetches lines ahead.
const FETCH_AHEAD_AFTER: u64 = 3;
/// The frames of a burst after which its receiver may fall back.
const FALL_BACK_AFTER: u64 = 8;
/// How far ahead a burst fetches its lines back from the receiver's cache, at least.
const BURST_LINES: usize = 16;
/// How long a receiver leaves a burst alone when it has caught up: about a microsecond.
const FALL_BACK_PAUSES: u32 = 48;
/// A receiver that waits for a frame of up to so many lines polls them all, and so has the fragment
/// as soon as the header. With more, it would take them from the sender too often.
const POLLED_LINES: usize = 9;
/// How much of a fragment is fetched while its header is being matched.
const PREFETCH_BYTES: usize = 1024;

/// What a frame's word says of its fragment.
#[derive(Clone, Copy)]
struct Descriptor {
    len: usize,
    /// The sender's chunk that holds the fragment, unless the ring does.
    chunk: Option<u8>,
}

impl Descriptor {
    fn bits(self) -> u32 {
        (self.len as u32) << 8 | self.chunk.map_or(0, |chunk| u32::from(chunk) + 1)
    }

    fn from_bits(bits: u32) -> Self {
        let descriptor = Self { len: bits as usize >> 8, chunk: (bits as u8).checked_sub(1) };
        assert!(descriptor.len <= if descriptor.chunk.is_some() { CHUNK } else { INLINE_MAX });
        descriptor
    }

    /// A fragment that does not fit beside the header leaves that line alone. The receiver polls it,
    /// and would take it back between the two writes.
    fn lines(self) -> usize {
        let is_apart = self.chunk.is_none() && self.len > LINE - PREFIX;
        1 + if is_apart { self.len.div_ceil(LINE) } else { 0 }
    }

    /// Where the fragment lies, for the frame at `start` from the owner of `sender`.
    fn fragment(self, start: *mut u8, sender: &Segment) -> *mut u8 {
        match self.chunk {
            Some(chunk) => sender.chunk(chunk.into()),
            None => start.wrapping_add(if self.lines() == 1 { PREFIX } else { LINE }),
        }
    }
}

/// The sending end.
pub struct Outgoing {
    ring: Ring,
    sender: Sender,
    /// The chunks in transit, oldest first, each with the position that frees it.
    lent: VecDeque<(u64, u8)>,
    copier: Copier,
    burst: Burst,
    own: Arc<Segment>,
    receiver: Arc<Segment>,
}

impl Outgoing {
    /// Starts to use the ring that `receiver` keeps for the local rank `caller`, which is ours.
    pub fn open(own: Arc<Segment>, caller: usize, receiver: Arc<Segment>) -> Self {
        // SAFETY: `Self` keeps `receiver` beside the ring.
        let ring = unsafe { receiver.ring(caller) };
        receiver.caller_flag(caller).store(true, Relaxed);
        // Pairs with the Acquire load in `Smp::admit_callers`.
        receiver.caller_count().fetch_add(1, Release);
        Self {
            sender: Sender::new(&ring),
            ring,
            lent: VecDeque::new(),
            copier: Copier::default(),
            burst: Burst::default(),
            own,
            receiver,
        }
    }

    /// Moves the chunks that the receiver has finished with to `free`.
    pub fn reclaim(&mut self, free: &mut Vec<u8>) {
        if !self.lent.is_empty() {
            let read = self.sender.refresh(&self.ring);
            let finished = self.lent.partition_point(|&(end, _)| end <= read);
            free.extend(self.lent.drain(..finished).map(|(_, chunk)| chunk));
        }
    }

    /// Sends one frame, in a chunk from `free` if its fragment is long. This rank has `received` so
    /// many frames, from anyone.
    #[inline]
    pub fn send(
        &mut self,
        frame: Frame,
        fill: Fill,
        free: &mut Vec<u8>,
        staging: &mut Vec<u8>,
        received: u64,
    ) -> Result<usize, Full> {
        let (line, descriptor) = match self.claim(frame, free) {
            Some(room) => room,
            None => self.claim_or_block(frame, free)?,
        };
        let start = self.ring.line(line);
        // SAFETY: `claim` gave us the frame's lines and its chunk, which are mapped for at least
        // `len` bytes. The receiver touches neither until `publish`.
        unsafe {
            let fragment = descriptor.fragment(start, &self.own);
            let fragment = slice::from_raw_parts_mut(fragment, descriptor.len);
            match descriptor.chunk {
                Some(_) => self.copier.fill(fragment, fill, staging),
                None => fill.write(fragment),
            }
            start.add(size_of::<u64>()).cast::<Header>().write(*frame.header);
        }
        self.sender.publish(&self.ring, descriptor.lines(), descriptor.bits());
        if let Some(chunk) = descriptor.chunk {
            free.pop();
            self.lent.push_back((self.sender.position(), chunk));
        }
        // A notice waits until the stores are done. Between a payload's ends there is no need of
        // one: the sender goes on until its last fragment or a full channel gives it.
        let is_an_end = descriptor.len == frame.remaining || frame.total == Some(frame.remaining);
        if is_an_end && frame.pace != Pace::Quiet {
            self.receiver.notify(frame.pace == Pace::Urgent);
        }
        self.burst.count(received);
        if self.burst.is_at_least(FETCH_AHEAD_AFTER, received) {
            self.fetch_ahead(line, descriptor.lines());
        }
        Ok(descriptor.len)
    }

    /// Takes back the lines after a frame, but for the next, which the receiver may be polling. Outside
    /// a burst that gains nothing, and holds up the next fence.
    #[inline]
    fn fetch_ahead(&self, line: usize, lines: usize) {
        let ahead = match lines {
            1 => BURST_LINES / 2..=BURST_LINES / 2,
            _ => lines + 1..=BURST_LINES.max(2 * lines),
        };
        ahead.for_each(|ahead| prefetch_for_write(self.ring.line(line + ahead)));
    }

    /// Finds room for as much of the frame as should travel at once.
    #[inline]
    fn claim(&mut self, frame: Frame, free: &mut Vec<u8>) -> Option<(usize, Descriptor)> {
        let descriptor = if frame.remaining <= INLINE_MAX {
            Descriptor { len: frame.remaining, chunk: None }
        } else {
            self.long_fragment(frame, free)?
        };
        Some((self.sender.claim(&self.ring, descriptor.lines())?, descriptor))
    }

    fn long_fragment(&mut self, frame: Frame, free: &mut Vec<u8>) -> Option<Descriptor> {
        if self.lent.len() == CHUNKS_PER_PEER || free.is_empty() {
            self.reclaim(free);
        }
        let share = |total: usize| total.div_ceil(PIPELINE_DEPTH).next_multiple_of(FRAGMENT_ALIGN);
        let len = frame.total.map_or(CHUNK, share).clamp(FRAGMENT_MIN, CHUNK).min(frame.remaining);
        match free.last() {
            _ if self.lent.len() == CHUNKS_PER_PEER => None,
            Some(&chunk) => Some(Descriptor { len, chunk: Some(chunk) }),
            // Other receivers hold every chunk, and this one must not wait for them.
            None => frame.total.map(|_| Descriptor { len: INLINE_MAX, chunk: None }),
        }
    }

    #[cold]
    fn claim_or_block(
        &mut self,
        frame: Frame,
        free: &mut Vec<u8>,
    ) -> Result<(usize, Descriptor), Full> {
        self.sender.await_release(&self.ring);
        self.claim(frame, free).ok_or_else(|| {
            self.receiver.notify(true);
            Full
        })
    }
}

/// The receiving end.
pub struct Incoming {
    ring: Ring,
    receiver: Receiver,
    pub from: Peer,
    /// Chunks that are finished with, and not yet released.
    chunks: usize,
    /// The descriptor of the frame that [`Incoming::peek`] has shown, until it is skipped.
    shown: Cell<Option<u32>>,
    /// The lines of the last frame, and so probably of the next.
    last_lines: usize,
    burst: Burst,
    /// The next frame has been looked for in vain.
    has_caught_up: Cell<bool>,
    sender: Arc<Segment>,
    _own: Arc<Segment>,
}

impl Incoming {
    /// Starts to read our ring for the local rank `caller`, which owns `sender`.
    pub fn open(own: Arc<Segment>, caller: usize, from: Peer, sender: Arc<Segment>) -> Self {
        // SAFETY: `Self` keeps `own` beside the ring.
        let ring = unsafe { own.ring(caller) };
        let (receiver, shown, burst, has_caught_up) = Default::default();
        Self {
            ring,
            receiver,
            from,
            chunks: 0,
            shown,
            last_lines: 0,
            burst,
            has_caught_up,
            sender,
            _own: own,
        }
    }

    /// The next frame, if there is one.
    #[inline(always)]
    pub fn peek(&self) -> Option<(&Header, &[u8])> {
        let (line, bits) = self.receiver.peek(&self.ring)?;
        let (start, descriptor) = (self.ring.line(line), Descriptor::from_bits(bits));
        let fragment = descriptor.fragment(start, &self.sender);
        self.shown.set(Some(bits));
        if descriptor.len > LINE - PREFIX {
            let first_lines = 0..descriptor.len.min(PREFETCH_BYTES).div_ceil(LINE);
            first_lines.for_each(|line| prefetch(fragment.wrapping_add(line * LINE)));
        }
        prefetch(self.ring.line(line + descriptor.lines()));
        // SAFETY: the frame is published and its length checked, so its lines and its chunk are
        // mapped. The sender leaves them alone until `skip`, which ends this borrow.
        unsafe {
            let header = &*start.add(size_of::<u64>()).cast::<Header>();
            Some((header, slice::from_raw_parts(fragment, descriptor.len)))
        }
    }

    /// As [`Incoming::peek`], for a frame that the rank waits for. It has `sent` so many in all.
    #[inline(always)]
    pub fn peek_awaited(&self, sent: u64) -> Option<(&Header, &[u8])> {
        let next = self.receiver.next_line(&self.ring);
        let lines = if self.last_lines <= POLLED_LINES { self.last_lines } else { 0 };
        (1..lines).for_each(|line| prefetch(self.ring.line(next + line)));
        let frame = self.peek();
        // At a burst's heels, the rank would take each line from the sender just before it is written.
        // Only a rank that passes nothing on falls back, so the delay holds up nobody else.
        if frame.is_none()
            && !self.has_caught_up.replace(true)
            && self.burst.is_at_least(FALL_BACK_AFTER, sent)
        {
            (0..FALL_BACK_PAUSES).for_each(|_| spin_loop());
        }
        frame
    }

    /// Moves past the frame that [`Incoming::peek`] has shown. This rank has `sent` so many.
    #[inline(always)]
    pub fn skip(&mut self, sent: u64) {
        self.burst.count(sent);
        self.has_caught_up.set(false);
        let descriptor = Descriptor::from_bits(self.shown.take().expect("a frame has been shown"));
        self.chunks += usize::from(descriptor.chunk.is_some());
        self.last_lines = descriptor.lines();
        let mut must_wake = self.receiver.consume(&self.ring, self.last_lines);
        if self.chunks >= CHUNKS_PER_RELEASE
            || self.chunks > 0 && self.receiver.peek(&self.ring).is_none()
        {
            self.chunks = 0;
            must_wake |= self.receiver.release(&self.ring);
        }
        if must_wake {
            self.sender.notify(true);
        }
    }
}
