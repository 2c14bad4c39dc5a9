//! The tables of `.debug_line`.

use std::collections::BTreeMap;

use hrx_object::elf::Elf;

use super::reader::{Reader, each_unit};

pub(super) struct Table {
    pub files: Vec<String>,
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    pub address: u64,
    /// The file and the line from there on, or `None` where a run of code ends.
    pub place: Option<(u64, u32)>,
}

/// The tables, by their offset.
pub(super) fn read(elf: &Elf<'_>) -> BTreeMap<u64, Table> {
    let mut tables = BTreeMap::new();
    for (offset, mut unit) in each_unit(elf, ".debug_line") {
        if let Some(header) = Header::read(&mut unit, elf) {
            let mut rows = Vec::new();
            header.run(unit, &mut rows);
            tables.insert(
                offset,
                Table {
                    files: header.files,
                    rows,
                },
            );
        }
    }
    tables
}

struct Header<'a> {
    instruction_length: u64,
    line_base: i64,
    line_range: u64,
    /// How many operands each standard opcode has.
    operand_counts: &'a [u8],
    files: Vec<String>,
}

/// A path, and the index of the folder that it is in.
type Entry = (String, u64);

impl<'a> Header<'a> {
    fn read(unit: &mut Reader<'a>, elf: &Elf<'_>) -> Option<Self> {
        let version = unit
            .integer(2)
            .filter(|version| (4..=5).contains(version))?;
        unit.take(if version == 5 { 2 } else { 0 })?;
        let length = unit.integer(4)?;
        let mut header = Reader(unit.take(length)?);
        let &[
            instruction_length,
            _,
            _,
            line_base,
            line_range @ (1..),
            opcodes @ (1..),
        ] = header.take(6)?
        else {
            return None;
        };
        let operand_counts = header.take(u64::from(opcodes) - 1)?;
        let (folders, files) = match version {
            5 => (
                described_entries(&mut header, elf)?,
                described_entries(&mut header, elf)?,
            ),
            _ => (
                plain_entries(&mut header, 0)?,
                plain_entries(&mut header, 3)?,
            ),
        };
        // Folder 0 is where the compiler ran, so paths in it stay as they were written.
        let path = |(name, folder): Entry| match folders.get(folder as usize) {
            Some((prefix, _)) if folder != 0 => std::path::Path::new(prefix)
                .join(name)
                .to_string_lossy()
                .into_owned(),
            _ => name,
        };
        Some(Self {
            instruction_length: instruction_length.into(),
            line_base: (line_base as i8).into(),
            line_range: line_range.into(),
            operand_counts,
            files: files.into_iter().map(path).collect(),
        })
    }

    /// Runs the line program until it runs out. An instruction of no line takes that of the one before it.
    fn run(&self, mut program: Reader<'_>, rows: &mut Vec<Row>) -> Option<()> {
        let first_special = self.operand_counts.len() as u64 + 1;
        let mut address = 0u64;
        let mut file = 1;
        let mut line = 1i64;
        loop {
            let mut advance = 0;
            let mut is_row = false;
            let mut ends = false;
            match program.integer(1)? {
                opcode if opcode >= first_special => {
                    line = line.wrapping_add(
                        self.line_base + ((opcode - first_special) % self.line_range) as i64,
                    );
                    (advance, is_row) = ((opcode - first_special) / self.line_range, true);
                }
                0 => {
                    let length = program.unsigned()?;
                    let mut extended = Reader(program.take(length)?);
                    match extended.integer(1)? {
                        1 => (is_row, ends) = (true, true),
                        2 => address = extended.integer(length - 1)?,
                        _ => {}
                    }
                }
                1 => is_row = true,
                2 => advance = program.unsigned()?,
                3 => line = line.wrapping_add(program.signed()?),
                4 => file = program.unsigned()?,
                8 => advance = (255 - first_special) / self.line_range,
                9 => address = address.wrapping_add(program.integer(2)?),
                opcode => {
                    for _ in 0..self.operand_counts[opcode as usize - 1] {
                        program.unsigned()?;
                    }
                }
            }
            address = address.wrapping_add(advance.wrapping_mul(self.instruction_length));
            if ends {
                rows.push(Row {
                    address,
                    place: None,
                });
                (address, file, line) = (0, 1, 1);
            } else if is_row && line != 0 {
                rows.push(Row {
                    address,
                    place: Some((file, line as u32)),
                });
            }
        }
    }
}

/// A list of DWARF 4, which counts from one. Each entry has `numbers` after its path.
fn plain_entries(header: &mut Reader<'_>, numbers: usize) -> Option<Vec<Entry>> {
    let mut entries = vec![Entry::default()];
    loop {
        let path = header.text()?;
        if path.is_empty() {
            return Some(entries);
        }
        let numbers: Vec<_> = (0..numbers)
            .map(|_| header.unsigned())
            .collect::<Option<_>>()?;
        entries.push((path, numbers.first().copied().unwrap_or(0)));
    }
}

/// A list of DWARF 5, which starts by describing its fields.
fn described_entries(header: &mut Reader<'_>, elf: &Elf<'_>) -> Option<Vec<Entry>> {
    const PATH: u64 = 1;
    const FOLDER: u64 = 2;
    let fields: Vec<_> = (0..header.integer(1)?)
        .map(|_| Some((header.unsigned()?, header.unsigned()?)))
        .collect::<Option<_>>()?;
    let count = header
        .unsigned()
        .filter(|&count| count <= header.0.len() as u64)?;
    let mut entries = Vec::new();
    for _ in 0..count {
        let mut entry = Entry::default();
        for &(content, form) in &fields {
            // DW_FORM_string, strp, line_strp, udata, data1, data2, data4, data8 and data16.
            match (content, form) {
                (PATH, 0x08) => entry.0 = header.text()?,
                (PATH, 0x0e | 0x1f) => {
                    let strings = elf.section_data(if form == 0x0e {
                        ".debug_str"
                    } else {
                        ".debug_line_str"
                    })?;
                    entry.0 = Reader(strings.get(header.integer(4)? as usize..)?).text()?;
                }
                (_, 0x08) => _ = header.text()?,
                _ => {
                    let value = match form {
                        0x0f => header.unsigned()?,
                        0x0b => header.integer(1)?,
                        0x05 => header.integer(2)?,
                        0x06 | 0x0e | 0x1f => header.integer(4)?,
                        0x07 => header.integer(8)?,
                        0x1e => header.integer(16)?,
                        _ => return None,
                    };
                    entry.1 = if content == FOLDER { value } else { entry.1 };
                }
            }
        }
        entries.push(entry);
    }
    Some(entries)
}
