//! PTX as NVIDIA's driver needs it.

use crate::compiler::job::Job;
use crate::compiler::message::Message;
use crate::compiler::staging::Staged;
use crate::diagnostic::{Result, Severity};
use crate::dialect::lexer::tokenize;
use crate::request::target::Target;

/// Refuses a kernel whose symbol PTX cannot spell.
pub(super) fn check_symbols(job: &Job<'_>) -> Result<()> {
    let can_spell = |symbol: &str| {
        symbol
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
            && !symbol.starts_with(|c: char| c.is_ascii_digit())
    };
    match job.interface.kernels.iter().find(|kernel| !can_spell(&kernel.symbol)) {
        Some(kernel) if matches!(job.target, Target::Nvidia(_)) => Err(job.sources.error(&kernel.at.problem(format!(
            "PTX cannot spell the symbol `{}`; give it a `loom::symbol` of ASCII letters, digits and `_`",
            kernel.symbol
        )))),
        _ => Ok(()),
    }
}

/// An error for each function that `text` calls, and that neither it nor the driver defines.
pub(super) fn undefined_symbols(text: &str, staged: &Staged<'_>) -> Vec<Message> {
    let declared = text
        .lines()
        .filter(|line| line.starts_with(".extern .func"));
    let symbols = declared.filter_map(|line| line.split_whitespace().last());
    let undefined = symbols
        .map(|symbol| symbol.trim_end_matches(['(', ')']))
        .filter(|symbol| !["vprintf", "__assertfail", "malloc", "free"].contains(symbol));
    let error = |symbol: &str| {
        let is_part =
            |name: &str| name == symbol || symbol.contains(&format!("{}{name}", name.len()));
        let place = staged.files.iter().find_map(|file| {
            let tokens = tokenize(&file.text, 0);
            let call = tokens
                .windows(2)
                .rfind(|pair| pair[1].text == "(" && is_part(pair[0].text))?;
            Some((file.name.clone(), file.position(call[0].start())))
        });
        let (file, (line, column)) = place.unwrap_or_default();
        Message {
            severity: Severity::Error,
            text: format!("undefined symbol: {symbol}"),
            file,
            line,
            column,
        }
    };
    undefined.map(error).collect()
}

/// Mends `text`, and ends it with the NUL that makes it a C string.
pub(super) fn finish(text: &str) -> Vec<u8> {
    let mut mended = String::with_capacity(text.len() + 1);
    for line in text.split_inclusive('\n') {
        mended += narrowing_store(line).as_deref().unwrap_or(line);
    }
    (mended + "\0").into()
}

/// LLVM stores the low bits of a register as they are. If a float instruction wrote that register, the driver
/// converts the number instead. So the bits go through an integer instruction first.
fn narrowing_store(line: &str) -> Option<String> {
    let (operation, operands) = line
        .strip_prefix("\tst.")?
        .split_once(char::is_whitespace)?;
    let bits: u32 = operation
        .rsplit('.')
        .next()?
        .strip_prefix('b')?
        .parse()
        .ok()?;
    let (address, values) = operands.split_once("], ")?;
    let mut before = String::new();
    let mut stored = String::new();
    for (index, piece) in values
        .split_inclusive([',', '{', '}', ';', ' '])
        .enumerate()
    {
        let name = piece.trim_end_matches([',', '}', ';']);
        let width = match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "%rs" => 16,
            "%r" => 32,
            "%rd" => 64,
            _ => 0,
        };
        if width > bits {
            let mask = (1u64 << bits) - 1;
            before +=
                &format!(".reg .b{width} %low{index}; and.b{width} %low{index}, {name}, {mask}; ");
            stored += &format!("%low{index}{}", &piece[name.len()..]);
        } else {
            stored += piece;
        }
    }
    (!before.is_empty()).then(|| {
        format!(
            "\t{{ {before}st.{operation} {}], {} }}\n",
            address.trim(),
            stored.trim_end()
        )
    })
}

#[test]
fn only_a_store_that_narrows_is_changed() {
    let kept = "\tst.global.b64 \t[%rd1], %rd2;\n\tst.b8 \t[%rd1], 7;\n\tld.b8 \t%r1, [%rd1];\n";
    assert_eq!(finish(kept), format!("{kept}\0").as_bytes());
    assert_eq!(
        narrowing_store("\tst.global.b32 \t[%rd5+4], %rd34;\n").unwrap(),
        "\t{ .reg .b64 %low0; and.b64 %low0, %rd34, 4294967295; st.global.b32 [%rd5+4], %low0; }\n"
    );
    assert_eq!(
        narrowing_store("\tst.v2.b8 \t[%rd1], {1, %rs2};\n").unwrap(),
        "\t{ .reg .b16 %low3; and.b16 %low3, %rs2, 255; st.v2.b8 [%rd1], {1, %low3}; }\n"
    );
}
