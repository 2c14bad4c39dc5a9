//! PE/COFF images. A split leaves `.hip_fat` its addresses but no raw data, and appends `.kpackrf`.

use anyhow::{Context, Result, ensure};
use object::read::pe::PeFile64;
use object::{LittleEndian as LE, U32, bytes_of, pe, slice_from_all_bytes};

use super::section::{Role, Section};
use super::splice::Splice;
use super::wrapper::{self, Wrapper, check_pointer};

const NT_HEADERS_SIZE: u64 = size_of::<pe::ImageNtHeaders64>() as u64;
const SECTION_HEADER_SIZE: u64 = pe::IMAGE_SIZEOF_SECTION_HEADER as u64;
const MAX_FILE_ALIGNMENT: u64 = 64 << 10;
const MAX_SECTIONS: usize = 1024;

/// An image keeps eight bytes of each name.
pub(super) fn name(role: Role) -> &'static str {
    match role {
        Role::Bundles => ".hip_fat",
        Role::Wrappers => ".hipFatB",
        Role::Marker => ".kpackrf",
        Role::Manifests => ".hrxinfo",
        Role::Sources => ".hrxsrc",
    }
}

/// Where a part of the file was, and where it is after the split.
struct Move {
    from: u64,
    to: u64,
}

pub(crate) struct PeHost<'a> {
    file: PeFile64<'a>,
}

impl<'a> PeHost<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let file = PeFile64::parse(bytes).context("invalid PE/COFF file")?;
        ensure!(
            file.section_table().len() < MAX_SECTIONS,
            "it has {MAX_SECTIONS} sections or more"
        );
        let fits = |section| raw_end(section) <= bytes.len() as u64;
        ensure!(
            file.section_table().iter().all(fits),
            "a section is cut short: the file is truncated or damaged"
        );
        Ok(Self { file })
    }

    fn address(&self, relative: u32) -> u64 {
        self.file
            .nt_headers()
            .optional_header
            .image_base
            .get(LE)
            .wrapping_add(relative.into())
    }

    fn offset_of<T>(&self, part: &T) -> u64 {
        (std::ptr::from_ref(part).addr() - self.file.data().as_ptr().addr()) as u64
    }

    pub(super) fn sections(&self, role: Role) -> Result<Vec<Section<'a>>> {
        let headers = self
            .file
            .section_table()
            .iter()
            .filter(|header| header.raw_name() == name(role).as_bytes());
        let section = |header: &pe::ImageSectionHeader| {
            Ok(Section {
                address: self.address(header.virtual_address.get(LE)),
                size: header.virtual_size.get(LE).into(),
                offset: header.pointer_to_raw_data.get(LE).into(),
                data: header.pe_data(self.file.data())?,
            })
        };
        headers.map(section).collect()
    }

    pub(super) fn convert(
        &self,
        bundles: &Section<'_>,
        wrappers: &[Wrapper],
        marker: &[u8],
    ) -> Result<Splice> {
        let is_signed = self
            .file
            .data_directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY)
            .is_some();
        ensure!(
            !is_signed,
            "it is signed, and a split would void the signature: split first, then sign"
        );
        self.check_relocations(bundles, wrappers)?;

        let mut nt = *self.file.nt_headers();
        let optional = &mut nt.optional_header;
        let file_alignment = u64::from(optional.file_alignment.get(LE));
        let page = u64::from(optional.section_alignment.get(LE));
        ensure!(
            file_alignment.is_power_of_two()
                && file_alignment <= MAX_FILE_ALIGNMENT
                && page >= 4096,
            "its alignments do not allow a section without raw data"
        );
        let mut headers: Vec<_> = self.file.section_table().iter().copied().collect();
        let mut splice = Splice::default();

        let nt_offset = self.offset_of(self.file.nt_headers());
        let table = nt_offset + NT_HEADERS_SIZE - size_of::<pe::ImageOptionalHeader64>() as u64
            + u64::from(nt.file_header.size_of_optional_header.get(LE));
        self.check_room_after(table + headers.len() as u64 * SECTION_HEADER_SIZE)?;
        splice.copy(0..table)?;
        let table_slot = splice.reserve((headers.len() as u64 + 1) * SECTION_HEADER_SIZE);
        let headers_size = splice
            .align(file_alignment)
            .max(optional.size_of_headers.get(LE).into());
        ensure!(
            headers_size <= page.min(self.file.data().len() as u64),
            "its headers have no room for a section"
        );
        splice.zeros(headers_size - splice.position());
        set(&mut optional.size_of_headers, headers_size)?;

        let data_end = headers.iter().map(raw_end).max().unwrap_or(0);
        let mut moves = self.copy_sections(&mut headers, file_alignment, &mut splice)?;

        let added = marker_header(
            &headers,
            marker.len() as u64,
            page,
            file_alignment,
            splice.align(file_alignment),
        )?;
        splice.append(marker);
        headers.push(added);
        wrapper::redirect(
            wrappers,
            self.address(added.virtual_address.get(LE)),
            &mut splice,
        );

        // Whatever follows the sections, such as a symbol table, stays last.
        moves.push(Move {
            from: data_end,
            to: splice.align(file_alignment),
        });
        splice.copy(data_end..self.file.data().len() as u64)?;
        follow(&mut nt.file_header.pointer_to_symbol_table, &moves)?;
        self.patch_debug_directory(&moves, &mut splice)?;

        set(
            &mut optional.size_of_image,
            image_end(&added).next_multiple_of(page),
        )?;
        // Zero means that there is none; only drivers need one.
        optional.check_sum.set(LE, 0);
        nt.file_header
            .number_of_sections
            .set(LE, headers.len() as u16);
        splice.patch(nt_offset, bytes_of(&nt));
        splice.fill(table_slot, object::bytes_of_slice(&headers));
        Ok(splice)
    }

    /// Copies the raw data of all sections but the bundles.
    fn copy_sections(
        &self,
        headers: &mut [pe::ImageSectionHeader],
        alignment: u64,
        splice: &mut Splice,
    ) -> Result<Vec<Move>> {
        let mut stored: Vec<_> = headers
            .iter_mut()
            .filter(|header| raw_end(header) != 0)
            .collect();
        stored.sort_by_key(|header| header.pointer_to_raw_data.get(LE));
        let mut moves = Vec::new();
        let mut end = 0;
        for header in stored {
            let start = u64::from(header.pointer_to_raw_data.get(LE));
            ensure!(start >= end, "its sections overlap");
            end = raw_end(header);
            if header.name == name(Role::Bundles).as_bytes() {
                header.pointer_to_raw_data.set(LE, 0);
                header.size_of_raw_data.set(LE, 0);
            } else {
                moves.push(Move {
                    from: start,
                    to: splice.align(alignment),
                });
                set(&mut header.pointer_to_raw_data, splice.position())?;
                splice.copy(start..end)?;
            }
        }
        Ok(moves)
    }

    /// The new section header goes at `table_end`, so the rest of the headers must be padding.
    fn check_room_after(&self, table_end: u64) -> Result<()> {
        let headers_end = self
            .file
            .nt_headers()
            .optional_header
            .size_of_headers
            .get(LE) as usize;
        let rest = self.file.data().get(table_end as usize..headers_end);
        ensure!(
            rest.is_some_and(|rest| rest.iter().all(|&byte| byte == 0)),
            "its section table is followed by other data, such as bound imports"
        );
        Ok(())
    }

    fn check_relocations(&self, bundles: &Section<'_>, wrappers: &[Wrapper]) -> Result<()> {
        let bytes = self.file.data();
        let sections = self.file.section_table();
        let blocks = self
            .file
            .data_directories()
            .relocation_blocks(bytes, &sections)?;
        for block in blocks.into_iter().flatten() {
            for relocation in
                block?.filter(|relocation| relocation.typ == pe::IMAGE_REL_BASED_DIR64)
            {
                let stored = sections.pe_data_at(bytes, relocation.virtual_address);
                if let Some(target) = stored.and_then(|stored| stored.first_chunk()) {
                    let place = self.address(relocation.virtual_address);
                    check_pointer(place, u64::from_le_bytes(*target), bundles, wrappers)?;
                }
            }
        }
        Ok(())
    }

    /// Debuggers find the name of the PDB by a file offset.
    fn patch_debug_directory(&self, moves: &[Move], splice: &mut Splice) -> Result<()> {
        let Some(directory) = self.file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG) else {
            return Ok(());
        };
        let bytes = directory.data(self.file.data(), &self.file.section_table())?;
        let entries = slice_from_all_bytes::<pe::ImageDebugDirectory>(bytes);
        for entry in entries
            .ok()
            .context("its debug directory has the wrong size")?
        {
            let mut pointer = entry.pointer_to_raw_data;
            follow(&mut pointer, moves)?;
            splice.patch(
                self.offset_of(&entry.pointer_to_raw_data),
                bytes_of(&pointer),
            );
        }
        Ok(())
    }
}

