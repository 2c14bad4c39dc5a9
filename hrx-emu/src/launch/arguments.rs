//! What a runtime prepares for a kernel: its arguments, the hidden ones, and the dispatch packet.

use hrx_object::{ArgumentKind, KernelMetadata};

use super::plan::Pointers;
use super::printing::PrintBuffer;
use crate::dispatch::{Dispatch, Region};
use crate::image::Image;
use crate::machine::memory::{AddressSpace, Area, PRIVATE_BASE, SHARED_BASE};

const ARGUMENTS_LIMIT: usize = 1 << 20;
/// The compiler merges loads of arguments, and may read this far past the last.
const OVERREAD: usize = 64;
/// An address with nothing behind it, so that a fault there shows a kernel that tries to call the host.
pub(super) const HOSTCALL_BUFFER: u64 = 0xc0ff_0000_0000;

pub(super) struct Segments {
    arguments: Vec<u8>,
    packet: [u8; 64],
    /// For a kernel that prints: where its pointer to the buffer lies, and the buffer.
    pub printf: Option<(usize, PrintBuffer)>,
}

impl Segments {
    pub(super) fn new(
        metadata: &KernelMetadata,
        dispatch: &Dispatch<'_>,
        shared: u32,
        scratch: u32,
    ) -> Result<Self, String> {
        let given = dispatch.arguments.len();
        let size = metadata.kernarg_size as usize;
        if size.max(given) > ARGUMENTS_LIMIT {
            return Err(format!(
                "its arguments take more than the limit of {ARGUMENTS_LIMIT} bytes"
            ));
        }
        let mut arguments = dispatch.arguments.to_vec();
        arguments.resize(size.max(given) + OVERREAD, 0);
        let axes = (1..3)
            .rev()
            .find(|&axis| dispatch.groups[axis] > 1 || dispatch.workgroup[axis] > 1)
            .unwrap_or(0) as u32
            + 1;
        for argument in &metadata.arguments {
            let place = argument.offset as usize..argument.offset as usize + argument.size as usize;
            let ArgumentKind::Hidden(name) = &argument.kind else {
                if place.end > given {
                    return Err(format!(
                        "it takes at least {} bytes of arguments, but was given {given}",
                        place.end
                    ));
                }
                continue;
            };
            let value = match name.as_str() {
                "hidden_hostcall_buffer" => HOSTCALL_BUFFER,
                _ => hidden(name, dispatch, axes).into(),
            }
            .to_le_bytes();
            for (byte, value) in arguments
                .get_mut(place)
                .unwrap_or_default()
                .iter_mut()
                .zip(value)
            {
                *byte = value;
            }
        }
        let ([x, y, z], groups) = (dispatch.workgroup, dispatch.groups);
        let words = [
            axes << 16 | 2,
            x | y << 16,
            z,
            groups[0] * x,
            groups[1] * y,
            groups[2] * z,
            scratch,
            shared,
        ];
        let mut packet = [0; 64];
        packet[..32].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
        let prints = |kind: &ArgumentKind| matches!(kind, ArgumentKind::Hidden(name) if name == "hidden_printf_buffer");
        let printf = metadata
            .arguments
            .iter()
            .find(|argument| prints(&argument.kind));
        Ok(Self {
            arguments,
            packet,
            printf: printf.map(|it| (it.offset as usize, PrintBuffer::new())),
        })
    }

    /// Gives everything that the kernel may touch an address, and points the arguments there.
    pub(super) fn map<'a>(
        &'a mut self,
        image: &Image,
        dispatch: &Dispatch<'a>,
    ) -> Result<(AddressSpace<'a>, Pointers), String> {
        let regions = dispatch.regions;
        let check = dispatch.options.check;
        let promised = |region: &Region<'a>| {
            region
                .promise
                .bytes
                .filter(|&bytes| check && bytes < region.bytes)
        };
        let area = |region: &Region<'a>| Area {
            name: region.name,
            is_argument: true,
            start: region.address as u64,
            bytes: promised(region).unwrap_or(region.bytes) as u64,
            is_cut_short: promised(region).is_some(),
            host: region.address,
            element_size: region.element_size,
            writable: region.writable,
            write_only: region.promise.write_only,
            changes: region.writable
                || check
                    && regions
                        .iter()
                        .any(|other| other.writable && overlap(region, other)),
        };
        let mut fixed: Vec<_> = regions
            .iter()
            .filter(|region| region.argument_offset.is_none())
            .map(area)
            .collect();
        let windows = regions.len() - fixed.len() + 3;
        fixed.extend(image.areas());
        let mut space = AddressSpace::new(windows, fixed);
        let mut place = |area: Area<'a>| {
            space
                .place(area)
                .ok_or_else(|| format!("`{}` is too large to emulate", area.name))
        };
        for region in regions {
            let Some(offset) = region.argument_offset else {
                continue;
            };
            let start = place(area(region))?;
            let Some(pointer) = dispatch
                .arguments
                .get(offset..)
                .and_then(<[u8]>::first_chunk)
            else {
                return Err(format!(
                    "the pointer to `{}` lies outside the arguments",
                    region.name
                ));
            };
            let pointer = u64::from_le_bytes(*pointer);
            let moved = if pointer == 0 {
                0
            } else {
                start.wrapping_add(pointer.wrapping_sub(region.address as u64))
            };
            self.arguments[offset..][..8].copy_from_slice(&moved.to_le_bytes());
        }
        if let Some((offset, buffer)) = &mut self.printf {
            self.arguments[*offset..][..8].copy_from_slice(&place(buffer.area())?.to_le_bytes());
        }
        let mut internal = |name, bytes: &'a mut [u8]| {
            place(Area::internal(name, 0, bytes.as_mut_ptr(), bytes.len()))
        };
        let arguments = internal("the kernel's arguments", &mut self.arguments)?;
        let packet = internal("the dispatch packet", &mut self.packet)?;
        Ok((
            space,
            Pointers {
                arguments,
                packet,
                queue: 0,
                packet_index: 0,
            },
        ))
    }
}

fn overlap(a: &Region<'_>, b: &Region<'_>) -> bool {
    a.address < b.address.wrapping_add(b.bytes) && b.address < a.address.wrapping_add(a.bytes)
}

/// The value of a hidden argument. Offsets, remainders and services that the emulator lacks are zero.
fn hidden(name: &str, dispatch: &Dispatch<'_>, axes: u32) -> u32 {
    match name {
        "hidden_block_count_x" => dispatch.groups[0],
        "hidden_block_count_y" => dispatch.groups[1],
        "hidden_block_count_z" => dispatch.groups[2],
        "hidden_group_size_x" => dispatch.workgroup[0],
        "hidden_group_size_y" => dispatch.workgroup[1],
        "hidden_group_size_z" => dispatch.workgroup[2],
        "hidden_grid_dims" => axes,
        "hidden_dynamic_lds_size" => dispatch.dynamic_shared_bytes,
        "hidden_shared_base" => (SHARED_BASE >> 32) as u32,
        "hidden_private_base" => (PRIVATE_BASE >> 32) as u32,
        _ => 0,
    }
}
