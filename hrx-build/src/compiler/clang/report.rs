//! Reads clang's answers to an inquiry: what `__HRX_SAY` said, and the layouts of structs.
//!
//! ```text
//! __arm 2 117 1
//!          0 | struct Pair<float>
//!          0 |   float[2] values
//!            | [sizeof=8, dsize=8, align=4,
//! ```

use std::collections::{BTreeMap, HashMap};

use hrx_contract::IntegerType;

use crate::dialect::lexer::tokenize;
use crate::interface::inquiry::{Answer, MemberLayout, RecordLayout, Report};
use crate::request::number::Value;
use crate::source::Place;

/// Said after the source and its arms. A fatal error stops clang before that.
pub(super) const END: &str = "__end";

const LAYOUT_START: &str = "*** Dumping AST Record Layout\n";

pub(super) fn read(transcript: &str) -> Option<Report> {
    let mut parts = transcript.split(LAYOUT_START);
    let sayings = parts.next()?;
    sayings.lines().find(|line| *line == END)?;
    let mut report = Report::default();
    for saying in sayings.lines() {
        read_saying(saying, &mut report);
    }

    let mut parameters: HashMap<usize, BTreeMap<usize, Option<String>>> = HashMap::new();
    for (name, layout) in parts.filter_map(read_layout) {
        if let Some((question, answer)) =
            template_arguments(name, "__hrx_answer").and_then(|it| read_answer(&it))
        {
            report.answers.insert(question, answer);
        } else if let Some([question, index, ..]) =
            template_arguments(name, "__hrx_parameter").as_deref()
        {
            let spelling = layout
                .members
                .into_iter()
                .next()
                .map(|member| member.spelling);
            parameters
                .entry(question.parse().ok()?)
                .or_default()
                .insert(index.parse().ok()?, spelling);
        } else if let Some(instance) = read_instance(name) {
            report.instances.push(instance);
        } else {
            report.records.insert(name.into(), layout);
        }
    }
    for (question, by_index) in parameters {
        // An error in one parameter leaves a gap.
        if by_index.keys().copied().eq(0..by_index.len()) && by_index.values().last() == Some(&None)
        {
            report
                .signatures
                .insert(question, by_index.into_values().flatten().collect());
        }
    }
    Some(report)
}

fn read_saying(saying: &str, report: &mut Report) -> Option<()> {
    let mut words = saying.splitn(4, ' ');
    let kind = words.next()?;
    let at = Place {
        file: words.next()?.parse().ok()?,
        offset: words.next()?.parse().ok()?,
    };
    let rest = words.next().unwrap_or_default();
    if kind == "__arm" {
        report.conditions.insert(at, rest == "1");
    } else if !tokenize(rest, 0).is_empty() {
        report.attributes.entry(at).or_default().push(rest.into());
    }
    Some(())
}

fn template_arguments<'a>(name: &'a str, template: &str) -> Option<Vec<&'a str>> {
    let arguments = name
        .strip_prefix("struct ")?
        .strip_prefix(template)?
        .strip_prefix('<')?
        .strip_suffix('>')?;
    Some(arguments.split(", ").collect())
}

/// The number of the template, and its arguments as C++.
fn read_instance(name: &str) -> Option<(usize, Vec<String>)> {
    let list = name
        .strip_prefix("struct __hrx_instance<")?
        .strip_suffix('>')?;
    let list = list.replace(", struct __hrx_value<", ", struct __hrx_type<");
    let mut parts = list.split(", struct __hrx_type<");
    let number = parts.next()?.parse().ok()?;
    let as_cpp = |part: &str| {
        let argument = part.trim_end().strip_suffix('>')?.trim_end();
        Some(
            argument
                .replace("(anonymous namespace)::", "")
                .replace("_Bool", "bool"),
        )
    };
    Some((number, parts.map(as_cpp).collect::<Option<_>>()?))
}

fn read_answer(arguments: &[&str]) -> Option<(usize, Answer)> {
    let [question, is_constant, bits, ty, ..] = *arguments else {
        return None;
    };
    let bits: u64 = bits.trim_end_matches(['U', 'L']).parse().ok()?;
    let value = match (ty, integer_type(ty)) {
        _ if is_constant != "true" => None,
        ("double", _) => Some(Value::F64(f64::from_bits(bits))),
        ("float", _) => Some(Value::F32(f64::from_bits(bits) as f32)),
        (_, Some(ty)) => Some(Value::Integer(ty.wrap(bits.into())?, ty)),
        (_, None) => None,
    };
    Some((
        question.parse().ok()?,
        value.map_or(Answer::Unknown, Answer::Number),
    ))
}

fn integer_type(spelling: &str) -> Option<IntegerType> {
    let unsigned = spelling.strip_prefix("unsigned ");
    let bits = match unsigned.unwrap_or(spelling) {
        "_Bool" | "bool" => return Some(IntegerType::BOOL),
        "char" | "signed char" => 8,
        "short" => 16,
        "int" => 32,
        "long" | "long long" => 64,
        _ => return None,
    };
    Some(IntegerType::new(bits, unsigned.is_none()))
}

/// The struct's spelling, and its own members. Those of its members are indented further.
fn read_layout(text: &str) -> Option<(&str, RecordLayout)> {
    let mut lines = text.lines().filter_map(|line| line.split_once(" | "));
    let (_, name) = lines.next()?;
    let mut layout = RecordLayout::default();
    for (offset, entry) in lines {
        if let Some(sizes) = entry.strip_prefix("[sizeof=") {
            let (_, align) = sizes.split_once(" align=")?;
            layout.align = align.split([',', ']']).next()?.parse().ok()?;
            break;
        }
        if let Some(member) = entry
            .strip_prefix("  ")
            .filter(|member| !member.starts_with(' '))
        {
            layout.members.extend(read_member(offset.trim(), member));
        }
    }
    Some((name.trim_end_matches(" (empty)"), layout))
}

/// `None` for an empty base, which takes no room.
fn read_member(offset: &str, entry: &str) -> Option<MemberLayout> {
    if entry.ends_with(" (base) (empty)") {
        return None;
    }
    let entry = entry.trim_end_matches(" (empty)");
    let (spelling, name) = match entry.strip_suffix(" (base)") {
        Some(base) => (base, ""),
        None => entry.rsplit_once(' ')?,
    };
    // A bit-field's offset has its first and last bit too, as in `2:4-7`.
    let (offset, bits) = match offset.split_once(':') {
        Some((offset, bits)) => {
            let (first, last) = bits.split_once('-')?;
            (
                offset,
                Some(first.parse().ok()?..last.parse::<u64>().ok()? + 1),
            )
        }
        None => (offset, None),
    };
    // What is virtual is named in parentheses.
    let offset = offset.parse().ok().filter(|_| !name.ends_with(')'));
    Some(MemberLayout {
        name: name.into(),
        spelling: spelling.into(),
        offset,
        bits,
    })
}
