//! The buffer arguments of a call, from what Java staged to what the engine takes.

use std::ops::Range;
use std::rc::Rc;

use mpj_engine::collective::Side;
use mpj_engine::datatype::Datatype;
use mpj_engine::{Buffer, Bytes, Element, Memory, Result, Shape, Span};

use crate::bridge::Bridge;
use crate::call::{Call, enter_unlocked};
use crate::desk::{Desk, Staged};
use crate::env::{Class, Env, NioBuffer, Object};
use crate::memory::{Region, Storage};
use crate::parcel::Parcel;
use crate::pocket::Pocketed;

/// One buffer argument.
pub enum Operand {
    /// Primitive elements in an array or a direct buffer.
    Typed(Typed),
    /// Objects: their encoding and their number, or nothing yet if they are to be received.
    Objects(Bytes, u32),
}

/// A typed buffer whose extent has not been checked yet, since that depends on the call.
pub struct Typed {
    memory: Rc<dyn Memory>,
    /// The part of the memory that the user passed.
    view: Range<usize>,
    origin: i64,
    pub count: i32,
    pub datatype: Datatype,
    /// Whether it is an array, which is copied where a direct buffer is read in place.
    pub is_array: bool,
}

impl Typed {
    /// One item, at the start of a memory of the bridge's own.
    pub fn lone(memory: Rc<dyn Memory>, datatype: &Datatype) -> Self {
        let (view, datatype) = (0..memory.size(), datatype.clone());
        Self { memory, view, origin: 0, count: 1, datatype, is_array: false }
    }

    /// The buffer, all of which must lie inside the user's array.
    #[inline(always)]
    pub fn exact(&self) -> Result<Buffer> {
        self.block(0, self.count, &self.datatype)
    }

    /// `count` items from `displacement` bytes past the offset, which must lie inside the array.
    #[inline(always)]
    pub fn block(&self, displacement: i64, count: i32, datatype: &Datatype) -> Result<Buffer> {
        let shape = Shape::new(
            self.view.clone(),
            self.origin.saturating_add(displacement),
            count,
            datatype,
        )?;
        Ok(Buffer::new(self.memory.clone(), shape))
    }

    /// `blocks` times `count` items, which must lie inside the array.
    #[inline]
    pub fn repeated(&self, count: i32, blocks: usize) -> Result<Buffer> {
        let shape = Shape::repeated(self.view.clone(), self.origin, count, blocks, &self.datatype)?;
        Ok(Buffer::new(self.memory.clone(), shape))
    }

    /// Room for a message, which alone must fit the array.
    #[inline(always)]
    pub fn room(&self) -> Result<Shape> {
        Shape::at_most(self.view.clone(), self.origin, self.count, &self.datatype)
    }

    /// The buffer of a shape from [`Typed::room`].
    #[inline(always)]
    pub fn into_buffer(self, room: Shape) -> Buffer {
        Buffer::new(self.memory, room)
    }
}

impl Staged {
    #[inline]
    pub fn is_direct(&self) -> bool {
        self.storage == Self::DIRECT
    }

    #[inline]
    fn is_parcel(&self) -> bool {
        matches!(self.storage, Self::PARCEL | Self::PACKED_PARCEL)
    }

    #[inline]
    fn span(&self) -> Range<usize> {
        self.base as usize..(self.base + self.size) as usize
    }

    /// The memory that holds `span`, and the place in `span`'s terms at which it starts.
    #[inline(always)]
    fn region(&self, objects: [Object; 2], span: Range<usize>) -> (Region, usize) {
        let code = (self.storage & !Self::SAME_ARRAY) as u8;
        let (storage, start) = match Element::from_code(code) {
            Some(element) => (Storage::Array(element), 0),
            None => (Storage::Direct(span.start as *mut u8), span.start),
        };
        // SAFETY: `mpjdev.Operands` took the element, the address and the size from these objects.
        (unsafe { Region::new(objects, storage, span.end - start) }, start)
    }

    /// The memory of this argument alone.
    #[inline(always)]
    pub fn region_of(&self, object: Object) -> Region {
        self.region([object, Object::default()], self.span()).0
    }

    #[inline(always)]
    fn typed(&self, bridge: &Bridge, memory: Rc<dyn Memory>, start: usize) -> Result<Operand> {
        Ok(Operand::Typed(Typed {
            memory,
            view: self.span().start - start..self.span().end - start,
            origin: self.origin,
            count: self.count as i32,
            datatype: bridge.datatype(self.datatype)?.clone(),
            is_array: !self.is_direct(),
        }))
    }

