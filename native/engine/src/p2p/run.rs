//! Runs: the plainest buffers, which are all that the express paths take.

use std::ops::Range;

use super::source::Source;
use crate::datatype::Datatype;
use crate::tile::copy_lent;
use crate::{Element, Memory};

/// A binding keeps runs up to about this long at hand, where they cost less than a loan.
const LEND_BOTH_ABOVE: usize = 512;

/// Where some elements lie side by side: in a memory, or with `i64`, from a buffer's origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<At = usize> {
    pub(crate) at: At,
    pub(crate) len: usize,
    pub(crate) element: Element,
}

impl Span<i64> {
    /// The payload of a barrier, which fits any buffer.
    pub(crate) const NOTHING: Self = Self { at: 0, len: 0, element: Element::Packed };

    /// `count` items from `displacement` bytes past the origin, if they lie side by side.
    #[inline(always)]
    pub fn of_items(displacement: i64, count: i64, datatype: &Datatype) -> Option<Self> {
        let count = usize::try_from(count).ok().filter(|&count| datatype.is_dense(count))?;
        let at = displacement.checked_add(datatype.true_lb())?;
        Some(Self { at, len: count.checked_mul(datatype.size())?, element: datatype.element()? })
    }

    /// Its place in a memory, if the origin is that byte of `view` and it then lies inside.
    #[inline(always)]
    pub fn placed(self, view: Range<usize>, origin: i64) -> Option<Span> {
        let Self { at, len, element } = self;
        let at = view.start + usize::try_from(origin.checked_add(at)?).ok()?;
        (at.checked_add(len)? <= view.end).then_some(Span { at, len, element })
    }

    /// The least span that holds both.
    #[inline]
    pub(crate) fn hull(self, other: Self) -> Option<Self> {
        let end = |span: Self| span.at.checked_add_unsigned(span.len as u64);
        let at = self.at.min(other.at);
        Some(Self { at, len: end(self)?.max(end(other)?).abs_diff(at) as usize, ..self })
    }
}

impl Span {
    /// Bytes in the span.
    #[inline]
    pub fn size(&self) -> usize {
        self.len
    }
}

/// A span of a memory that is lent for one call.
pub struct Run<'a, M>(pub &'a M, pub Span);

impl<M: Memory> Run<'_, M> {
    /// Overwrites the start of the run.
    #[inline(always)]
    pub(crate) fn write(&self, from: &[u8]) {
        self.0.write(self.1.at, from);
    }

    /// Overwrites the run with one as long, whose memory shares no byte with this one's. If they are
    /// short or cannot be lent, it passes through `tile`, which is as long too.
    #[inline(always)]
    pub(crate) fn copy_from(&self, source: &Self, tile: &mut [u8]) {
        let (Span { at, len, .. }, mut is_lent) = (self.1, false);
        if len > LEND_BOTH_ABOVE {
            source.lend(|from| {
                is_lent = self.0.lend(&mut |all| copy_lent(from, &mut all[at..][..len]))
            });
        }
        if !is_lent {
            source.read(0, tile);
            self.write(tile);
        }
    }
}

impl<M: Memory> Source for Run<'_, M> {
    #[inline(always)]
    fn read(&self, position: usize, into: &mut [u8]) {
        self.0.read(self.1.at + position, into);
    }

    #[inline(always)]
    fn lend(&self, mut borrower: impl FnMut(&[u8])) {
        self.0.lend(&mut |all| borrower(&all[self.1.at..][..self.1.len]));
    }
}
