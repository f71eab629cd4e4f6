//! The contract between the engine and a transport.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

/// A process that this one can reach: an index into a table that only grows.
///
/// The ranks of this process's own job come first, in rank order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Peer(pub u32);

impl Peer {
    /// The peer's place in a table.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Bytes in a [`Header`].
pub const HEADER_LEN: usize = 40;

/// The engine's part of every frame, which a device carries unread.
pub type Header = [u8; HEADER_LEN];

/// A payload is cut only at multiples of this many bytes, so that no element is ever split.
pub const FRAGMENT_ALIGN: usize = 64;

/// The longest payload that may ask to travel in one frame.
pub const UNCUT_MAX: usize = 32 << 10;

/// How soon a frame must be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// More may follow: within a burst, the frame may be held until [`Device::flush`].
    Batched,
    /// The frame leaves now, but a near peer that sleeps is woken only by [`Device::notify`].
    Quiet,
    /// The frame leaves now.
    Prompt,
    /// The frame leaves now, and this rank is held up until the peer answers it.
    Urgent,
}

/// A frame to send: a header, and the next fragment of a payload.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Delivered unchanged.
    pub header: &'a Header,
    /// Bytes of the payload that are still to be sent, possibly none.
    pub remaining: usize,
    /// Bytes of the whole payload, from which the device sizes its fragments. None if it must not be
    /// cut, and is then at most [`UNCUT_MAX`].
    pub total: Option<usize>,
    /// How soon the frame must be seen.
    pub pace: Pace,
}

/// Back-pressure: nothing was sent, and the caller should try again after receiving or sleeping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

/// How the device gets at a fragment.
pub enum Fill<'a> {
    /// It is the start of these bytes.
    Copy(&'a [u8]),
    /// This writes it.
    Call(&'a mut dyn FnMut(&mut [u8])),
}

impl Fill<'_> {
    /// That of a frame with no payload.
    pub const NOTHING: Self = Self::Copy(&[]);

    /// Writes a fragment of `into`'s length.
    #[inline(always)]
    pub fn write(self, into: &mut [u8]) {
        match self {
            Self::Copy(bytes) => into.copy_from_slice(&bytes[..into.len()]),
            Self::Call(write) => write(into),
        }
    }
}

/// Reads a frame out of the device's own memory.
pub type Handle<'a> = &'a mut dyn FnMut(Peer, &Header, &[u8]);

/// What should end a sleep. A device may always wake its rank more often than asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// Any frame, or room to send after [`Full`].
    Always,
    /// Only a peer that is held up: by [`Full`], or by a [`Pace::Urgent`] frame.
    WhenNeeded,
}

/// The moment at which a device was armed. Any ring since then ends a sleep on it at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u32);

/// A transport. One thread uses it at a time, and no method blocks.
pub trait Device: Any + Send {
    /// Sends one frame, and returns how many payload bytes it carries.
    ///
    /// That is `frame.remaining`, or else a positive multiple of [`FRAGMENT_ALIGN`], and `fill`
    /// gives them. Frames to a peer that has gone may be discarded.
    fn send(&mut self, to: Peer, frame: Frame<'_>, fill: Fill<'_>) -> Result<usize, Full>;

    /// Hands at most one arrived frame to `handle`, and says whether there was one.
    ///
    /// No peer is starved. The fragment is the very one that the sender's `fill` wrote.
    fn receive(&mut self, handle: Handle<'_>) -> bool;

    /// Whether `peer` is reached through shared memory. Sending to it is then little more than the
    /// copy, and its frames can be looked at where they lie.
    fn is_near(&self, _peer: Peer) -> bool {
        false
    }

    /// The next frame from a near peer, which stays the next. A peer's first frames may show here
    /// only after a call of `receive`.
    fn peek(&self, _from: Peer) -> Option<(&Header, &[u8])> {
        None
    }

    /// Moves past the frame that `peek` has just shown.
    fn skip(&mut self, _from: Peer) {}

    /// Wakes a near peer for the [`Pace::Quiet`] frames that it has been sent. This waits until they
    /// have left the processor, and one wait serves all the frames before it, to any peer.
    fn notify(&mut self, _to: Peer) {}

    /// Pushes out what `send` accepted, and says whether all of it would now outlive this process.
    fn flush(&mut self) -> bool;

    /// Whether frames that `send` accepted are waiting for a call of `receive` or `flush`.
    fn is_holding(&self) -> bool {
        false
    }

    /// Ends all traffic, and says whether the process may now exit without loss to its peers.
    ///
    /// It is called at exit until it says so, and may discard frames that arrive meanwhile. Between
    /// calls the caller may arm and sleep, with this call in place of the last receive.
    fn close(&mut self) -> bool {
        self.flush()
    }

    /// Why `peer` will never send again, once every frame that it did send has been received.
    ///
    /// This may cost system calls and take several calls to find out: it is for a rank that has
    /// been waiting on `peer` for a long time.
    fn gone(&mut self, peer: Peer) -> Option<String>;

    /// Asks to be woken. The caller then receives and retries its sends once more, and sleeps on
    /// the ticket only if nothing moved.
    fn arm(&mut self, wake: Wake) -> Ticket;

    /// Withdraws [`Device::arm`], which spares the peers the cost of ringing.
    fn disarm(&mut self);

    /// Where this device's rank sleeps.
    fn bell(&self) -> Arc<dyn Bell>;
}

/// The part of a device that threads use without holding it, while another thread may.
pub trait Bell: Send + Sync {
    /// Blocks until the bell has rung since `ticket` was issued, or for `timeout`. It may return
    /// early. A thread may begin to sleep before one that was just rung has returned.
    fn sleep(&self, ticket: Ticket, timeout: Duration);

    /// Ends every sleep on a ticket issued so far.
    fn ring(&self);
}
