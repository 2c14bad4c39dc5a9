//! From an instruction's address to the source, through the DWARF 4 or 5 that line tables come with.

mod calls;
mod lines;
mod reader;
mod units;

use std::collections::BTreeMap;

use hrx_object::elf::Elf;

use self::calls::Call;
use self::lines::Table;

/// The file in which hrx's build wraps each kernel in an entry point. Users never see it.
const ENTRY_POINTS: &str = "hrx-entries.cpp";

/// A line of the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Frame {
    pub file: String,
    pub line: u32,
    /// The function that it is in, if that was inlined into the next frame.
    pub inlined: Option<String>,
}

/// What an object says of its source. Whatever is missing or damaged is left out.
#[derive(Default)]
pub(crate) struct Sources {
    /// By their offset in `.debug_line`.
    tables: BTreeMap<u64, Table>,
    /// The table, file and line from each address on.
    rows: BTreeMap<u64, Option<(u64, u64, u32)>>,
    calls: Vec<Call>,
    /// The innermost call from each address on.
    innermost: BTreeMap<u64, Option<usize>>,
}

impl Sources {
    pub(crate) fn read(object: &[u8]) -> Self {
        let mut sources = Self::default();
        let Ok(elf) = Elf::parse(object) else {
            return sources;
        };
        sources.tables = lines::read(&elf);
        for (&offset, table) in &sources.tables {
            for row in &table.rows {
                match row.place {
                    Some((file, line)) => {
                        _ = sources.rows.insert(row.address, Some((offset, file, line)))
                    }
                    None => _ = sources.rows.entry(row.address).or_default(),
                }
            }
        }
        sources.calls = calls::read(&elf);
        // A call comes after the one that it lies in, and so covers it.
        for (index, call) in sources.calls.iter().enumerate() {
            for range in call.ranges.iter().filter(|range| !range.is_empty()) {
                let after = at(&sources.innermost, range.end);
                sources.innermost.insert(range.end, after);
                sources.innermost.insert(range.start, Some(index));
            }
        }
        sources
    }

    /// The line of the instruction at `address`, then that of each inlined call that leads to it.
    pub(crate) fn frames(&self, address: u32) -> Vec<Frame> {
        let frame = |table: u64, file: u64, line: u32| {
            let file = self.tables.get(&table)?.files.get(file as usize)?;
            let file = file.trim_start_matches("./");
            (file != ENTRY_POINTS).then(|| Frame {
                file: file.into(),
                line,
                inlined: None,
            })
        };
        let mut frames: Vec<_> = at(&self.rows, address.into())
            .and_then(|(table, file, line)| frame(table, file, line))
            .into_iter()
            .collect();
        let mut next = at(&self.innermost, address.into());
        while let (Some(index), Some(inner)) = (next, frames.last_mut()) {
            let call = &self.calls[index];
            let Some(caller) = frame(call.table, call.file, call.line) else {
                break;
            };

            inner.inlined = Some(call.function.clone());
            frames.push(caller);
            next = call.parent;
        }
        frames
    }
}

/// The value that holds at `address`.
fn at<T: Copy>(changes: &BTreeMap<u64, Option<T>>, address: u64) -> Option<T> {
    *changes.range(..=address).next_back()?.1
}
