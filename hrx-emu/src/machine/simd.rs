//! The host's vector instructions: which it has, and the few steps that compilers do not find alone.
//!
//! A function with a `LEVEL` parameter must be inlined into a handler of that level, as [`versions`] does.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::sync::LazyLock;

use super::each_lane;
use super::{Handler, LANE_BITS, Row, half};

/// A handler compiled for each [`Level`].
pub(crate) type Versions = [Handler; 3];

pub(crate) const PORTABLE: u8 = 0;
#[cfg(target_arch = "x86_64")]
pub(crate) const AVX2: u8 = 1;
#[cfg(target_arch = "x86_64")]
pub(crate) const AVX512: u8 = 2;

/// A set of vector instructions that this host has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level(u8);

impl Level {
    /// The widest, unless `HRX_EMULATOR_SIMD` asks for less.
    pub(crate) fn best() -> Self {
        static BEST: LazyLock<u8> = LazyLock::new(|| {
            detect().min(
                crate::environment::widest_level()
                    .ok()
                    .flatten()
                    .unwrap_or(u8::MAX),
            )
        });
        Self(*BEST)
    }

    pub(crate) fn choose(self, versions: Versions) -> Handler {
        versions[usize::from(self.0)]
    }
}

fn detect() -> u8 {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("fma") && has!("f16c") && has!("bmi1") && has!("bmi2") {
            let wide = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
            return if wide { AVX512 } else { AVX2 };
        }
    }
    PORTABLE
}

/// Runs the first block on AVX-512 and the second on AVX2, and returns its value from the function.
macro_rules! on_x86 {
    ($avx512:block else $avx2:block) => {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: only a `Level` that the host has picks handlers, and rows are 128 bytes aligned to 64.
        unsafe {
            if LEVEL == AVX512 {
                return $avx512;
            }
            if LEVEL == AVX2 {
                return $avx2;
            }
        }
    };
}

/// The `index`th host vector of a row.
///
/// # Safety
/// `Vector` is one of the host's vector types, and the row holds more than `index` of them.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn part<Vector: Copy>(row: &Row, index: usize) -> Vector {
    // SAFETY: the caller's promise; any bits make a vector, and a row is aligned for the widest.
    unsafe { *(row as *const Row as *const Vector).add(index) }
}

/// Joins the host vectors that the body makes for each of the listed parts.
#[cfg(target_arch = "x86_64")]
macro_rules! join {
    ($vector:ty, $part:ident in [$($number:literal)*] => $body:expr) => {
        std::mem::transmute::<[$vector; _], Row>([$({
            let $part: usize = $number;
            $body
        }),*])
    };
}

/// The top bit of each lane.
#[inline(always)]
pub(crate) fn signs<const LEVEL: u8>(row: &Row) -> u32 {
    on_x86!({
        _mm512_movepi32_mask(part(row, 0)) as u32 | (_mm512_movepi32_mask(part(row, 1)) as u32) << 16
    } else {
        let low = _mm256_movemask_ps(part(row, 0)) | _mm256_movemask_ps(part(row, 1)) << 8;
        (low | _mm256_movemask_ps(part(row, 2)) << 16 | _mm256_movemask_ps(part(row, 3)) << 24) as u32
    });
    let mut mask = 0;
    each_lane!(lane => { mask |= (row.0[lane] as i32 >> 31) as u32 & LANE_BITS[lane] });
    mask
}

/// The half in the low bits of each lane, as an `f32`.
#[inline(always)]
pub(crate) fn widen<const LEVEL: u8>(row: &Row) -> Row {
    on_x86!({
        join!(__m512, at in [0 1] => _mm512_cvtph_ps(_mm512_cvtepi32_epi16(part(row, at))))
    } else {
        join!(__m256, at in [0 1 2 3] => {
            let low = _mm256_and_si256(part(row, at), _mm256_set1_epi32(0xffff));
            _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256::<1>(low)))
        })
    });
    let mut result = Row::ZERO;
    each_lane!(lane => { result.0[lane] = half::widen(row.0[lane]).to_bits() });
    result
}

/// Each lane's `f32`, rounded to a half.
#[inline(always)]
pub(crate) fn narrow<const LEVEL: u8>(row: &Row) -> Row {
    on_x86!({
        join!(__m512i, at in [0 1] => _mm512_cvtepu16_epi32(_mm512_cvtps_ph::<0>(part(row, at))))
    } else {
        join!(__m256i, at in [0 1 2 3] => _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<0>(part(row, at))))
    });
    let mut result = Row::ZERO;
    each_lane!(lane => { result.0[lane] = half::narrow(f32::from_bits(row.0[lane])) });
    result
}

