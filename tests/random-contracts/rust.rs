//! Random Rust expressions, and a program that prints rustc's values for them.

use hrx_test_support::Random;

use crate::Case;
use crate::expression::{ATOM, Expression};
use crate::values::{Arguments, PARAMETERS, integer, number};

const COMPARISON: u8 = 3;
const CAST: u8 = 10;
const PREFIX: u8 = 11;

/// Each with its precedence, and the function that notices its overflow.
const OPERATORS: [(&str, u8, &str); 12] = [
    ("|", 4, ""),
    ("^", 5, ""),
    ("&", 6, ""),
    ("&", 6, ""),
    ("<<", 7, "shift_left"),
    (">>", 7, "checked_shr"),
    ("+", 8, "checked_add"),
    ("+", 8, "checked_add"),
    ("-", 8, "checked_sub"),
    ("*", 9, "checked_mul"),
    ("/", 9, "checked_div"),
    ("%", 9, "checked_rem"),
];

/// What an operand must have.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    /// Since nothing around it gives one.
    Type,
    /// Where it is always evaluated, so that it is no constant.
    Parameter,
}

fn any_type(random: &mut Random) -> &'static str {
    random.pick(&PARAMETERS).1
}

pub(crate) fn length(random: &mut Random, depth: usize) -> Expression {
    let ty = any_type(random);
    value(random, depth, ty, Needs::Parameter)
}

fn leaf(random: &mut Random, ty: &str, needs: Needs) -> Expression {
    if needs == Needs::Parameter || random.below(2) == 0 {
        let named: Vec<_> = PARAMETERS.iter().filter(|it| it.1 == ty).collect();
        let name = random.pick(&named).0;
        return Expression::new(name.into(), name.into(), ATOM);
    }
    let value = number(random, integer(ty), 7).abs().min(integer(ty).max());
    let digits = match random.below(6) {
        0 => format!("{value:#x}_"),
        1 => format!("{value:#b}"),
        2 => format!("0{value}"),
        _ => value.to_string(),
    };
    let is_bare = needs == Needs::Nothing && random.below(3) > 0;
    let suffix = if is_bare { "" } else { ty };
    Expression::new(digits + suffix, format!("{value}{ty}"), ATOM)
}

fn value(random: &mut Random, depth: usize, ty: &str, needs: Needs) -> Expression {
    if depth == 0 || random.below(8) == 0 {
        return leaf(random, ty, needs);
    }
    let typed = if needs == Needs::Nothing {
        Needs::Type
    } else {
        needs
    };
    match random.below(14) {
        0 => {
            let inner = value(random, depth - 1, ty, needs);
            let text = inner.within(PREFIX);
            let checked = &inner.checked;
            if integer(ty).signed && random.below(2) == 0 {
                Expression::new(
                    format!("- {text}"),
                    format!("{checked}.checked_neg()?"),
                    PREFIX,
                )
            } else {
                Expression::new(format!("!{text}"), format!("!{checked}"), PREFIX)
            }
        }
        1..=3 => {
            let from = any_type(random);
            let inner = match random.below(6) {
                0 => condition(random, depth - 1),
                _ => value(random, depth - 1, from, typed),
            };
            let text = format!("{} as {ty}", inner.within(CAST));
            Expression::new(text, format!("{} as {ty}", inner.checked), CAST)
        }
        4 => {
            let test = condition(random, depth - 1);
            let then = value(random, depth - 1, ty, needs);
            let otherwise = value(random, depth - 1, ty, Needs::Nothing);
            Expression::new(
                format!(
                    "if {} {{ {} }} else {{ {} }}",
                    test.text, then.text, otherwise.text
                ),
                format!(
                    "if {} {{ {} }} else {{ {} }}",
                    test.checked, then.checked, otherwise.checked
                ),
                0,
            )
        }
        5 => {
            let receiver = value(random, depth - 1, ty, typed);
            let method = *random.pick(&["min", "max", "div_ceil"]);
            let (method, argument) = match method {
                "div_ceil" if !integer(ty).signed => {
                    (method, value(random, depth - 1, ty, Needs::Parameter))
                }
                "div_ceil" => ("min", leaf(random, ty, Needs::Nothing)),
                _ => (method, value(random, depth - 1, ty, Needs::Nothing)),
            };
            Expression::new(
                format!("{}.{method}({})", receiver.within(ATOM), argument.text),
                format!("{}.{method}({})", receiver.checked, argument.checked),
                ATOM,
            )
        }
        _ => binary(random, depth, ty, needs),
    }
}

/// Its text before `symbol`. After `as u32`, a `<` would start generic arguments.
fn before(left: &Expression, symbol: &str, precedence: u8) -> String {
    let text = left.within(precedence);
    let ends_in_cast = text.rsplit(' ').nth(1) == Some("as") && !text.ends_with(')');
    if ends_in_cast && symbol.starts_with('<') {
        format!("({text})")
    } else {
        text
    }
}

