//! The option `flags`. None that it takes names a file, since the cache's key would not cover that.

/// What the back end of an AMD target can turn on and off.
const FEATURES: [&str; 3] = ["cumode", "tgsplit", "amdgpu-precise-memory-op"];

/// Flags that clang's front end takes as its driver does.
const SWITCHES: [&str; 16] = [
    "-w",
    "-fwrapv",
    "-ffinite-math-only",
    "-fno-signed-zeros",
    "-freciprocal-math",
    "-fapprox-func",
    "-funroll-loops",
    "-fno-unroll-loops",
    "-fno-inline",
    "-fms-extensions",
    "-fgpu-approx-transcendentals",
    "-fno-hip-fp32-correctly-rounded-divide-sqrt",
    "-fconstexpr-steps=",
    "-fconstexpr-depth=",
    "-ftemplate-depth=",
    "-ffp-contract=",
];

/// Flags that the driver spells otherwise for the front end.
const RESPELLED: [(&str, &str); 2] = [
    ("-fno-strict-aliasing", "-relaxed-aliasing"),
    (
        "-fgpu-flush-denormals-to-zero",
        "-fdenormal-fp-math-f32=preserve-sign,preserve-sign",
    ),
];

/// What clang can check in a kernel with no library. A fault traps.
pub(crate) const SANITIZERS: [&str; 2] = ["array-bounds", "alignment"];

/// Flags that an option stands for.
const OPTIONS: [(&str, &str); 8] = [
    ("-D", "define"),
    ("-I", "include"),
    ("-include", "header"),
    ("-O", "opt_level"),
    ("-std", "std"),
    ("-ffast-math", "math"),
    ("-mwavefrontsize", "wavefront_size"),
    ("--offload-arch", "targets"),
];

/// One of hipcc's flags.
pub(crate) enum Flag<'a> {
    /// `-mcumode` or `-mno-cumode`.
    Feature { name: &'a str, is_on: bool },
    /// What follows `-mllvm`.
    Llvm(&'a str),
    /// The list after `-fsanitize=`.
    Sanitize(&'a str),
    /// As clang's front end spells it.
    Plain(&'a str),
}

impl<'a> Flag<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        let (name, is_on) = match text.strip_prefix("-mno-") {
            Some(name) => (name, false),
            None => (text.strip_prefix("-m").unwrap_or_default(), true),
        };
        if FEATURES.contains(&name) {
            return Ok(Self::Feature { name, is_on });
        }
        if let Some(setting) = text.strip_prefix("-mllvm").and_then(llvm_setting) {
            return Ok(Self::Llvm(setting));
        }
        if let Some((_, spelling)) = RESPELLED.iter().find(|(flag, _)| *flag == text) {
            return Ok(Self::Plain(spelling));
        }
        if let Some(list) = text.strip_prefix("-fsanitize=")
            && list.split(',').all(|name| SANITIZERS.contains(&name))
        {
            return Ok(Self::Sanitize(list));
        }
        if is_plain(text) {
            return Ok(Self::Plain(text));
        }
        Err(
            match OPTIONS.iter().find(|(flag, _)| text.starts_with(flag)) {
                Some((_, option)) => {
                    format!("in place of the flag {text:?}, use the option `{option}`")
                }
                None => format!(
                    "hrx does not take the flag {text:?}; it takes `-W...`, `-mllvm -name=number`, -m{}, -fsanitize={}, {}, {}",
                    FEATURES.join(", -m"),
                    SANITIZERS.join(","),
                    RESPELLED.map(|(flag, _)| flag).join(", "),
                    SWITCHES.join(", ")
                ),
            },
        )
    }
}

fn is_word(text: &str) -> bool {
    text.chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "-+_=".contains(letter))
}

/// ` -name=value`, where the value cannot be a path.
fn llvm_setting(rest: &str) -> Option<&str> {
    let setting = rest.strip_prefix([' ', '='])?.trim_ascii();
    (setting.starts_with('-') && is_word(setting)).then_some(setting)
}

fn is_plain(text: &str) -> bool {
    let name = text.split_inclusive('=').next().unwrap_or_default();
    is_word(text) && (text.starts_with("-W") || SWITCHES.contains(&name))
}
