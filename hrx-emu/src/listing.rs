//! A code object as text.

use std::collections::BTreeMap;
use std::fmt::Write;

use hrx_object::CodeObject;

use crate::debug::Sources;
use crate::fault::LoadError;
use crate::image::Image;
use crate::isa;
use crate::program::entries;

/// The kind of a symbol that names a function.
const FUNCTION: u8 = 2;

/// Lists each function of a code object in LLVM's syntax, with the address of each instruction.
///
/// # Errors
/// If the object is malformed or for another processor.
pub fn disassemble(object: &[u8]) -> Result<String, LoadError> {
    list(object, &Sources::default(), &|_| true)
}

/// As [`disassemble`], with the lines of the source, for the functions whose symbols are `wanted`.
///
/// # Errors
/// If the object is malformed or for another processor.
pub fn disassemble_with_lines(
    object: &[u8],
    wanted: &dyn Fn(&str) -> bool,
) -> Result<String, LoadError> {
    list(object, &Sources::read(object), wanted)
}

fn list(
    object: &[u8],
    sources: &Sources,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<String, LoadError> {
    let object = CodeObject::parse(object)?;
    let elf = object.elf();
    let image = Image::resident(elf, 0)?;
    let wave64: BTreeMap<_, _> = entries(&object)?
        .iter()
        .map(|it| (it.descriptor.entry, it.descriptor.shape.wave64))
        .collect();
    let symbols = elf.symbols()?.into_iter().chain(elf.dynamic_symbols()?);
    let functions: BTreeMap<_, _> = symbols
        .filter(|symbol| symbol.kind == FUNCTION)
        .map(|symbol| (symbol.value as u32, symbol))
        .collect();
    let mut text = String::new();
    for (&start, function) in functions
        .iter()
        .filter(|(_, function)| wanted(function.name))
    {
        let wave64 = wave64
            .get(&start)
            .or(wave64.values().next())
            .is_some_and(|&wave64| wave64);
        let next = functions
            .range(start..)
            .nth(1)
            .map_or(u32::MAX, |(&next, _)| next);
        let code = image.code_at(start);
        let mut size = code.len().min((next - start) as usize);
        if function.size != 0 {
            size = size.min(function.size as usize);
        }
        let _ = writeln!(text, "{}:", function.name);
        list_function(&mut text, &code[..size], start, wave64, sources);
    }
    Ok(text)
}

fn list_function(text: &mut String, code: &[u8], start: u32, wave64: bool, sources: &Sources) {
    let mut offset = 0;
    let mut last_frames = Vec::new();
    while offset + 4 <= code.len() {
        let address = start + offset as u32;
        let frames = sources.frames(address);
        if !frames.is_empty() && frames != last_frames {
            let places: Vec<_> = frames
                .iter()
                .map(|frame| format!("{}:{}", frame.file, frame.line))
                .collect();
            let _ = writeln!(text, "  ; {}", places.join(", called at "));
            last_frames = frames;
        }
        let (line, size) = match isa::decode(&code[offset..], wave64) {
            Ok(instruction) => (instruction.to_string(), instruction.size as usize),
            Err(unknown) => (unknown.to_string(), unknown.size()),
        };
        let _ = writeln!(text, "    {line:<72} // {address:#x}");
        offset += size;
    }
}
