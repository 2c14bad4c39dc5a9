//! The parameters that every random contract may name, and their values.

use hrx_contract::IntegerType;
use hrx_test_support::Random;

/// Each name, with its type in Rust and in C++.
pub(crate) const PARAMETERS: [(&str, &str, &str); 10] = [
    ("a", "u32", "unsigned"),
    ("b", "u32", "unsigned"),
    ("c", "i32", "int"),
    ("d", "i32", "int"),
    ("e", "u64", "unsigned long"),
    ("f", "i64", "long"),
    ("g", "u8", "unsigned char"),
    ("h", "i8", "signed char"),
    ("i", "u16", "unsigned short"),
    ("j", "i16", "short"),
];

pub(crate) type Arguments = [i128; PARAMETERS.len()];

pub(crate) fn integer(rust: &str) -> IntegerType {
    IntegerType::from_name(rust).unwrap()
}

/// Mostly small, so that many expressions do not overflow, and otherwise near an edge.
pub(crate) fn number(random: &mut Random, ty: IntegerType, small_in_ten: usize) -> i128 {
    if random.below(10) < small_in_ten {
        return random.below(40) as i128;
    }
    let edge = match random.below(4) {
        0 => 0,
        1 => ty.max(),
        2 => 1 << random.below(ty.bits as usize),
        _ => random.bits().into(),
    };
    ty.wrap(edge + random.below(5) as i128 - 2).unwrap()
}

/// Ten sets, from all small to none.
pub(crate) fn arguments(random: &mut Random) -> Vec<Arguments> {
    (1..=10)
        .rev()
        .map(|small| PARAMETERS.map(|(_, rust, _)| number(random, integer(rust), small)))
        .collect()
}