/// `a * b + c` on `f32` lanes, rounded once.
#[inline(always)]
pub(crate) fn fma<const LEVEL: u8>(a: &Row, b: &Row, c: &Row) -> Row {
    on_x86!({
        join!(__m512, at in [0 1] => _mm512_fmadd_ps(part(a, at), part(b, at), part(c, at)))
    } else {
        join!(__m256, at in [0 1 2 3] => _mm256_fmadd_ps(part(a, at), part(b, at), part(c, at)))
    });
    let mut result = Row::ZERO;
    each_lane!(lane => {
        let a = f32::from_bits(a.0[lane]);
        let b = f32::from_bits(b.0[lane]);
        result.0[lane] = a.mul_add(b, f32::from_bits(c.0[lane])).to_bits();
    });
    result
}

/// For each lane, the lane of `row` that the low five bits of `from` name.
#[inline(always)]
pub(crate) fn shuffle<const LEVEL: u8>(row: &Row, from: &Row) -> Row {
    on_x86!({
        join!(__m512i, at in [0 1] => _mm512_permutex2var_epi32(part(row, 0), part(from, at), part(row, 1)))
    } else {
        join!(__m256, at in [0 1 2 3] => {
            let from: __m256i = part(from, at);
            let odd = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(from));
            let low = _mm256_permutevar8x32_ps(part(row, 0), from);
            let low = _mm256_blendv_ps(low, _mm256_permutevar8x32_ps(part(row, 1), from), odd);
            let high = _mm256_permutevar8x32_ps(part(row, 2), from);
            let high = _mm256_blendv_ps(high, _mm256_permutevar8x32_ps(part(row, 3), from), odd);
            _mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32::<27>(from)))
        })
    });
    let mut result = Row::ZERO;
    each_lane!(lane => { result.0[lane] = row.0[(from.0[lane] & 31) as usize] });
    result
}

/// The lanes of `row` that are not the start of their 16 plus their lane of `steps`.
#[inline(always)]
pub(crate) fn departures<const LEVEL: u8>(row: &Row, starts: [u32; 2], steps: &Row) -> u32 {
    on_x86!({
        let expected = join!(__m512i, at in [0 1] => _mm512_add_epi32(_mm512_set1_epi32(starts[at] as i32), part(steps, at)));
        _mm512_cmpneq_epi32_mask(part(row, 0), part(&expected, 0)) as u32
            | (_mm512_cmpneq_epi32_mask(part(row, 1), part(&expected, 1)) as u32) << 16
    } else {
        !signs::<LEVEL>(&join!(__m256i, at in [0 1 2 3] => {
            _mm256_cmpeq_epi32(part(row, at), _mm256_add_epi32(_mm256_set1_epi32(starts[at / 2] as i32), part(steps, at)))
        }))
    });
    let mut mask = 0;
    let starts = halves(starts[0], starts[1]);
    each_lane!(lane => {
        mask |= if row.0[lane] != starts.0[lane].wrapping_add(steps.0[lane]) { LANE_BITS[lane] } else { 0 };
    });
    mask
}

/// `chosen` in the lanes of `mask`, and `other` in the rest.
#[inline(always)]
pub(crate) fn blend<const LEVEL: u8>(mask: u32, chosen: &Row, other: &Row) -> Row {
    on_x86!({
        join!(__m512i, at in [0 1] => _mm512_mask_blend_epi32((mask >> (16 * at)) as u16, part(other, at), part(chosen, at)))
    } else {
        join!(__m256, at in [0 1 2 3] => {
            let to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
            let signs = _mm256_sllv_epi32(_mm256_set1_epi32((mask >> (8 * at)) as i32), to_sign);
            _mm256_blendv_ps(part(other, at), part(chosen, at), _mm256_castsi256_ps(signs))
        })
    });
    let mut result = *other;
    each_lane!(lane => {
        let taken = if mask & LANE_BITS[lane] != 0 { u32::MAX } else { 0 };
        result.0[lane] ^= (result.0[lane] ^ chosen.0[lane]) & taken;
    });
    result
}

/// `first` in the lower 16 lanes, and `second` in the upper.
#[inline(always)]
pub(crate) fn halves(first: u32, second: u32) -> Row {
    // SAFETY: both types are 32 words.
    unsafe { std::mem::transmute::<[[u32; 16]; 2], Row>([[first; 16], [second; 16]]) }
}
