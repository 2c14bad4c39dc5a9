//! The entries of `.debug_info`, with the few attributes that tell of inlined calls.

use std::collections::BTreeMap;
use std::ops::Range;

use hrx_object::elf::Elf;

use super::reader::Reader;

/// The codes of attributes.
pub(super) mod attribute {
    pub(in crate::debug) const NAME: u64 = 0x03;
    pub(in crate::debug) const LINE_TABLE: u64 = 0x10;
    pub(in crate::debug) const ORIGIN: u64 = 0x31;
    pub(in crate::debug) const SPECIFICATION: u64 = 0x47;
    pub(in crate::debug) const CALL_FILE: u64 = 0x58;
    pub(in crate::debug) const CALL_LINE: u64 = 0x59;
    pub(super) const LOW: u64 = 0x11;
    pub(super) const HIGH: u64 = 0x12;
    pub(super) const RANGES: u64 = 0x55;
    pub(super) const STRINGS_BASE: u64 = 0x72;
    pub(super) const ADDRESSES_BASE: u64 = 0x73;
    pub(super) const RANGES_BASE: u64 = 0x74;
}
use attribute::{ADDRESSES_BASE, HIGH, LOW, RANGES, RANGES_BASE, STRINGS_BASE};

/// More than a compiler gives one entry, or ranges one call. They bound the work that a damaged object makes.
const MOST_ATTRIBUTES: usize = 64;
const MOST_RANGES: usize = 4096;

#[derive(Clone, Copy)]
enum Value {
    Number(u64),
    /// An index into the unit's table of strings, addresses or ranges.
    Index(u64),
    /// The offset of a text in a section.
    Text(&'static str, u64),
    Other,
}

pub(super) struct Entry {
    /// In `.debug_info`.
    pub offset: u64,
    pub tag: u64,
    pub depth: usize,
    attributes: Vec<(u64, Value)>,
}

impl Entry {
    fn value(&self, attribute: u64) -> Option<Value> {
        self.attributes
            .iter()
            .find(|(code, _)| *code == attribute)
            .map(|&(_, value)| value)
    }

    pub(super) fn number(&self, attribute: u64) -> Option<u64> {
        match self.value(attribute)? {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }
}

struct Abbreviation {
    tag: u64,
    has_children: bool,
    /// Each attribute, its form, and the value if the form implies it.
    attributes: Vec<(u64, u64, u64)>,
}

fn abbreviations(mut reader: Reader<'_>) -> Option<BTreeMap<u64, Abbreviation>> {
    const IMPLICIT: u64 = 0x21;
    let mut all = BTreeMap::new();
    while let code @ 1.. = reader.unsigned()? {
        let mut entry = Abbreviation {
            tag: reader.unsigned()?,
            has_children: reader.integer(1)? != 0,
            attributes: Vec::new(),
        };
        while let (attribute @ 1.., form) = (reader.unsigned()?, reader.unsigned()?) {
            let implied = if form == IMPLICIT {
                reader.signed()? as u64
            } else {
                0
            };
            entry.attributes.push((attribute, form, implied));
        }
        if entry.attributes.len() > MOST_ATTRIBUTES {
            return None;
        }
        all.insert(code, entry);
    }
    Some(all)
}

/// A compilation unit. Its first entry describes it.
pub(super) struct Unit<'a> {
    elf: &'a Elf<'a>,
    version: u64,
    pub entries: Vec<Entry>,
}

impl<'a> Unit<'a> {
    /// Reads the unit that lies at `start`, and whose bytes after its length are `reader`.
    pub(super) fn read(elf: &'a Elf<'a>, start: u64, mut reader: Reader<'_>) -> Option<Self> {
        let end = start + 4 + reader.0.len() as u64;
        let version = reader
            .integer(2)
            .filter(|version| (4..=5).contains(version))?;
        reader.take(if version == 5 { 2 } else { 0 })?;
        let abbreviations = abbreviations(Reader::at(elf, ".debug_abbrev", reader.integer(4)?)?)?;
        reader.take(if version == 5 { 0 } else { 1 })?;
        let mut entries = Vec::new();
        let mut depth = 0usize;
        while !reader.0.is_empty() {
            let offset = end - reader.0.len() as u64;
            let code = reader.unsigned()?;
            if code == 0 {
                depth = depth.saturating_sub(1);
                continue;
            }
            let abbreviation = abbreviations.get(&code)?;
            let mut attributes = Vec::new();
            for &(attribute, form, implied) in &abbreviation.attributes {
                attributes.push((
                    attribute,
                    read_value(&mut reader, form, implied, start..end)?,
                ));
            }
            entries.push(Entry {
                offset,
                tag: abbreviation.tag,
                depth,
                attributes,
            });
            depth += usize::from(abbreviation.has_children);
        }
        Some(Self {
            elf,
            version,
            entries,
        })
    }

    /// Item `index` of the table in `section` that the unit's attribute `base` points to.
    fn item(&self, section: &str, base: u64, index: u64, size: u64) -> Option<u64> {
        let offset = self
            .entries
            .first()?
            .number(base)?
            .checked_add(index.checked_mul(size)?)?;
        Reader::at(self.elf, section, offset)?.integer(size)
    }

