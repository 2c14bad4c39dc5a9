//! The kinds of device code, and what each says about itself.

use anyhow::{Result, bail, ensure};
use hrx_object::{CodeObject, Target};

const UNKNOWN: &str = "bin";

pub(crate) enum Code<'a> {
    Amdgpu(&'a [u8]),
    Ptx(&'a str),
    /// Code that we carry but do not read, with the extension that its files have.
    Opaque(&'static str),
}

impl<'a> Code<'a> {
    /// Tells the kind of `bytes`, which their container says are for `target`.
    pub(crate) fn classify(target: &str, bytes: &'a [u8]) -> Self {
        match bytes {
            [b'B', b'C', 0xc0, 0xde, ..] => Self::Opaque("bc"),
            [0x03, 0x02, 0x23, 0x07, ..] => Self::Opaque("spv"),
            [0x7f, b'E', b'L', b'F', ..] if target.starts_with("sm_") && !is_code_object(bytes) => {
                Self::Opaque("cubin")
            }
            _ if target.starts_with("sm_") => match str::from_utf8(bytes) {
                Ok(text) => Self::Ptx(text.trim_end_matches('\0')),
                Err(_) => Self::Opaque(UNKNOWN),
            },
            [0x7f, b'E', b'L', b'F', ..] => Self::Amdgpu(bytes),
            _ => Self::Opaque(UNKNOWN),
        }
    }

    pub(crate) fn extension(&self) -> &'static str {
        match self {
            Self::Amdgpu(_) => "hsaco",
            Self::Ptx(_) => "ptx",
            Self::Opaque(extension) => extension,
        }
    }

    /// Checks that a loader that asks for `stated` can use this code.
    pub(crate) fn check_target(&self, stated: &str) -> Result<()> {
        match self {
            Self::Amdgpu(bytes) => {
                let actual = CodeObject::target_of(bytes)?;
                let suits = match stated.parse::<Target>() {
                    Ok(stated) => {
                        actual.processor() == stated.processor()
                            && actual.compatibility(&stated).is_some()
                    }
                    Err(_) => actual.to_string() == stated,
                };
                ensure!(suits, "it is a code object for {actual}");
            }
            Self::Ptx(text) => match ptx_operands(text, ".target").next() {
                Some(actual) => ensure!(actual == stated, "it is PTX for {actual}"),
                None => bail!("it is not PTX: there is no .target"),
            },
            Self::Opaque(UNKNOWN) => bail!("it is not device code"),
            Self::Opaque(kind) => {
                ensure!(
                    !stated.starts_with("gfx"),
                    "it is a .{kind} file, not a code object"
                )
            }
        }
        Ok(())
    }
}

pub(crate) fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
        && bytes.get(18..20) == Some(&object::elf::EM_AMDGPU.to_le_bytes())
}

/// The word after each use of `directive`.
pub(crate) fn ptx_operands<'a>(text: &'a str, directive: &str) -> impl Iterator<Item = &'a str> {
    let code = text.lines().filter_map(|line| line.split("//").next());
    let words = code
        .flat_map(|line| line.split([' ', '\t', ',', '(']))
        .filter(|word| !word.is_empty());
    words
        .clone()
        .zip(words.skip(1))
        .filter_map(move |(word, next)| (word == directive).then_some(next))
}
