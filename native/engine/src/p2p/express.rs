//! A short cut for the commonest message: one frame, between runs of memory.
//!
//! It makes no request and keeps no memory, which halves the cost of a small message. It reports no
//! errors either: whatever is out of the ordinary is declined, and left to the general path.

use mpj_xdev::{Fill, Frame, Pace, Peer};

use super::source::read_for;
use super::{Receive, Run, Sink, Span, Stage, cost};
use crate::engine::{Core, State};
use crate::matching::Pattern;
use crate::request::Work;
use crate::wire::{Header, Kind};
use crate::{ANY_SOURCE, ANY_TAG, ContextId, Engine, Memory, Request, Status};

/// An express call heeds only its own peers. So that a run of them starves no other, every so many
/// take in a few frames from anyone. Those of their own peers then cost twice as much.
const GLANCE_EVERY: u32 = 64;
const GLANCE_FRAMES: usize = 2;

/// What one look for a message found.
pub enum Look {
    /// The message, which is now in its memory.
    Received(Status),
    /// No frame at all.
    Nothing,
    /// A frame that was not the last one needed.
    Moved,
    /// Something that needs the general path.
    Declined,
}

/// What a sender does next, which decides how its message best travels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    /// It returns to a caller who has waited for this send.
    Return,
    /// It returns to a caller who may start more sends.
    Burst,
    /// It receives.
    Receive,
}

impl State {
    #[inline(always)]
    fn has_nothing_to_do(&self) -> bool {
        !self.links.has_backlog() && !self.requests.has_ready_task()
    }

    /// What a look has found, if its frame has gone the general way.
    #[inline]
    fn pass_on(&mut self, from: Peer, header: &mpj_xdev::Header, fragment: &[u8]) -> Look {
        self.on_frame(from, header, fragment);
        if self.has_nothing_to_do() { Look::Moved } else { Look::Declined }
    }

    /// Accounts for a whole message that has been taken straight from the device.
    #[inline(always)]
    fn note_taken(&mut self, from: Peer, len: usize) {
        self.links[from].frames_received += 1;
        self.links.refund(from, cost(len));
    }
}

impl Core {
    /// Whether an express call may stand in for progress: its communicator is live, no receive of its
    /// kind is posted, and the engine has nothing to do.
    #[inline(always)]
    pub(crate) fn is_clear_for_express(&mut self, context: ContextId, collective: bool) -> bool {
        self.glance_if_due();
        let context = self.state.contexts.table.get(context).filter(|it| it.is_live());
        context.is_some_and(|it| it.has_nothing_posted(collective))
            && self.state.has_nothing_to_do()
    }

    #[inline(always)]
    fn glance_if_due(&mut self) {
        self.state.express_calls = self.state.express_calls.wrapping_add(1);
        if self.state.express_calls.is_multiple_of(GLANCE_EVERY) {
            self.glance();
        }
    }

    #[cold]
    fn glance(&mut self) {
        (0..GLANCE_FRAMES).all(|_| !matches!(self.pass_frame(None), Look::Nothing));
    }

    /// Sends a message within the express limit in one frame, or else does nothing and returns false.
    #[inline(always)]
    pub(crate) fn send_whole(
        &mut self,
        to: Peer,
        header: &Header,
        pace: Pace,
        data: &Run<impl Memory>,
    ) -> bool {
        let (link, len) = (&mut self.state.links[to], header.length());
        if !link.queue.is_empty() || link.credit < cost(len) {
            return false;
        }
        let frame = || Frame { header: header.bytes(), remaining: len, total: None, pace };
        let is_sent = match len {
            0 => self.device.send(to, frame(), Fill::NOTHING).is_ok(),
            _ => read_for(
                &mut *self.device,
                to,
                len,
                data,
                #[inline(always)]
                |device, data| data.send(device, to, frame(), 0).is_ok(),
            ),
        };
        if is_sent {
            link.credit -= cost(len);
            link.frames_sent += 1;
        }
        is_sent
    }

    /// Moves past the whole message of `len` bytes that is next from a near peer.
    #[inline(always)]
    pub(crate) fn skip_whole(&mut self, from: Peer, len: usize) {
        self.device.skip(from);
        self.state.note_taken(from, len);
    }

    /// Lets one frame go the general way: the next from a near peer, or else any.
    #[inline]
    pub(crate) fn pass_frame(&mut self, near: Option<Peer>) -> Look {
        let (Self { device, state }, mut look) = (self, Look::Nothing);
        if let Some(from) = near {
            if let Some((header, fragment)) = device.peek(from) {
                look = state.pass_on(from, header, fragment);
                device.skip(from);
            }
        } else {
            device.receive(&mut |from, header, part| look = state.pass_on(from, header, part));
        }
        look
    }
}

/// A receive or a probe that has not been posted. It holds good until the engine's next other call.
pub struct Lookout {
    context: ContextId,
    pattern: Pattern,
    /// The source, if there is but one and its frames can be looked at where they lie.
    near: Option<Peer>,
}

impl Lookout {
    #[inline(always)]
    fn accepts(&self, header: &Header) -> bool {
        matches!(header.kind, Kind::Eager | Kind::Announce)
            && header.context == self.context.bits()
            && !header.is_collective()
            && self.pattern.accepts(header.pattern())
    }