    pub(super) fn text(&self, entry: &Entry, attribute: u64) -> Option<String> {
        let (section, offset) = match entry.value(attribute)? {
            Value::Text(section, offset) => (section, offset),
            Value::Index(index) => (
                ".debug_str",
                self.item(".debug_str_offsets", STRINGS_BASE, index, 4)?,
            ),
            _ => return None,
        };
        Reader::at(self.elf, section, offset)?.text()
    }

    fn indexed_address(&self, index: u64) -> Option<u64> {
        self.item(".debug_addr", ADDRESSES_BASE, index, 8)
    }

    fn low(&self, entry: &Entry) -> Option<u64> {
        match entry.value(LOW)? {
            Value::Index(index) => self.indexed_address(index),
            _ => entry.number(LOW),
        }
    }

    /// The addresses of an entry's code.
    pub(super) fn ranges(&self, entry: &Entry) -> Option<Vec<Range<u64>>> {
        let offset = match entry.value(RANGES) {
            Some(Value::Index(index)) => {
                let relative = self.item(".debug_rnglists", RANGES_BASE, index, 4)?;
                self.entries
                    .first()?
                    .number(RANGES_BASE)?
                    .checked_add(relative)?
            }
            Some(_) => entry.number(RANGES)?,
            None => {
                let low = self.low(entry)?;
                let whole = low..low.checked_add(entry.number(HIGH)?)?;
                return Some(vec![whole]);
            }
        };
        let base = self.low(self.entries.first()?).unwrap_or(0);
        match self.version {
            5 => self.range_list(Reader::at(self.elf, ".debug_rnglists", offset)?, base),
            _ => range_pairs(Reader::at(self.elf, ".debug_ranges", offset)?, base),
        }
    }

    fn range_list(&self, mut list: Reader<'_>, mut base: u64) -> Option<Vec<Range<u64>>> {
        let mut ranges = Vec::new();
        for _ in 0..MOST_RANGES {
            // The kinds of `DW_RLE_`.
            match list.integer(1)? {
                1 => base = self.indexed_address(list.unsigned()?)?,
                2 => ranges.push(
                    self.indexed_address(list.unsigned()?)?
                        ..self.indexed_address(list.unsigned()?)?,
                ),
                3 => {
                    let start = self.indexed_address(list.unsigned()?)?;
                    ranges.push(start..start.checked_add(list.unsigned()?)?);
                }
                4 => ranges
                    .push(base.checked_add(list.unsigned()?)?..base.checked_add(list.unsigned()?)?),
                5 => base = list.integer(8)?,
                6 => ranges.push(list.integer(8)?..list.integer(8)?),
                7 => {
                    let start = list.integer(8)?;
                    ranges.push(start..start.checked_add(list.unsigned()?)?);
                }
                _ => break,
            }
        }
        Some(ranges)
    }
}

/// A list of DWARF 4.
fn range_pairs(mut list: Reader<'_>, mut base: u64) -> Option<Vec<Range<u64>>> {
    let mut ranges = Vec::new();
    for _ in 0..MOST_RANGES {
        match (list.integer(8)?, list.integer(8)?) {
            (0, 0) => break,
            (u64::MAX, new) => base = new,
            (start, end) => ranges.push(base.checked_add(start)?..base.checked_add(end)?),
        }
    }
    Some(ranges)
}

/// Reads a value by the code of its `DW_FORM_`. A reference becomes an offset in `.debug_info`.
fn read_value(reader: &mut Reader<'_>, form: u64, implied: u64, unit: Range<u64>) -> Option<Value> {
    let skip = |reader: &mut Reader<'_>, bytes| reader.take(bytes).map(|_| Value::Other);
    Some(match form {
        0x0b | 0x0c => Value::Number(reader.integer(1)?),
        0x05 => Value::Number(reader.integer(2)?),
        0x06 | 0x10 | 0x17 => Value::Number(reader.integer(4)?),
        0x01 | 0x07 | 0x20 => Value::Number(reader.integer(8)?),
        0x0d | 0x0f => Value::Number(reader.unsigned()?),
        0x19 | 0x21 => Value::Number(implied),
        0x11..=0x14 => Value::Number(unit.start.wrapping_add(reader.integer(1 << (form - 0x11))?)),
        0x15 => Value::Number(unit.start.wrapping_add(reader.unsigned()?)),
        0x1a | 0x1b | 0x22 | 0x23 => Value::Index(reader.unsigned()?),
        0x25..=0x2c => Value::Index(reader.integer((form - 0x25) % 4 + 1)?),
        0x0e => Value::Text(".debug_str", reader.integer(4)?),
        0x1f => Value::Text(".debug_line_str", reader.integer(4)?),
        0x08 => {
            let offset = unit.end - reader.0.len() as u64;
            reader.text()?;
            Value::Text(".debug_info", offset)
        }
        0x1e => skip(reader, 16)?,
        0x03 | 0x04 | 0x09 | 0x0a | 0x18 => {
            let length = match form {
                0x0a => reader.integer(1)?,
                0x03 => reader.integer(2)?,
                0x04 => reader.integer(4)?,
                _ => reader.unsigned()?,
            };
            skip(reader, length)?
        }
        _ => return None,
    })
}
