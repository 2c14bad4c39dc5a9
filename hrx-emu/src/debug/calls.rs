//! The calls that the compiler inlined.

use std::ops::Range;

use hrx_object::elf::Elf;

use super::reader::each_unit;
use super::units::attribute::{CALL_FILE, CALL_LINE, LINE_TABLE, NAME, ORIGIN, SPECIFICATION};
use super::units::{Entry, Unit};

const INLINED_CALL: u64 = 0x1d;

pub(super) struct Call {
    pub function: String,
    /// The code that it became.
    pub ranges: Vec<Range<u64>>,
    /// Where it was made: the line table, a file of that, and the line.
    pub table: u64,
    pub file: u64,
    pub line: u32,
    /// The earlier call of the list that it lies in.
    pub parent: Option<usize>,
}

pub(super) fn read(elf: &Elf<'_>) -> Vec<Call> {
    let mut calls = Vec::new();
    for (start, bytes) in each_unit(elf, ".debug_info") {
        let Some(unit) = Unit::read(elf, start, bytes) else {
            continue;
        };
        // The depth and the index of each call that the current entry lies in.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for entry in &unit.entries {
            open.truncate(open.partition_point(|&(depth, _)| depth < entry.depth));
            if entry.tag == INLINED_CALL
                && let Some(call) = call(&unit, entry, open.last().map(|&(_, index)| index))
            {
                open.push((entry.depth, calls.len()));
                calls.push(call);
            }
        }
    }
    calls
}

fn call(unit: &Unit<'_>, entry: &Entry, parent: Option<usize>) -> Option<Call> {
    let follow = |entry: &Entry, attribute| {
        let index = unit
            .entries
            .binary_search_by_key(&entry.number(attribute)?, |it| it.offset);
        unit.entries.get(index.ok()?)
    };
    let name = follow(entry, ORIGIN).and_then(|origin| {
        unit.text(origin, NAME)
            .or_else(|| unit.text(follow(origin, SPECIFICATION)?, NAME))
    });
    Some(Call {
        function: name.unwrap_or_else(|| "?".into()),
        ranges: unit.ranges(entry)?,
        table: unit.entries.first()?.number(LINE_TABLE)?,
        file: entry.number(CALL_FILE)?,
        line: entry.number(CALL_LINE)? as u32,
        parent,
    })
}
