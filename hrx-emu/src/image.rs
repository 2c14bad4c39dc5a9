//! A code object laid out in memory, as a loader leaves it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

use hrx_object::elf::{Elf, PT_LOAD};

use crate::debug::{Frame, Sources};
use crate::fault::LoadError;
use crate::machine::memory::{Area, IMAGE_BASE};

/// The most memory that an object's code and globals may take.
const SIZE_LIMIT: u64 = 1 << 30;
/// Scalar loads of constants may be widened up to this alignment.
const WIDEST_LOAD: u64 = 64;
const EXECUTABLE: u32 = 1;
const WRITABLE: u32 = 2;
/// The kind of a symbol that names a variable.
pub(crate) const DATA: u8 = 1;

const _: () = assert!(
    align_of::<u64>() == align_of::<AtomicU64>(),
    "the emulator needs a 64-bit host"
);

pub(crate) struct Image {
    /// The file, for its metadata and line tables.
    pub object: Box<[u8]>,
    /// The device address of its own address zero.
    pub base: u64,
    /// Empty if another loader owns it. Atomic because running kernels write to it through a shared reference.
    memory: Box<[AtomicU64]>,
    segments: Vec<Segment>,
    sources: OnceLock<Sources>,
    inline_source: OnceLock<InlineSource>,
}

/// Where C++ that was written inside a Rust file lies.
struct InlineSource {
    /// The name under which the compiler saw it.
    staged: String,
    file: String,
    first_line: u32,
}

struct Segment {
    addresses: Range<u64>,
    writable: bool,
    /// Its bytes, if it is executable. Instructions are decoded from these, which nothing can change.
    code: Box<[u8]>,
}

impl Image {
    pub(crate) fn load(elf: &Elf<'_>) -> Result<Self, LoadError> {
        let image = Self::resident(elf, IMAGE_BASE)?;
        let size = image.segments.last().map_or(0, |last| last.addresses.end);
        let mut words =
            vec![0u64; size.next_multiple_of(WIDEST_LOAD) as usize / 8].into_boxed_slice();
        // SAFETY: any bytes make a `u64`, and the slice covers just those of `words`.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), 8 * words.len()) };
        for segment in elf
            .segments()
            .iter()
            .filter(|segment| segment.kind == PT_LOAD)
        {
            bytes[segment.address as usize..][..segment.data.len()].copy_from_slice(segment.data);
        }
        relocate(elf, bytes)?;
        // A copy would touch every page of a large array of zeros.
        // SAFETY: the two types have the same size and, as asserted above, alignment.
        let memory = unsafe { Box::from_raw(Box::into_raw(words) as *mut [AtomicU64]) };
        Ok(Self { memory, ..image })
    }

    /// The code of an object that another loader has put at `base`.
    pub(crate) fn resident(elf: &Elf<'_>, base: u64) -> Result<Self, LoadError> {
        let mut segments = Vec::new();
        let mut size = 0;
        for segment in elf
            .segments()
            .iter()
            .filter(|segment| segment.kind == PT_LOAD)
        {
            let end = segment.address.saturating_add(segment.memory_size);
            if end > SIZE_LIMIT {
                return Err(LoadError::new(
                    "the code object's code and globals take more than the limit of 1 GiB",
                ));
            }
            if segment.address < size || segment.data.len() as u64 > segment.memory_size {
                return Err(LoadError::new("the code object's segments overlap"));
            }
            size = end;
            let is_code = segment.flags & EXECUTABLE != 0;
            segments.push(Segment {
                addresses: segment.address..end,
                writable: segment.flags & WRITABLE != 0,
                code: if is_code {
                    segment.data.into()
                } else {
                    Box::default()
                },
            });
        }
        Ok(Self {
            object: elf.bytes().into(),
            base,
            memory: Box::default(),
            segments,
            sources: OnceLock::new(),
            inline_source: OnceLock::new(),
        })
    }

    pub(crate) fn bare(code: &[u8], base: u64) -> Self {
        let segment = Segment {
            addresses: 0..code.len() as u64,
            writable: false,
            code: code.into(),
        };
        Self {
            object: Box::default(),
            base,
            memory: Box::default(),
            segments: vec![segment],
            sources: OnceLock::new(),
            inline_source: OnceLock::new(),
        }
    }

    /// The code from `address` to the end of its segment.
    pub(crate) fn code_at(&self, address: u32) -> &[u8] {
        let address = u64::from(address);
        let after = self
            .segments
            .partition_point(|segment| segment.addresses.end <= address);
        let code = self.segments.get(after).and_then(|segment| {
            segment
                .code
                .get(address.checked_sub(segment.addresses.start)? as usize..)
        });
        code.unwrap_or_default()
    }

