//! What the bridge keeps under the rank's lock.

use std::any::Any;
use std::rc::Rc;

use mpj_engine::datatype::Datatype;
use mpj_engine::file::File;
use mpj_engine::{Result, error};
use mpj_rank::Binding;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::collective::Plans;
use crate::memory::Loans;
use crate::window::Windows;

/// Values that Java names by number. A number is never zero and is not given out again, so a
/// stale one is an error and not a crash.
pub struct Handles<T>(SlotMap<DefaultKey, T>);

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self(SlotMap::new())
    }
}

impl<T> Handles<T> {
    pub fn insert(&mut self, value: T) -> u64 {
        self.0.insert(value).data().as_ffi()
    }

    #[inline]
    pub fn get(&self, handle: u64) -> Option<&T> {
        self.0.get(key(handle)?)
    }

    pub fn remove(&mut self, handle: u64) -> Option<T> {
        self.0.remove(key(handle)?)
    }
}

#[inline]
fn key(handle: u64) -> Option<DefaultKey> {
    (handle != 0).then(|| KeyData::from_ffi(handle).into())
}

#[derive(Default)]
pub struct Bridge {
    pub loans: Loans,
    pub datatypes: Handles<Datatype>,
    pub files: Handles<Rc<File>>,
    pub windows: Windows,
    pub plans: Plans,
    /// What tasks have returned, until the entry point that knows its type takes it.
    pub values: Handles<Box<dyn Any>>,
}

// SAFETY: entry points keep the engine's values only here and in locals of the closures that they
// pass to `call::enter`, whose results are primitives and Java references.
unsafe impl Binding for Bridge {
    #[inline]
    fn before_unlock(&mut self) {
        self.loans.settle();
    }
}

impl Bridge {
    #[inline]
    pub fn datatype(&self, handle: u64) -> Result<&Datatype> {
        self.datatypes.get(handle).ok_or_else(|| error!(Type, "the datatype has been freed."))
    }

    /// The result of a task that has just completed.
    pub fn take<T: Any>(&mut self, value: u64) -> T {
        let value = self.values.remove(value).expect("a task's value is taken once");
        *value.downcast().expect("the task has this result type")
    }
}
