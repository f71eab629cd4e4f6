//! The block of memory through which a Java thread and the bridge pass numbers.
//!
//! JNI returns one value and charges for every field or array access. Java stages the description
//! of its buffers here before a call, and finds the status here afterwards. `mpjdev.Desk` has the
//! other half of the layout.

use mpj_engine::Status;
use mpj_rank::Waiter;

use crate::memory::Region;
use crate::pocket::{POCKET, Pocketed};

/// One buffer argument.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Staged {
    /// An array's element, or one of the constants below.
    pub storage: u64,
    /// Where the buffer starts: a byte of its array, or an address.
    pub base: u64,
    /// Bytes in the buffer.
    pub size: u64,
    /// The byte of the buffer at which the first item starts.
    pub origin: i64,
    pub count: i64,
    pub datatype: u64,
}

impl Staged {
    pub const DIRECT: u64 = 16;
    /// Encoded objects: `base` is a parcel, or zero for a receive, and `count` counts objects.
    pub const PARCEL: u64 = 17;
    /// A receive that takes a message of any type, as a parcel of its packed bytes.
    pub const PACKED_PARCEL: u64 = 18;
    /// The second buffer lies in the same array as the first.
    pub const SAME_ARRAY: u64 = 32;
    /// The bits from here up count the bytes from the origin that are in the input's pocket too.
    pub const POCKETED_SHIFT: u32 = 8;
}

#[repr(C)]
struct Outcome {
    source: i64,
    tag: i64,
    bytes: u64,
    objects: u64,
    element: u64,
    cancelled: u64,
    value: u64,
}

#[repr(C)]
struct Slots {
    thread: u64,
    outcome: Outcome,
    staged: [Staged; 2],
    /// The address and the length of each buffer's table.
    tables: [[usize; 2]; 2],
    /// Zero, or what Java must copy from the output's pocket. From the top: the index in the array,
    /// and with 16 bits each, the index in the pocket and the count.
    delivery: u64,
    input_pocket: [u8; POCKET],
    output_pocket: [u8; 2 * POCKET],
}

/// The address of the calling thread's slots. Its low bits say how the call waits.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Desk(usize);

impl Desk {
    const WAITS: usize = 1;
    const PARKS: usize = 2;

    #[inline]
    fn slots(self) -> *mut Slots {
        (self.0 & !(Self::WAITS | Self::PARKS)) as *mut Slots
    }

    /// Whether the call returns only when its operation is complete.
    #[inline]
    pub fn waits(self) -> bool {
        self.0 & Self::WAITS != 0
    }

    /// The calling thread.
    #[inline]
    pub fn waiter(self) -> Waiter {
        // SAFETY: Java keeps the slots allocated during the call, and only this thread uses them.
        let thread = unsafe { (*self.slots()).thread };
        Waiter { thread, parks: self.0 & Self::PARKS != 0 }
    }

    /// A buffer argument. Read it before any user code runs, which may make calls of its own.
    #[inline]
    pub fn staged(self, index: usize) -> Staged {
        // SAFETY: as in `waiter`.
        unsafe { (*self.slots()).staged[index] }
    }

    /// The `region` of a buffer argument, with its pocket.
    #[inline(always)]
    pub fn pocketed(self, index: usize, region: Region) -> Pocketed {
        let Staged { storage, origin, .. } = self.staged(index);
        let (slots, len) = (self.slots(), (storage >> Staged::POCKETED_SHIFT) as usize);
        // SAFETY: as in `waiter`. A call has one memory of each side in use, and runs no user code then.
        unsafe {
            match index {
                0 => Pocketed::input(region, &raw mut (*slots).input_pocket, origin as usize, len),
                _ => Pocketed::output(region, &raw mut (*slots).output_pocket),
            }
        }
    }

    /// Leaves it to Java to complete the output. No user code may run before the call returns.
    #[inline(always)]
    pub fn hand_back(self, output: &Pocketed) {
        if let Some((index, held)) = output.written() {
            let delivery = index << 32 | held.start << 16 | held.len();
            // SAFETY: as in `waiter`.
            unsafe { (*self.slots()).delivery = delivery as u64 };
        }
    }

    /// The table that Java has staged with a buffer argument.
    ///
    /// # Safety
    ///
    /// This call has staged one, and the slice is dropped before any user code runs.
    #[inline]
    pub unsafe fn table<'a>(self, index: usize) -> &'a [i64] {
        // SAFETY: as in `waiter`. The desk keeps the table's memory until it stages another.
        unsafe {
            let [address, len] = (*self.slots()).tables[index];
            std::slice::from_raw_parts(address as *const i64, len)
        }
    }

    /// Leaves the outcome of a call for Java.
    #[inline]
    pub fn report(self, status: &Status, value: u64) {
        let outcome = Outcome {
            source: status.source.into(),
            tag: status.tag.into(),
            bytes: status.bytes as u64,
            objects: status.objects.into(),
            element: status.element as u64,
            cancelled: status.cancelled.into(),
            value,
        };
        // SAFETY: as in `waiter`.
        unsafe { (*self.slots()).outcome = outcome };
    }
}
