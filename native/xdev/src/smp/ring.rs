//! The protocol of a frame ring from one sending rank to one receiving rank.
//!
//! A frame fills whole cache lines and starts with a word that names its position, so the receiver
//! polls the frame itself. Positions count lines and never wrap; a frame that starts near the end
//! runs on into slack behind the ring.
//!
//! Invariant: a frame's lines belong to the sender until its word is stored, then to the receiver
//! until the read position passes them. The word at the write position never looks published.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::sync::{AtomicBool, AtomicU64, fence};

/// The shared words of a ring.
pub trait Words {
    /// How many lines the ring has: a power of two.
    fn lines(&self) -> usize;
    /// The first word of a line.
    fn word(&self, line: usize) -> &AtomicU64;
    /// The position below which the receiver has finished.
    fn read_position(&self) -> &AtomicU64;
    /// Set by a sender that found no room, and cleared by the receiver that wakes it.
    fn blocked(&self) -> &AtomicBool;
}

/// The half of a frame's word that tells it from what an earlier lap left there.
fn stamp(position: u64) -> u32 {
    position as u32 | 1 << 31
}

fn line_at(ring: &impl Words, position: u64) -> usize {
    position as usize & (ring.lines() - 1)
}

/// The sending end.
pub struct Sender {
    written: u64,
    /// The read position when last loaded; loading it costs a cache miss.
    read: u64,
    /// The lines whose first word may be payload, which could pass for a frame's word.
    holds_payload: Box<[bool]>,
}

impl Sender {
    /// The sending end of a zeroed ring.
    pub fn new(ring: &impl Words) -> Self {
        Self { written: 0, read: 0, holds_payload: vec![false; ring.lines()].into() }
    }

    /// The position after the last published frame.
    pub fn position(&self) -> u64 {
        self.written
    }

    /// Loads the position below which the receiver has finished.
    pub fn refresh(&mut self, ring: &impl Words) -> u64 {
        // Pairs with the Release store in `Receiver::release`.
        self.read = ring.read_position().load(Acquire);
        self.read
    }

    /// Asks to be woken at the receiver's next release. The caller must then look once more.
    pub fn await_release(&mut self, ring: &impl Words) {
        if !ring.blocked().load(Relaxed) {
            ring.blocked().store(true, Relaxed);
        }
        // Pairs with the fence in `Receiver::release`: it sees the flag, or we see its position.
        fence(SeqCst);
    }

    /// The first of `lines` free lines, which are the caller's until it publishes them.
    #[inline]
    pub fn claim(&mut self, ring: &impl Words, lines: usize) -> Option<usize> {
        // One more line must be free, since `publish` may clear its word.
        let needed = (self.written + lines as u64 + 1).saturating_sub(ring.lines() as u64);
        (self.read >= needed || self.refresh(ring) >= needed).then(|| line_at(ring, self.written))
    }

    /// Hands the claimed lines to the receiver, along with `descriptor`.
    #[inline]
    pub fn publish(&mut self, ring: &impl Words, lines: usize, descriptor: u32) {
        let (start, end) = (self.written, self.written + lines as u64);
        for position in start + 1..end {
            self.holds_payload[line_at(ring, position)] = true;
        }
        let next = line_at(ring, end);
        if std::mem::take(&mut self.holds_payload[next]) {
            ring.word(next).store(0, Relaxed);
        }
        let word = u64::from(stamp(start)) << 32 | u64::from(descriptor);
        // Pairs with the Acquire load in `Receiver::peek`.
        ring.word(line_at(ring, start)).store(word, Release);
        self.written = end;
    }
}

/// The receiving end.
#[derive(Default)]
pub struct Receiver {
    read: u64,
    released: u64,
}

impl Receiver {
    /// The first line of the next frame.
    #[inline]
    pub fn next_line(&self, ring: &impl Words) -> usize {
        line_at(ring, self.read)
    }

    /// The first line and the descriptor of the next frame, if it has been published.
    #[inline]
    pub fn peek(&self, ring: &impl Words) -> Option<(usize, u32)> {
        let line = self.next_line(ring);
        let word = ring.word(line).load(Acquire);
        ((word >> 32) as u32 == stamp(self.read)).then_some((line, word as u32))
    }

    /// Moves past a frame, and says whether the sender must be woken.
    ///
    /// Lines go back a quarter of the ring at a time. A sender never needs more
    /// than half the ring, so it cannot be left blocked on an empty one.
    #[inline]
    pub fn consume(&mut self, ring: &impl Words, lines: usize) -> bool {
        self.read += lines as u64;
        self.read - self.released >= ring.lines() as u64 / 4 && self.release(ring)
    }

    /// Gives back all that has been consumed, and says whether the sender must be woken.
    pub fn release(&mut self, ring: &impl Words) -> bool {
        self.released = self.read;
        ring.read_position().store(self.read, Release);
        fence(SeqCst);
        ring.blocked().load(Relaxed) && ring.blocked().swap(false, Relaxed)
    }
}
