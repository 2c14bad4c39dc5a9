//! Running what another runtime has loaded: its code, arguments and memory are all at its own addresses.

use std::collections::BTreeMap;
use std::sync::Arc;

use hrx_object::CodeObject;

use crate::code::Lowered;
use crate::descriptor::Descriptor;
use crate::dispatch::Options;
use crate::fault::{Fault, LoadError};
use crate::image::Image;
use crate::launch::{self, Plan, Pointers};
use crate::machine::device::{AddressMap, Supervisor};
use crate::program::entries;

/// Machine code at a known address of the device.
#[derive(Clone)]
pub struct ResidentCode {
    image: Arc<Image>,
    /// The kernels' names, by the offset of their first instruction.
    names: Arc<BTreeMap<u32, String>>,
}

impl ResidentCode {
    /// The code of an object that was loaded with its address zero at `base`.
    ///
    /// # Errors
    /// If it is malformed or for another processor.
    pub fn from_object(object: &[u8], base: u64) -> Result<Self, LoadError> {
        let object = CodeObject::parse(object)?;
        let entries = entries(&object)?.into_iter();
        let names = entries.map(|entry| (entry.descriptor.entry, entry.metadata.name));
        Ok(Self {
            image: Arc::new(Image::resident(object.elf(), base)?),
            names: Arc::new(names.collect()),
        })
    }

    /// Bare instructions at `address`, which have no names and no lines.
    pub fn from_instructions(instructions: &[u8], address: u64) -> Self {
        Self {
            image: Arc::new(Image::bare(instructions, address)),
            names: Arc::default(),
        }
    }

    /// Has reports and profiles give lines of `file` for the source that the compiler saw as `staged`, and that
    /// starts on `first_line` there.
    pub fn map_inline_source(&self, staged: &str, file: &str, first_line: u32) {
        self.image.map_inline_source(staged, file, first_line);
    }

    /// The kernel whose descriptor lies at `address`.
    ///
    /// # Errors
    /// If it asks for a rounding mode other than to nearest.
    pub fn kernel(&self, address: u64, descriptor: &[u8; 64]) -> Result<ResidentKernel, LoadError> {
        let descriptor = Descriptor::decode(descriptor, address.wrapping_sub(self.image.base));
        let name = self.names.get(&descriptor.entry).cloned();
        descriptor.check_rounding(name.as_deref().unwrap_or(UNNAMED))?;
        Ok(ResidentKernel(Arc::new(Decoded {
            name,
            descriptor,
            image: self.image.clone(),
            code: Lowered::default(),
        })))
    }
}

const UNNAMED: &str = "a kernel with no name";

/// A kernel of [`ResidentCode`]. It is cheap to clone.
#[derive(Clone)]
pub struct ResidentKernel(Arc<Decoded>);

struct Decoded {
    name: Option<String>,
    descriptor: Descriptor,
    image: Arc<Image>,
    code: Lowered,
}

impl ResidentKernel {
    /// Its name in its code object.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The lanes of each of its waves.
    pub fn wave_size(&self) -> u32 {
        self.0.descriptor.shape.lanes()
    }

    /// Runs the kernel until it ends or is stopped.
    ///
    /// # Errors
    /// If the dispatch is beyond the device's limits, or the kernel faults.
    ///
    /// # Safety
    /// For the whole call, each mapping's host memory is valid for reads and, if it is `writable`, for writes.
    pub unsafe fn run(&self, dispatch: &PacketDispatch<'_>) -> Result<(), Fault> {
        let plan = Plan {
            name: self.name().unwrap_or(UNNAMED),
            code: self.0.code.get(
                &self.0.image,
                &self.0.descriptor,
                dispatch.options.is_observed(),
            ),
            descriptor: &self.0.descriptor,
            options: &dispatch.options,
            supervisor: Some(dispatch.supervisor),
            space: dispatch.memory.space(),
            pointers: Pointers {
                arguments: dispatch.arguments,
                packet: dispatch.packet,
                queue: dispatch.queue,
                packet_index: dispatch.index,
            },
            grid: dispatch.grid,
            workgroup: dispatch.workgroup,
            shared_bytes: dispatch.shared_bytes.into(),
            scratch_bytes: dispatch.private_bytes.into(),
        };
        // SAFETY: the caller's promise.
        unsafe { launch::run_plan(&plan) }
    }
}

/// What a dispatch packet says, and the device that it runs on.
pub struct PacketDispatch<'a> {
    /// In work-items. The last workgroup along an axis is cut short to fit.
    pub grid: [u32; 3],
    /// How many lanes a workgroup has, along each axis.
    pub workgroup: [u32; 3],
    /// All the memory of a workgroup, static and dynamic.
    pub shared_bytes: u32,
    /// All the private memory of a lane, with its stack.
    pub private_bytes: u32,
    /// The address of the arguments, the hidden ones included.
    pub arguments: u64,
    /// The address of the packet.
    pub packet: u64,
    /// The address of its queue's descriptor.
    pub queue: u64,
    /// The packet's number in its queue.
    pub index: u64,
    /// All that the kernel may touch.
    pub memory: &'a AddressMap,
    /// The device around it.
    pub supervisor: &'a dyn Supervisor,
    /// How it is run.
    pub options: Options,
}
