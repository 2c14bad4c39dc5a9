//! Kernels that the build embedded.

use std::sync::{Arc, OnceLock};

use super::{Image, selection};
use crate::context::{Context, Key, Loaded};
use crate::launch;
#[cfg(feature = "emulator")]
use crate::launch::{ContractCheck, ContractReport};
use crate::queue::Destination;
use crate::{Argument, Contract, Dimensions, Grid, Queue, Resources, Result};

/// What every generated argument struct says of its kernel.
///
/// ```
/// use hrx::Kernel;
///
/// #[hrx::kernel(workgroup = 64, items = n, unsafe(trusted))]
/// fn twice(#[len(n)] values: &mut [u32], n: u32) {
///     "unsigned i = blockIdx.x * 64 + threadIdx.x; if (i < n) values[i] *= 2;"
/// }
///
/// # fn main() -> hrx::Result<()> {
/// # let device = hrx::Device::emulator()?;
/// assert_eq!(Twice::contract().workgroup, Some([64, 1, 1]));
/// assert_eq!(Twice::resources(&device)?.scratch_bytes, 0);
/// # Ok(()) }
/// ```
pub trait Kernel {
    /// The kernel's name in the source.
    const NAME: &'static str;

    #[doc(hidden)]
    fn entry() -> &'static Entry;

    /// What the kernel needs of a launch.
    fn contract() -> &'static Contract {
        Self::entry().contract()
    }

    /// The code object that was built for `target`, such as `"gfx1151"`. For NVIDIA targets it is PTX,
    /// ending in a NUL.
    fn code_object(target: &str) -> Option<&'static [u8]> {
        let image = Self::entry().image?;
        let object = image
            .objects
            .iter()
            .find(|object| object.target == target)?;
        image.code(object).ok()
    }

    /// The registers and memory that the kernel takes on the device of `on`. It loads the kernel.
    fn resources(on: &impl Queue) -> Result<Resources> {
        Self::entry().resources(on)
    }

    /// How many workgroups of this size, each with this much dynamic workgroup memory, the whole device runs
    /// at once. It is the largest [cooperative](Grid::cooperative) grid, and 0 if no such workgroup can run.
    fn occupancy(on: &impl Queue, workgroup: impl Dimensions, shared_bytes: u32) -> Result<u32> {
        Self::entry().occupancy(on, workgroup, shared_bytes)
    }

    /// Tries to break the contract on the emulator, which is evidence for `unsafe(trusted)`.
    ///
    /// # Errors
    /// As [`ContractCheck::run`].
    #[cfg(feature = "emulator")]
    fn check_contract() -> Result<ContractReport> {
        Self::check_contract_with(ContractCheck::new())
    }

    /// As [`Self::check_contract`], with another seed or more launches.
    ///
    /// # Errors
    /// As [`ContractCheck::run`].
    #[cfg(feature = "emulator")]
    fn check_contract_with(check: ContractCheck) -> Result<ContractReport> {
        let image = Image::require(Self::entry().image, Self::NAME)?;
        let code = image.code_for(Self::NAME, &crate::driver::emulator::info())?;
        let origin = &image.origin;
        check.run_with(code, Self::contract(), &|program| {
            program.map_inline_source(origin.staged, origin.file, origin.line)
        })
    }
}

/// One kernel of an image.
pub struct Entry {
    /// `None` in builds without a compiler: for documentation, and in editors.
    image: Option<&'static Image>,
    describe: fn() -> Contract,
    contract: OnceLock<Contract>,
    key: Key,
}

impl Entry {
    /// `describe` gives the kernel's contract.
    pub const fn new(image: Option<&'static Image>, describe: fn() -> Contract) -> Self {
        Self {
            image,
            describe,
            contract: OnceLock::new(),
            key: Key::new(),
        }
    }

    /// One whose contract was made at run time.
    pub fn with_contract(image: &'static Image, contract: Contract) -> Self {
        Self {
            contract: contract.into(),
            ..Self::new(Some(image), || unreachable!("the contract is set"))
        }
    }

    /// The target and the hash of the object that a `device` of that target runs.
    pub fn object_for(&self, device: &str) -> Result<(&'static str, &'static str)> {
        let objects = self.image.map_or(&[][..], |image| image.objects);
        let targets: Vec<_> = objects.iter().map(|object| object.target).collect();
        let object = &objects[selection::choose(&self.contract().name, &targets, device)?];
        Ok((object.target, object.sha256))
    }

    /// The kernel's contract.
    pub fn contract(&self) -> &Contract {
        self.contract.get_or_init(self.describe)
    }

    /// As [`Kernel::resources`].
    pub fn resources(&self, on: &impl Queue) -> Result<Resources> {
        let context = on.destination().context();
        self.loaded(context)?.resources(context)
    }

    /// As [`Kernel::occupancy`].
    pub fn occupancy(
        &self,
        on: &impl Queue,
        workgroup: impl Dimensions,
        shared_bytes: u32,
    ) -> Result<u32> {
        let context = on.destination().context();
        self.loaded(context)?
            .occupancy(context, workgroup.axes(), shared_bytes)
    }

    /// # Safety
    /// The arguments have the contract's types, the written ones are borrowed exclusively, and the
    /// kernel keeps to them.
    #[inline]
    pub unsafe fn launch(
        &self,
        on: &impl Queue,
        grid: Option<Grid>,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(on.destination(), grid.as_ref(), arguments) }
    }

    /// As [`Self::launch`], for a variant chosen at run time, whose types rustc cannot check.
    ///
    /// # Safety
    /// The written arguments are borrowed exclusively, and the kernel keeps to its arguments.
    pub unsafe fn launch_variant(
        &self,
        on: &impl Queue,
        grid: Option<Grid>,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        launch::check_types(self.contract(), arguments)?;
        // SAFETY: the caller's promise, and the check above.
        unsafe { self.launch(on, grid, arguments) }
    }

    /// # Safety
    /// As [`Self::launch`].
    unsafe fn submit(
        &self,
        on: Destination<'_>,
        grid: Option<&Grid>,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let function = self.loaded(on.context())?;
        // SAFETY: the caller's promise.
        unsafe { launch::submit(function, on, grid, arguments) }
    }

    #[inline]
    fn loaded<'a>(&self, context: &'a Context) -> Result<&'a Arc<Loaded>> {
        match context.library.kernels.get(&self.key).get() {
            Some(function) => Ok(function),
            None => self.load(context),
        }
    }

    #[cold]
    fn load<'a>(&self, context: &'a Context) -> Result<&'a Arc<Loaded>> {
        let contract = self.contract();
        let module = Image::module(self.image, context, &contract.name)?;
        let function = module.kernel(contract.clone())?;
        Ok(context
            .library
            .kernels
            .get(&self.key)
            .get_or_init(|| function))
    }
}