fn binary(random: &mut Random, depth: usize, ty: &str, needs: Needs) -> Expression {
    let &(symbol, precedence, function) = random.pick(&OPERATORS);
    let is_shift = precedence == 7;
    // What is shifted takes no type from the count, or always from its surroundings.
    let left_needs = if is_shift && needs == Needs::Nothing {
        Needs::Type
    } else {
        needs
    };
    let left = value(random, depth - 1, ty, left_needs);
    let right_type = if is_shift { "u32" } else { ty };
    // A constant that is zero here, or too large a shift, would stop the build.
    let right = match symbol {
        "/" | "%" | "<<" | ">>" if random.below(2) == 0 => {
            let number = 1 + random.below(7);
            Expression::new(number.to_string(), format!("{number}{right_type}"), ATOM)
        }
        "/" | "%" | "<<" | ">>" => value(random, depth - 1, right_type, Needs::Parameter),
        _ => value(random, depth - 1, ty, Needs::Nothing),
    };
    let a = &left.checked;
    let b = &right.checked;
    let checked = match function {
        "" => format!("{a} {symbol} {b}"),
        "shift_left" => format!("shift_left!({a}, {b})"),
        _ => format!("{a}.{function}({b})?"),
    };
    let left = before(&left, symbol, precedence);
    let text = format!("{left} {symbol} {}", right.within(precedence + 1));
    Expression::new(text, checked, precedence)
}

pub(crate) fn condition(random: &mut Random, depth: usize) -> Expression {
    let choice = if depth == 0 { 9 } else { random.below(8) };
    let (symbol, precedence, left, right) = match choice {
        0 => {
            let inner = condition(random, depth - 1);
            let text = format!("!{}", inner.within(PREFIX));
            return Expression::new(text, format!("!{}", inner.checked), PREFIX);
        }
        1 | 2 => {
            let &(symbol, precedence) = random.pick(&[("||", 1), ("&&", 2), ("^", 5), ("&", 6)]);
            let [left, right] = [0; 2].map(|_| condition(random, depth - 1));
            (symbol, precedence, left, right)
        }
        _ => {
            let ty = any_type(random);
            let depth = depth.saturating_sub(1);
            let symbol = *random.pick(&["==", "!=", "<", "<=", ">", ">="]);
            let left = value(random, depth, ty, Needs::Parameter);
            (
                symbol,
                COMPARISON,
                left,
                value(random, depth, ty, Needs::Nothing),
            )
        }
    };
    let text = format!(
        "{} {symbol} {}",
        before(&left, symbol, precedence + 1),
        right.within(precedence + 1)
    );
    let checked = format!("{} {symbol} {}", left.checked, right.checked);
    Expression::new(text, checked, precedence)
}

fn parameters() -> String {
    PARAMETERS
        .map(|(name, ty, _)| format!("{name}: {ty}"))
        .join(", ")
}

/// The kernel `name`, which has each case as a length and as a condition.
pub(crate) fn kernel(name: &str, cases: &[Case]) -> String {
    let mut conditions = String::new();
    let mut buffers = String::new();
    for (index, Case { length, condition }) in cases.iter().enumerate() {
        conditions += &format!("require = case_ != {index} || {},\n", condition.within(2));
        buffers += &format!("#[len({})] y{index}: &[i32],\n", length.text);
    }
    let parameters = parameters();
    format!(
        "#[hrx::kernel({conditions})]\nfn {name}({buffers} {parameters}, case_: i32) {{ \"\" }}\n"
    )
}

/// A program that prints what `judge.h` does, if it is built with no overflow checks.
pub(crate) fn judge(expressions: &[&Expression], arguments: &[Arguments]) -> String {
    let names = PARAMETERS.map(|(name, ..)| name).join(", ");
    let types = PARAMETERS.map(|(_, ty, _)| ty).join(", ");
    let mut cases = String::new();
    for Expression { text, checked, .. } in expressions {
        cases += &format!("(|({names})| ({text}) as i128, |({names})| Some({checked} as i128)),\n");
    }
    let arguments: Vec<String> = arguments
        .iter()
        .map(|values| format!("({})", values.map(|value| value.to_string()).join(", ")))
        .collect();
    format!(
        "#![allow(warnings, arithmetic_overflow, unconditional_panic)]
        macro_rules! shift_left {{ ($value:expr, $count:expr) => {{{{
            let (value, count) = ($value, $count);
            value.checked_shl(count).filter(|shifted| shifted >> count == value)?
        }}}} }}
        type Arguments = ({types});
        static CASES: &[(fn(Arguments) -> i128, fn(Arguments) -> Option<i128>)] = &[{cases}];
        fn main() {{
            std::panic::set_hook(Box::new(|_| {{}}));
            for (plain, checked) in CASES {{
                for arguments in [{}] {{
                    match std::panic::catch_unwind(|| (plain(arguments), checked(arguments))) {{
                        Ok((value, Some(_))) => println!(\"{{value}}\"),
                        Ok((value, None)) => println!(\"{{value}}~\"),
                        Err(_) => println!(\"none\"),
                    }}
                }}
            }}
        }}",
        arguments.join(", ")
    )
}
