//! Which bytes of a wave's private memory have been written, and which hold a doubt.

use std::collections::BTreeMap;

use super::doubts::Doubt;

#[derive(Default)]
pub(super) struct Private {
    /// For each byte, the lanes that have written it. It grows as far as they reach.
    written: Vec<u64>,
    /// By offset and lane. The flips are in the low eight bits.
    pub doubts: BTreeMap<(u64, usize), Doubt>,
}

impl Private {
    pub(super) fn clear(&mut self) {
        self.written.clear();
        self.doubts.clear();
    }

    pub(super) fn write(&mut self, offset: u64, bytes: u8, lanes: u64) {
        let start = offset as usize;
        let end = start + usize::from(bytes);
        if self.written.len() < end {
            self.written.resize(end, 0);
        }
        for written in &mut self.written[start..end] {
            *written |= lanes;
        }
    }

    /// A bit for each of these bytes that one of the lanes has not written.
    pub(super) fn unwritten(&self, offset: u64, bytes: u8, lanes: u64) -> u32 {
        let mut mask = 0;
        for byte in 0..usize::from(bytes) {
            let written = self
                .written
                .get(offset as usize + byte)
                .copied()
                .unwrap_or(0);
            mask |= u32::from(lanes & !written != 0) << byte;
        }
        mask
    }
}
