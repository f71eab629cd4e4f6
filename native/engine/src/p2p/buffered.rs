//! Buffered sends (MPI 3.1, section 3.6).
//!
//! The attached buffer only sets a limit: the copies are the engine's own, and a message that
//! leaves at once takes no room.

use std::collections::VecDeque;

use super::Send;
use crate::engine::State;
use crate::wire::Header;
use crate::{Element, Engine, Pending, Request, Result, ensure, error};

pub(crate) struct Attached {
    capacity: usize,
    used: usize,
    /// The sends that take up room, oldest first, with their sizes.
    sends: VecDeque<(Request, usize)>,
}

/// The bytes that `Pack_size` gives for so many objects, whose true size it cannot know.
pub fn allowance_for_objects(objects: usize) -> usize {
    const EACH: usize = 1 << 10;
    const ALL: usize = 16 << 20;
    ALL.min(objects.saturating_mul(EACH))
}

/// The room that a message takes. Programs size the buffer by `Pack_size`, so objects take no more
/// than it allows them.
fn room_for(header: &Header) -> usize {
    if header.element() != Element::Object {
        return header.length();
    }
    header.length().min(allowance_for_objects(header.signature.amount as usize))
}

impl State {
    /// Checks that the attached buffer has room for `len` bytes.
    fn make_room(&mut self, len: usize) -> Result<()> {
        let Some(Attached { capacity, used, sends }) = &mut self.outbox.attached else {
            return Err(error!(Buffer, "no buffer is attached. Call MPI.Buffer_attach first."));
        };
        let mut still_pending = |&(send, size): &(Request, usize), used: &mut usize| {
            self.requests.collect(send).map(|_| *used -= size).is_none()
        };
        while sends.front().is_some_and(|oldest| !still_pending(oldest, used)) {
            sends.pop_front();
        }
        if *used + len > *capacity {
            sends.retain(|send| still_pending(send, used));
        }
        ensure!(
            *used + len <= *capacity,
            Buffer,
            "the message needs {len} bytes, but {used} of the attached buffer's {capacity} are in \
             use. Attach a larger buffer."
        );
        Ok(())
    }
}

impl Engine {
    /// Allows buffered sends of up to `capacity` bytes at a time.
    pub fn attach_buffer(&self, capacity: usize) -> Result<()> {
        let attached = &mut self.state().outbox.attached;
        ensure!(attached.is_none(), Buffer, "a buffer is already attached. Detach it first.");
        *attached = Some(Attached { capacity, used: 0, sends: VecDeque::new() });
        Ok(())
    }

    /// Detaches the buffer, if there is one. The request completes when its messages have left.
    pub fn detach_buffer(&self) -> Request {
        let attached = self.state().outbox.attached.take();
        let sends = attached.into_iter().flat_map(|attached| attached.sends);
        let sends: Vec<_> = sends.map(|(send, _)| Pending::new(self, send)).collect();
        self.spawn(async move {
            for send in sends {
                send.await?;
            }
            Ok(())
        })
    }

    pub(super) fn send_buffered(&self, send: Send) -> Result<Option<Request>> {
        let len = room_for(&send.header);
        if self.state().make_room(len).is_err() {
            while self.progress() {}
            self.state().make_room(len)?;
        }
        let Some(send) = self.core().start_send(send) else {
            return Ok(None);
        };
        let withdrawal = self.spill_or_withdraw(send);
        if let (None, Some(attached)) = (withdrawal, &mut self.state().outbox.attached) {
            attached.used += len;
            attached.sends.push_back((send, len));
        }
        Ok(withdrawal)
    }
}
