//! Expressions. None has a side effect, so the order of evaluation does not matter.

use super::Generator;
use super::types::Type::{self, *};
use super::types::{U32, U64};

// In a pattern, `$` is an operand of the result's type and `#` a `u32`.
// `T` is the type, `W` the one in which it wraps, and `@` one less than its bits.
const INTEGER: &[&str] = &[
    "W($) + W($)",
    "W($) + W($) + W($)",
    "W($) - W($)",
    "W($) * W($)",
    "W($) * W($) + W($)",
    "-W($)",
    "~$",
    "$ & $",
    "$ | $",
    "$ ^ $",
    "($ & $) | $",
    "W($) << (# & @)",
    "(W($) << (# & @)) + W($)",
    "$ >> (# & @)",
    "($ >> (# & @)) & ((1u << (# & 15)) - 1)",
    "($ >> 3) & 63",
    "quotient($, $)",
    "modulo($, $)",
    "$ / 7",
    "$ % 100",
    "least($, $)",
    "greatest($, $)",
    "least(greatest($, $), $)",
    "greatest(least($, T(100)), T(5))",
    "blend($, $, $)",
    "sum_overflows($, $)",
    "product_overflows($, $)",
    "sum_saturated($, $)",
    "difference_saturated($, $)",
    "__builtin_popcountg(W($))",
    "__builtin_clzg(W($), 99)",
    "__builtin_ctzg(W($), 99)",
];

const WORD: &[&str] = &[
    "(# & 0xffffff) * (# & 0xffffff) + #",
    "u32(i64(i32(# << 8) >> 8) * (i32(# << 8) >> 8))",
    "u64(#) * # >> 32",
    "i64(i32(#)) * i32(#) >> 32",
    "__builtin_rotateleft32(#, #)",
    "(u64(#) << 32 | #) >> (# & 31)",
    "__builtin_bswap32(#)",
    "__builtin_bitreverse32(#)",
    "(# & 0xff00) | (# >> 24) | (# << 16)",
    "TABLE[# % 8]",
    "pack(unpack<u16>(#) + unpack<u16>(#))",
    "pack(unpack<u16>(#) * unpack<u16>(#) - unpack<u16>(#).yx)",
    "pack(unpack<u16>(#) << (unpack<u16>(#) & 15))",
    "pack(unpack<i16>(#) >> (unpack<i16>(#) & 15))",
    "pack(__builtin_elementwise_max(unpack<i16>(#), unpack<i16>(#).yy))",
    "pack(__builtin_elementwise_min(unpack<u16>(#), unpack<u16>(#)))",
    "pack(__builtin_elementwise_add_sat(unpack<i16>(#), unpack<i16>(#)))",
    "pack(__builtin_elementwise_sub_sat(unpack<u16>(#), unpack<u16>(#)))",
    "pack_halves(halves(#) - halves(#).yx)",
    "pack_halves(-halves(#) * halves(#).xx)",
];

const FLOAT: &[&str] = &[
    "$ + $",
    "$ - $",
    "$ * $",
    "$ * T(0.5)",
    "T($ * $) + $",
    "$ / $",
    "-$",
    "fused($, $, $)",
    "fused(T(-$), $, __builtin_elementwise_abs($))",
    "smaller($, $)",
    "larger($, $)",
    "smaller(larger($, $), $)",
    "smaller(larger($, T(0)), T(1))",
    "with_sign($, $)",
    "__builtin_elementwise_abs($)",
    "__builtin_elementwise_sqrt(__builtin_elementwise_abs($))",
    "__builtin_elementwise_floor($)",
    "__builtin_elementwise_ceil($)",
    "__builtin_elementwise_trunc($)",
    "__builtin_elementwise_rint($)",
    "__builtin_elementwise_round($)",
];

const COMPARISONS: &[&str] = &[
    "$ < $",
    "$ <= $",
    "$ > $",
    "$ >= $",
    "$ == $",
    "$ != $",
    "!($ < $)",
    "!($ >= $)",
];
const CLASSES: &[&str] = &[
    "__builtin_isnan($)",
    "__builtin_isfinite($)",
    "__builtin_isnormal($)",
];

