//! How the engine reaches memory that it does not own.

/// A run of bytes that may move between accesses, such as a Java array.
///
/// Callers stay within [`Memory::size`], and within a typed array they address whole elements.
pub trait Memory {
    /// Bytes in the memory.
    fn size(&self) -> usize;

    /// Copies out the bytes that start at `at`. A call costs about 15 ns beyond the copy.
    fn read(&self, at: usize, into: &mut [u8]);

    /// Overwrites the bytes that start at `at`, and no others.
    fn write(&self, at: usize, from: &[u8]);

    /// Lends all the bytes to `borrower`, or returns false if they cannot be held still.
    ///
    /// The borrower moves a few hundred KiB at most, waits for no peer and no user code, and touches
    /// no other `Memory`, except to borrow one that shares no byte with this.
    fn lend(&self, borrower: &mut dyn FnMut(&mut [u8])) -> bool;
}
