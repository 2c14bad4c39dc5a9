//! Whether the user has forbidden the network.

use std::{env, fs};

/// How many programs may stand between cargo and this one, such as wrappers of rustc.
const MAX_ANCESTORS: usize = 6;

/// The variable or the flag that forbids it.
pub(super) fn reason() -> Option<String> {
    let is_set = |name: &&str| {
        env::var(name).is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"))
    };
    let variable = ["HRX_OFFLINE", "CARGO_NET_OFFLINE"]
        .into_iter()
        .find(is_set);
    variable.map(String::from).or_else(cargos_flag)
}

/// Cargo tells neither a macro nor a build script of its flags. Linux shows its command line.
fn cargos_flag() -> Option<String> {
    let mut process = String::from("self");
    for _ in 0..MAX_ANCESTORS {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        process = status
            .lines()
            .find_map(|line| line.strip_prefix("PPid:"))?
            .trim()
            .into();
        let command = fs::read(format!("/proc/{process}/cmdline")).ok()?;
        let command = String::from_utf8_lossy(&command);
        let mut words = command.split('\0').take_while(|word| *word != "--");
        if words.next()?.rsplit('/').next() == Some("cargo") {
            return words
                .find(|word| ["--offline", "--frozen"].contains(word))
                .map(|flag| format!("cargo's {flag}"));
        }
    }
    None
}
