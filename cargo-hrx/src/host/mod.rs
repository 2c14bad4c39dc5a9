//! Host binaries: finding the sections that carry device code, and rewriting them for a split.

mod elf;
mod pe;
mod section;
mod splice;
mod wrapper;

use anyhow::{Result, bail, ensure};
use hrx_object::kpack::Marker;
use object::FileKind;

use self::elf::ElfHost;
use self::pe::PeHost;
pub(crate) use self::section::{Role, Section};
pub(crate) use self::splice::Splice;
pub(crate) use self::wrapper::Wrapper;

pub(crate) enum Host<'a> {
    Elf(ElfHost<'a>),
    Pe(PeHost<'a>),
}

impl<'a> Host<'a> {
    /// Gives `None` for anything but a 64-bit little-endian ELF or PE/COFF file for a CPU.
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Option<Self>> {
        if bytes.starts_with(b"\x7fELF\x02\x01") {
            return Ok(ElfHost::parse(bytes)?.map(Self::Elf));
        }
        // Text may start with these letters too, but it has no NUL.
        let is_dos = bytes.starts_with(b"MZ") && bytes.iter().take(64).any(|&byte| byte == 0);
        if is_dos && !matches!(FileKind::parse(bytes), Ok(FileKind::Pe32)) {
            return Ok(Some(Self::Pe(PeHost::parse(bytes)?)));
        }
        Ok(None)
    }

    /// The name that this format gives to a section.
    pub(crate) fn name(&self, role: Role) -> &'static str {
        match self {
            Self::Elf(_) => elf::name(role),
            Self::Pe(_) => pe::name(role),
        }
    }

    /// An object file may have several sections in one role.
    pub(crate) fn sections(&self, role: Role) -> Result<Vec<Section<'a>>> {
        let mut sections = match self {
            Self::Elf(elf) => elf.sections(role),
            Self::Pe(pe) => pe.sections(role)?,
        };
        sections.sort_by_key(|section| section.offset);
        let apart =
            |pair: &[Section<'_>]| pair[0].offset + pair[0].data.len() as u64 <= pair[1].offset;
        ensure!(
            sections.windows(2).all(apart),
            "its {} sections overlap",
            self.name(role)
        );
        Ok(sections)
    }

    /// A linked binary has at most one.
    pub(crate) fn section(&self, role: Role) -> Result<Option<Section<'a>>> {
        match self.sections(role)?[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => bail!("it has more than one {} section", self.name(role)),
        }
    }

    /// Whether a loader takes this file, as opposed to an object file or separate debug information.
    pub(crate) fn is_loadable(&self) -> bool {
        match self {
            Self::Elf(elf) => elf.is_loadable(),
            Self::Pe(_) => true,
        }
    }

    pub(crate) fn marker(&self) -> Result<Option<Marker>> {
        let section = self
            .section(Role::Marker)?
            .filter(|section| !section.data.is_empty());
        Ok(section
            .map(|section| Marker::read(section.data.iter().copied()))
            .transpose()?)
    }

    /// The wrappers in order, with their pointers as the loader leaves them at the preferred address.
    pub(crate) fn wrappers(&self) -> Result<Vec<Wrapper>> {
        let Some(section) = self.section(Role::Wrappers)? else {
            return Ok(Vec::new());
        };
        let mut wrappers = wrapper::parse(&section)?;
        if let Self::Elf(elf) = self {
            elf.relocate(&mut wrappers)?;
        }
        Ok(wrappers)
    }

    /// Plans a copy of the binary in which `bundles` takes no room and `wrappers` point to `marker`.
    pub(crate) fn convert(
        &self,
        bundles: &Section<'_>,
        wrappers: &[Wrapper],
        marker: &Marker,
    ) -> Result<Splice> {
        match self {
            Self::Elf(elf) => elf.convert(bundles, wrappers, &marker.to_bytes()),
            Self::Pe(pe) => pe.convert(bundles, wrappers, &marker.to_bytes()),
        }
    }
}
