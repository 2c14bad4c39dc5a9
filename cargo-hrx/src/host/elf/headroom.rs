//! Room for two more program headers at the start of the file.
//!
//! The table could move instead, but GNU strip and kernels before 5.18 expect it to follow the file
//! header. So the notes and the interpreter's name slide up, which keeps the build id on the first page,
//! where core dumps look for it, and the dynamic table that they run into is evicted.

use hrx_object::elf::Elf;
use object::{LittleEndian as LE, elf};

use super::headers::{Headers, SEGMENT_SIZE};

pub(super) const GROWTH: u64 = 2 * SEGMENT_SIZE;

const DT_RELR: u32 = 36;
/// The tags that are the only way to their tables, which may therefore lie anywhere.
const TABLE_TAGS: [u32; 10] = [
    elf::DT_HASH,
    elf::DT_GNU_HASH,
    elf::DT_SYMTAB,
    elf::DT_STRTAB,
    elf::DT_VERSYM,
    elf::DT_VERDEF,
    elf::DT_VERNEED,
    elf::DT_RELA,
    elf::DT_JMPREL,
    DT_RELR,
];

pub(super) struct Headroom {
    /// What lies between the table and this file offset slides up by [`GROWTH`].
    pub(super) slide_end: u64,
    pub(super) evicted: Vec<Evicted>,
    /// From this file offset on, everything stays where it is.
    pub(super) end: u64,
}

pub(super) struct Evicted {
    pub(super) section: usize,
    /// The file offset of its address in the dynamic section.
    pub(super) reference: u64,
}

/// Gives `None` where something that cannot move is in the way, as in a static program.
pub(super) fn plan(elf: &Elf<'_>, headers: &Headers) -> Option<Headroom> {
    let table_end = headers.segment_table_end();
    let mut following: Vec<_> = headers.sections.iter().enumerate().collect();
    following.retain(|(_, section)| section.file_size() > 0 && section.offset >= table_end);
    following.sort_by_key(|(_, section)| section.offset);

    let mut room = Headroom {
        slide_end: table_end,
        evicted: Vec::new(),
        end: table_end + GROWTH,
    };
    for (index, section) in following {
        if section.offset >= room.end {
            break;
        }
        let slides = section.kind == elf::SHT_NOTE || elf.sections()[index].name == ".interp";
        if slides && room.evicted.is_empty() && GROWTH.is_multiple_of(section.alignment.max(1)) {
            room.slide_end = section.file_end();
            room.end = room.slide_end + GROWTH;
        } else {
            room.evicted.push(Evicted {
                section: index,
                reference: reference_to(section.address, elf, headers)?,
            });
            room.end = room.end.max(section.file_end());
        }
    }
    let table = headers.file.e_phoff.get(LE);
    headers
        .loads()
        .any(|load| load.offset == 0 && table < load.file_size && room.end <= load.file_size)
        .then_some(room)
}

fn reference_to(address: u64, elf: &Elf<'_>, headers: &Headers) -> Option<u64> {
    let index = headers
        .segments
        .iter()
        .position(|segment| segment.kind == elf::PT_DYNAMIC)?;
    let entries =
        object::slice_from_all_bytes::<elf::Dyn64<LE>>(elf.segments()[index].data).ok()?;
    let found = entries.iter().position(|entry| {
        entry.d_val.get(LE) == address && TABLE_TAGS.map(u64::from).contains(&entry.d_tag.get(LE))
    })?;
    Some(
        headers.segments[index].offset
            + (found * size_of::<elf::Dyn64<LE>>() + size_of::<u64>()) as u64,
    )
}
