//! A new file, described as pieces of the old one, so that a rewrite never holds either in memory.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::ops::Range;

use anyhow::{Result, ensure};

use crate::mapped::{Mapped, WINDOW};

#[derive(Default)]
pub(crate) struct Splice {
    pieces: Vec<Piece>,
    /// Replacements by their offset in the input. They follow the bytes wherever those are copied.
    patches: BTreeMap<u64, Vec<u8>>,
    length: u64,
}

enum Piece {
    Input(Range<u64>),
    /// These bytes, and then zeros up to the length.
    New {
        bytes: Vec<u8>,
        length: u64,
    },
}

/// Room for bytes that are known only later.
pub(super) struct Slot(usize);

impl Splice {
    /// The offset in the output at which the next piece will lie.
    pub(super) fn position(&self) -> u64 {
        self.length
    }

    pub(super) fn copy(&mut self, range: Range<u64>) -> Result<()> {
        ensure!(
            range.start <= range.end,
            "its parts overlap or are out of order"
        );
        self.length += range.end - range.start;
        self.pieces.push(Piece::Input(range));
        Ok(())
    }

    pub(super) fn append(&mut self, bytes: &[u8]) {
        let slot = self.reserve(bytes.len() as u64);
        self.fill(slot, bytes);
    }

    pub(super) fn zeros(&mut self, length: u64) {
        self.reserve(length);
    }

    /// Pads with zeros, and returns the new position.
    pub(super) fn align(&mut self, alignment: u64) -> u64 {
        self.zeros(self.length.next_multiple_of(alignment.max(1)) - self.length);
        self.length
    }

    pub(super) fn reserve(&mut self, length: u64) -> Slot {
        self.length += length;
        self.pieces.push(Piece::New {
            bytes: Vec::new(),
            length,
        });
        Slot(self.pieces.len() - 1)
    }

    pub(super) fn fill(&mut self, slot: Slot, bytes: &[u8]) {
        if let Piece::New {
            bytes: contents, ..
        } = &mut self.pieces[slot.0]
        {
            bytes.clone_into(contents);
        }
    }

    pub(super) fn patch(&mut self, input_offset: u64, bytes: &[u8]) {
        self.patches.insert(input_offset, bytes.to_vec());
    }

    pub(crate) fn write(&self, input: &Mapped, out: &mut impl Write) -> Result<()> {
        for piece in &self.pieces {
            match piece {
                Piece::Input(range) => self.write_patched(input, range, out)?,
                Piece::New { bytes, length } => {
                    io::copy(&mut bytes.chain(io::repeat(0)).take(*length), out)?;
                }
            }
        }
        Ok(out.flush()?)
    }

    fn write_patched(
        &self,
        input: &Mapped,
        range: &Range<u64>,
        out: &mut impl Write,
    ) -> Result<()> {
        ensure!(
            range.end <= input.len() as u64,
            "a part of it lies past the end of the file"
        );
        let mut at = range.start;
        for (&offset, bytes) in self.patches.range(range.clone()) {
            let end = offset + bytes.len() as u64;
            ensure!(at <= offset && end <= range.end, "its tables overlap");
            write_unchanged(input, at..offset, out)?;
            out.write_all(bytes)?;
            at = end;
        }
        write_unchanged(input, at..range.end, out)
    }
}

fn write_unchanged(input: &Mapped, range: Range<u64>, out: &mut impl Write) -> Result<()> {
    for chunk in input[range.start as usize..range.end as usize].chunks(WINDOW) {
        input.advance(chunk.len());
        out.write_all(chunk)?;
    }
    Ok(())
}
