//! A borrowed reader for 64-bit little-endian ELF files.

use std::ffi::CStr;

use crate::bytes::{range, u16_at, u32_at, u64_at};
use crate::error::{Error, Result};

/// The [`Segment::kind`] of a segment that a loader maps.
pub const PT_LOAD: u32 = 1;
const PT_NOTE: u32 = 4;

const SHT_NULL: u32 = 0;
const SHT_SYMTAB: u32 = 2;
const SHT_RELA: u32 = 4;
const SHT_NOTE: u32 = 7;
const SHT_NOBITS: u32 = 8;
const SHT_DYNSYM: u32 = 11;
const SHF_ALLOC: u64 = 2;
const SHN_XINDEX: u16 = 0xffff;

const HEADER_SIZE: u64 = 64;
const SEGMENT_SIZE: usize = 56;
const SECTION_SIZE: usize = 64;
const SYMBOL_SIZE: usize = 24;
const RELOCATION_SIZE: usize = 24;

/// An ELF file whose segments and sections all lie within its bytes.
#[derive(Clone, Debug)]
pub struct Elf<'a> {
    bytes: &'a [u8],
    segments: Vec<Segment<'a>>,
    sections: Vec<Section<'a>>,
}

/// A program header.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment<'a> {
    /// `p_type`, such as [`PT_LOAD`].
    pub kind: u32,
    /// `p_flags`: 1 is execute, 2 write, 4 read.
    pub flags: u32,
    /// Where it starts in memory.
    pub address: u64,
    /// Its size in memory. What lies past `data` is zero.
    pub memory_size: u64,
    /// Its bytes in the file.
    pub data: &'a [u8],
}

/// A section header.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its name, or `""` if that is not UTF-8.
    pub name: &'a str,
    /// `sh_type`.
    pub kind: u32,
    /// `sh_flags`: 1 is write, 2 allocate, 4 execute.
    pub flags: u64,
    /// Where it starts in memory.
    pub address: u64,
    /// Its size in memory.
    pub size: u64,
    /// Its bytes in the file, of which a NOBITS section has none.
    pub data: &'a [u8],
    link: u32,
}

/// An entry of a symbol table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// Its name, or `""` if that is not UTF-8.
    pub name: &'a str,
    /// The type in `st_info`: 1 is data, 2 a function.
    pub kind: u8,
    /// The index of its section; 0 if it is undefined.
    pub section: u16,
    /// Its address.
    pub value: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// A relocation that the loader applies.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Relocation {
    /// The address to patch.
    pub offset: u64,
    /// The type, which depends on the machine.
    pub kind: u32,
    /// An unchecked index into [`Elf::dynamic_symbols`]; 0 for none.
    pub symbol: u32,
    /// The constant to add.
    pub addend: i64,
}

pub(crate) struct Note<'a> {
    pub(crate) owner: &'a [u8],
    pub(crate) kind: u32,
    pub(crate) data: &'a [u8],
}

