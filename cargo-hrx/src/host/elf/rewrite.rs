//! Takes the bundles out of an ELF file. No code or data changes its address.
//!
//! ```text
//! before: headers | ... .hip_fatbin ... | other segments |         not loaded | section headers
//! after:  headers | ... |           ... | other segments | annex | not loaded | section headers
//! ```
//!
//! The segment that holds `.hip_fatbin` becomes two, of which the first ends in that section, now NOBITS.
//! The annex is a new last segment, with the marker and whatever made way for the longer header table.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use hrx_object::elf::Elf;
use object::{LittleEndian as LE, bytes_of, elf};

use super::headers::{Headers, SECTION_SIZE, SEGMENT_SIZE, SectionHeader, SegmentHeader};
use super::headroom::{self, GROWTH, Headroom};
use super::name;
use crate::host::splice::Slot;
use crate::host::{Role, Splice};

const PAGE: u64 = 4096;
/// Offsets, addresses and sizes are below this, so that sums of them cannot overflow.
const MAX_FIELD: u64 = 1 << 48;
const MAX_ALIGNMENT: u64 = 1 << 30;
const MAX_SEGMENTS: usize = 1024;

struct Rewrite<'a> {
    elf: &'a Elf<'a>,
    old: &'a Headers,
    /// Indexed as `old` is, until the marker's section is inserted.
    new: Headers,
    splice: Splice,
    /// File offsets may move by multiples of this, and loaded segments still map.
    granule: u64,
}

/// Returns the new file and the address of the marker in it.
pub(super) fn remove_bundles(elf: &Elf<'_>, old: &Headers, marker: &[u8]) -> Result<(Splice, u64)> {
    check_limits(old)?;
    let mut rewrite = Rewrite {
        elf,
        old,
        new: old.clone(),
        splice: Splice::default(),
        granule: granule(elf, old),
    };
    let grown = match headroom::plan(elf, old) {
        Some(room) => Some((rewrite.grow_table(&room)?, room)),
        None => None,
    };
    let loaded_end = old
        .segments
        .iter()
        .map(SegmentHeader::file_end)
        .max()
        .unwrap_or(0);
    rewrite.cut_bundles(loaded_end)?;

    let mut annex = rewrite.open_annex();
    let table = match grown {
        Some((table, room)) => {
            rewrite.evict(&room, &annex)?;
            table
        }
        None => rewrite.move_table(&annex),
    };
    let marker_section = SectionHeader {
        kind: elf::SHT_PROGBITS,
        flags: elf::SHF_ALLOC.into(),
        address: rewrite.address_in(&annex),
        offset: rewrite.splice.position(),
        size: marker.len() as u64,
        alignment: 1,
        ..SectionHeader::default()
    };
    rewrite.splice.append(marker);
    annex.file_size = rewrite.splice.position() - annex.offset;
    annex.memory_size = annex.file_size;
    let last_load = rewrite
        .new
        .segments
        .iter()
        .rposition(|segment| segment.kind == elf::PT_LOAD);
    rewrite
        .new
        .segments
        .insert(last_load.map_or(0, |index| index + 1), annex);

    let name = rewrite.copy_unloaded(loaded_end)?;
    rewrite.insert_section(SectionHeader {
        name,
        ..marker_section
    })?;
    rewrite.write_headers(table, loaded_end)?;
    Ok((rewrite.splice, marker_section.address))
}

fn check_limits(headers: &Headers) -> Result<()> {
    ensure!(
        headers.segments.len() < MAX_SEGMENTS,
        "it has {MAX_SEGMENTS} segments or more"
    );
    ensure!(
        headers.sections.len() + 1 < elf::SHN_LORESERVE.into(),
        "it has too many sections to add one"
    );
    let segments = headers
        .segments
        .iter()
        .map(|s| (s.offset | s.address | s.memory_size, s.alignment));
    let sections = headers
        .sections
        .iter()
        .map(|s| (s.offset | s.address | s.size, s.alignment));
    let is_sane = |(fields, alignment): (u64, u64)| {
        fields < MAX_FIELD
            && alignment <= MAX_ALIGNMENT
            && (alignment == 0 || alignment.is_power_of_two())
    };
    ensure!(
        segments.chain(sections).all(is_sane),
        "a header has an impossible address, size or alignment"
    );
    Ok(())
}

fn granule(elf: &Elf<'_>, headers: &Headers) -> u64 {
    // Old linkers align x86-64 segments to 2 MiB, which would keep that much of the bundles' room.
    let alignment = if elf.machine() == elf::EM_X86_64 {
        headers
            .sections
            .iter()
            .filter(|section| section.is_allocated())
            .map(|section| section.alignment)
            .max()
    } else {
        headers.loads().map(|load| load.alignment).max()
    };
    alignment.unwrap_or(0).max(PAGE)
}

