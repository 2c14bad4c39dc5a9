//! Integer expressions over constants and a kernel's parameters. Constant parts fold as they are built.

use std::fmt;

use super::MAX_DEPTH;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::Kind;
use crate::source::Problem;

/// The runtime takes 512 terms, and counts parentheses among them.
const MAX_TERMS: usize = 250;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expression {
    Constant(i128),
    Parameter(String),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
}

use Expression::{Binary, Choice, Constant, Parameter, Unary};

/// Loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

fn operator(text: &str) -> Option<(&'static str, usize)> {
    let text = match text {
        "and" => "&&",
        "or" => "||",
        "" | ")" | ":" | "?" => return None,
        other => other,
    };
    (0..LEVELS.len()).find_map(|level| {
        Some((
            *LEVELS[level].iter().find(|symbol| **symbol == text)?,
            level,
        ))
    })
}

fn apply(symbol: &str, a: i128, b: i128) -> Option<i128> {
    Some(match symbol {
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a.checked_mul(1 << u8::try_from(b).ok().filter(|&b| b < 127)?)?,
        ">>" => a.checked_shr(u32::try_from(b).ok()?)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        _ => (a >= b).into(),
    })
}

impl Expression {
    pub(crate) fn binary(symbol: &'static str, left: Self, right: Self) -> Self {
        let folded = match (symbol, &left, &right) {
            (_, Constant(a), Constant(b)) => apply(symbol, *a, *b),
            ("&&", Constant(0), _) => Some(0),
            ("||", Constant(a), _) if *a != 0 => Some(1),
            _ => None,
        };
        folded.map_or_else(|| Binary(symbol, Box::new([left, right])), Constant)
    }

    pub(crate) fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition {
            Constant(0) => otherwise,
            Constant(_) => then,
            _ => Choice(Box::new([condition, then, otherwise])),
        }
    }

    fn operands(&self) -> &[Self] {
        match self {
            Constant(_) | Parameter(_) => &[],
            Unary(_, operand) => std::slice::from_ref(operand),
            Binary(_, operands) => &operands[..],
            Choice(operands) => &operands[..],
        }
    }

    /// Whether each parameter in it is `allowed`.
    pub(super) fn uses_only(&self, allowed: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Parameter(name) => allowed(name),
            _ => self
                .operands()
                .iter()
                .all(|operand| operand.uses_only(allowed)),
        }
    }

    fn terms(&self) -> usize {
        1 + self.operands().iter().map(Self::terms).sum::<usize>()
    }

    /// Prints the expression, in parentheses if it binds more loosely than `context`.
    fn print(&self, f: &mut fmt::Formatter<'_>, context: usize) -> fmt::Result {
        let own = match self {
            Choice(_) => 0,
            Binary(symbol, _) => 1 + operator(symbol).map_or(0, |found| found.1),
            Constant(..0) | Unary(..) => LEVELS.len() + 1,
            _ => LEVELS.len() + 2,
        };
        f.write_str(if own < context { "(" } else { "" })?;
        match self {
            Constant(value) => write!(f, "{value}")?,
            Parameter(name) => f.write_str(name)?,
            Unary(symbol, operand) => {
                f.write_str(symbol)?;
                operand.print(f, own + 1)?;
            }
            Binary(symbol, sides) => {
                sides[0].print(f, own)?;
                write!(f, " {symbol} ")?;
                sides[1].print(f, own + 1)?;
            }
            Choice(parts) => {
                parts[0].print(f, 1)?;
                write!(f, " ? {} : {}", parts[1], parts[2])?;
            }
        }
        f.write_str(if own < context { ")" } else { "" })
    }
}

/// The form that contracts hold, which is also C++.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.print(f, 0)
    }
}

/// Gives meaning to all in an expression that is not a literal or an operator.
pub(super) trait Names<'a> {
    /// Reads the operand that starts with a name, or a cast. `None` leaves a parenthesis to the caller.
    fn operand(
        &mut self,
        cursor: &mut Cursor<'a>,
        depth: usize,
    ) -> Result<Option<Expression>, Problem>;
}

pub(super) fn parse<'a>(
    cursor: &mut Cursor<'a>,
    names: &mut dyn Names<'a>,
    depth: usize,
) -> Result<Expression, Problem> {
    let condition = binary(cursor, names, 0, depth)?;
    if !cursor.eat("?") {
        return Ok(condition);
    }
    // An arm that is not taken is not read, so a function can call itself there.
    let mut arm = |cursor: &mut Cursor<'a>, wanted: bool| match condition {
        Constant(value) if (value != 0) != wanted => Ok(skip_arm(cursor)),
        _ => parse(cursor, names, depth + 1),
    };
    let then = arm(cursor, true)?;
    if !cursor.eat(":") {
        return Err(cursor.unexpected("`:`"));
    }
    let otherwise = arm(cursor, false)?;
    bounded(Expression::choice(condition, then, otherwise), cursor)
}

