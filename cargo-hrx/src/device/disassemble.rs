//! Device code as text: by the emulator's decoder where it can, and otherwise by llvm-objdump.

use std::io::{ErrorKind, Write};
use std::process::Command;

use anyhow::{Context, Result, bail};
use hrx_object::CodeObject;

use super::code::Code;

/// Debian installs LLVM's tools under their version. Older releases lack some of our targets.
const OBJDUMP_VERSIONS: [&str; 6] = ["", "-23", "-22", "-21", "-20", "-19"];

/// Lists the functions whose symbols contain `filter`. PTX is shown whole, if it names one.
pub(crate) fn disassemble(code: &Code<'_>, filter: &str) -> Result<String> {
    match code {
        Code::Ptx(text) => Ok(if text.contains(filter) { text } else { "" }.to_owned()),
        Code::Opaque(kind) => {
            bail!("there is no disassembler for .{kind} code: take it out with --extract")
        }
        Code::Amdgpu(bytes) => {
            let object = CodeObject::parse(bytes)?;
            if hrx_emu::can_run(object.target().processor()) {
                return Ok(hrx_emu::disassemble_with_lines(bytes, &|symbol| {
                    symbol.contains(filter)
                })?);
            }
            let listing = objdump(&object)?;
            // A blank line comes before each function, whose first line has its symbol.
            let functions = listing.split_inclusive("\n\n");
            Ok(functions
                .filter(|it| {
                    it.lines()
                        .next()
                        .is_some_and(|first| first.contains(filter))
                })
                .collect())
        }
    }
}

fn objdump(object: &CodeObject<'_>) -> Result<String> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(object.elf().bytes())?;
    let mut failure = None;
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
        if !output.status.success() {
            // It may be too old for the target, where another is not.
            failure.get_or_insert(format!(
                "{program} failed: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            ));
            continue;
        }
        // Its heading names the temporary file.
        let text = String::from_utf8_lossy(&output.stdout);
        return Ok(text[text.find("Disassembly of").unwrap_or(text.len())..].to_owned());
    }
    if let Some(failure) = failure {
        bail!(failure);
    }
    bail!(
        "disassembling {} needs llvm-objdump, which is not on PATH: install LLVM",
        object.target()
    )
}