impl Rewrite<'_> {
    /// Writes the start of the file, with room for a longer program header table.
    fn grow_table(&mut self, room: &Headroom) -> Result<Slot> {
        let table = self.old.file.e_phoff.get(LE);
        let sliding = self.old.segment_table_end()..room.slide_end;
        self.splice.copy(0..table)?;
        let slot = self.splice.reserve(sliding.start - table + GROWTH);
        self.splice.copy(sliding.clone())?;
        self.splice
            .zeros(room.end.saturating_sub(self.splice.position()));
        for section in self
            .new
            .sections
            .iter_mut()
            .filter(|section| sliding.contains(&section.offset))
        {
            section.offset += GROWTH;
            section.address += GROWTH;
        }
        for segment in &mut self.new.segments {
            if segment.kind != elf::PT_LOAD && sliding.contains(&segment.offset) {
                segment.offset += GROWTH;
                segment.address += GROWTH;
            }
        }
        Ok(slot)
    }

    /// Writes the rest of the loaded part of the file, without the bundles' whole pages.
    fn cut_bundles(&mut self, loaded_end: u64) -> Result<()> {
        let index = self
            .elf
            .sections()
            .iter()
            .position(|section| section.name == name(Role::Bundles));
        let index = index.context("it has no device code")?;
        let bundles = self.old.sections[index];
        let (holder, gap) = self.find_gap(&bundles)?;
        let cut = (gap.end - gap.start) / self.granule * self.granule;
        self.splice.copy(self.splice.position()..gap.start)?;
        self.splice.zeros(gap.end - gap.start - cut);
        self.splice.copy(gap.end..loaded_end)?;

        let shift = |offset: u64| {
            if offset >= gap.end {
                offset - cut
            } else {
                offset.min(gap.start)
            }
        };
        for section in &mut self.new.sections {
            section.offset = shift(section.offset);
        }
        self.new.sections[index].kind = elf::SHT_NOBITS;
        for segment in &mut self.new.segments {
            segment.offset = shift(segment.offset);
            if segment.kind == elf::PT_LOAD {
                segment.alignment = segment.alignment.min(self.granule);
            }
        }

        let whole = self.old.segments[holder];
        let front = &mut self.new.segments[holder];
        front.file_size = gap.start - whole.offset;
        front.memory_size = front.file_size + bundles.size;
        let skipped = gap.end - whole.offset;
        if skipped < whole.memory_size {
            let back = SegmentHeader {
                offset: gap.end - cut,
                address: whole.address + skipped,
                file_size: whole.file_size - skipped,
                memory_size: whole.memory_size - skipped,
                ..*front
            };
            self.new.segments.insert(holder + 1, back);
        }
        Ok(())
    }

    /// The segment that holds the bundles, and their bytes in the file with the padding that follows.
    fn find_gap(&self, bundles: &SectionHeader) -> Result<(usize, Range<u64>)> {
        let overlaps = |segment: &SegmentHeader| {
            segment.offset < bundles.file_end() && bundles.offset < segment.file_end()
        };
        let segments = self.old.segments.iter().enumerate();
        let holders: Vec<_> = segments.filter(|(_, segment)| overlaps(segment)).collect();
        let holds_all = |segment: &SegmentHeader| {
            segment.kind == elf::PT_LOAD
                && segment.offset <= bundles.offset
                && bundles.file_end() <= segment.file_end()
        };
        let (index, segment) = match holders[..] {
            [(index, segment)] if holds_all(segment) => (index, segment),
            _ => bail!("its device code does not lie in exactly one loaded segment"),
        };
        let starts = self
            .old
            .sections
            .iter()
            .filter(|section| section.file_size() > 0)
            .map(|section| section.offset);
        let next = starts
            .filter(|&start| start > bundles.offset)
            .fold(segment.file_end(), u64::min);
        ensure!(next >= bundles.file_end(), "its sections overlap");
        Ok((index, bundles.offset..next))
    }

    /// Starts a segment above all others. Its address follows from its offset, so the file needs no padding.
    fn open_annex(&mut self) -> SegmentHeader {
        let top = self
            .old
            .loads()
            .map(|load| load.address + load.memory_size)
            .max()
            .unwrap_or(0);
        let offset = self.splice.align(16);
        SegmentHeader {
            kind: elf::PT_LOAD,
            flags: elf::PF_R,
            offset,
            address: top.next_multiple_of(self.granule) + offset % self.granule,
            file_size: 0,
            memory_size: 0,
            alignment: self.granule,
        }
    }

    /// The address of the next byte that is written to the annex.
    fn address_in(&self, annex: &SegmentHeader) -> u64 {
        annex.address + self.splice.position() - annex.offset
    }

    fn evict(&mut self, room: &Headroom, annex: &SegmentHeader) -> Result<()> {
        for evicted in &room.evicted {
            self.copy_section(evicted.section)?;
            let address = self.address_in(annex) - self.old.sections[evicted.section].file_size();
            self.new.sections[evicted.section].address = address;
            self.splice.patch(evicted.reference, &address.to_le_bytes());
        }
        Ok(())
    }

    fn move_table(&mut self, annex: &SegmentHeader) -> Slot {
        self.new.file.e_phoff.set(LE, annex.offset);
        for segment in self
            .new
            .segments
            .iter_mut()
            .filter(|segment| segment.kind == elf::PT_PHDR)
        {
            segment.offset = annex.offset;
            segment.address = annex.address;
        }
        self.splice
            .reserve(self.old.segments.len() as u64 * SEGMENT_SIZE + GROWTH)
    }

    fn copy_section(&mut self, index: usize) -> Result<()> {
        let section = &self.old.sections[index];
        self.new.sections[index].offset = self.splice.align(section.alignment.min(PAGE));
        if section.file_size() > 0 {
            self.splice.copy(section.offset..section.file_end())
        } else {
            Ok(())
        }
    }

    /// Writes the sections that are not loaded, and returns the offset of the marker section's name.
    fn copy_unloaded(&mut self, loaded_end: u64) -> Result<u32> {
        let names = usize::from(self.old.file.e_shstrndx.get(LE));
        let names_size = self
            .old
            .sections
            .get(names)
            .context("it has no table of section names")?
            .file_size();
        let mut order: Vec<_> = self.old.sections.iter().enumerate().skip(1).collect();
        order.retain(|(index, section)| {
            *index == names || !section.is_allocated() && section.file_end() >= loaded_end
        });
        order.sort_by_key(|(_, section)| section.offset);
        for (index, _) in order {
            self.copy_section(index)?;
            if index == names {
                self.splice
                    .append(&[name(Role::Marker).as_bytes(), &[0]].concat());
                self.new.sections[index].size += name(Role::Marker).len() as u64 + 1;
            }
        }
        Ok(names_size.try_into()?)
    }

    /// Puts `section` after the last allocated one, as tools for debug information require.
    fn insert_section(&mut self, section: SectionHeader) -> Result<()> {
        let at = self
            .old
            .sections
            .iter()
            .rposition(SectionHeader::is_allocated)
            .map_or(1, |last| last + 1);
        let renumber = |index: u32| {
            index + u32::from((at..self.old.sections.len()).contains(&(index as usize)))
        };
        for (old, contents) in self.old.sections.iter().zip(self.elf.sections()) {
            if !matches!(old.kind, elf::SHT_SYMTAB | elf::SHT_DYNSYM) {
                continue;
            }
            let symbols = object::slice_from_all_bytes::<elf::Sym64<LE>>(contents.data);
            let symbols = symbols.ok().context("a symbol table has the wrong size")?;
            for (offset, symbol) in (old.offset..)
                .step_by(size_of::<elf::Sym64<LE>>())
                .zip(symbols)
            {
                let index = usize::from(symbol.st_shndx.get(LE));
                let (Some(from), Some(to)) =
                    (self.old.sections.get(index), self.new.sections.get(index))
                else {
                    continue;
                };
                if index >= at || from.address != to.address {
                    let in_section = symbol.st_value.get(LE).wrapping_sub(from.address);
                    let mut moved = *symbol;
                    moved.st_shndx.set(LE, renumber(index as u32) as u16);
                    moved.st_value.set(LE, to.address.wrapping_add(in_section));
                    self.splice.patch(offset, bytes_of(&moved));
                }
            }
        }
        for section in &mut self.new.sections {
            section.link = renumber(section.link);
            if section.kind == elf::SHT_RELA || section.flags & u64::from(elf::SHF_INFO_LINK) != 0 {
                section.info = renumber(section.info);
            }
        }
        self.new
            .file
            .e_shstrndx
            .set(LE, renumber(self.old.file.e_shstrndx.get(LE).into()) as u16);
        self.new.sections.insert(at, section);
        Ok(())
    }

    fn write_headers(&mut self, table: Slot, loaded_end: u64) -> Result<()> {
        let Headers {
            file,
            segments,
            sections,
        } = &mut self.new;
        file.e_phnum.set(LE, segments.len() as u16);
        let table_size = segments.len() as u64 * SEGMENT_SIZE;
        for segment in segments
            .iter_mut()
            .filter(|segment| segment.kind == elf::PT_PHDR)
        {
            segment.file_size = table_size;
            segment.memory_size = table_size;
        }
        let segment_table: Vec<_> = segments
            .iter()
            .flat_map(|segment| segment.to_bytes())
            .collect();
        self.splice.fill(table, &segment_table);
        file.e_shnum.set(LE, sections.len() as u16);
        file.e_shoff.set(LE, self.splice.align(8));
        for section in sections {
            self.splice.append(&section.to_bytes());
        }
        self.splice.patch(0, bytes_of(file));

        // Data that was appended to the file stays at its end.
        let old_table_end =
            self.old.file.e_shoff.get(LE) + self.old.sections.len() as u64 * SECTION_SIZE;
        let stored = self
            .old
            .sections
            .iter()
            .filter(|section| section.file_size() > 0);
        let described = stored
            .map(SectionHeader::file_end)
            .fold(loaded_end.max(old_table_end), u64::max);
        self.splice.copy(described..self.elf.bytes().len() as u64)
    }
}