fn skip_arm(cursor: &mut Cursor<'_>) -> Expression {
    let mut open = 0;
    while !cursor.rest.is_empty() && (open > 0 || cursor.peek() != ":") {
        open += i32::from(cursor.peek() == "?") - i32::from(cursor.peek() == ":");
        cursor.step();
    }
    Constant(0)
}

pub(super) fn bounded(expression: Expression, cursor: &Cursor<'_>) -> Result<Expression, Problem> {
    if expression.terms() > MAX_TERMS {
        return Err(cursor
            .at()
            .problem(format!("this expression has more than {MAX_TERMS} terms")));
    }
    Ok(expression)
}

fn binary<'a>(
    cursor: &mut Cursor<'a>,
    names: &mut dyn Names<'a>,
    least: usize,
    depth: usize,
) -> Result<Expression, Problem> {
    let mut left = unary(cursor, names, depth)?;
    loop {
        let shift = cursor.peek() == ">" && cursor.look(1) == ">";
        let next = operator(if shift { ">>" } else { cursor.peek() });
        let Some((symbol, level)) = next.filter(|next| next.1 >= least) else {
            return Ok(left);
        };
        cursor.skip(1 + usize::from(shift));
        left = bounded(
            Expression::binary(symbol, left, binary(cursor, names, level + 1, depth + 1)?),
            cursor,
        )?;
    }
}

pub(super) fn unary<'a>(
    cursor: &mut Cursor<'a>,
    names: &mut dyn Names<'a>,
    depth: usize,
) -> Result<Expression, Problem> {
    if depth > MAX_DEPTH {
        return Err(cursor.at().problem(format!(
            "this expression is nested more than {MAX_DEPTH} deep"
        )));
    }
    let Some(token) = cursor.rest.first() else {
        return Err(cursor.unexpected("an integer expression"));
    };
    let symbol = match token.text {
        "+" => "+",
        "-" => "-",
        "~" => "~",
        "!" | "not" => "!",
        _ => "",
    };
    if !symbol.is_empty() {
        cursor.skip(1);
        let mask = unsigned_mask(cursor.peek());
        return Ok(match (symbol, unary(cursor, names, depth + 1)?) {
            ("+", operand) => operand,
            ("-", Constant(value)) => Constant(value.saturating_neg() & mask),
            ("~", Constant(value)) => Constant(!value & mask),
            ("!", Constant(value)) => Constant((value == 0).into()),
            (_, operand) => Unary(symbol, Box::new(operand)),
        });
    }
    if matches!(token.kind, Kind::Number | Kind::Quoted) || matches!(token.text, "true" | "false") {
        cursor.skip(1);
        return literal(token.text).map(Constant).ok_or_else(|| {
            token
                .at
                .problem(format!("`{}` is not an integer", token.text))
        });
    }
    if let Some(operand) = names.operand(cursor, depth + 1)? {
        return Ok(operand);
    }
    let inside = cursor
        .group("(")
        .ok_or_else(|| cursor.unexpected("an integer expression"))?;
    let mut inside = cursor.within(inside);
    let value = parse(&mut inside, names, depth + 1)?;
    inside.finish().map(|()| value)
}

/// The bits that an unsigned literal has, so that `~0u` and `-1u` wrap. For anything else, all.
fn unsigned_mask(text: &str) -> i128 {
    match literal(text) {
        Some(value)
            if text.starts_with(|first: char| first.is_ascii_digit())
                && text.contains(['u', 'U']) =>
        {
            if value > u32::MAX.into() || text.contains(['l', 'L', 'z', 'Z']) {
                u64::MAX.into()
            } else {
                u32::MAX.into()
            }
        }
        _ => -1,
    }
}

fn literal(text: &str) -> Option<i128> {
    match text.as_bytes() {
        b"true" => return Some(1),
        b"false" => return Some(0),
        [b'\'', character, b'\''] => return Some((*character).into()),
        [b'\'', b'\\', b'x', .., b'\''] => {
            return i8::from_str_radix(&text[3..text.len() - 1], 16)
                .ok()
                .map(Into::into);
        }
        [b'\'', b'\\', b'0'..=b'7', .., b'\''] => {
            return i8::from_str_radix(&text[2..text.len() - 1], 8)
                .ok()
                .map(Into::into);
        }
        [b'\'', b'\\', escape, b'\''] => {
            return Some(
                b"abtnvfr"
                    .iter()
                    .zip(7..)
                    .find(|it| it.0 == escape)
                    .map_or((*escape).into(), |it| it.1),
            );
        }
        _ => {}
    }
    let digits = text.to_ascii_lowercase().replace('\'', "");
    let digits = digits.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    i128::from_str_radix(digits, radix).ok()
}