    #[inline(always)]
    fn operand(&self, bridge: &mut Bridge, object: Object) -> Result<Operand> {
        if self.is_parcel() {
            // SAFETY: `base` is null or a parcel that its call keeps alive.
            let encoding = unsafe { Parcel::from_bits(self.base) }.take();
            return Ok(Operand::Objects(encoding, self.count as u32));
        }
        let (region, start) = self.region([object, Object::default()], self.span());
        let memory = bridge.loans.lend(region);
        self.typed(bridge, memory, start)
    }
}

/// A typed buffer whose memory the engine does not keep, as the express paths take it.
pub struct Plain {
    pub memory: Pocketed,
    view: Range<usize>,
    origin: i64,
}

impl Plain {
    /// Stands for an argument that a call does not have.
    #[inline(always)]
    pub fn absent() -> Self {
        Self { memory: Pocketed::bare(Region::empty()), view: 0..0, origin: 0 }
    }

    #[inline(always)]
    pub fn side(&self) -> Side<'_, Pocketed> {
        Side { memory: &self.memory, view: self.view.clone(), origin: self.origin }
    }
}

impl Desk {
    /// A buffer argument, unless it is encoded objects.
    #[inline(always)]
    pub fn plain(self, index: usize, object: Object) -> Option<Plain> {
        let staged = Some(self.staged(index)).filter(|staged| !staged.is_parcel())?;
        let (region, start) = staged.region([object, Object::default()], staged.span());
        let view = staged.span().start - start..staged.span().end - start;
        Some(Plain { memory: self.pocketed(index, region), view, origin: staged.origin })
    }

    /// A buffer argument's memory and its span there, if it is that simple.
    #[inline(always)]
    pub fn run(self, index: usize, bridge: &Bridge, object: Object) -> Option<(Pocketed, Span)> {
        let Staged { count, datatype, .. } = self.staged(index);
        let Plain { memory, view, origin } = self.plain(index, object)?;
        let span = Span::of_items(0, count, bridge.datatypes.get(datatype)?)?;
        Some((memory, span.placed(view, origin)?))
    }

    /// The buffer that Java staged with `Call.input`.
    #[inline(always)]
    pub fn input(self, bridge: &mut Bridge, object: Object) -> Result<Operand> {
        self.staged(0).operand(bridge, object)
    }

    /// The buffer that Java staged with `Call.output`.
    #[inline(always)]
    pub fn output(self, bridge: &mut Bridge, object: Object) -> Result<Operand> {
        self.staged(1).operand(bridge, object)
    }

    /// Whether the two buffers could overlap.
    #[inline(always)]
    pub fn is_aliased(self) -> bool {
        let (first, second) = (self.staged(0), self.staged(1));
        let (a, b) = (first.span(), second.span());
        second.storage & Staged::SAME_ARRAY != 0
            || first.is_direct() && second.is_direct() && a.start < b.end && b.start < a.end
    }

    /// Both buffers. If they could overlap they get one memory, so that the engine can tell.
    #[inline(always)]
    pub fn operands(
        self,
        bridge: &mut Bridge,
        input: Object,
        output: Object,
    ) -> Result<[Operand; 2]> {
        let (first, second) = (self.staged(0), self.staged(1));
        let (a, b) = (first.span(), second.span());
        if !self.is_aliased() {
            return Ok([first.operand(bridge, input)?, second.operand(bridge, output)?]);
        }
        let (region, start) = first.region([input, output], a.start.min(b.start)..a.end.max(b.end));
        let memory = bridge.loans.lend(region);
        Ok([first.typed(bridge, memory.clone(), start)?, second.typed(bridge, memory, start)?])
    }
}

/// `java.nio.Buffer.address`: an address, or an offset from the start of the object that holds a
/// heap buffer's bytes. The public API hides it for views and for read-only buffers.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operands_address(
    env: Env,
    _: Class,
    buffer: Object<NioBuffer>,
) -> i64 {
    env.buffer_address(buffer)
}

/// The array behind a heap buffer.
#[unsafe(no_mangle)]
extern "system" fn Java_mpjdev_Operands_array(
    env: Env,
    _: Class,
    call: Call,
    buffer: Object,
) -> Object {
    enter_unlocked(env, call, || {
        // SAFETY: `buffer` is a `java.nio.Buffer`, whose method `base` takes no arguments.
        Ok(unsafe { env.call(buffer, c"base", c"()Ljava/lang/Object;", &[]) })
    })
}
