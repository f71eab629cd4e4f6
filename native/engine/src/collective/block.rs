//! Blocks: what one rank gives to, or takes from, one other rank in a collective call.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use crate::{Buffer, Bytes, Element, Result, Shape};

/// Data to send, or room to receive it. Clones share it.
#[derive(Clone)]
pub enum Block {
    /// Both sides know its size.
    Fixed(Buffer),
    /// Bytes that only their sender knows the number of, such as encoded objects. Receiving
    /// replaces them, and they are never cut.
    Elastic(Rc<RefCell<Bytes>>),
}

impl From<Buffer> for Block {
    #[inline]
    fn from(buffer: Buffer) -> Self {
        Self::Fixed(buffer)
    }
}

impl From<Bytes> for Block {
    fn from(bytes: Bytes) -> Self {
        Self::Elastic(Rc::new(RefCell::new(bytes)))
    }
}

impl Block {
    /// An elastic block that holds nothing yet.
    pub fn elastic() -> Self {
        Bytes::default().into()
    }

    /// What the block holds now.
    #[inline]
    pub fn into_buffer(self) -> Buffer {
        match self {
            Self::Fixed(buffer) => buffer,
            Self::Elastic(bytes) => {
                let shape = Shape::run(Element::Object, bytes.borrow().len());
                Buffer::new(bytes, shape)
            }
        }
    }

    /// Empties an elastic block, and gives what it held. Any other block is copied.
    pub fn take(&self) -> Result<Bytes> {
        match self {
            Self::Fixed(buffer) => buffer.to_bytes(),
            Self::Elastic(bytes) => Ok(bytes.take()),
        }
    }

    /// The number of bytes that it holds now.
    #[inline]
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Fixed(buffer) => buffer.size(),
            Self::Elastic(bytes) => bytes.borrow().len(),
        }
    }

    /// The size that the other side knows too.
    #[inline]
    pub(super) fn known_size(&self) -> Option<usize> {
        match self {
            Self::Fixed(buffer) => Some(buffer.size()),
            Self::Elastic(_) => None,
        }
    }

    #[inline]
    pub(super) fn element(&self) -> Element {
        match self {
            Self::Fixed(buffer) => buffer.element(),
            Self::Elastic(_) => Element::Object,
        }
    }

    /// Consecutive ranges of `step` bytes that cover the block. There is always one at least.
    #[inline]
    pub(super) fn segments(&self, step: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        segments(self.known_size().unwrap_or(0), step)
    }

    /// One of the [`Block::segments`].
    #[inline]
    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::Fixed(buffer) => buffer.slice(range).into(),
            Self::Elastic(_) => self.clone(),
        }
    }

    /// Private room for a block like this one.
    pub(super) fn scratch(&self) -> Result<Self> {
        match self {
            Self::Fixed(buffer) => {
                Buffer::scratch(buffer.element(), buffer.size()).map(Self::Fixed)
            }
            Self::Elastic(_) => Ok(Self::elastic()),
        }
    }

    /// A private copy.
    pub(super) fn snapshot(&self) -> Result<Self> {
        match self {
            Self::Fixed(buffer) => buffer.snapshot().map(Self::Fixed),
            Self::Elastic(bytes) => Bytes::copy_of(&bytes.borrow()).map(Self::from),
        }
    }

    /// Whether writing to one block might change the other.
    #[inline]
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fixed(mine), Self::Fixed(theirs)) => mine.overlaps(theirs),
            _ => self.coincides(other),
        }
    }

    /// Whether both are the very same block.
    #[inline]
    pub(super) fn coincides(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fixed(mine), Self::Fixed(theirs)) => mine.coincides(theirs),
            (Self::Elastic(mine), Self::Elastic(theirs)) => Rc::ptr_eq(mine, theirs),
            _ => false,
        }
    }

    /// Overwrites the block with `bytes`, which fit it.
    pub(super) fn store(&self, bytes: Bytes) {
        match self {
            Self::Fixed(buffer) => buffer.write(0, &bytes),
            Self::Elastic(held) => *held.borrow_mut() = bytes,
        }
    }

    /// Overwrites the block with `source`, which fits it and may lie anywhere.
    #[inline]
    pub(super) fn copy_from(&self, source: &Self) -> Result<()> {
        match (self, source) {
            _ if self.coincides(source) => {}
            (Self::Fixed(to), Self::Fixed(from)) if !to.overlaps(from) => to.copy_within_call(from),
            _ => self.store(source.clone().into_buffer().to_bytes()?),
        }
        Ok(())
    }
}

/// Consecutive ranges of `step` bytes that cover `len`. There is always one at least.
#[inline]
pub(super) fn segments(len: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    let from = move |start: usize| start..len.min(start.saturating_add(step));
    std::iter::successors(Some(from(0)), move |last| (last.end < len).then(|| from(last.end)))
}

/// A block for each rank.
#[derive(Clone)]
pub enum Blocks {
    /// Consecutive parts of one stream, each of this many bytes.
    Even(Buffer, usize),
    /// Any blocks, by rank.
    Each(Vec<Block>),
}

impl Blocks {
    /// Room for elastic blocks from `ranks` ranks.
    pub fn elastic(ranks: usize) -> Self {
        Self::Each((0..ranks).map(|_| Block::elastic()).collect())
    }

    /// The block of `rank`.
    #[inline]
    pub fn of(&self, rank: usize) -> Block {
        match self {
            Self::Even(all, each) => all.slice(rank * each..(rank + 1) * each).into(),
            Self::Each(blocks) => blocks[rank].clone(),
        }
    }

    /// The size of every block, if they are sure to be alike.
    #[inline]
    pub(super) fn each(&self) -> Option<usize> {
        match self {
            Self::Even(_, each) => Some(*each),
            Self::Each(_) => None,
        }
    }

    /// Whether writing to any of these blocks might change `other`.
    #[inline]
    pub(super) fn overlap(&self, other: &Block) -> bool {
        match (self, other) {
            (Self::Even(all, _), Block::Fixed(other)) => all.overlaps(other),
            (Self::Even(..), Block::Elastic(_)) => false,
            (Self::Each(blocks), _) => blocks.iter().any(|block| block.overlaps(other)),
        }
    }

    /// Whether writing to any of these blocks might change any of `others`.
    #[inline]
    pub(super) fn overlap_any(&self, others: &Self) -> bool {
        match (self, others) {
            (_, Self::Even(all, _)) => self.overlap(&all.clone().into()),
            (Self::Even(..), _) => others.overlap_any(self),
            // The blocks of one side lie in one memory, which spares most calls a quadratic search.
            (Self::Each(mine), Self::Each(theirs)) => match (mine.first(), theirs.first()) {
                (Some(Block::Fixed(a)), Some(Block::Fixed(b))) if a.shares_memory(b) => {
                    theirs.iter().any(|block| self.overlap(block))
                }
                _ => false,
            },
        }
    }

    /// A private copy.
    pub(super) fn snapshot(&self) -> Result<Self> {
        Ok(match self {
            Self::Even(all, each) => Self::Even(all.snapshot()?, *each),
            Self::Each(blocks) => {
                Self::Each(blocks.iter().map(Block::snapshot).collect::<Result<_>>()?)
            }
        })
    }
}