    /// Looks once for the message, and receives it into `room`.
    #[inline(always)]
    pub fn receive(&self, engine: &Engine, room: &Run<impl Memory>) -> Look {
        let core = &mut *engine.core();
        let deliver = |header: &Header, payload: &[u8]| {
            let fits = header.element() == room.1.element && payload.len() <= room.1.len;
            (fits && header.is_all_of(payload)).then(|| {
                room.write(payload);
                Status::of(header)
            })
        };
        if let Some(id) = core.state.find_unexpected(self.context, false, self.pattern) {
            let whole = core.state.inbox.messages[id].whole();
            let Some(status) = whole.and_then(|(header, payload)| deliver(header, payload)) else {
                return Look::Declined;
            };
            core.state.consume(id);
            return Look::Received(status);
        }
        if let Some(from) = self.near {
            let Some((header, payload)) = core.device.peek(from) else {
                return Look::Nothing;
            };
            let header = Header::from_bytes(header);
            if !self.accepts(&header) {
                return core.pass_frame(self.near);
            }
            let Some(status) = deliver(&header, payload) else {
                return Look::Declined;
            };
            core.skip_whole(from, status.bytes);
            return Look::Received(status);
        }
        let (Core { device, state }, mut look) = (core, Look::Nothing);
        device.receive(&mut |from, bytes, payload| {
            let header = Header::from_bytes(bytes);
            look = match self.accepts(&header).then(|| deliver(&header, payload)).flatten() {
                Some(status) => {
                    state.note_taken(from, status.bytes);
                    Look::Received(status)
                }
                None => state.pass_on(from, bytes, payload),
            };
        });
        look
    }

    /// Looks once for the message, and leaves it where it is.
    #[inline]
    pub fn probe(&self, engine: &Engine) -> Look {
        let core = &mut *engine.core();
        if let Some(id) = core.state.find_unexpected(self.context, false, self.pattern) {
            return Look::Received(Status::of(&core.state.inbox.messages[id].header));
        }
        if let Some(from) = self.near {
            match core.device.peek(from).map(|(header, _)| Header::from_bytes(header)) {
                Some(header) if self.accepts(&header) => {
                    return Look::Received(Status::of(&header));
                }
                Some(_) => {}
                None => return Look::Nothing,
            }
        }
        core.pass_frame(self.near)
    }
}

impl Engine {
    /// Makes a standard send that is complete on return, or else does nothing and returns false.
    #[inline(always)]
    pub fn send_express(
        &self,
        context: ContextId,
        dest: i32,
        tag: i32,
        data: &Run<impl Memory>,
        sequel: Sequel,
    ) -> bool {
        let core = &mut *self.core();
        let Some(comm) = core.state.contexts.live(context) else {
            return false;
        };
        let Some(&route) = comm.routes.get(dest as usize) else {
            return false;
        };
        // A longer message is better cut, so that an idle receiver can start on it.
        let limit = core.state.express_limit >> u32::from(sequel == Sequel::Return);
        if tag == ANY_TAG || data.1.len > limit {
            return false;
        }
        let mut header = Header::new(Kind::Eager, 0, data.1.len);
        header.context = route.context.bits();
        header.set_envelope(comm.rank as i32, tag, data.1.element);
        let pace = if sequel == Sequel::Burst { Pace::Batched } else { Pace::Prompt };
        core.send_whole(route.peer, &header, pace, data)
    }

    /// A lookout in the place of a posted receive that would hold its message, and the span that the
    /// message is for. There is one only if no other receive is ahead, and the source is near: then
    /// no frame that the lookout passes on can complete the receive.
    #[inline(always)]
    pub fn lookout_for(&self, receive: Request) -> Option<(Lookout, Span)> {
        let core = &mut *self.core();
        core.glance_if_due();
        let Core { device, state } = core;
        let Work::Receive(Receive { context, pattern, sink: Sink::Hold(room), stage, .. }) =
            &state.requests.slots.get(receive)?.work
        else {
            return None;
        };
        let Stage::Posted(turn) = *stage else {
            return None;
        };
        let (span, home) = (room.span()?, &mut state.contexts.table[*context]);
        let peer = home.comm.as_ref()?.routes.get(pattern.source as usize)?.peer;
        let lookout = Lookout { context: *context, pattern: *pattern, near: Some(peer) };
        let is_first = home.queues(false).posted.is_next(turn);
        (is_first && device.is_near(peer) && state.has_nothing_to_do()).then_some((lookout, span))
    }

    /// Ends a receive whose [lookout](Engine::lookout_for) has taken its message.
    #[inline(always)]
    pub fn retire(&self, receive: Request) {
        let state = &mut *self.state();
        if let Some(&mut Work::Receive(Receive {
            context,
            pattern,
            stage: Stage::Posted(turn),
            ..
        })) = state.requests.work(receive)
        {
            state.contexts.table[context].queues(false).posted.remove(pattern, turn);
            state.requests.slots.remove(receive);
        }
    }

    /// A lookout, if one may stand in for progress: no receive is ahead of it, and the engine has
    /// nothing else to do.
    #[inline(always)]
    pub fn lookout(&self, context: ContextId, source: i32, tag: i32) -> Option<Lookout> {
        let core = &mut *self.core();
        let routes = &core.state.contexts.live(context)?.routes;
        let near = match source {
            ANY_SOURCE => None,
            _ => Some(routes.get(source as usize)?.peer).filter(|&peer| core.device.is_near(peer)),
        };
        let lookout = Lookout { context, pattern: Pattern { source, tag }, near };
        core.is_clear_for_express(context, false).then_some(lookout)
    }
}
