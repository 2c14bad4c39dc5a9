//! Operations that move values between lanes, or between registers chosen at run time.

use super::each_lane;
use super::lane::active_lanes;
use super::scalar::Scalar;
use super::simd::PORTABLE;
use super::{EXEC, M0};
use super::{Flow, Group, LANES, Op, Row, Versions, Wave, simd, slot, versions};

/// A permutation of the first source's lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Dpp {
    Rows {
        control: u16,
        row_mask: u8,
        bank_mask: u8,
        bound_control: bool,
        fetch_inactive: bool,
    },
    Eights {
        selectors: u32,
        fetch_inactive: bool,
    },
}

/// Marks a lane of a pattern whose source lies outside its row.
const OUTSIDE: u8 = 0x80;

/// The lane that each lane reads, or [`OUTSIDE`].
pub(crate) type Pattern = [u8; LANES];

pub(crate) fn dpp_pattern(dpp: Dpp) -> Pattern {
    std::array::from_fn(|lane| {
        let lane = lane as u8;
        let control = match dpp {
            Dpp::Eights { selectors, .. } => {
                return lane & !7 | (selectors >> (lane % 8 * 3)) as u8 & 7;
            }
            Dpp::Rows { control, .. } => control,
        };
        let column = lane % 16;
        let amount = control as u8 & 15;
        let source = match control >> 4 {
            0x10 => column + amount,
            0x11 => column.wrapping_sub(amount),
            0x12 => column.wrapping_sub(amount) % 16,
            0x14 => column ^ if amount == 0 { 15 } else { 7 },
            0x15 => amount,
            0x16 => column ^ amount,
            _ => column & !3 | (control >> (column % 4 * 2)) as u8 & 3,
        };
        if source < 16 {
            lane & 16 | source
        } else {
            OUTSIDE
        }
    })
}

pub(crate) fn swizzle_pattern(control: u16) -> Pattern {
    let [keep, set, flip] = [0, 5, 10].map(|at| (control >> at) as u8 & 31);
    std::array::from_fn(|lane| {
        let lane = lane as u8;
        match control >> 12 {
            // The bit-reversed order of an FFT.
            0xe.. => (lane.reverse_bits() >> 3 >> keep.count_ones()) | lane & keep,
            0xc.. => {
                let turned = if flip & 1 == 0 {
                    lane + set
                } else {
                    lane.wrapping_sub(set)
                };
                (lane & keep | turned & !keep) & 31
            }
            0x8.. => lane & !3 | (control >> (lane % 4 * 2)) as u8 & 3,
            _ => (lane & keep | set) ^ flip,
        }
    })
}

/// What a shuffle does about a source lane that is inactive or outside the row.
pub(crate) mod rule {
    /// An inactive lane is read like any other.
    pub(crate) const FETCH_INACTIVE: u64 = 1;
    /// The lane gets zero. Without this it is not written.
    pub(crate) const ZERO: u64 = 2;
}

/// Shuffles `row`, and returns it with the lanes that are to be written.
#[inline(always)]
fn shuffle<const LEVEL: u8>(row: &Row, from: &Row, exec: u32, rules: u64) -> (Row, u32) {
    let readable = if rules & rule::FETCH_INACTIVE != 0 {
        u32::MAX
    } else {
        exec
    };
    let mut values = simd::shuffle::<LEVEL>(row, from);
    let mut valid = Row::ZERO;
    each_lane!(lane => {
        let source = from.0[lane];
        valid.0[lane] = if (source < LANES as u32) & (readable >> (source & 31) & 1 != 0) { u32::MAX } else { 0 };
        values.0[lane] &= valid.0[lane];
    });
    (
        values,
        if rules & rule::ZERO != 0 {
            exec
        } else {
            exec & simd::signs::<LEVEL>(&valid)
        },
    )
}

/// Shuffles the first source by the second into a temporary. The first constant holds the rules and the
/// second the lanes that may be written; those that are go to [`slot::NARROWED`].
pub(crate) const SHUFFLE: Versions = versions!(|wave, op, _| {
    let row = &wave.rows[op.sources[0] as usize];
    let from = &wave.rows[op.sources[1] as usize];
    let (values, written) = shuffle::<LEVEL>(row, from, wave.exec(op), op.constants[0]);
    wave.rows[op.result as usize] = values;
    wave.scalars[slot::NARROWED as usize] = written & op.constants[1] as u32;
    Flow::Next
});

