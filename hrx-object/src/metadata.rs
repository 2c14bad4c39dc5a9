//! The note in which a code object describes its kernels.

use crate::error::Result;
use crate::msgpack::Reader;

/// What a kernel needs in order to be launched.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelMetadata {
    /// The kernel's linkage name.
    pub name: String,
    /// The symbol of its kernel descriptor, which ends in `.kd`.
    pub symbol: String,
    /// Its parameters in order, and then the hidden ones. All lie within `kernarg_size`.
    pub arguments: Vec<Argument>,
    /// The size of the argument block in bytes.
    pub kernarg_size: u32,
    /// The alignment of the argument block in bytes.
    pub kernarg_align: u32,
    /// Bytes of workgroup memory (LDS) of fixed size.
    pub workgroup_memory: u32,
    /// Bytes of private memory of fixed size for each work-item.
    pub scratch: u32,
    /// Whether it needs more private memory than `scratch`, by an amount that the compiler cannot tell.
    pub uses_dynamic_stack: bool,
    /// Scalar registers for each wavefront.
    pub sgprs: u32,
    /// Vector registers for each work-item.
    pub vgprs: u32,
    /// Spills of scalar registers.
    pub sgpr_spills: u32,
    /// Spills of vector registers.
    pub vgpr_spills: u32,
    /// Work-items in a wavefront: 32 or 64.
    pub wavefront_size: u32,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
    /// The only workgroup size that it may be launched with.
    pub required_workgroup_size: Option<[u32; 3]>,
}

/// One field of a kernel's argument block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The parameter's name, if the compiler kept it.
    pub name: Option<String>,
    /// Its offset in bytes.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// What it holds.
    pub kind: ArgumentKind,
}

/// What an [`Argument`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// A value that is copied in.
    Value,
    /// A pointer to global memory.
    Buffer,
    /// Something that the runtime fills in, such as `hidden_block_count_x`.
    Hidden(String),
    /// Any other kind, such as `image`.
    Other(String),
}

/// The contents of all metadata notes; an object that was linked from several has one from each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata<'a> {
    pub(crate) target: Option<&'a str>,
    pub(crate) kernels: Vec<KernelMetadata>,
    pub(crate) printf_formats: Vec<String>,
}

impl<'a> Metadata<'a> {
    pub(crate) fn add_note(&mut self, note: &'a [u8]) -> Result<()> {
        let mut reader = Reader::new(note, "code object metadata");
        for _ in 0..reader.map()? {
            match reader.text()? {
                "amdhsa.target" => self.target = Some(reader.text()?),
                "amdhsa.kernels" => {
                    for _ in 0..reader.array()? {
                        self.kernels.push(read_kernel(&mut reader)?);
                    }
                }
                "amdhsa.printf" => {
                    for _ in 0..reader.array()? {
                        self.printf_formats.push(reader.text()?.to_owned());
                    }
                }
                _ => reader.skip()?,
            }
        }
        Ok(())
    }
}

fn read_kernel(reader: &mut Reader<'_>) -> Result<KernelMetadata> {
    let mut kernel = KernelMetadata::default();
    for _ in 0..reader.map()? {
        match reader.text()? {
            ".name" => kernel.name = reader.text()?.to_owned(),
            ".symbol" => kernel.symbol = reader.text()?.to_owned(),
            ".args" => {
                for _ in 0..reader.array()? {
                    kernel.arguments.push(read_argument(reader)?);
                }
            }
            ".kernarg_segment_size" => kernel.kernarg_size = reader.u32()?,
            ".kernarg_segment_align" => kernel.kernarg_align = reader.u32()?,
            ".group_segment_fixed_size" => kernel.workgroup_memory = reader.u32()?,
            ".private_segment_fixed_size" => kernel.scratch = reader.u32()?,
            ".uses_dynamic_stack" => kernel.uses_dynamic_stack = reader.bool()?,
            ".sgpr_count" => kernel.sgprs = reader.u32()?,
            ".vgpr_count" => kernel.vgprs = reader.u32()?,
            ".sgpr_spill_count" => kernel.sgpr_spills = reader.u32()?,
            ".vgpr_spill_count" => kernel.vgpr_spills = reader.u32()?,
            ".wavefront_size" => kernel.wavefront_size = reader.u32()?,
            ".max_flat_workgroup_size" => kernel.max_workgroup_size = reader.u32()?,
            ".reqd_workgroup_size" => {
                if reader.array()? != 3 {
                    return Err(reader.malformed("a workgroup size does not have three dimensions"));
                }
                let size = [reader.u32()?, reader.u32()?, reader.u32()?];
                // Zeros are the format's way to say that any size will do.
                kernel.required_workgroup_size = (size != [0; 3]).then_some(size);
            }
            _ => reader.skip()?,
        }
    }
    if kernel.name.is_empty() || kernel.symbol.is_empty() {
        return Err(reader.malformed("a kernel lacks its name or its symbol"));
    }
    let end = |argument: &Argument| u64::from(argument.offset) + u64::from(argument.size);
    if kernel
        .arguments
        .iter()
        .any(|argument| end(argument) > kernel.kernarg_size.into())
    {
        return Err(reader.malformed("an argument lies outside its kernel's argument block"));
    }
    Ok(kernel)
}

fn read_argument(reader: &mut Reader<'_>) -> Result<Argument> {
    let mut name = None;
    let mut offset = None;
    let mut size = None;
    let mut kind = None;
    for _ in 0..reader.map()? {
        match reader.text()? {
            ".offset" => offset = Some(reader.u32()?),
            ".size" => size = Some(reader.u32()?),
            ".value_kind" => kind = Some(reader.text()?),
            ".name" => name = Some(reader.text()?.to_owned()),
            _ => reader.skip()?,
        }
    }
    let (Some(offset), Some(size), Some(kind)) = (offset, size, kind) else {
        return Err(reader.malformed("an argument lacks its offset, size or kind"));
    };
    let kind = match kind {
        "by_value" => ArgumentKind::Value,
        "global_buffer" => ArgumentKind::Buffer,
        hidden if hidden.starts_with("hidden_") => ArgumentKind::Hidden(hidden.to_owned()),
        other => ArgumentKind::Other(other.to_owned()),
    };
    Ok(Argument {
        name,
        offset,
        size,
        kind,
    })
}
