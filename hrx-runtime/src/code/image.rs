//! The code objects of one kernel block, as generated code embeds them.

use std::borrow::Cow;

use hrx_object::bundle::{self, Bundle};

use super::embedded::{EMBEDDED, Object, Pages, Wrapper};
use super::{archive, selection};
use crate::context::{Context, Key, LoadedModule};
use crate::driver::Origin;
use crate::{DeviceInfo, Error, Result, lock};

/// One bundle in the program.
pub struct Image {
    wrapper: &'static Wrapper,
    bundle_size: usize,
    pub(super) objects: &'static [Object],
    pub(super) origin: Origin,
    has_variables: bool,
    key: Key,
}

impl Image {
    /// # Safety
    /// `wrapper` points to `bundle_size` bytes: a bundle of `objects`, each fit to load.
    pub const unsafe fn new(
        wrapper: &'static Wrapper,
        bundle_size: usize,
        objects: &'static [Object],
        origin: Origin,
    ) -> Self {
        Self {
            wrapper,
            bundle_size,
            objects,
            origin,
            has_variables: false,
            key: Key::new(),
        }
    }

    /// An image of code that was compiled at run time, for each target. It lasts as long as the program.
    ///
    /// # Safety
    /// Each is fit to load.
    pub unsafe fn leak(objects: Vec<(String, Vec<u8>)>) -> &'static Self {
        static NO_BUNDLE: Wrapper = Wrapper::new(&Pages([]));
        let object = |(target, code): (String, Vec<u8>)| Object {
            target: target.leak(),
            sha256: archive::sha256(&code).leak(),
            unpacked: code.into(),
        };
        let objects = objects.into_iter().map(object).collect::<Vec<_>>().leak();
        // SAFETY: each object has its bytes, so the bundle is never read.
        Box::leak(Box::new(unsafe {
            Self::new(
                &NO_BUNDLE,
                0,
                objects,
                Origin {
                    staged: "",
                    file: "",
                    line: 0,
                },
            )
        }))
    }

    /// Says that the host uses its variables, so that launches are ordered against those uses from any thread.
    #[must_use]
    pub const fn with_variables(mut self) -> Self {
        self.has_variables = true;
        self
    }

    /// Loads the device's object of `image`, unless that is done. `user` is the kernel or variable to blame.
    pub(super) fn module<'a>(
        image: Option<&'static Self>,
        context: &'a Context,
        user: &str,
    ) -> Result<&'a LoadedModule> {
        let image = Self::require(image, user)?;
        let slot = context.library.images.get(&image.key);
        if let Some(module) = slot.get() {
            return Ok(module);
        }
        let _serial = lock(&context.library.loading);
        if let Some(module) = slot.get() {
            return Ok(module);
        }
        let code = image.code_for(user, &context.info)?;
        // SAFETY: the build made this object.
        let module = unsafe {
            LoadedModule::load(
                &context.driver,
                code,
                Some(&image.origin),
                image.has_variables,
            )?
        };
        Ok(slot.get_or_init(|| module))
    }

    pub(super) fn require(image: Option<&'static Self>, user: &str) -> Result<&'static Self> {
        image.ok_or_else(|| {
            Error::invalid_code(format!(
                "{user}: the program was built with DOCS_RS set, and holds no device code"
            ))
        })
    }

    /// The bytes of the object that suits `device`.
    pub(super) fn code_for(&self, user: &str, device: &DeviceInfo) -> Result<&'static [u8]> {
        let targets: Vec<_> = self.objects.iter().map(|object| object.target).collect();
        self.code(&self.objects[selection::choose_for(user, &targets, device)?])
    }

    /// The bytes of one of this image's objects.
    pub(super) fn code(&self, object: &'static Object) -> Result<&'static [u8]> {
        if let Some(code) = object.unpacked.get() {
            return Ok(code);
        }
        // SAFETY: it is a live static. The read is volatile since the file may differ from what rustc saw.
        let wrapper = unsafe { std::ptr::read_volatile(self.wrapper) };
        let code = if wrapper.magic == EMBEDDED {
            // SAFETY: the promise of `new`, for a wrapper that was not rewritten.
            let stored = unsafe { std::slice::from_raw_parts(wrapper.data, self.bundle_size) };
            match expand(stored)? {
                Cow::Borrowed(bundle) => return entry(bundle, object.target),
                Cow::Owned(bundle) => entry(&bundle, object.target)?.to_vec(),
            }
        } else {
            // SAFETY: only splitting changes the magic, and it points the wrapper to a marker.
            unsafe { archive::read(&wrapper, object) }?
        };
        Ok(object.unpacked.get_or_init(|| code))
    }
}

/// A bundle's plain form.
pub(super) fn expand(stored: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !bundle::is_compressed(stored) {
        return Ok(Cow::Borrowed(stored));
    }
    #[cfg(feature = "zstd")]
    return Ok(Cow::Owned(bundle::decompress(
        stored,
        archive::MAX_OBJECT_BYTES,
    )?));
    #[cfg(not(feature = "zstd"))]
    Err(Error::invalid_code(
        "the bundle is compressed; turn on hrx's `zstd` feature",
    ))
}

fn entry<'a>(bundle: &'a [u8], target: &str) -> Result<&'a [u8]> {
    let found = Bundle::parse(bundle)?
        .entries()
        .iter()
        .find(|entry| entry.target() == target)
        .map(|entry| entry.data());
    found.ok_or_else(|| {
        Error::invalid_code(format!("the embedded bundle has lost its {target} object"))
    })
}