/// The header of a new section above all `others`, whose `size` bytes lie at `offset` in the file.
fn marker_header(
    others: &[pe::ImageSectionHeader],
    size: u64,
    page: u64,
    file_alignment: u64,
    offset: u64,
) -> Result<pe::ImageSectionHeader> {
    let top = others.iter().map(image_end).max().unwrap_or(0);
    let flags = pe::IMAGE_SCN_CNT_INITIALIZED_DATA | pe::IMAGE_SCN_MEM_READ;
    let mut header = pe::ImageSectionHeader::default();
    header.name.copy_from_slice(name(Role::Marker).as_bytes());
    header.characteristics.set(LE, flags);
    set(&mut header.virtual_address, top.next_multiple_of(page))?;
    set(&mut header.virtual_size, size)?;
    set(&mut header.pointer_to_raw_data, offset)?;
    set(
        &mut header.size_of_raw_data,
        size.next_multiple_of(file_alignment),
    )?;
    Ok(header)
}

/// Where a section ends in memory, from the image's base.
fn image_end(header: &pe::ImageSectionHeader) -> u64 {
    u64::from(header.virtual_address.get(LE)) + u64::from(header.virtual_size.get(LE))
}

/// Where a section's raw data ends, or 0 if it has none.
fn raw_end(header: &pe::ImageSectionHeader) -> u64 {
    match header.size_of_raw_data.get(LE) {
        0 => 0,
        size => u64::from(header.pointer_to_raw_data.get(LE)) + u64::from(size),
    }
}

/// Moves a file offset along with the part that it points into.
fn follow(field: &mut U32<LE>, moves: &[Move]) -> Result<()> {
    let offset = u64::from(field.get(LE));
    match moves.iter().rfind(|part| part.from <= offset) {
        Some(part) => set(field, offset - part.from + part.to),
        None => Ok(()),
    }
}

fn set(field: &mut U32<LE>, value: u64) -> Result<()> {
    field.set(
        LE,
        value
            .try_into()
            .context("the image would be larger than 4 GiB")?,
    );
    Ok(())
}
