//! Turns the formula for one lane into a handler for all of them.
//!
//! Users run this crate unoptimised, so these are macros and indexed loops: a closure or an iterator would
//! cost a call per lane there.

use super::{LANE_BITS, Op, Row, Wave, simd};

/// Runs the body for each lane that is set in the mask, in order.
macro_rules! active_lanes {
    ($lane:ident in $mask:expr => $body:block) => {
        let mut remaining: u32 = $mask;
        while remaining != 0 {
            let $lane = remaining.trailing_zeros() as usize % $crate::machine::LANES;
            remaining &= remaining - 1;
            $body;
        }
    };
}
pub(crate) use active_lanes;

/// Makes [`Versions`](super::Versions) from `|a: f32, b: f32| -> f32 { a + b }`.
///
/// With `fast` in front it computes every lane and is compiled for each level; `[op]` lends the body its op.
/// A `bool` is a lane's bit of a mask.
macro_rules! lanes {
    (fast $([$op:ident])? |$($name:ident: $t:ty),*| -> $result:ty $body:block) => {
        $crate::machine::versions!(|wave, op, _| {
            $(let $op = op;)?
            $crate::machine::lanes!(@ wave, op, LEVEL, each_lane(lane), |$($name: $t),*| -> $result $body)
        })
    };
    ($([$op:ident])? |$($name:ident: $t:ty),*| -> $result:ty $body:block) => {{
        let handler: $crate::machine::Handler = |wave, op, _| {
            $(let $op = op;)?
            $crate::machine::lanes!(@ wave, op, 0, active_lanes(lane in wave.exec(op)), |$($name: $t),*| -> $result $body)
        };
        [handler; 3]
    }};
    (@ $wave:ident, $op:ident, $level:tt, $each:ident($lane:ident $($range:tt)*), |$($name:ident: $t:ty),*| -> $result:ty $body:block) => {{
        use $crate::machine::$each;
        use $crate::machine::lane::{Input, Output};
        let [$($name,)* ..] = $op.sources;
        $(let $name = <$t>::source($wave, $name as usize);)*
        let mut results = <$result>::EMPTY;
        $each!($lane $($range)* => {
            $(let $name = <$t>::lane($name, $lane);)*
            <$result>::put($body, &mut results, $lane);
        });
        <$result>::commit::<$level>(&results, $wave, $op);
        $crate::machine::Flow::Next
    }};
}
pub(crate) use lanes;

/// A lane's view of a source.
pub(crate) trait Input {
    type Source<'a>: Copy;
    fn source(wave: &Wave, index: usize) -> Self::Source<'_>;
    fn lane(source: Self::Source<'_>, lane: usize) -> Self;
}

/// A lane's result. Results are gathered before any is written, as they may replace a source.
pub(crate) trait Output {
    type Rows;
    const EMPTY: Self::Rows;
    fn put(self, rows: &mut Self::Rows, lane: usize);
    fn commit<const LEVEL: u8>(rows: &Self::Rows, wave: &mut Wave, op: &Op);
}

macro_rules! words {
    ($($t:ty: |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Input for $t {
            type Source<'a> = &'a Row;

            #[inline(always)]
            fn source(wave: &Wave, index: usize) -> &Row {
                &wave.rows[index]
            }

            #[inline(always)]
            fn lane(source: &Row, lane: usize) -> Self {
                let $bits = source.0[lane];
                $from
            }
        }

        impl Output for $t {
            type Rows = Row;
            const EMPTY: Row = Row::ZERO;

            #[inline(always)]
            fn put(self, rows: &mut Row, lane: usize) {
                let $value = self;
                rows.0[lane] = $to;
            }

            #[inline(always)]
            fn commit<const LEVEL: u8>(rows: &Row, wave: &mut Wave, op: &Op) {
                wave.write::<LEVEL>(op.result as usize, wave.exec(op), rows);
            }
        }
    )*};
}

words! {
    u32: |bits| bits, |value| value;
    i32: |bits| bits as i32, |value| value as u32;
    f32: |bits| f32::from_bits(bits), |value| value.to_bits();
}

macro_rules! pairs {
    ($($t:ty: |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Input for $t {
            type Source<'a> = (&'a Row, &'a Row);

            #[inline(always)]
            fn source(wave: &Wave, index: usize) -> (&Row, &Row) {
                (&wave.rows[index], &wave.rows[index + 1])
            }

            #[inline(always)]
            fn lane((low, high): (&Row, &Row), lane: usize) -> Self {
                let $bits = low.0[lane] as u64 | (high.0[lane] as u64) << 32;
                $from
            }
        }

        impl Output for $t {
            type Rows = [Row; 2];
            const EMPTY: [Row; 2] = [Row::ZERO; 2];

            #[inline(always)]
            fn put(self, rows: &mut [Row; 2], lane: usize) {
                let $value = self;
                let bits: u64 = $to;
                rows[0].0[lane] = bits as u32;
                rows[1].0[lane] = (bits >> 32) as u32;
            }

            #[inline(always)]
            fn commit<const LEVEL: u8>(rows: &[Row; 2], wave: &mut Wave, op: &Op) {
                let exec = wave.exec(op);
                wave.write::<LEVEL>(op.result as usize, exec, &rows[0]);
                wave.write::<LEVEL>(op.result as usize + 1, exec, &rows[1]);
            }
        }
    )*};
}

pairs! {
    u64: |bits| bits, |value| value;
    i64: |bits| bits as i64, |value| value as u64;
    f64: |bits| f64::from_bits(bits), |value| value.to_bits();
}

impl Input for bool {
    type Source<'a> = u32;

    #[inline(always)]
    fn source(wave: &Wave, index: usize) -> u32 {
        wave.scalars[index % 256]
    }

    #[inline(always)]
    fn lane(mask: u32, lane: usize) -> Self {
        mask & LANE_BITS[lane] != 0
    }
}

impl Output for bool {
    type Rows = Row;
    const EMPTY: Row = Row::ZERO;

    #[inline(always)]
    fn put(self, rows: &mut Row, lane: usize) {
        rows.0[lane] = if self { u32::MAX } else { 0 };
    }

    #[inline(always)]
    fn commit<const LEVEL: u8>(rows: &Row, wave: &mut Wave, op: &Op) {
        wave.scalars[op.mask_result as usize] = simd::signs::<LEVEL>(rows) & wave.exec(op);
    }
}

impl<T: Output> Output for (T, bool) {
    type Rows = (T::Rows, Row);
    const EMPTY: Self::Rows = (T::EMPTY, Row::ZERO);

    #[inline(always)]
    fn put(self, rows: &mut Self::Rows, lane: usize) {
        self.0.put(&mut rows.0, lane);
        self.1.put(&mut rows.1, lane);
    }

    #[inline(always)]
    fn commit<const LEVEL: u8>(rows: &Self::Rows, wave: &mut Wave, op: &Op) {
        T::commit::<LEVEL>(&rows.0, wave, op);
        bool::commit::<LEVEL>(&rows.1, wave, op);
    }
}