impl Generator {
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(ty);
        }
        let depth = depth - 1;
        let body = match self.random.below(16) {
            0 => return self.leaf(ty),
            1..=3 => self.conversion(ty, depth),
            4 => {
                let condition = self.condition(depth);
                format!("{condition} ? {}", self.fill("$ : $", ty, depth))
            }
            5..=8 if ty.bits() == 32 && !matches!(ty, Float(_)) => self.any_of(WORD, ty, depth),
            5 if ty == Float(32) => self.fill("__builtin_ldexpf($, i32(# % 64) - 40)", ty, depth),
            5 if ty == Float(64) => self.fill("__builtin_ldexp($, i32(# % 64) - 40)", ty, depth),
            5 if ty.bits() == 64 => self.fill("u64(#) * # + $", ty, depth),
            _ => self.any_of(if let Float(_) = ty { FLOAT } else { INTEGER }, ty, depth),
        };
        format!("{ty}({body})")
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        let body = match self.random.below(10) {
            0 | 1 if depth > 0 => {
                let joint = *self.random.pick(&["&&", "||", "!="]);
                format!(
                    "{} {joint} {}",
                    self.condition(depth - 1),
                    self.condition(depth - 1)
                )
            }
            2 | 3 => self.fill("(# >> 2 & 3) != 0", ty, depth),
            4 if matches!(ty, Float(_)) => self.any_of(CLASSES, ty, depth),
            _ => self.any_of(COMPARISONS, ty, depth),
        };
        format!("({body})")
    }

    fn any_of(&mut self, patterns: &[&str], ty: Type, depth: u32) -> String {
        let pattern = *self.random.pick(patterns);
        self.fill(pattern, ty, depth)
    }

    pub(super) fn fill(&mut self, pattern: &str, ty: Type, depth: u32) -> String {
        let pattern = pattern
            .replace("T(", &format!("{ty}("))
            .replace("W(", &format!("{}(", ty.wrapping()));
        let parts = pattern.chars().map(|symbol| {
            let depth = depth.saturating_sub(self.random.below(2) as u32);
            match symbol {
                '$' => self.expression(ty, depth),
                '#' => self.expression(U32, depth),
                '@' => (ty.bits() - 1).to_string(),
                other => other.into(),
            }
        });
        parts.collect()
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> String {
        let from = self.any_type();
        let value = self.expression(from, depth);
        match (from, ty) {
            (Float(_), Float(_)) => value,
            (Float(_), _) if self.random.below(3) == 0 => from.observe(&value),
            (Float(_), Signed(bits)) => {
                format!("truncate<{ty}>({value}, -0x1p{0}f, 0x1p{0}f)", bits - 1)
            }
            (Float(_), Unsigned(bits)) => format!("truncate<{ty}>({value}, -1.0f, 0x1p{bits}f)"),
            (_, Float(bits)) if self.random.below(4) == 0 => {
                format!("from_bits<{ty}>(u{bits}({value}))")
            }
            _ => value,
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let visible = self
            .values
            .iter()
            .filter(|value| value.uniform || !self.uniform_only);
        let (same, other): (Vec<_>, Vec<_>) = visible.cloned().partition(|value| value.ty == ty);
        let integers: Vec<_> = other
            .into_iter()
            .filter(|value| !matches!(value.ty, Float(_)))
            .collect();
        match self.random.below(10) {
            0 | 1 => self.constant(ty),
            2 => {
                let index = self.leaf(U32);
                match ty {
                    Float(bits) => format!("from_bits<{ty}>(load<u{bits}>(input, {index}))"),
                    _ => format!("load<{ty}>(input, {index})"),
                }
            }
            3..=8 if !same.is_empty() => self.random.pick(&same).text.clone(),
            _ if integers.is_empty() => self.constant(ty),
            _ if matches!(ty, Float(_)) => {
                format!(
                    "{ty}({ty}(i8({})) * {ty}(0.37))",
                    self.random.pick(&integers).text
                )
            }
            _ => format!("{ty}({})", self.random.pick(&integers).text),
        }
    }

    /// Often one that the hardware has inline, or one at the edge of a range.
    fn constant(&mut self, ty: Type) -> String {
        let bits = self.random.bits();
        let edge = 1u64 << (bits % u64::from(ty.bits()));
        match ty {
            Float(_) if bits.is_multiple_of(2) => {
                format!(
                    "{ty}({:?})",
                    self.random.pick(&[0.5, 1.0, -1.0, 2.0, -4.0, -0.0])
                )
            }
            Float(_) => format!("{ty}({:?})", self.random.signed_unit() * 20.0),
            _ => {
                let value = *self.random.pick(&[
                    bits % 66,
                    (bits % 18).wrapping_neg(),
                    edge,
                    edge - 1,
                    bits,
                ]);
                format!("{ty}({U64}({value:#x}))")
            }
        }
    }
}
