//! An ELF file's headers as plain numbers, to be edited and written back.

use anyhow::{Context, Result, ensure};
use hrx_object::elf::Elf;
use object::{LittleEndian as LE, ReadRef, elf};

pub(super) const SEGMENT_SIZE: u64 = size_of::<elf::ProgramHeader64<LE>>() as u64;
pub(super) const SECTION_SIZE: u64 = size_of::<elf::SectionHeader64<LE>>() as u64;

#[derive(Clone)]
pub(super) struct Headers {
    pub(super) file: elf::FileHeader64<LE>,
    pub(super) segments: Vec<SegmentHeader>,
    pub(super) sections: Vec<SectionHeader>,
}

#[derive(Clone, Copy)]
pub(super) struct SegmentHeader {
    pub(super) kind: u32,
    pub(super) flags: u32,
    pub(super) offset: u64,
    pub(super) address: u64,
    pub(super) file_size: u64,
    pub(super) memory_size: u64,
    pub(super) alignment: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SectionHeader {
    pub(super) name: u32,
    pub(super) kind: u32,
    pub(super) flags: u64,
    pub(super) address: u64,
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) link: u32,
    pub(super) info: u32,
    pub(super) alignment: u64,
    pub(super) entry_size: u64,
}

impl Headers {
    pub(super) fn read(elf: &Elf<'_>) -> Result<Self> {
        let headers = Self::read_tables(elf)
            .ok()
            .context("its headers are cut short")?;
        let stored = headers
            .sections
            .iter()
            .map(SectionHeader::file_size)
            .fold(0, u64::saturating_add);
        ensure!(stored <= elf.bytes().len() as u64, "its sections overlap");
        Ok(headers)
    }

    fn read_tables(elf: &Elf<'_>) -> Result<Self, ()> {
        let bytes = elf.bytes();
        let file = *bytes.read_at::<elf::FileHeader64<LE>>(0)?;
        let segments = bytes.read_slice_at(file.e_phoff.get(LE), elf.segments().len())?;
        let sections = bytes.read_slice_at(file.e_shoff.get(LE), elf.sections().len())?;
        let segments = segments.iter().map(SegmentHeader::read).collect();
        Ok(Self {
            file,
            segments,
            sections: sections.iter().map(SectionHeader::read).collect(),
        })
    }

    /// Where the program header table ends in the file.
    pub(super) fn segment_table_end(&self) -> u64 {
        self.file.e_phoff.get(LE) + self.segments.len() as u64 * SEGMENT_SIZE
    }

    pub(super) fn loads(&self) -> impl Iterator<Item = &SegmentHeader> {
        self.segments
            .iter()
            .filter(|segment| segment.kind == elf::PT_LOAD)
    }
}

impl SegmentHeader {
    fn read(raw: &elf::ProgramHeader64<LE>) -> Self {
        Self {
            kind: raw.p_type.get(LE),
            flags: raw.p_flags.get(LE),
            offset: raw.p_offset.get(LE),
            address: raw.p_vaddr.get(LE),
            file_size: raw.p_filesz.get(LE),
            memory_size: raw.p_memsz.get(LE),
            alignment: raw.p_align.get(LE),
        }
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        let Self {
            kind,
            flags,
            offset,
            address,
            file_size,
            memory_size,
            alignment,
        } = self;
        let words = [
            pair(kind, flags),
            offset,
            address,
            address,
            file_size,
            memory_size,
            alignment,
        ];
        words.map(u64::to_le_bytes).concat()
    }

    pub(super) fn file_end(&self) -> u64 {
        self.offset + self.file_size
    }
}

impl SectionHeader {
    fn read(raw: &elf::SectionHeader64<LE>) -> Self {
        Self {
            name: raw.sh_name.get(LE),
            kind: raw.sh_type.get(LE),
            flags: raw.sh_flags.get(LE),
            address: raw.sh_addr.get(LE),
            offset: raw.sh_offset.get(LE),
            size: raw.sh_size.get(LE),
            link: raw.sh_link.get(LE),
            info: raw.sh_info.get(LE),
            alignment: raw.sh_addralign.get(LE),
            entry_size: raw.sh_entsize.get(LE),
        }
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        let Self {
            name,
            kind,
            flags,
            address,
            offset,
            size,
            link,
            info,
            alignment,
            entry_size,
        } = self;
        let words = [
            pair(name, kind),
            flags,
            address,
            offset,
            size,
            pair(link, info),
            alignment,
            entry_size,
        ];
        words.map(u64::to_le_bytes).concat()
    }

    pub(super) fn is_allocated(&self) -> bool {
        self.flags & u64::from(elf::SHF_ALLOC) != 0
    }

    pub(super) fn file_size(&self) -> u64 {
        if matches!(self.kind, elf::SHT_NULL | elf::SHT_NOBITS) {
            0
        } else {
            self.size
        }
    }

    pub(super) fn file_end(&self) -> u64 {
        self.offset + self.file_size()
    }
}

/// Two 32-bit fields that lie side by side.
fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) | u64::from(second) << 32
}
