//! Work on two buffers at once.
//!
//! Two memories may be on loan at once only if they share no byte, as those of a collective call do
//! unless they are one. Otherwise the bytes pass through a tile that is small enough to stay in the
//! fastest cache.

use std::cell::RefCell;

use crate::Buffer;
use crate::op::Kernel;

const TILE: usize = 16 << 10;
/// Up to this many bytes, a loan costs more than the copy that it saves.
const TINY: usize = 128;
/// The most that is done during one loan, which holds up the garbage collector.
const LOAN: usize = 128 << 10;

/// Copies between two loans. Their distance is the user's choice, and at some distances the
/// instruction for longer copies than these is twenty times as slow on AMD's Zen 3.
#[inline]
pub(crate) fn copy_lent(from: &[u8], into: &mut [u8]) {
    const PIECE: usize = 2 << 10;
    into.chunks_mut(PIECE)
        .zip(from.chunks(PIECE))
        .for_each(|(into, from)| into.copy_from_slice(from));
}

/// Gives `work` room for `len` bytes, or for a tile if that is less.
#[inline]
fn with_tile(len: usize, work: impl FnOnce(&mut [u8])) {
    thread_local!(static ROOM: RefCell<Vec<u8>> = RefCell::new(vec![0; TILE]));
    if len <= TINY {
        work(&mut [0; TINY]);
    } else {
        ROOM.with_borrow_mut(|room| work(room));
    }
}

impl Buffer {
    /// Lends `len` bytes from `position` of `source` and of this buffer, if that is possible and pays.
    /// They are of one collective call.
    #[inline]
    fn lend_with(
        &self,
        source: &Self,
        position: usize,
        len: usize,
        mut borrower: impl FnMut(&[u8], &mut [u8]),
    ) -> bool {
        let mut is_lent = false;
        if len > TINY && !self.shares_memory(source) {
            source.lend(position, len, |from| {
                is_lent = self.lend(position, len, |into| borrower(from, into));
            });
        }
        is_lent
    }

    /// As [`Buffer::copy_from`], for two buffers of one collective call.
    pub(crate) fn copy_within_call(&self, source: &Self) {
        for start in (0..self.size()).step_by(LOAN) {
            if !self.lend_with(source, start, LOAN.min(self.size() - start), copy_lent) {
                let rest = start..self.size();
                return self.slice(rest.clone()).copy_from(&source.slice(rest));
            }
        }
    }

    /// Overwrites the stream with that of `source`, which is as long and does not overlap it.
    pub(crate) fn copy_from(&self, source: &Self) {
        with_tile(self.size(), |tile| {
            for position in (0..self.size()).step_by(TILE) {
                let tile = &mut tile[..TILE.min(self.size() - position)];
                source.read(position, tile);
                self.write(position, tile);
            }
        });
    }

    /// Sets the stream from `start` to `left` combined with the same part of `right`, which either
    /// coincides with this buffer, or is of the same collective call and does not overlap it.
    pub(crate) fn combine(&self, kernel: Kernel, right: &Self, start: usize, left: &[u8]) {
        let lends = left.len() > TINY;
        let in_place = lends && self.coincides(right);
        for (start, left) in (start..).step_by(LOAN).zip(left.chunks(LOAN)) {
            if in_place && self.lend(start, left.len(), |both| kernel.combine(left, both))
                || self.lend_with(right, start, left.len(), |right, out| {
                    kernel.combine_into(left, right, out)
                })
            {
                continue;
            }
            with_tile(left.len(), |tile| {
                for (at, left) in (start..).step_by(TILE).zip(left.chunks(TILE)) {
                    let (len, tile) = (left.len(), &mut tile[..left.len()]);
                    if !(lends
                        && right.lend(at, len, |right| kernel.combine_into(left, right, tile)))
                    {
                        right.read(at, tile);
                        kernel.combine(left, tile);
                    }
                    self.write(at, tile);
                }
            });
        }
    }
}
