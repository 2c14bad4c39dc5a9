//! `__device__` and `__constant__` variables.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Image;
use crate::context::{Context, LoadedModule, Retained};
use crate::driver::{Placement, Transfer};
use crate::order::{Intent, Usage};
use crate::queue::Destination;
use crate::region::Region;
use crate::{Buffer, Element, Error, Queue, Result, Stream};

/// A `__device__` or `__constant__` variable: a `T`, or an array as `[T]`. Each device has its own.
///
/// Setting or reading it is ordered against every launch and replay of its module's kernels, on any stream.
///
/// ```
/// hrx::prelude::kernel! {
///     #![variables(scale)]
///     __constant__ float scale;
///     __global__ void apply(float* value) { *value *= scale; }
/// }
///
/// # fn main() -> hrx::Result<()> {
/// # let device = hrx::Device::emulator()?;
/// SCALE.set(&device, 2.5)?;
/// assert_eq!(SCALE.get(&device)?, 2.5);
/// # Ok(()) }
/// ```
pub struct Variable<T: ?Sized> {
    home: Home,
    len: usize,
    element: PhantomData<T>,
}

enum Home {
    Image {
        image: fn() -> Option<&'static Image>,
        symbol: &'static str,
    },
    Module {
        module: Arc<LoadedModule>,
        symbol: String,
        context: Arc<Context>,
    },
}

/// A variable on one device.
struct Place {
    module: Arc<Retained>,
    address: usize,
}

impl<T: ?Sized> Variable<T> {
    /// `len` is 1 unless `T` is a slice.
    ///
    /// # Safety
    /// The image was made [with variables](Image::with_variables), and its `symbol` holds `len` such elements.
    #[doc(hidden)]
    pub const unsafe fn new(
        image: fn() -> Option<&'static Image>,
        symbol: &'static str,
        len: usize,
    ) -> Self {
        Self {
            home: Home::Image { image, symbol },
            len,
            element: PhantomData,
        }
    }

    pub(super) fn of_module(
        context: &Arc<Context>,
        module: &Arc<LoadedModule>,
        symbol: &str,
        len: usize,
    ) -> Self {
        let home = Home::Module {
            module: module.clone(),
            symbol: symbol.into(),
            context: context.clone(),
        };
        Self {
            home,
            len,
            element: PhantomData,
        }
    }

    /// Fails unless it exists, and has the size of its elements `E`.
    pub(super) fn checked<E: Element>(self, context: &Context) -> Result<Self> {
        self.find::<E>(context)?;
        Ok(self)
    }

    fn symbol(&self) -> &str {
        match &self.home {
            Home::Image { symbol, .. } => symbol,
            Home::Module { symbol, .. } => symbol,
        }
    }

    fn find<E: Element>(&self, context: &Context) -> Result<Place> {
        let symbol = self.symbol();
        let module = match &self.home {
            Home::Image { image, .. } => Image::module(image(), context, symbol)?,
            Home::Module {
                module,
                context: owner,
                ..
            } => {
                context.owns(owner, || format!("the variable `{symbol}`"))?;
                module
            }
        };
        // SAFETY: the module is live.
        let extent = context
            .driver
            .call(|driver| unsafe { driver.variable(module.handle, symbol) })?;
        let expected = self.len as u128 * size_of::<E>() as u128;
        if extent.len() as u128 != expected {
            return Err(Error::invalid_code(format!(
                "the variable `{symbol}` has {} bytes on the device, but {expected} in Rust",
                extent.len()
            )));
        }
        Ok(Place {
            module: module.retained.clone(),
            address: extent.start,
        })
    }

    fn write<E: Element>(&self, on: Destination<'_>, values: &[E]) -> Result<()> {
        if values.len() != self.len {
            return Err(Error::LengthMismatch {
                destination: self.len,
                source: values.len(),
            });
        }
        let Place { module, address } = self.find::<E>(on.context())?;
        // The values wait in a buffer, so that the copy can be queued or recorded.
        let staged = Buffer::holding(on.context(), values)?;
        let source = staged.region();
        let copy = Transfer::Copy {
            to: address,
            from: source.address,
            bytes: source.bytes,
        };
        on.redirected(|on| match on {
            _ if source.bytes == 0 => Ok(()),
            Destination::Stream(stream) => queue(stream, &module, source, Intent::Read, copy),
            Destination::Recorder(recorder) => recorder.push_variable(module.clone(), source, copy),
        })
    }

    fn read<E: Element>(&self, on: Destination<'_>) -> Result<Vec<E>> {
        let stream = on.unrecorded_stream("a read of a variable")?;
        let Place { module, address } = self.find::<E>(on.context())?;
        let staged = Buffer::<E>::unwritten(on.context(), self.len, Placement::Device)?;
        let target = staged.region();
        if target.bytes > 0 {
            let copy = Transfer::Copy {
                to: target.address,
                from: address,
                bytes: target.bytes,
            };
            queue(stream, &module, target, Intent::Write, copy)?;
        }
        staged.to_vec()
    }
}

/// Queues `copy` between `staged` and a variable of `module`. Any launch may write the variable, so even a read
/// of it takes the module exclusively.
fn queue(
    stream: &Stream,
    module: &Retained,
    staged: &Region,
    intent: Intent,
    copy: Transfer,
) -> Result<()> {
    let _alone = stream.context.queue_alone();
    let claims = [module.usage.whole(Intent::Write), staged.claim(intent)];
    // SAFETY: both sides have the copy's size, and the claims hold them.
    Usage::around(&stream.timeline, claims.into_iter(), |driver| unsafe {
        driver.transfer(stream.timeline.handle, copy)
    })
}

impl<T: Element> Variable<T> {
    /// Queues or records the setting of the variable.
    pub fn set(&self, on: &impl Queue, value: T) -> Result<()> {
        self.write(on.destination(), &[value])
    }

    /// Waits for the work on `on` and for the module's kernels, and returns the value.
    pub fn get(&self, on: &impl Queue) -> Result<T> {
        Ok(self.read(on.destination())?[0])
    }
}

impl<T: Element> Variable<[T]> {
    /// The number of elements.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no element.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Queues or records the setting of the array to `values`, which are as many.
    pub fn copy_from(&self, on: &impl Queue, values: &[T]) -> Result<()> {
        self.write(on.destination(), values)
    }

    /// Waits for the work on `on` and for the module's kernels, and returns the elements.
    pub fn to_vec(&self, on: &impl Queue) -> Result<Vec<T>> {
        self.read(on.destination())
    }
}

impl<T: ?Sized> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Variable").field(&self.symbol()).finish()
    }
}