impl<'a> Elf<'a> {
    /// Reads the file's headers.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(b"\x7fELF") {
            return Err(Error::malformed(
                "ELF file",
                "it does not start with the ELF magic number",
            ));
        }
        let header = range(bytes, 0, HEADER_SIZE, "the ELF header")?;
        if header[4..6] != [2, 1] {
            return Err(Error::malformed(
                "ELF file",
                "it is not 64-bit little-endian",
            ));
        }
        Ok(Self {
            bytes,
            segments: read_segments(bytes)?,
            sections: read_sections(bytes)?,
        })
    }

    /// The whole file.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// `e_machine`: 224 is AMDGPU.
    pub fn machine(&self) -> u16 {
        u16_at(self.bytes, 18)
    }

    /// `e_flags`.
    pub fn flags(&self) -> u32 {
        u32_at(self.bytes, 48)
    }

    /// The program headers.
    pub fn segments(&self) -> &[Segment<'a>] {
        &self.segments
    }

    /// The section headers, with the null one at index 0.
    pub fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    /// The bytes of the first section called `name`.
    pub fn section_data(&self, name: &str) -> Option<&'a [u8]> {
        self.sections
            .iter()
            .find(|section| section.name == name)
            .map(|section| section.data)
    }

    /// The full symbol table, or the dynamic one if the file is stripped.
    pub fn symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let full = self.symbol_table(SHT_SYMTAB)?;
        if full.is_empty() {
            self.dynamic_symbols()
        } else {
            Ok(full)
        }
    }

    /// The dynamic symbol table, with the null symbol at index 0.
    pub fn dynamic_symbols(&self) -> Result<Vec<Symbol<'a>>> {
        self.symbol_table(SHT_DYNSYM)
    }

    /// The RELA relocations that the loader applies.
    pub fn dynamic_relocations(&self) -> Result<Vec<Relocation>> {
        let tables = self
            .sections
            .iter()
            .filter(|table| table.kind == SHT_RELA && table.flags & SHF_ALLOC != 0);
        let tables = self.disjoint(tables.map(|table| table.data).collect())?;
        let records = tables
            .iter()
            .flat_map(|table| table.chunks_exact(RELOCATION_SIZE));
        let relocations = records.map(|record| Relocation {
            offset: u64_at(record, 0),
            kind: u32_at(record, 8),
            symbol: u32_at(record, 12),
            addend: u64_at(record, 16) as i64,
        });
        Ok(relocations.collect())
    }

    pub(crate) fn notes(&self) -> Result<Vec<Note<'a>>> {
        const WHAT: &str = "an ELF note";
        let areas = if self.sections.is_empty() {
            self.segments
                .iter()
                .filter(|area| area.kind == PT_NOTE)
                .map(|area| area.data)
                .collect()
        } else {
            self.sections
                .iter()
                .filter(|area| area.kind == SHT_NOTE)
                .map(|area| area.data)
                .collect()
        };
        let mut notes = Vec::new();
        for area in self.disjoint(areas)? {
            let mut at = 0;
            while let Ok(header) = range(area, at, 12, WHAT) {
                let owner = range(area, at + 12, u32_at(header, 0).into(), WHAT)?;
                at += 12 + (owner.len() as u64).next_multiple_of(4);
                let data = range(area, at, u32_at(header, 4).into(), WHAT)?;
                at += (data.len() as u64).next_multiple_of(4);
                notes.push(Note {
                    owner,
                    kind: u32_at(header, 8),
                    data,
                });
            }
        }
        Ok(notes)
    }

    /// Refuses headers that multiply our work by naming the same bytes again and again.
    fn disjoint(&self, areas: Vec<&'a [u8]>) -> Result<Vec<&'a [u8]>> {
        if areas.iter().map(|area| area.len() as u64).sum::<u64>() > self.bytes.len() as u64 {
            return Err(Error::malformed("ELF file", "its sections overlap"));
        }
        Ok(areas)
    }

    fn symbol_table(&self, kind: u32) -> Result<Vec<Symbol<'a>>> {
        let Some(table) = self.sections.iter().find(|section| section.kind == kind) else {
            return Ok(Vec::new());
        };
        let mut names = Names::in_section(&self.sections, table.link, self.bytes)?;
        let mut symbols = Vec::new();
        for record in table.data.chunks_exact(SYMBOL_SIZE) {
            symbols.push(Symbol {
                name: names.get(u32_at(record, 0))?,
                kind: record[4] & 0xf,
                section: u16_at(record, 6),
                value: u64_at(record, 8),
                size: u64_at(record, 16),
            });
        }
        Ok(symbols)
    }
}

