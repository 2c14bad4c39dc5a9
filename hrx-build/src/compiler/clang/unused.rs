//! Which of the slow parts of `<hip/hip_runtime.h>` a source can do without. In doubt, it needs them.

use std::collections::HashSet;

use crate::dialect::headers;
use crate::dialect::lexer::{Kind, tokenize};

/// Words of `<cmath>` that name nothing in it, and that most sources have.
const COMMON: &str = "auto bool char class const constexpr define double else float for include inline int long name \
    namespace once pragma result return short sizeof static std struct template typename unsigned using void";

/// The macros that leave those parts out, for a source made of `texts`.
pub(super) fn macros<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'static str> {
    let tokens = texts.flat_map(|text| tokenize(text, 0));
    let words: HashSet<&str> = tokens
        .filter(|token| token.kind == Kind::Name || token.text == "##")
        .map(|token| token.text)
        .collect();
    // Pasting can make any name.
    if words.contains("##") {
        return Vec::new();
    }
    let declared = tokenize(headers::text("cmath").unwrap_or_default(), 0);
    let declared = declared
        .iter()
        .filter(|token| token.kind == Kind::Name && token.text.len() > 2);
    let mut declared: HashSet<&str> = declared.map(|token| token.text).collect();
    COMMON
        .split_whitespace()
        .for_each(|word| _ = declared.remove(word));

    let is_intrinsic = |word: &str| {
        word.starts_with("__")
            && ["f", "_rn", "_rz", "_ru", "_rd"]
                .iter()
                .any(|ending| word.ends_with(ending))
    };
    let is_math = |word: &&str| {
        declared.contains(word)
            || word
                .strip_suffix('f')
                .is_some_and(|stem| declared.contains(stem))
            || is_intrinsic(word)
    };
    let is_loom = |word: &&str| {
        matches!(*word, "loom" | "enable_if" | "enable_if_t") || word.starts_with("LOOM_")
    };
    let parts = [
        ("__HRX_UNUSED_MATH__", words.iter().any(is_math)),
        ("__HRX_UNUSED_STD__", words.contains("std")),
        ("__HRX_UNUSED_LOOM__", words.iter().any(is_loom)),
    ];
    parts
        .into_iter()
        .filter(|part| !part.1)
        .map(|part| part.0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_left_out_only_if_nothing_names_it() {
        let unused = |text| {
            macros([text].into_iter())
                .join(" ")
                .replace("__HRX_UNUSED_", "")
                .replace("__", "")
        };
        let plain = "#include <hip/hip_runtime.h>\n// exp\nvoid add(const char* x, float* y, unsigned n) { if (n) y[threadIdx.x] += 1; }";
        assert_eq!(unused(plain), "MATH STD LOOM");
        for name in
            "exp expf modf modff erf abs isnan INFINITY M_PI __expf __float2int_rz fdividef __ocml_exp_f32"
                .split(' ')
        {
            assert_eq!(unused(name), "STD LOOM", "{name}");
        }
        assert_eq!(unused("loom::assume(n < 4)"), "MATH STD");
        assert_eq!(unused("std::max(a, b)"), "MATH LOOM");
        assert_eq!(unused("#define F(a) a##f"), "");
    }
}