    /// The line of the instruction at `address`, then that of each inlined call that leads to it.
    pub(crate) fn frames(&self, address: u32) -> Vec<Frame> {
        let mut frames = self
            .sources
            .get_or_init(|| Sources::read(&self.object))
            .frames(address);
        if let Some(source) = self.inline_source.get() {
            for frame in frames
                .iter_mut()
                .filter(|frame| frame.file == source.staged)
            {
                frame.file.clone_from(&source.file);
                frame.line = source
                    .first_line
                    .saturating_add(frame.line.saturating_sub(1));
            }
        }
        frames
    }

    pub(crate) fn map_inline_source(&self, staged: &str, file: &str, first_line: u32) {
        self.inline_source.get_or_init(|| InlineSource {
            staged: staged.into(),
            file: file.into(),
            first_line,
        });
    }

    /// The variable that holds the byte at this device address, and how far into it that is.
    pub(crate) fn variable_at(&self, address: u64) -> Option<(String, u64)> {
        let address = address.checked_sub(self.base)?;
        let symbols = Elf::parse(&self.object).ok()?.symbols().ok()?;
        let found = symbols
            .iter()
            .find(|it| it.kind == DATA && address.wrapping_sub(it.value) < it.size)?;
        Some((plain_name(found.name).into(), address - found.value))
    }

    /// Where the host finds `bytes` bytes at `address`, if they lie within one segment.
    pub(crate) fn host_address(&self, address: u64, bytes: u64) -> Option<*mut u8> {
        let end = address.checked_add(bytes)?;
        self.segments
            .iter()
            .find(|segment| segment.addresses.start <= address && end <= segment.addresses.end)?;
        let memory = self.memory.as_ptr().cast::<u8>().cast_mut();
        Some(memory.wrapping_add(address as usize))
    }

    pub(crate) fn areas<'a>(&self) -> impl Iterator<Item = Area<'a>> {
        self.segments.iter().map(
            |&Segment {
                 ref addresses,
                 writable,
                 ..
             }| {
                let name = if writable {
                    "the program's global variables"
                } else {
                    "the program's constants"
                };
                let end = if writable {
                    addresses.end
                } else {
                    addresses.end.next_multiple_of(WIDEST_LOAD)
                };
                let host = self
                    .memory
                    .as_ptr()
                    .cast::<u8>()
                    .cast_mut()
                    .wrapping_add(addresses.start as usize);
                let area = Area::internal(
                    name,
                    IMAGE_BASE + addresses.start,
                    host,
                    (end - addresses.start) as usize,
                );
                Area {
                    writable,
                    changes: writable,
                    ..area
                }
            },
        )
    }
}

/// The last identifier of a mangled name, which for a variable is its own.
fn plain_name(symbol: &str) -> &str {
    let mut name = symbol;
    let mut rest = symbol.strip_prefix("_Z").unwrap_or_default();
    while let Some(start) = rest.find(|it: char| it.is_ascii_digit()) {
        let text = rest[start..].trim_start_matches(|it: char| it.is_ascii_digit());
        let length = rest[start..rest.len() - text.len()]
            .parse()
            .unwrap_or(usize::MAX);
        let Some(parts) = text.split_at_checked(length) else {
            break;
        };
        (name, rest) = parts;
    }
    name
}

fn relocate(elf: &Elf<'_>, memory: &mut [u8]) -> Result<(), LoadError> {
    let symbols = elf.dynamic_symbols()?;
    for relocation in elf.dynamic_relocations()? {
        let symbol = symbols
            .get(relocation.symbol as usize)
            .filter(|_| relocation.symbol != 0);
        if let Some(symbol) = symbol.filter(|symbol| symbol.section == 0) {
            let name = symbol.name;
            return Err(LoadError::new(format!(
                "the code object uses `{name}`, but does not define it"
            )));
        }
        let offset = symbol
            .map_or(0, |symbol| symbol.value)
            .wrapping_add_signed(relocation.addend);
        let value = IMAGE_BASE.wrapping_add(offset).to_le_bytes();
        // R_AMDGPU_NONE, ABS32_LO, ABS32_HI, ABS64 and RELATIVE64.
        let bytes = match relocation.kind {
            0 => continue,
            1 => &value[..4],
            2 => &value[4..],
            3 | 13 => &value[..],
            kind => {
                return Err(LoadError::new(format!(
                    "the code object has a relocation of unknown kind {kind}"
                )));
            }
        };
        let place = memory
            .get_mut(relocation.offset as usize..)
            .and_then(|rest| rest.get_mut(..bytes.len()));
        place
            .ok_or_else(|| LoadError::new("the code object has a relocation outside its memory"))?
            .copy_from_slice(bytes);
    }
    Ok(())
}
