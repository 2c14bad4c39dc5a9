//! From the address of a kernel descriptor to decoded code: the GPU's instruction cache.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use hrx_emu::{ResidentCode, ResidentKernel};

use super::Memory;
use crate::lock;

/// How much is read of code that belongs to no code object, as ROCr's own copy kernels do.
const LOOSE_CODE_BYTES: u64 = 1 << 20;

type Descriptor = [u8; 64];

#[derive(Default)]
pub(crate) struct CodeCache {
    /// By the first address that each takes.
    objects: Mutex<BTreeMap<u64, Object>>,
    loose_kernels: Mutex<Kernels>,
}

type Kernels = BTreeMap<(u64, Descriptor), ResidentKernel>;

struct Object {
    executable: u64,
    end: u64,
    /// Why it cannot run, if it cannot. That is an error only once one of its kernels is launched.
    code: Result<ResidentCode, String>,
    kernels: Kernels,
}

/// Where C++ that was written inside a Rust file lies.
pub(crate) struct Origin {
    /// The name under which the compiler saw it.
    pub(crate) staged: String,
    pub(crate) file: String,
    pub(crate) line: u32,
}

impl CodeCache {
    /// Notes that the loader has put `file` at `addresses`, with its own address zero at `base`.
    pub(crate) fn add_object(
        &self,
        executable: u64,
        file: &[u8],
        base: u64,
        addresses: Range<u64>,
        origin: Option<Arc<Origin>>,
    ) {
        let code = ResidentCode::from_object(file, base).map_err(|error| error.to_string());
        if let (Ok(code), Some(origin)) = (&code, origin) {
            code.map_inline_source(&origin.staged, &origin.file, origin.line);
        }
        let object = Object {
            executable,
            end: addresses.end,
            code,
            kernels: Kernels::new(),
        };
        lock(&self.objects).insert(addresses.start, object);
    }

    pub(crate) fn remove_executable(&self, executable: u64) {
        lock(&self.objects).retain(|_, object| object.executable != executable);
    }

    /// Forgets the code that was read from memory, which may have changed.
    pub(crate) fn invalidate(&self) {
        lock(&self.loose_kernels).clear();
    }

    pub(crate) fn kernel(&self, memory: &Memory, address: u64) -> Result<ResidentKernel, String> {
        let unmapped = || format!("there is no kernel at {address:#x}");
        let span = memory
            .span(address, size_of::<Descriptor>() as u64)
            .ok_or_else(unmapped)?;
        let mut descriptor = [0; 64];
        span.read(0, &mut descriptor);

        let mut objects = lock(&self.objects);
        let before = objects.range_mut(..=address).next_back();
        if let Some((_, object)) = before.filter(|(_, object)| address < object.end) {
            return find_or_decode(&mut object.kernels, address, descriptor, || {
                object.code.clone()
            });
        }
        find_or_decode(&mut lock(&self.loose_kernels), address, descriptor, || {
            let mut code = vec![0; span.len().min(LOOSE_CODE_BYTES) as usize];
            span.read(0, &mut code);
            Ok(ResidentCode::from_instructions(&code, address))
        })
    }
}

fn find_or_decode(
    kernels: &mut Kernels,
    address: u64,
    descriptor: Descriptor,
    code: impl FnOnce() -> Result<ResidentCode, String>,
) -> Result<ResidentKernel, String> {
    if let Some(kernel) = kernels.get(&(address, descriptor)) {
        return Ok(kernel.clone());
    }
    let kernel = code()?
        .kernel(address, &descriptor)
        .map_err(|error| error.to_string())?;
    kernels.insert((address, descriptor), kernel.clone());
    Ok(kernel)
}
