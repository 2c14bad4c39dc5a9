//! An AMDGPU code object: an ELF file, its target and its kernels.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::elf::Elf;
use crate::error::{Error, Result};
use crate::metadata::{KernelMetadata, Metadata};
use crate::target::Target;

const EM_AMDGPU: u16 = 224;
const ELFOSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;

/// A code object of version 3 to 6.
#[derive(Clone, Debug)]
pub struct CodeObject<'a> {
    elf: Elf<'a>,
    target: Target,
    version: u8,
    metadata: Metadata<'a>,
    by_name: OnceLock<HashMap<String, usize>>,
}

impl<'a> CodeObject<'a> {
    /// Reads the object's headers and metadata.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let elf = Elf::parse(bytes)?;
        let version = version_of(&elf)?;
        let mut metadata = Metadata::default();
        for note in elf.notes()? {
            if note.kind == NT_AMDGPU_METADATA && note.owner == b"AMDGPU\0" {
                metadata.add_note(note.data)?;
            }
        }
        let target = Target::from_elf_flags(elf.flags(), version, metadata.target)?;
        Ok(Self {
            elf,
            target,
            version,
            metadata,
            by_name: OnceLock::new(),
        })
    }

    /// Checks the object's ELF structure and returns its target. This is several times quicker than
    /// [`CodeObject::parse`], because it leaves the metadata unread where the header is enough.
    pub fn target_of(bytes: &[u8]) -> Result<Target> {
        let elf = Elf::parse(bytes)?;
        Target::from_elf_flags(elf.flags(), version_of(&elf)?, None)
            .or_else(|_| Ok(CodeObject::parse(bytes)?.target))
    }

    /// What the object was compiled for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The code object version.
    pub fn version(&self) -> u8 {
        self.version
    }

    /// The ELF file itself.
    pub fn elf(&self) -> &Elf<'a> {
        &self.elf
    }

    /// The kernels, in the order of the metadata.
    pub fn kernels(&self) -> &[KernelMetadata] {
        &self.metadata.kernels
    }

    /// The kernel whose linkage name is `name`.
    pub fn kernel(&self, name: &str) -> Option<&KernelMetadata> {
        let by_name = self.by_name.get_or_init(|| {
            self.kernels()
                .iter()
                .enumerate()
                .map(|(index, kernel)| (kernel.name.clone(), index))
                .collect()
        });
        by_name.get(name).map(|&index| &self.kernels()[index])
    }

    /// The format strings of buffered `printf`, each with the prefix that the compiler gave it.
    pub fn printf_formats(&self) -> &[String] {
        &self.metadata.printf_formats
    }
}

fn version_of(elf: &Elf<'_>) -> Result<u8> {
    if elf.machine() != EM_AMDGPU || elf.bytes()[7] != ELFOSABI_AMDGPU_HSA {
        return Err(Error::malformed(
            "code object",
            "it is not for amdgcn-amd-amdhsa",
        ));
    }
    let version = elf.bytes()[8].saturating_add(2);
    if !(3..=6).contains(&version) {
        return Err(Error::unsupported("code object version", &version));
    }
    Ok(version)
}
