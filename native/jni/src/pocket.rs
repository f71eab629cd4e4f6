//! Pockets: a few elements of an array pass through the desk.
//!
//! Java copies them in a few nanoseconds. Any JNI access to an array costs fifteen or more, and a fence
//! that waits for the peer's cache. `mpjdev.Pocket` is the other half.

use std::cell::Cell;
use std::ops::Range;
use std::slice;

use mpj_engine::Memory;

use crate::memory::Region;

/// The bytes that the input's pocket holds. The output's has as many on each side of its middle.
pub const POCKET: usize = 512;

// Java passes a lone element as the low bits of a long.
const _: () = assert!(cfg!(target_endian = "little"));

/// A region of which some bytes are in a pocket instead: copied there by Java if it is an input, and
/// left there for Java if it is an output.
pub struct Pocketed {
    region: Region,
    pocket: *mut u8,
    /// The byte of the array that the pocket's start stands for, which may wrap below zero.
    base: Cell<usize>,
    /// The part of the pocket that is in use.
    used: Cell<(usize, usize)>,
    /// How far writes may use it.
    room: usize,
}

impl Pocketed {
    /// A region with no pocket.
    #[inline(always)]
    pub fn bare(region: Region) -> Self {
        let (base, used) = Default::default();
        Self { region, pocket: std::ptr::dangling_mut(), base, used, room: 0 }
    }

    /// An input, of which `pocket` holds `len` bytes from `at`.
    ///
    /// # Safety
    ///
    /// Nothing else touches the pocket while this is in use.
    #[inline(always)]
    pub unsafe fn input(region: Region, pocket: *mut [u8; POCKET], at: usize, len: usize) -> Self {
        let used = (0, len.min(POCKET)).into();
        Self { region, pocket: pocket.cast(), base: at.into(), used, room: 0 }
    }

    /// An output, with an empty pocket.
    ///
    /// # Safety
    ///
    /// As for [`Pocketed::input`].
    #[inline(always)]
    pub unsafe fn output(region: Region, pocket: *mut [u8; 2 * POCKET]) -> Self {
        let (base, used) = (0.into(), (POCKET, POCKET).into());
        Self { region, pocket: pocket.cast(), base, used, room: 2 * POCKET }
    }

    /// The elements that Java has to copy: their index in the array, and their indices in the pocket.
    #[inline(always)]
    pub fn written(&self) -> Option<(usize, Range<usize>)> {
        let (start, end) = Some(self.used.get()).filter(|(start, end)| start < end)?;
        let shift = self.region.element()?.size().trailing_zeros();
        Some((self.base.get().wrapping_add(start) >> shift, start >> shift..end >> shift))
    }

    /// Puts into the array what has been written, for a call that does not return yet.
    pub fn empty_pocket(&self) {
        let (start, end) = self.used.replace((POCKET, POCKET));
        if start < end {
            // SAFETY: the part in use lies inside the pocket.
            let bytes = unsafe { slice::from_raw_parts(self.pocket.add(start), end - start) };
            self.region.write(self.base.get().wrapping_add(start), bytes);
        }
    }

    /// Makes the part in use grow by a write, if that borders on it. The first starts in the middle,
    /// since a collective call's blocks come in any order.
    #[inline(always)]
    fn claim(&self, at: usize, len: usize) -> Option<usize> {
        let (unit, (start, end)) = (self.region.element()?.size(), self.used.get());
        self.region.check(at, len);
        if len > POCKET || (at | len) & (unit - 1) != 0 {
            return None;
        }
        if start == end {
            self.base.set(at.wrapping_sub(start));
        }
        let place = at.wrapping_sub(self.base.get());
        if place > self.room.checked_sub(len)? || place != end && place + len != start {
            return None;
        }
        self.used.set((start.min(place), end.max(place + len)));
        Some(place)
    }
}

impl Memory for Pocketed {
    fn size(&self) -> usize {
        self.region.size()
    }

    /// An output is not read where it has been written.
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        let ((start, end), place) = (self.used.get(), at.wrapping_sub(self.base.get()));
        if !(start..end).contains(&place) || into.len() > end - place {
            return self.region.read(at, into);
        }
        // SAFETY: the part in use lies inside the pocket.
        copy(unsafe { slice::from_raw_parts(self.pocket.add(place), into.len()) }, into);
    }

    #[inline(always)]
    fn write(&self, at: usize, from: &[u8]) {
        let Some(place) = self.claim(at, from.len()) else {
            return self.region.write(at, from);
        };
        // SAFETY: `claim` keeps within the room, and nothing else refers to the pocket.
        copy(from, unsafe { slice::from_raw_parts_mut(self.pocket.add(place), from.len()) });
    }

    /// The array lacks what is in an output's pocket, so the borrower must leave those bytes alone.
    #[inline]
    fn lend(&self, borrower: &mut dyn FnMut(&mut [u8])) -> bool {
        self.region.lend(borrower)
    }
}

/// One element is the commonest message of all, and a copy of a known length needs no `memcpy`.
#[inline(always)]
pub fn copy(from: &[u8], into: &mut [u8]) {
    match into.len() {
        8 => into.copy_from_slice(&from[..8]),
        4 => into.copy_from_slice(&from[..4]),
        _ => into.copy_from_slice(from),
    }
}
