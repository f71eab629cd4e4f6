//! The header that the engine puts on every frame. Ranks share one byte order.

use bytemuck::{NoUninit, Pod, Zeroable};

use crate::Element;
use crate::matching::Pattern;

/// What a frame is for.
///
/// A rank streams one payload to a peer at a time, so `Fragment` needs no label. The replies and
/// `Credit` may come between fragments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, bytemuck::CheckedBitPattern)]
#[repr(u8)]
pub enum Kind {
    /// An envelope and the start of its payload, paid for with credit.
    Eager,
    /// An envelope whose payload waits for a `Grant`.
    Announce,
    /// The start of an announced payload.
    Body,
    /// More of the payload that is being streamed.
    Fragment,
    /// Asks for `Done` once everything sent before it has arrived.
    Ping,
    /// Asks that an unmatched message be withdrawn.
    Cancel,
    /// Reply: send the announced payload.
    Grant,
    /// Reply: the message has met its receive, and nothing more of it is wanted.
    Done,
    /// Reply: the message was withdrawn.
    Cancelled,
    /// Returns `length` bytes of credit.
    Credit,
}

/// What all ranks of one collective call must agree on. Zero in a point-to-point message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Signature {
    /// The number of the call.
    pub call: u16,
    /// The number of the operation.
    pub op: u16,
    /// The root's rank.
    pub root: i32,
    /// The low bits of the bytes that each rank contributes, where all contribute alike.
    pub amount: u32,
}

/// A frame's header.
#[derive(Clone, Copy, Debug, NoUninit, bytemuck::CheckedBitPattern)]
#[repr(C)]
pub struct Header {
    /// The receiver's context.
    pub context: u64,
    /// The low and high bits of the payload's size.
    length: u32,
    length_high: u8,
    pub kind: Kind,
    element: u8,
    pub flags: u8,
    /// The sender's rank in its communicator.
    pub source: i32,
    /// The user's tag, or the sequence number of a collective call.
    pub tag: i32,
    /// Names the send in replies, or is zero if none is wanted.
    pub serial: u32,
    /// In a point-to-point message, `amount` is the number of objects.
    pub signature: Signature,
}

impl Header {
    /// The send completes only when it has met its receive.
    pub const SYNCHRONOUS: u8 = 1;
    /// The collective call that sent this has failed, and the payload means nothing.
    pub const POISONED: u8 = 2;
    /// The collective call that sent this is on an intercommunicator, and this crosses its groups.
    pub const ACROSS: u8 = 4;
    /// The largest payload: 1 TiB.
    pub const MAX_LENGTH: usize = (1 << 40) - 1;

    /// A header with no envelope.
    #[inline]
    pub fn new(kind: Kind, serial: u32, length: usize) -> Self {
        Self {
            context: 0,
            length: length as u32,
            length_high: (length >> 32) as u8,
            kind,
            element: Element::Packed as u8,
            flags: 0,
            source: 0,
            tag: 0,
            serial,
            signature: Signature::default(),
        }
    }

    /// Bytes in the whole payload.
    #[inline]
    pub fn length(&self) -> usize {
        usize::from(self.length_high) << 32 | self.length as usize
    }

    /// Says whose message this is, and what it is made of.
    #[inline]
    pub fn set_envelope(&mut self, source: i32, tag: i32, element: Element) {
        (self.source, self.tag, self.element) = (source, tag, element as u8);
    }

    #[inline]
    pub fn element(&self) -> Element {
        Element::from_code(self.element).unwrap_or(Element::Packed)
    }

    #[inline]
    pub fn pattern(&self) -> Pattern {
        Pattern { source: self.source, tag: self.tag }
    }

    #[inline]
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn is_collective(&self) -> bool {
        self.signature.call != 0
    }

    #[inline]
    pub fn bytes(&self) -> &mpj_xdev::Header {
        bytemuck::cast_ref(self)
    }

    /// The header in a device's bytes. A device carries only what an engine has written.
    #[inline(always)]
    pub fn from_bytes(bytes: &mpj_xdev::Header) -> Self {
        *bytemuck::checked::cast_ref(&bytemuck::pod_read_unaligned::<[u64; 5]>(bytes))
    }

    /// The same header with another tag.
    #[inline(always)]
    pub fn tagged(&self, tag: i32) -> Self {
        Self { tag, ..*self }
    }

    /// Whether a device's bytes are this very header. Words compare quicker than fields or bytes.
    #[inline(always)]
    pub fn is_same(&self, bytes: &mpj_xdev::Header) -> bool {
        let [mine, theirs] = [self.bytes(), bytes].map(|it| bytemuck::cast::<_, [u64; 5]>(*it));
        mine.iter().zip(theirs).all(|(&mine, theirs)| mine == theirs)
    }

    /// Whether both begin a message that the same receive would match.
    #[inline]
    pub fn is_for_same_receive(&self, other: &Self) -> bool {
        let envelope = |it: &Self| (it.context, it.is_collective(), it.pattern());
        matches!(other.kind, Kind::Eager | Kind::Announce) && envelope(self) == envelope(other)
    }

    /// Whether this and `payload` are all of a message that wants no reply.
    #[inline(always)]
    pub fn is_all_of(&self, payload: &[u8]) -> bool {
        self.kind == Kind::Eager && self.serial == 0 && self.length() == payload.len()
    }
}
