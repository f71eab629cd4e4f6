//! The messages that wait for a receive.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use slab::Slab;

use super::{FORMS, Pattern};

/// Where a message stands in its queue, until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(u32);

/// The form whose one list holds every message.
const ALL: usize = FORMS - 1;

/// A node's neighbours in a circular list.
#[derive(Clone, Copy, Default)]
struct Links {
    previous: u32,
    next: u32,
}

struct Node<T> {
    envelope: Pattern,
    links: [Links; FORMS],
    message: T,
}

/// Messages in order of arrival, each in one list for every form of pattern that is indexed.
pub struct Unexpected<T> {
    nodes: Slab<Node<T>>,
    oldest: Option<u32>,
    /// The oldest message that each pattern accepts.
    heads: HashMap<Pattern, u32>,
    /// A form is indexed from the first search that needs it until the queue is empty.
    indexed: [bool; ALL],
}

impl<T> Default for Unexpected<T> {
    fn default() -> Self {
        Self { nodes: Slab::new(), oldest: None, heads: HashMap::default(), indexed: [false; ALL] }
    }
}

impl<T: Copy> Unexpected<T> {
    /// Queues a message.
    #[inline]
    pub fn push(&mut self, envelope: Pattern, message: T) -> Place {
        let id = self.nodes.insert(Node { envelope, links: Default::default(), message }) as u32;
        let oldest = *self.oldest.get_or_insert(id);
        self.link(id, ALL, oldest);
        for form in 0..ALL {
            if self.indexed[form] {
                self.index(id, form);
            }
        }
        Place(id)
    }

    /// The oldest message that `pattern` accepts.
    #[inline(always)]
    pub fn find(&mut self, pattern: Pattern) -> Option<(Place, T)> {
        let mut id = self.oldest?;
        if !pattern.accepts(self.node(id).envelope) {
            id = self.look_up(pattern)?;
        }
        Some((Place(id), self.node(id).message))
    }

    #[inline(never)]
    fn look_up(&mut self, pattern: Pattern) -> Option<u32> {
        let form = pattern.form();
        if !std::mem::replace(&mut self.indexed[form], true) {
            let mut id = self.oldest?;
            for _ in 0..self.nodes.len() {
                self.index(id, form);
                id = self.node(id).links[ALL].next;
            }
        }
        self.heads.get(&pattern).copied()
    }

    /// Takes a message out of the queue.
    #[inline]
    pub fn remove(&mut self, Place(id): Place) {
        for form in 0..ALL {
            if self.indexed[form] {
                self.unindex(id, form);
            }
        }
        let next = self.unlink(id, ALL);
        if self.oldest == Some(id) {
            self.oldest = next;
        }
        self.nodes.remove(id as usize);
        if self.oldest.is_none() {
            self.indexed = [false; ALL];
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.oldest.is_none()
    }

    /// Every message, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        std::iter::successors(self.oldest, |&id| Some(self.node(id).links[ALL].next))
            .take(self.nodes.len())
            .map(|id| self.node(id).message)
    }

    fn node(&self, id: u32) -> &Node<T> {
        &self.nodes[id as usize]
    }

    fn links(&mut self, id: u32, form: usize) -> &mut Links {
        &mut self.nodes[id as usize].links[form]
    }

    fn index(&mut self, id: u32, form: usize) {
        let head = *self.heads.entry(self.node(id).envelope.widened(form)).or_insert(id);
        self.link(id, form, head);
    }

    fn unindex(&mut self, id: u32, form: usize) {
        let next = self.unlink(id, form);
        if let Entry::Occupied(mut head) = self.heads.entry(self.node(id).envelope.widened(form))
            && *head.get() == id
        {
            match next {
                Some(next) => head.insert(next),
                None => head.remove(),
            };
        }
    }

    /// Puts `id` last in the list that starts at `head`, which is `id` itself for a new list.
    fn link(&mut self, id: u32, form: usize, head: u32) {
        let last = if head == id { id } else { self.links(head, form).previous };
        *self.links(id, form) = Links { previous: last, next: head };
        self.links(last, form).next = id;
        self.links(head, form).previous = id;
    }

    /// Takes `id` out of its list, and returns its successor unless it was alone.
    fn unlink(&mut self, id: u32, form: usize) -> Option<u32> {
        let Links { previous, next } = *self.links(id, form);
        self.links(previous, form).next = next;
        self.links(next, form).previous = previous;
        (next != id).then_some(next)
    }
}