fn read_segments(bytes: &[u8]) -> Result<Vec<Segment<'_>>> {
    let count = u64::from(u16_at(bytes, 56));
    if count != 0 && usize::from(u16_at(bytes, 54)) != SEGMENT_SIZE {
        return Err(Error::malformed(
            "ELF file",
            "its program headers have the wrong size",
        ));
    }
    let table = range(
        bytes,
        u64_at(bytes, 32),
        count * SEGMENT_SIZE as u64,
        "the program header table",
    )?;
    let mut segments = Vec::new();
    for record in table.chunks_exact(SEGMENT_SIZE) {
        let data = match u64_at(record, 32) {
            0 => &[],
            size => range(bytes, u64_at(record, 8), size, "an ELF segment")?,
        };
        let kind = u32_at(record, 0);
        let address = u64_at(record, 16);
        let memory_size = u64_at(record, 40);
        if kind == PT_LOAD
            && (memory_size < data.len() as u64 || address.checked_add(memory_size).is_none())
        {
            return Err(Error::malformed(
                "ELF file",
                "a segment does not fit its place in memory",
            ));
        }
        segments.push(Segment {
            kind,
            flags: u32_at(record, 4),
            address,
            memory_size,
            data,
        });
    }
    Ok(segments)
}

fn read_sections(bytes: &[u8]) -> Result<Vec<Section<'_>>> {
    const WHAT: &str = "the section header table";
    let offset = u64_at(bytes, 40);
    if offset == 0 {
        return Ok(Vec::new());
    }
    if usize::from(u16_at(bytes, 58)) != SECTION_SIZE {
        return Err(Error::malformed(
            "ELF file",
            "its section headers have the wrong size",
        ));
    }
    // Numbers too large for the file header are kept in the null section.
    let null = range(bytes, offset, SECTION_SIZE as u64, WHAT)?;
    let count = match u16_at(bytes, 60) {
        0 => u64_at(null, 32),
        count => count.into(),
    };
    let names_index = match u16_at(bytes, 62) {
        SHN_XINDEX => u32_at(null, 40),
        index => index.into(),
    };
    let table = range(
        bytes,
        offset,
        count.saturating_mul(SECTION_SIZE as u64),
        WHAT,
    )?;
    let mut sections = Vec::new();
    for record in table.chunks_exact(SECTION_SIZE) {
        let kind = u32_at(record, 4);
        let size = u64_at(record, 32);
        let data = match kind {
            SHT_NULL | SHT_NOBITS => &[],
            _ => range(bytes, u64_at(record, 24), size, "an ELF section")?,
        };
        sections.push(Section {
            name: "",
            kind,
            flags: u64_at(record, 8),
            address: u64_at(record, 16),
            size,
            data,
            link: u32_at(record, 40),
        });
    }
    if names_index != 0 {
        let mut names = Names::in_section(&sections, names_index, bytes)?;
        for (section, record) in sections.iter_mut().zip(table.chunks_exact(SECTION_SIZE)) {
            section.name = names.get(u32_at(record, 0))?;
        }
    }
    Ok(sections)
}

/// A string table. Names may share their tails, so their total length has a budget to keep reading linear.
struct Names<'a> {
    table: &'a [u8],
    budget: usize,
}

impl<'a> Names<'a> {
    fn in_section(sections: &[Section<'a>], index: u32, file: &[u8]) -> Result<Self> {
        let section = sections
            .get(index as usize)
            .ok_or(Error::malformed("ELF file", "a string table is missing"))?;
        Ok(Self {
            table: section.data,
            budget: file.len().saturating_mul(16),
        })
    }

    fn get(&mut self, offset: u32) -> Result<&'a str> {
        let tail = self.table.get(offset as usize..).unwrap_or_default();
        let name = CStr::from_bytes_until_nul(tail)
            .map_err(|_| Error::Truncated("a name in an ELF file"))?;
        let rest = self.budget.checked_sub(name.count_bytes());
        self.budget = rest.ok_or(Error::malformed(
            "ELF file",
            "its names are far longer than the file",
        ))?;
        Ok(name.to_str().unwrap_or_default())
    }
}
