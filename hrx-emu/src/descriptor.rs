//! The kernel descriptor: how the hardware sets up a kernel's waves.

use hrx_object::elf::Elf;

use crate::fault::LoadError;
use crate::lower::Shape;
use crate::machine::control::{ROUNDING, SINGLE_DENORMALS};

const IEEE: u32 = 1 << 9;

pub(crate) struct Descriptor {
    pub entry: u32,
    pub shape: Shape,
    pub shared_bytes: u32,
    pub scratch_bytes: u32,
    pub dynamic_stack: bool,
    /// Whether a workgroup's waves share one compute unit and its cache, so that they need no fences.
    pub one_compute_unit: bool,
    /// The MODE register.
    pub mode: u32,
    /// One bit for each kind of value in the first scalar registers, in the order that they come.
    pub user_values: u32,
    pub user_registers: u32,
    /// One bit each for the workgroup's x, y and z and for its size, which follow those.
    pub system_values: u32,
    /// The bits of the first vector register that get a lane's coordinates: x, x and y, or all three.
    pub lane_id_mask: u32,
}

impl Descriptor {
    /// Reads the descriptor at `address`, the value of the symbol `name`.
    pub(crate) fn read(elf: &Elf<'_>, name: &str, address: u64) -> Result<Self, LoadError> {
        let bytes = elf.segments().iter().find_map(|segment| {
            segment
                .data
                .get(address.checked_sub(segment.address)? as usize..)?
                .first_chunk::<64>()
        });
        let bytes = bytes
            .ok_or_else(|| LoadError::new(format!("`{name}` lies outside the code object")))?;
        Ok(Self::decode(bytes, address))
    }

    /// `address` is where it lies in its image.
    pub(crate) fn decode(bytes: &[u8; 64], address: u64) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
        let resources1 = word(48);
        let resources2 = word(52);
        let properties = word(56);
        let wave64 = properties >> 10 & 1 == 0;
        let mode =
            resources1 >> 12 & 0xff | (resources1 >> 21 & 1) << 8 | (resources1 >> 23 & 1) << 9;
        let registers = (((resources1 & 63) + 1) * if wave64 { 4 } else { 8 }).min(256) as u16;
        // The hardware ignores output modifiers in IEEE mode, and where results may be denormal.
        let scales = [0x20, 0x80].map(|denormal_results| mode & (IEEE | denormal_results) == 0);
        Self {
            entry: (address as u32).wrapping_add(word(16)),
            shape: Shape {
                wave64,
                registers,
                flushes: mode & SINGLE_DENORMALS != SINGLE_DENORMALS,
                scales,
            },
            shared_bytes: word(0),
            scratch_bytes: word(4),
            dynamic_stack: properties >> 11 & 1 != 0,
            one_compute_unit: resources1 >> 29 & 1 == 0,
            mode,
            user_values: properties & 0x7f,
            user_registers: resources2 >> 1 & 31,
            system_values: resources2 >> 7 & 15,
            lane_id_mask: !(u32::MAX << (10 + 10 * (resources2 >> 11 & 3).min(2))),
        }
    }

    pub(crate) fn check_rounding(&self, kernel: &str) -> Result<(), LoadError> {
        if self.mode & ROUNDING == 0 {
            return Ok(());
        }
        Err(LoadError::new(format!(
            "`{kernel}` does not round to nearest, as the emulator needs"
        )))
    }
}
