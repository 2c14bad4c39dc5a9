//! Settings that come from environment variables.

use std::env;

/// The limit that `HRX_EMULATOR_SIMD` puts on the host's vector instructions.
pub(crate) fn widest_level() -> Result<Option<u8>, String> {
    let level = |text: &str| {
        (0..)
            .zip(["portable", "avx2", "avx512"])
            .find(|level| level.1 == text)
    };
    Ok(variable("HRX_EMULATOR_SIMD", "portable, avx2 or avx512", level)?.map(|level| level.0))
}

/// The value of a variable, or `None` if it is unset or empty.
pub(crate) fn variable<T>(
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let value = env::var_os(name).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(None),
        text => parse(text)
            .map(Some)
            .ok_or_else(|| format!("{name} is `{text}`, but it must be {expected}")),
    }
}