/// Writes half a pattern: eight lanes from each of two constants, from the lane that the third names.
pub(crate) const UNPACK_PATTERN: Versions = versions!(|wave, op, _| {
    let row = &mut wave.rows[op.result as usize];
    let low = op.constants[0].to_le_bytes();
    let high = op.constants[1].to_le_bytes();
    let first = op.constants[2] as usize & 16;
    for lane in 0..8 {
        (row.0[first + lane], row.0[first + 8 + lane]) = (low[lane].into(), high[lane].into());
    }
    Flow::Next
});

/// Makes the pattern of `v_permlane16` from two scalars. The third constant flips the row.
pub(crate) const SELECT_IN_ROWS: Versions = versions!(|wave, op, _| {
    let low = wave.scalar_source(op, 0);
    let high = wave.scalar_source(op, 1);
    let mut from = Row::ZERO;
    each_lane!(lane => {
        let column = if lane & 8 == 0 { low } else { high } >> ((lane & 7) << 2) & 15;
        from.0[lane] = column | (lane as u32 ^ op.constants[2] as u32) & 16;
    });
    wave.rows[op.result as usize] = from;
    Flow::Next
});

/// `ds_bpermute`: each lane reads the lane at its byte address.
pub(crate) const PULL: Versions = versions!(|wave, op, _| {
    let mut from = wave.rows[op.sources[0] as usize];
    each_lane!(lane => { from.0[lane] = from.0[lane].wrapping_add(op.constants[0] as u32) >> 2 & 31 });
    let (values, exec) = shuffle::<LEVEL>(
        &wave.rows[op.sources[1] as usize],
        &from,
        wave.exec(op),
        rule::ZERO,
    );
    wave.write::<LEVEL>(op.result as usize, exec, &values);
    Flow::Next
});

/// `ds_permute`: each lane writes the lane at its byte address.
pub(crate) fn push(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let to = &wave.rows[usize::from(op.sources[0])];
    let values = &wave.rows[usize::from(op.sources[1])];
    let mut result = Row::ZERO;
    active_lanes!(lane in wave.exec(op) => {
        result.0[(to.0[lane].wrapping_add(op.constants[0] as u32) >> 2) as usize % LANES] = values.0[lane];
    });
    wave.write::<PORTABLE>(op.result.into(), wave.exec(op), &result);
    Flow::Next
}

/// The row and the column of a wave's `lane`. `rows` has the register's row in each half, and the third
/// constant is the last lane.
fn locate(rows: [u16; 2], lane: u32, op: &Op) -> (usize, usize) {
    let lane = (lane & op.constants[2] as u32) as usize;
    (usize::from(rows[lane / LANES % 2]), lane % LANES)
}

pub(crate) fn read_first_lane(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let exec = wave.pair(EXEC) & u64::MAX >> (63 - op.constants[2]);
    let (row, lane) = locate([op.sources[2], op.sources[3]], exec.trailing_zeros(), op);
    wave.rows[row].0[lane].write(wave, op.result);
    Flow::Next
}

pub(crate) fn read_lane(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let (row, lane) = locate(
        [op.sources[2], op.sources[3]],
        wave.scalar_source(op, 1),
        op,
    );
    wave.rows[row].0[lane].write(wave, op.result);
    Flow::Next
}

pub(crate) fn write_lane(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let (row, lane) = locate(
        [op.sources[2], op.sources[3]],
        wave.scalar_source(op, 1),
        op,
    );
    wave.rows[row].0[lane] = wave.scalar_source(op, 0);
    Flow::Next
}

/// A move with M0 added to its source if the first constant is set, and to its result if the second is.
/// The third is the row after the last register: as on the hardware, a source beyond it is some other
/// register and a result beyond it is dropped.
pub(crate) fn move_relative(wave: &mut Wave, op: &Op, _: &mut Group<'_>) -> Flow {
    let by = u64::from(wave.scalars[usize::from(M0)]);
    let row = |row: u16, relative: u64| {
        let moved = u64::from(row) + by * relative;
        (relative == 0 || moved < op.constants[2]).then_some(moved as usize)
    };
    let values = wave.rows[row(op.sources[0], op.constants[0]).unwrap_or(op.sources[0].into())];
    if let Some(result) = row(op.result, op.constants[1]) {
        wave.write::<PORTABLE>(result, wave.exec(op), &values);
    }
    Flow::Next
}
