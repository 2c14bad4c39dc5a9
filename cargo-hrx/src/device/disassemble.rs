//! Device code as text: by the emulator's decoder where it can, and otherwise by llvm-objdump.

use std::io::{ErrorKind, Write};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use hrx_object::CodeObject;

use super::code::Code;

/// Debian installs LLVM's tools under their version. Older releases lack some of our targets.
const OBJDUMP_VERSIONS: [&str; 6] = ["", "-23", "-22", "-21", "-20", "-19"];

pub(crate) fn disassemble(code: &Code<'_>) -> Result<String> {
    match code {
        Code::Ptx(text) => Ok((*text).to_owned()),
        Code::Opaque(kind) => {
            bail!("there is no disassembler for .{kind} code: take it out with --extract")
        }
        Code::Amdgpu(bytes) => objdump(&CodeObject::parse(bytes)?),
    }
}

fn objdump(object: &CodeObject<'_>) -> Result<String> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(object.elf().bytes())?;
    for version in OBJDUMP_VERSIONS {
        let program = format!("llvm-objdump{version}");
        let output = match Command::new(&program)
            .arg("--disassemble")
            .arg(file.path())
            .output()
        {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            output => output.with_context(|| format!("cannot run {program}"))?,
        };
        ensure!(
            output.status.success(),
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        // Its heading names the temporary file.
        let text = String::from_utf8_lossy(&output.stdout);
        return Ok(text[text.find("Disassembly of").unwrap_or(text.len())..].to_owned());
    }
    bail!(
        "disassembling {} needs llvm-objdump, which is not on PATH: install LLVM",
        object.target()
    )
}
