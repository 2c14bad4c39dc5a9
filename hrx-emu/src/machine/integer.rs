//! Integer formulas for one lane.

#[inline(always)]
pub(crate) fn add(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let partial = a.wrapping_add(b);
    let sum = partial.wrapping_add(carry as u32);
    (sum, (partial < a) | (sum < partial))
}

#[inline(always)]
pub(crate) fn subtract(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (
        a.wrapping_sub(b).wrapping_sub(borrow as u32),
        (a < b) | ((a == b) & borrow),
    )
}

pub(crate) fn shift_add(a: u32, by: u32, b: u32) -> (u32, bool) {
    let sum = (u64::from(a) << by) + u64::from(b);
    (sum as u32, sum >> 32 != 0)
}

#[inline(always)]
pub(crate) fn high_product(a: u32, b: u32) -> u32 {
    ((a as u64).wrapping_mul(b as u64) >> 32) as u32
}

#[inline(always)]
pub(crate) fn signed_high_product(a: i32, b: i32) -> i32 {
    ((a as i64).wrapping_mul(b as i64) >> 32) as i32
}

/// The sum, and its 65th bit.
#[inline(always)]
pub(crate) fn wide_multiply_add(a: u32, b: u32, c: u64) -> (u64, bool) {
    let sum = (a as u64).wrapping_mul(b as u64).wrapping_add(c);
    (sum, sum < c)
}

/// The sum, and its 65th bit.
#[inline(always)]
pub(crate) fn signed_wide_multiply_add(a: i32, b: i32, c: i64) -> (i64, bool) {
    let product = (a as i64).wrapping_mul(b as i64);
    let sum = product.wrapping_add(c);
    (sum, (product & c) | ((product ^ c) & sum) < 0)
}

#[inline(always)]
pub(crate) fn u24(a: u32) -> u32 {
    a & 0xff_ffff
}

#[inline(always)]
pub(crate) fn i24(a: i32) -> i32 {
    a << 8 >> 8
}

pub(crate) fn saturate(a: i64) -> i32 {
    a.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

#[inline(always)]
pub(crate) fn pack(low: u32, high: u32) -> u32 {
    low & 0xffff | high << 16
}

/// The position that a bit search found, or -1 if it ran through all `bits`.
pub(crate) fn found(position: u32, bits: u32) -> u32 {
    if position == bits { u32::MAX } else { position }
}

/// The 32 bits of `high:low` from bit `by` on.
#[inline(always)]
pub(crate) fn funnel(high: u32, low: u32, by: u32) -> u32 {
    low >> (by & 31) | high << 1 << (!by & 31)
}

/// The field whose start (under `start_mask`) and width (from bit 16) are in `place`.
pub(crate) fn field(a: u64, place: u32, start_mask: u32) -> u64 {
    a >> (place & start_mask) & !u64::MAX.unbounded_shl(place >> 16 & 127)
}

pub(crate) fn signed_field(a: i64, place: u32, start_mask: u32) -> i64 {
    match 64u32.saturating_sub(place >> 16 & 127) {
        64 => 0,
        unused => a >> (place & start_mask) << unused >> unused,
    }
}

/// Gives `to` set bits for each group of `from` bits that has any set.
pub(crate) fn regroup(a: u64, from: u32, to: u32) -> u64 {
    let set = (0..64 / from.max(to)).filter(|group| a >> (group * from) & ((1 << from) - 1) != 0);
    set.map(|group| ((1 << to) - 1) << (group * to)).sum()
}

#[inline(always)]
pub(crate) fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    #[inline(always)]
    fn byte(high: u32, low: u32, selector: u32) -> u32 {
        let plain = if selector & 4 == 0 { low } else { high } >> ((selector & 3) << 3);
        let sign =
            (if selector & 2 == 0 { low } else { high } << ((!selector & 1) << 4)) as i32 >> 31;
        let fixed = if selector == 12 { 0 } else { 255 };
        255 & if selector < 8 {
            plain
        } else if selector < 12 {
            sign as u32
        } else {
            fixed
        }
    }
    byte(high, low, selectors & 255)
        | byte(high, low, selectors >> 8 & 255) << 8
        | byte(high, low, selectors >> 16 & 255) << 16
        | byte(high, low, selectors >> 24) << 24
}

/// The mean of each pair of bytes, rounded up where `round`'s byte is odd.
pub(crate) fn average_bytes(a: u32, b: u32, round: u32) -> u32 {
    (0..32)
        .step_by(8)
        .map(|at| ((a >> at & 255) + (b >> at & 255) + (round >> at & 1)) >> 1 << at)
        .sum()
}

/// The sum of the absolute differences of `width`-bit fields. `masked` skips those where `b` is zero.
pub(crate) fn differences(a: u32, b: u32, width: usize, masked: bool) -> u32 {
    let fields = (0..32)
        .step_by(width)
        .map(|at| [a, b].map(|word| word >> at & ((1 << width) - 1)));
    fields
        .filter(|&[_, b]| !masked || b != 0)
        .map(|[a, b]| a.abs_diff(b))
        .sum()
}

/// [`differences`] at four byte positions of `a`, each added to 16 bits of `sums`.
pub(crate) fn sliding_differences(a: u64, b: u32, sums: u64, masked: bool) -> u64 {
    let sum = |at: u32| {
        ((sums >> (16 * at)) as u16)
            .wrapping_add(differences((a >> (8 * at)) as u32, b, 8, masked) as u16)
    };
    (0..4).map(|at| u64::from(sum(at)) << (16 * at)).sum()
}
