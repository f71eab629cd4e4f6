//! A rank's one device: itself by a queue, its host by shared memory, and the rest by TCP.

use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use crate::loopback::Loopback;
use crate::nio::Nio;
use crate::smp::Smp;
use crate::{Bell, Device, Fill, Frame, Full, Handle, Header, Peer, Ticket, Wake};

/// Polling sockets costs a system call, so they go first only often enough not to starve.
const SOCKETS_FIRST_EVERY: u32 = 16;

/// Sends each frame by the best way to its peer.
pub struct Router {
    me: Peer,
    loopback: Loopback,
    smp: Option<Smp>,
    nio: Option<Nio>,
    /// Present when there are both, since no thread can sleep on two bells.
    relay: Option<Relay>,
    polls: u32,
}

impl Router {
    /// A router for the rank `me`, which needs at least one of the two devices.
    pub fn new(me: Peer, smp: Option<Smp>, nio: Option<Nio>) -> io::Result<Self> {
        let loopback = Loopback::default();
        let mut router = Self { me, loopback, smp, nio: None, relay: None, polls: 0 };
        if let Some(nio) = nio {
            router.add_tcp(nio)?;
        }
        Ok(router)
    }

    /// Gives the router its TCP device, if it began without one.
    pub fn add_tcp(&mut self, nio: Nio) -> io::Result<()> {
        if let Some(smp) = &self.smp {
            self.relay = Some(Relay::start(nio.bell(), smp.bell())?);
        }
        self.nio = Some(nio);
        Ok(())
    }

    /// The TCP device, through which peers are added at run time.
    pub fn tcp(&mut self) -> Option<&mut Nio> {
        self.nio.as_mut()
    }

    /// The device on whose bell the rank sleeps.
    fn primary(&mut self) -> &mut dyn Device {
        match (&mut self.smp, &mut self.nio) {
            (Some(smp), _) => smp,
            (None, nio) => nio.as_mut().expect("a router has a device"),
        }
    }

    #[inline]
    fn route(&mut self, to: Peer) -> &mut dyn Device {
        match (&mut self.smp, &mut self.nio) {
            (Some(smp), _) if smp.reaches(to) => smp,
            (_, nio) => nio.as_mut().expect("a peer on another host is added to the TCP device"),
        }
    }
}

impl Device for Router {
    #[inline]
    fn send(&mut self, to: Peer, frame: Frame<'_>, fill: Fill<'_>) -> Result<usize, Full> {
        if to == self.me {
            return self.loopback.send(frame, fill);
        }
        match &mut self.smp {
            Some(smp) if smp.reaches(to) => smp.send(to, frame, fill),
            _ => self.route(to).send(to, frame, fill),
        }
    }

    #[inline]
    fn receive(&mut self, handle: Handle<'_>) -> bool {
        if self.loopback.receive(self.me, handle) {
            return true;
        }
        match (&mut self.smp, &mut self.nio) {
            (Some(smp), None) => smp.receive(handle),
            (Some(smp), Some(nio)) => {
                self.polls = self.polls.wrapping_add(1);
                let sockets_first = self.polls.is_multiple_of(SOCKETS_FIRST_EVERY);
                sockets_first && nio.receive(handle)
                    || smp.receive(handle)
                    || !sockets_first && nio.receive(handle)
            }
            (None, _) => self.primary().receive(handle),
        }
    }

    fn is_near(&self, peer: Peer) -> bool {
        peer != self.me && self.smp.as_ref().is_some_and(|smp| smp.reaches(peer))
    }

    fn peek(&self, from: Peer) -> Option<(&Header, &[u8])> {
        self.smp.as_ref()?.peek(from)
    }

    fn skip(&mut self, from: Peer) {
        self.smp.iter_mut().for_each(|smp| smp.skip(from));
    }

    fn notify(&mut self, to: Peer) {
        self.smp.iter_mut().for_each(|smp| smp.notify(to));
    }

    fn flush(&mut self) -> bool {
        self.nio.as_mut().is_none_or(Nio::flush)
    }

    fn is_holding(&self) -> bool {
        !self.loopback.is_empty() || self.nio.as_ref().is_some_and(Nio::is_holding)
    }

    fn close(&mut self) -> bool {
        self.nio.as_mut().is_none_or(Nio::close)
    }

    fn gone(&mut self, peer: Peer) -> Option<String> {
        if peer == self.me { None } else { self.route(peer).gone(peer) }
    }

    fn arm(&mut self, wake: Wake) -> Ticket {
        let ticket = self.primary().arm(wake);
        if let (Some(relay), Some(nio)) = (&self.relay, &mut self.nio) {
            relay.watch(nio.arm(wake));
        }
        ticket
    }

    fn disarm(&mut self) {
        self.primary().disarm();
        if let (Some(relay), Some(nio)) = (&self.relay, &mut self.nio) {
            nio.disarm();
            relay.watched.ring();
        }
    }

    fn bell(&self) -> Arc<dyn Bell> {
        match (&self.smp, &self.nio) {
            (Some(smp), _) => smp.bell(),
            (None, nio) => nio.as_ref().expect("a router has a device").bell(),
        }
    }
}

/// A thread that sleeps on one bell while the rank is armed, and then rings another.
struct Relay {
    tickets: mpsc::Sender<Ticket>,
    watched: Arc<dyn Bell>,
}

impl Relay {
    fn start(watched: Arc<dyn Bell>, rung: Arc<dyn Bell>) -> io::Result<Self> {
        let (tickets, requests) = mpsc::channel();
        let bell = watched.clone();
        thread::Builder::new().name("mpj-relay".into()).spawn(move || {
            while let Ok(first) = requests.recv() {
                bell.sleep(requests.try_iter().last().unwrap_or(first), Duration::from_secs(3600));
                rung.ring();
            }
        })?;
        Ok(Self { tickets, watched })
    }

    fn watch(&self, ticket: Ticket) {
        self.tickets.send(ticket).expect("the relay runs for as long as its router");
    }
}
