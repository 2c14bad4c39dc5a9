//! A value for each of 32 lanes.

pub(crate) const LANES: usize = 32;

/// Each lane's bit in a mask. A table, because a shift by the lane does not vectorise everywhere.
pub(crate) const LANE_BITS: &[u32; LANES] = &{
    let mut bits = [0; LANES];
    let mut lane = 0;
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// One vector register, or half of one in a wave of 64.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [u32; LANES]);

impl Row {
    pub(crate) const ZERO: Self = Self([0; LANES]);
}

/// An indexed loop, since a closure or an iterator costs a call per lane in an unoptimised build.
macro_rules! each_lane {
    ($lane:ident => $body:block) => {
        let mut $lane = 0;
        while $lane < $crate::machine::LANES {
            $body;
            $lane += 1;
        }
    };
}
pub(crate) use each_lane;
