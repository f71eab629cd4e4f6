//! Sets of the partners in a call of one step.

/// A set of up to [`Partners::MAX`] ranks, or of as many edges of a neighbourhood.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Partners(u64);

/// What the express path has done of a call that it leaves to the general path.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct HeadStart {
    /// The partners that have their message.
    pub(super) sent: Partners,
    /// The partners whose message has been taken, as only a neighbourhood's are before the end.
    pub(super) received: Partners,
}

impl Partners {
    pub const MAX: usize = u64::BITS as usize;
    pub const NONE: Self = Self(0);

    /// Nobody, if `partner` is too large to be in a set.
    #[inline(always)]
    pub fn only(partner: usize) -> Self {
        Self(1u64.unbounded_shl(partner as u32))
    }

    #[inline(always)]
    pub fn below(partner: usize) -> Self {
        Self(Self::only(partner).0.wrapping_sub(1))
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn but(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub fn has(self, partner: usize) -> bool {
        self.0 & Self::only(partner).0 != 0
    }

    /// How many partners come before `partner`, in ascending order from `first`.
    #[inline]
    pub fn before(self, partner: usize, first: usize) -> usize {
        (self.0 & Self::below(partner).but(Self::below(first)).0).count_ones() as usize
    }

    /// The partners in ascending order from `first`, going round.
    #[inline(always)]
    pub fn from(self, first: usize) -> impl Iterator<Item = usize> {
        let mut rest = self.0.rotate_right(first as u32);
        std::iter::from_fn(move || {
            let next = (rest != 0).then(|| (rest.trailing_zeros() as usize + first) % Self::MAX);
            rest &= rest.wrapping_sub(1);
            next
        })
    }
}
