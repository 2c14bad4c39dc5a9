//! The buffer that clang's buffered `printf` fills, and its text.
//!
//! The buffer starts with the bytes in use and the bytes that it has. Each message is a control word, its
//! format or the hash of one in the object's metadata, and its arguments. An argument takes eight bytes; a
//! string is copied in, and padded to a multiple of eight.

mod arguments;
mod conversion;
mod real;

use std::collections::HashMap;
use std::io::{self, Write};

use self::arguments::Arguments;
use crate::code_object::CodeObject;
use crate::elf::Elf;

const CAPACITY: u32 = 1 << 20;
/// The size of a buffer.
pub const BUFFER_BYTES: usize = EMPTY.len() + CAPACITY as usize;
/// What a buffer with no message starts with.
pub const EMPTY: [u8; 8] = ((CAPACITY as u64) << 32).to_le_bytes();
/// In the control word, whose bits from the third on are the message's size.
const FORMAT_IS_HASHED: u32 = 2;
/// The variable of `hrx/primitives.h`.
const POINTER_SYMBOL: &str = "__hrx_printf_buffer";
/// As MessagePack spells it.
const FORMATS_KEY: &[u8] = b"\xadamdhsa.printf";

/// Format strings by their hash, which is the same in every object.
#[derive(Debug, Default)]
pub struct Formats(HashMap<u64, Vec<u8>>);

impl Formats {
    /// Adds those of `object`.
    pub fn add(&mut self, object: &CodeObject<'_>) {
        for entry in object.printf_formats() {
            if let Some((hash, format)) = entry
                .strip_prefix("0:0:")
                .and_then(|rest| rest.split_once(','))
                && let Ok(hash) = u64::from_str_radix(hash, 16)
            {
                self.0.insert(hash, format.as_bytes().to_vec());
            }
        }
    }

    /// Writes the messages of `buffer` to standard output. If some may not have fitted, it says so on
    /// standard error, and blames `writer`.
    pub fn print(&self, buffer: &[u8], writer: &str) {
        let Some((header, messages)) = buffer.split_first_chunk() else {
            return;
        };
        let used = (u64::from_le_bytes(*header) as u32 as usize).min(messages.len());
        let mut rest = &messages[..used];
        let mut text = Vec::new();
        let mut longest = 0;
        while let Some(bytes) = print_next(&mut rest, self, &mut text) {
            longest = longest.max(bytes);
        }
        // `print!` would panic on a closed pipe.
        let _ = io::stdout().write_all(String::from_utf8_lossy(&text).as_bytes());
        if EMPTY.len() + used + longest > CAPACITY as usize {
            let _ = writeln!(
                io::stderr(),
                "hrx: {writer} filled the 1 MiB that one launch can print"
            );
        }
    }
}

/// Makes an object that hrx built print into the buffer at `address`, and hides its formats from the loader,
/// which then does no printing of its own. Returns false, and changes nothing, for any other object.
pub fn redirect(object: &mut [u8], address: u64) -> bool {
    let Some((pointer, key)) = find_redirection(object) else {
        return false;
    };
    object[pointer..][..8].copy_from_slice(&address.to_le_bytes());
    object[key..][..FORMATS_KEY.len()].make_ascii_uppercase();
    true
}

/// Where the file holds the pointer to the buffer, and the metadata's key for the formats.
fn find_redirection(object: &[u8]) -> Option<(usize, usize)> {
    let elf = Elf::parse(object).ok()?;
    let offset_of = |part: &[u8]| part.as_ptr().addr() - object.as_ptr().addr();
    let symbols = elf.symbols().ok()?;
    let symbol = symbols
        .iter()
        .find(|symbol| symbol.name == POINTER_SYMBOL)?;
    let section = elf.sections().get(usize::from(symbol.section))?;
    let pointer = section
        .data
        .get(symbol.value.checked_sub(section.address)? as usize..)?
        .get(..8)?;
    let key = elf
        .section_data(".note")?
        .windows(FORMATS_KEY.len())
        .find(|window| *window == FORMATS_KEY)?;
    Some((offset_of(pointer), offset_of(key)))
}

/// Returns the message's size. `None` at the end, and at a message that a fault left unfinished.
fn print_next(rest: &mut &[u8], formats: &Formats, text: &mut Vec<u8>) -> Option<usize> {
    let control = u32::from_le_bytes(*rest.first_chunk()?);
    let size = control as usize >> 2;
    let message = rest.split_off(..size)?;
    let mut arguments = Arguments(message.get(size_of_val(&control)..)?);
    let format = if control & FORMAT_IS_HASHED != 0 {
        formats.0.get(&arguments.word()?)?
    } else {
        arguments.string()?
    };
    conversion::print(format, &mut arguments, text);
    Some(size)
}
