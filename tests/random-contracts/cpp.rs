//! Random C++ expressions, and clang's values for them.

use hrx_test_support::{Package, Random, run};

use crate::Case;
use crate::expression::{ATOM, Expression};
use crate::values::{Arguments, PARAMETERS, integer, number};

const PREFIX: u8 = 12;
const OPERATORS: [(&str, u8); 22] = [
    ("||", 1),
    ("&&", 2),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("&", 5),
    ("==", 6),
    ("!=", 6),
    ("<", 7),
    (">", 7),
    ("<=", 7),
    (">=", 7),
    ("<<", 8),
    (">>", 8),
    ("+", 9),
    ("+", 9),
    ("-", 9),
    ("-", 9),
    ("*", 10),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

fn parameter(random: &mut Random) -> Expression {
    let (name, ..) = random.pick(&PARAMETERS);
    Expression::new(name.to_string(), name.to_string(), ATOM)
}

fn literal(random: &mut Random) -> Expression {
    let value = number(random, integer("i64"), 7).abs().min(i64::MAX.into());
    let digits = match random.below(4) {
        0 => format!("{value:#x}"),
        1 => format!("0{value:o}"),
        _ => value.to_string(),
    };
    let text = digits + *random.pick(&["", "", "", "u", "u", "l", "ull"]);
    Expression::new(text.clone(), text, ATOM)
}

/// One that `varies` has a parameter where it is always evaluated. Others may be constant.
pub(crate) fn expression(random: &mut Random, depth: usize, varies: bool) -> Expression {
    if depth == 0 || random.below(8) == 0 {
        return if varies || random.below(2) == 0 {
            parameter(random)
        } else {
            literal(random)
        };
    }
    let first = expression(random, depth - 1, varies);
    let operand = first.within(PREFIX);
    let checked = &first.checked;
    match random.below(12) {
        0 => {
            let sign = random.pick(&["-", "~", "~", "!", "+"]);
            Expression::new(
                format!("{sign} {operand}"),
                format!("{sign}{checked}"),
                PREFIX,
            )
        }
        1 => {
            let (.., ty) = random.pick(&PARAMETERS);
            let ty = if random.below(8) == 0 { "bool" } else { ty };
            let text = match random.below(2) {
                0 => format!("({ty}){operand}"),
                _ => format!("static_cast<{ty}>({})", first.text),
            };
            Expression::new(text, format!("({ty}){checked}"), PREFIX)
        }
        2 => {
            let [then, otherwise] = [0; 2].map(|_| expression(random, depth - 1, false));
            Expression::new(
                format!("{} ? {} : {}", first.within(1), then.text, otherwise.text),
                format!("{checked} ? {} : {}", then.checked, otherwise.checked),
                0,
            )
        }
        _ => binary(random, depth, first),
    }
}

fn binary(random: &mut Random, depth: usize, left: Expression) -> Expression {
    let &(symbol, precedence) = random.pick(&OPERATORS);
    // A constant that is zero here, or too large a shift, would stop the build.
    let right = match symbol {
        "/" | "%" | "<<" | ">>" if random.below(2) == 0 => {
            let text = (1 + random.below(31)).to_string();
            Expression::new(text.clone(), text, ATOM)
        }
        "/" | "%" | "<<" | ">>" => expression(random, depth - 1, true),
        _ => expression(random, depth - 1, false),
    };
    let checked = match symbol {
        "<<" => format!("shift_left({}, {})", left.checked, right.checked),
        _ => format!("{} {symbol} {}", left.checked, right.checked),
    };
    let left = left.within(precedence);
    let right = right.within(precedence + 1);
    Expression::new(format!("{left} {symbol} {right}"), checked, precedence)
}

fn parameters() -> String {
    PARAMETERS
        .map(|(name, _, ty)| format!("{ty} {name}"))
        .join(", ")
}

/// The kernel `name`, which has each case as a length and as a condition.
pub(crate) fn kernel(name: &str, cases: &[Case]) -> String {
    let mut conditions = String::new();
    let mut buffers = String::new();
    for (index, Case { length, condition }) in cases.iter().enumerate() {
        conditions += &format!(
            "[[hrx::require(case_ != {index} || {})]]\n",
            condition.within(2)
        );
        buffers += &format!("[[hrx::len({})]] int* y{index},\n", length.text);
    }
    format!(
        "hrx::prelude::kernel! {{ r#\"#pragma clang diagnostic ignored \"-Weverything\"\n\
         [[loom::kernel]] {conditions} void {name}({buffers} {}, int case_) {{}}\"# }}\n",
        parameters()
    )
}

/// A line for each expression and each set of arguments, as `judge.h` prints it.
pub(crate) fn judge(
    package: &Package,
    clang: &std::path::Path,
    expressions: &[&Expression],
    arguments: &[Arguments],
) -> String {
    let mut source = format!("#define PARAMETERS {}\n", parameters());
    source += include_str!("judge.h");
    source += "const Case cases[] = {\n";
    for Expression { text, checked, .. } in expressions {
        source += &format!("CASE(({text}), ({checked})),\n");
    }
    source += "};\nint main() { for (auto each : cases) {\n";
    for values in arguments {
        let values = values.map(|value| format!("exactly({}ul)", value as u64));
        source += &format!("judge(each, {});\n", values.join(", "));
    }
    package.write("judge.cpp", source + "} }\n");
    let flags = "-std=c++20 -Wno-everything -O0 -fsanitize=integer -fsanitize-minimal-runtime -fno-sanitize-link-runtime \
                 -fsanitize-undefined-ignore-overflow-pattern=none judge.cpp -o judge";
    run(package.command(clang).args(flags.split_whitespace()));
    run(&mut package.command(package.root.join("judge")))
}
