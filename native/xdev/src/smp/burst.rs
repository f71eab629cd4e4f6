//! Telling a burst from a conversation, since what speeds up the one slows down the other.

/// The frames that have gone one way through a ring, while their rank moved none the other way.
#[derive(Default)]
pub struct Burst {
    frames: u64,
    /// How many frames the rank had moved the other way at the start, through any ring.
    opposite: u64,
}

impl Burst {
    #[inline(always)]
    pub fn count(&mut self, opposite: u64) {
        self.frames = if self.opposite == opposite { self.frames + 1 } else { 1 };
        self.opposite = opposite;
    }

    #[inline(always)]
    pub fn is_at_least(&self, frames: u64, opposite: u64) -> bool {
        self.opposite == opposite && self.frames >= frames
    }
}
