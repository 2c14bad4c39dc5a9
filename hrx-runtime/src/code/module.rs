//! Code that was built elsewhere, and is checked at run time.

use std::fmt;
use std::sync::Arc;

use hrx_object::bundle::{self, Bundle};
use hrx_object::{ArgumentKind, CodeObject, KernelMetadata};

use super::{Variable, image, selection};
use crate::context::{Context, Loaded, LoadedModule};
use crate::queue::Destination;
use crate::{
    Argument, Contract, Device, Dimensions, Element, Error, Grid, Queue, Resources, Result, launch,
};

/// A code object loaded on one device. It is unloaded once it and its functions are dropped and their
/// work is done.
///
/// ```
/// use hrx::{Argument, Kernel, Module};
/// # #[hrx::kernel(workgroup = 64, items = n, unsafe(trusted))]
/// # fn twice(#[len(n)] values: &mut [u32], n: u32) {
/// #     "unsigned i = blockIdx.x * 64 + threadIdx.x; if (i < n) values[i] *= 2;"
/// # }
///
/// # fn main() -> hrx::Result<()> {
/// # let device = hrx::Device::emulator()?;
/// # let (bytes, contract) = (Twice::code_object("gfx1151").unwrap(), Twice::contract());
/// # let symbol = &contract.symbol;
/// let values = device.upload(&[21u32])?;
/// // SAFETY: the object comes from a compiler that we trust, and the kernel keeps to the contract.
/// unsafe {
///     let function = Module::load(&device, bytes)?.function(symbol, contract)?;
///     function.launch(&device, &[Argument::buffer(&values), Argument::value(&1u32)])?;
/// }
/// assert_eq!(values.to_vec()?, [42]);
/// # Ok(()) }
/// ```
pub struct Module {
    loaded: Arc<LoadedModule>,
    /// `None` for PTX, which has no metadata.
    kernels: Option<Vec<KernelMetadata>>,
    context: Arc<Context>,
}

impl Module {
    /// Loads an AMD code object, PTX, or the best entry of an offload bundle. The bytes are copied.
    ///
    /// # Safety
    /// A driver trusts the code that it loads, so `bytes` must come from a compiler that you trust.
    pub unsafe fn load(device: &Device, bytes: &[u8]) -> Result<Self> {
        let context = device.context().clone();
        let device = device.info();
        let bytes = image::expand(bytes)?;
        let mut code = if bytes.starts_with(bundle::MAGIC) {
            let bundle = Bundle::parse(&bytes)?;
            let targets: Vec<_> = bundle
                .entries()
                .iter()
                .map(|entry| entry.target())
                .collect();
            bundle.entries()[selection::choose_for("the module", &targets, device)?]
                .data()
                .to_vec()
        } else {
            bytes.into_owned()
        };
        let kernels = if device.target.starts_with("sm_") && !code.starts_with(b"\x7fELF") {
            code.push(0);
            None
        } else {
            let object = CodeObject::parse(&code)?;
            selection::choose_for("the module", &[&object.target().to_string()], device)?;
            Some(object.kernels().to_vec())
        };
        context.library.collect();
        // SAFETY: the caller trusts the code.
        let loaded = unsafe { LoadedModule::load(&context.driver, &code, None, true)? };
        context.library.retire(loaded.retained.clone());
        Ok(Self {
            loaded: Arc::new(loaded),
            kernels,
            context,
        })
    }

    /// The kernel `symbol`, to be launched under `contract`.
    ///
    /// # Errors
    /// If the contract disagrees with the object's metadata on an argument's offset, size or kind, or
    /// on the workgroup size.
    pub fn function(&self, symbol: &str, contract: &Contract) -> Result<Function> {
        let mut contract = contract.clone().symbol(symbol);
        if let Some(kernels) = &self.kernels {
            let Some(kernel) = kernels.iter().find(|kernel| kernel.name == symbol) else {
                let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
                return Err(Error::invalid_code(format!(
                    "the module has no kernel `{symbol}`; it has: {}",
                    names.join(", ")
                )));
            };
            contract.workgroup = contract.workgroup.or(kernel.required_workgroup_size);
            compare(&contract, kernel).map_err(|reason| Error::InvalidContract {
                kernel: contract.name.clone(),
                reason,
            })?;
        }
        Ok(Function {
            loaded: self.loaded.kernel(contract)?,
            context: self.context.clone(),
        })
    }

