//! The registers of one wave.

use super::{LANES, Op, Row, simd};

/// The numbers of the scalar registers that have names.
pub(crate) const VCC: u8 = 106;
pub(crate) const NULL: u8 = 124;
pub(crate) const M0: u8 = 125;
pub(crate) const EXEC: u8 = 126;
pub(crate) const SCC: u8 = 253;

/// The scalar slots beyond the machine's own registers.
pub(crate) mod slot {
    /// Four slots that stay zero.
    pub(crate) const ZERO: u8 = 128;
    /// The mask of an op that ignores EXEC.
    pub(crate) const ALL: u8 = 132;
    /// Sixteen slots for results that nobody wants.
    pub(crate) const SINK: u8 = 136;
    /// The lanes that DPP or a buffer's range leaves active.
    pub(crate) const NARROWED: u8 = 152;
    /// The first half's mask result, until the second half has read its sources.
    pub(crate) const PENDING: u8 = 153;
    /// A pair: the address of an indirect jump.
    pub(crate) const TARGET: u8 = 154;
    /// The MODE register.
    pub(crate) const MODE: u8 = 156;
}

pub(crate) struct Wave {
    pub scalars: [u32; 256],
    /// Temporaries, then the registers of each half, then constants.
    pub rows: Box<[Row]>,
    /// The private memory of every lane, one after another.
    pub scratch: Box<[u8]>,
    pub scratch_per_lane: u32,
    /// The workgroup-wide number of its first lane.
    pub first_thread: u32,
    /// How often it has read global memory past its caches, as a wave that waits for another does.
    pub polls: u32,
    /// How often it may have changed memory that other waves can read.
    pub writes: u32,
    /// How often that was global memory.
    pub global_writes: u32,
    /// How many instructions it has begun. Only observed code counts them.
    pub steps: u64,
    /// A bit for each observer that asks to see every instruction.
    pub watchers: u8,
}

impl Wave {
    /// A wave of `lanes` with `registers` rows of zeros, and then `constants`.
    pub(crate) fn new(
        registers: u16,
        constants: &[Row],
        lanes: u32,
        scratch_per_lane: u32,
    ) -> Box<Self> {
        let mut rows = Vec::with_capacity(usize::from(registers) + constants.len());
        rows.resize(registers.into(), Row::ZERO);
        rows.extend_from_slice(constants);
        let mut scalars = [0; 256];
        scalars[usize::from(slot::ALL)] = u32::MAX;
        Box::new(Self {
            scalars,
            rows: rows.into(),
            scratch: vec![0; (scratch_per_lane * lanes) as usize].into(),
            scratch_per_lane,
            first_thread: 0,
            polls: 0,
            writes: 0,
            global_writes: 0,
            steps: 0,
            watchers: 0,
        })
    }

    #[inline(always)]
    pub(crate) fn exec(&self, op: &Op) -> u32 {
        self.scalars[op.exec as usize]
    }

    #[inline(always)]
    pub(crate) fn scalar_source(&self, op: &Op, position: usize) -> u32 {
        self.scalars[op.sources[position] as u8 as usize] | op.constants[position] as u32
    }

    #[inline(always)]
    pub(crate) fn pair(&self, first: u8) -> u64 {
        self.scalars[first as usize] as u64
            | (self.scalars[first.wrapping_add(1) as usize] as u64) << 32
    }

    #[inline(always)]
    pub(crate) fn set_scc(&mut self, value: bool) {
        self.scalars[SCC as usize] = value as u32;
    }

    /// The workgroup-wide number of its first active lane.
    pub(crate) fn first_active(&self) -> u32 {
        self.first_thread + self.pair(EXEC).trailing_zeros() % 64
    }

    /// The workgroup-wide number of one of `op`'s lanes.
    pub(crate) fn thread(&self, op: &Op, lane: usize) -> u32 {
        self.first_thread + u32::from(op.half) * LANES as u32 + lane as u32
    }

    /// Writes the lanes of `values` that are set in `mask`.
    #[inline(always)]
    pub(crate) fn write<const LEVEL: u8>(&mut self, row: usize, mask: u32, values: &Row) {
        let row = &mut self.rows[row];
        if mask == u32::MAX {
            *row = *values;
        } else {
            *row = simd::blend::<LEVEL>(mask, values, row);
        }
    }
}
