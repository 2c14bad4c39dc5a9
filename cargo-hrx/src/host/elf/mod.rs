//! ELF programs, libraries and object files.

mod headers;
mod headroom;
mod rewrite;

use anyhow::{Context, Result};
use hrx_object::elf::Elf;
use object::{LittleEndian as LE, elf, slice_from_all_bytes};

use self::headers::Headers;
use super::section::{Role, Section};
use super::splice::Splice;
use super::wrapper::{self, Wrapper, check_pointer};

const EM_CUDA: u16 = 190;

pub(super) fn name(role: Role) -> &'static str {
    match role {
        Role::Bundles => ".hip_fatbin",
        Role::Wrappers => ".hipFatBinSegment",
        Role::Marker => ".rocm_kpack_ref",
        Role::Manifests => ".hrxinfo",
        Role::Sources => ".hrxsrc",
    }
}

pub(crate) struct ElfHost<'a> {
    elf: Elf<'a>,
    headers: Headers,
}

/// An address that the loader stores in memory.
struct Pointer {
    place: u64,
    target: u64,
    /// The file offset of the relocation that says so.
    record: u64,
}

impl<'a> ElfHost<'a> {
    /// Gives `None` for a GPU's code.
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Option<Self>> {
        let elf = Elf::parse(bytes)?;
        if matches!(elf.machine(), elf::EM_AMDGPU | EM_CUDA) {
            return Ok(None);
        }
        Ok(Some(Self {
            headers: Headers::read(&elf)?,
            elf,
        }))
    }

    pub(super) fn sections(&self, role: Role) -> Vec<Section<'a>> {
        let all = self.elf.sections().iter().zip(&self.headers.sections);
        all.filter(|(section, _)| section.name == name(role))
            .map(|(section, header)| Section {
                address: section.address,
                size: section.size,
                offset: header.offset,
                data: section.data,
            })
            .collect()
    }

    pub(super) fn is_loadable(&self) -> bool {
        // Separate debug information keeps every section header, but none of the code.
        let is_hollow = self.elf.section_data(".text").is_some_and(<[u8]>::is_empty)
            && self
                .elf
                .section_data(name(Role::Wrappers))
                .is_none_or(<[u8]>::is_empty);
        matches!(self.headers.file.e_type.get(LE), elf::ET_EXEC | elf::ET_DYN) && !is_hollow
    }

    /// Applies RELA relocations. With RELR, or at a fixed address, the pointers are already in place.
    pub(super) fn relocate(&self, wrappers: &mut [Wrapper]) -> Result<()> {
        self.for_each_pointer(|pointer| {
            if let Some(index) = wrapper::with_pointer_at(wrappers, pointer.place) {
                wrappers[index].pointer = pointer.target;
            }
            Ok(())
        })
    }

    pub(super) fn convert(
        &self,
        bundles: &Section<'_>,
        wrappers: &[Wrapper],
        marker: &[u8],
    ) -> Result<Splice> {
        let (relative, _) = self
            .relocation_kinds()
            .context("its processor is not one that split knows")?;
        let (mut splice, marker_address) =
            rewrite::remove_bundles(&self.elf, &self.headers, marker)?;
        wrapper::redirect(wrappers, marker_address, &mut splice);
        self.for_each_pointer(|pointer| {
            if wrapper::with_pointer_at(wrappers, pointer.place).is_some() {
                let record = [pointer.place, relative.into(), marker_address];
                splice.patch(pointer.record, record.map(u64::to_le_bytes).as_flattened());
            }
            check_pointer(pointer.place, pointer.target, bundles, wrappers)
        })?;
        Ok(splice)
    }

    /// The relocations that store an address: from the load address, and from a symbol.
    fn relocation_kinds(&self) -> Option<(u32, u32)> {
        match self.elf.machine() {
            elf::EM_X86_64 => Some((elf::R_X86_64_RELATIVE, elf::R_X86_64_64)),
            elf::EM_AARCH64 => Some((elf::R_AARCH64_RELATIVE, elf::R_AARCH64_ABS64)),
            elf::EM_PPC64 => Some((elf::R_PPC64_RELATIVE, elf::R_PPC64_ADDR64)),
            elf::EM_RISCV => Some((elf::R_RISCV_RELATIVE, elf::R_RISCV_64)),
            _ => None,
        }
    }

    fn for_each_pointer(&self, mut visit: impl FnMut(Pointer) -> Result<()>) -> Result<()> {
        let Some((relative, absolute)) = self.relocation_kinds() else {
            return Ok(());
        };
        let symbols = self.elf.dynamic_symbols()?;
        for (section, header) in self.elf.sections().iter().zip(&self.headers.sections) {
            if header.kind != elf::SHT_RELA || !header.is_allocated() {
                continue;
            }
            let records = slice_from_all_bytes::<elf::Rela64<LE>>(section.data);
            let records = records
                .ok()
                .context("a table of relocations has the wrong size")?;
            for (record, rela) in (header.offset..)
                .step_by(size_of::<elf::Rela64<LE>>())
                .zip(records)
            {
                let kind = rela.r_type(LE, false);
                let symbol = symbols.get(rela.r_sym(LE, false) as usize);
                let base = match symbol {
                    _ if kind == relative => 0,
                    Some(symbol) if kind == absolute && symbol.section != elf::SHN_UNDEF => {
                        symbol.value
                    }
                    _ => continue,
                };
                let target = base.wrapping_add_signed(rela.r_addend.get(LE));
                visit(Pointer {
                    place: rela.r_offset.get(LE),
                    target,
                    record,
                })?;
            }
        }
        Ok(())
    }
}
