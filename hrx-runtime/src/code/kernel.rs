//! Kernels that the build embedded.

use std::sync::{Arc, OnceLock};

use super::library::Key;
use super::{Image, Loaded, Retained, selection};
use crate::context::Context;
use crate::driver::Resource;
use crate::launch::{self, Destination};
use crate::{Argument, Contract, Error, Grid, Queue, Result, lock};

/// What every generated argument struct says of its kernel.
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
        image
            .code(
                image
                    .objects
                    .iter()
                    .find(|object| object.target == target)?,
            )
            .ok()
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

    /// The kernel's contract.
    pub fn contract(&self) -> &Contract {
        self.contract.get_or_init(self.describe)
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
        let function = match on.context().library.kernels.get(&self.key).get() {
            Some(function) => function,
            None => self.load(on.context())?,
        };
        // SAFETY: the caller's promise.
        unsafe { launch::submit(function, on, grid, arguments) }
    }

    #[cold]
    fn load<'a>(&self, context: &'a Context) -> Result<&'a Arc<Loaded>> {
        let (library, contract) = (&context.library, self.contract());
        let image = self.image.ok_or_else(|| {
            Error::invalid_code(format!(
                "{}: the program was built with DOCS_RS set, and holds no device code",
                contract.name
            ))
        })?;
        let _serial = lock(&library.loading);
        let (kernel, module) = (
            library.kernels.get(&self.key),
            library.images.get(&image.key),
        );
        if let Some(function) = kernel.get() {
            return Ok(function);
        }
        let (module, handle) = match module.get() {
            Some(loaded) => loaded,
            None => {
                let targets = Vec::from_iter(image.objects.iter().map(|object| object.target));
                let code = image.code(
                    &image.objects
                        [selection::choose(&contract.name, &targets, &context.info.target)?],
                )?;
                // SAFETY: the build made this object.
                let handle = context
                    .link
                    .call(|driver| unsafe { driver.load(code, Some(&image.origin)) })?;
                module.get_or_init(|| {
                    (
                        Arc::new(Retained::new(
                            &context.link,
                            Resource::Module(handle),
                            Vec::new(),
                        )),
                        handle,
                    )
                })
            }
        };
        let function = Loaded::new(module, *handle, contract.clone())?;
        Ok(kernel.get_or_init(|| function))
    }
}