    /// The `__device__` or `__constant__` variable `symbol`, which must have the size of a `T`.
    pub fn variable<T: Element>(&self, symbol: &str) -> Result<Variable<T>> {
        Variable::of_module(&self.context, &self.loaded, symbol, 1).checked::<T>(&self.context)
    }

    /// As [`Self::variable`], for an array of `len` elements.
    pub fn array<T: Element>(&self, symbol: &str, len: usize) -> Result<Variable<[T]>> {
        Variable::of_module(&self.context, &self.loaded, symbol, len).checked::<T>(&self.context)
    }
}

fn compare(contract: &Contract, kernel: &KernelMetadata) -> Result<(), String> {
    if let Some((ours, theirs)) = contract
        .workgroup
        .zip(kernel.required_workgroup_size)
        .filter(|(a, b)| a != b)
    {
        return Err(format!(
            "its workgroup size is {ours:?}, but the object was built for {theirs:?}"
        ));
    }
    let explicit: Vec<_> = kernel
        .arguments
        .iter()
        .filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_)))
        .collect();
    let passed: Vec<_> = contract
        .parameters
        .chunk_by(|_, next| next.continues)
        .filter_map(|members| Some((members, members[0].offset?)))
        .collect();
    if passed.len() != explicit.len() {
        return Err(format!(
            "it has {} arguments, but the object takes {}",
            passed.len(),
            explicit.len()
        ));
    }
    let describe = |is_buffer: bool, size: u32| {
        if is_buffer {
            "a buffer".into()
        } else {
            format!("a constant of {size} bytes")
        }
    };
    for (members, offset) in passed {
        let ends = members
            .iter()
            .filter_map(|member| member.offset?.checked_add(member.size()));
        let size = ends.max().unwrap_or(offset).saturating_sub(offset);
        let ours = describe(members.len() == 1 && members[0].buffer.is_some(), size);
        let theirs = match explicit.iter().find(|argument| argument.offset == offset) {
            Some(found) => describe(found.kind == ArgumentKind::Buffer, found.size),
            None => "nothing".into(),
        };
        // A struct of one pointer reaches the kernel as either.
        let is_wrapped_pointer =
            size == 8 && members[0].name.contains('.') && theirs == describe(false, 8);
        if ours != theirs && !is_wrapped_pointer {
            return Err(format!(
                "`{}` is {ours} at offset {offset}, where the object takes {theirs}",
                members[0].name
            ));
        }
    }
    Ok(())
}

/// A kernel of a [`Module`], with its contract. The module has an example.
#[derive(Clone)]
pub struct Function {
    loaded: Arc<Loaded>,
    context: Arc<Context>,
}

impl Function {
    /// The contract that launches are checked against.
    pub fn contract(&self) -> &Contract {
        &self.loaded.plan.contract
    }

    /// As [`Kernel::resources`](crate::Kernel::resources).
    pub fn resources(&self) -> Result<Resources> {
        self.loaded.resources(&self.context)
    }

    /// As [`Kernel::occupancy`](crate::Kernel::occupancy).
    pub fn occupancy(&self, workgroup: impl Dimensions, shared_bytes: u32) -> Result<u32> {
        self.loaded
            .occupancy(&self.context, workgroup.axes(), shared_bytes)
    }

    /// Launches with the geometry that the contract fixes.
    ///
    /// The arguments' count, kinds, types, extents, alignment and writable aliasing are checked.
    ///
    /// # Safety
    /// The kernel keeps to its contract and within its buffers. No other thread uses a buffer that it
    /// writes during the call, and no host reference into one is live. Given to a
    /// [`Recorder`](crate::Recorder), the kernel must do so at every replay, whatever its buffers hold by then.
    pub unsafe fn launch(&self, on: &impl Queue, arguments: &[Argument<'_>]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(on.destination(), None, arguments) }
    }

    /// As [`Self::launch`], on `grid`.
    ///
    /// # Safety
    /// As [`Self::launch`].
    pub unsafe fn launch_with(
        &self,
        on: &impl Queue,
        grid: Grid,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(on.destination(), Some(&grid), arguments) }
    }

    unsafe fn submit(
        &self,
        on: Destination<'_>,
        grid: Option<&Grid>,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        on.context().owns(&self.context, || {
            format!("{}: the module", self.contract().name)
        })?;
        launch::check_types(self.contract(), arguments)?;
        launch::check_aliasing(self.contract(), arguments)?;
        // SAFETY: the caller's promise, and the checks above.
        unsafe { launch::submit(&self.loaded, on, grid, arguments) }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").finish_non_exhaustive()
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function")
            .field(&self.contract().name)
            .finish()
    }
}
