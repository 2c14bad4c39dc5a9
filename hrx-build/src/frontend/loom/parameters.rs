//! A kernel's arguments as Rust's types: those of the source, or those of a Rust signature that fits it.

use std::collections::HashSet;

use hrx_contract::IntegerType;
use hrx_contract::expression::{BinaryOperator, Expression};

use super::lexer;
use super::program::KernelDefinition;
use super::syntax::Argument;
use super::value::{self, Value};
use crate::interface::{Buffer, Kernel, Parameter, Passing, Scalar, Type};
use crate::source::Problem;

/// The parameters of a kernel's struct, and what they make of the arguments in its IR.
#[derive(Default)]
pub(super) struct Bound<'a> {
    pub(super) parameters: Vec<Parameter>,
    /// A value for each argument of the kernel.
    pub(super) arguments: Vec<Value>,
    /// A value for each argument of the launch config.
    pub(super) workload: Vec<Value>,
    /// Those arguments of the launch config that no parameter gives.
    pub(super) open_workload: Vec<&'a str>,
    /// What keeps each parameter within its type in the IR.
    pub(super) requirements: Vec<Expression>,
}

/// A name of IR, which may hold `.` and `-` and start with a digit, as one that a contract can use.
pub(super) fn plain_name(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|first: char| !first.is_ascii_digit()) {
        name
    } else {
        format!("_{name}")
    }
}

pub(super) fn bind<'a>(
    definition: &KernelDefinition<'a>,
    declared: Option<&Kernel>,
) -> Result<Bound<'a>, Problem> {
    let arguments = &definition.entry.arguments;
    if arguments.len().max(definition.workload.len()) > hrx_contract::MAX_PARAMETERS {
        let limit = hrx_contract::MAX_PARAMETERS;
        return Err(definition
            .at
            .problem(format!("a kernel takes at most {limit} arguments")));
    }
    let own = arguments
        .iter()
        .map(|argument| as_in_the_source(argument, definition));
    let own: Vec<Parameter> = own.collect::<Result<_, _>>()?;
    let mut bound = Bound::default();
    match declared {
        Some(declared) => bound.take_signature(declared, &own, definition)?,
        None => {
            let mut names = HashSet::new();
            for (parameter, argument) in own.into_iter().zip(arguments) {
                if !names.insert(parameter.name.clone()) {
                    return Err(argument.at.problem(format!(
                        "two arguments would both be `{}` in Rust",
                        parameter.name
                    )));
                }
                let value = bound.add(parameter, argument, definition);
                bound.arguments.push(value);
            }
        }
    }

    // An argument of the launch config is taken to be the kernel's own of the same name and type.
    bound
        .workload
        .resize(definition.workload.len(), Value::UNKNOWN);
    for (workload, value) in definition.workload.iter().zip(&mut bound.workload) {
        let is_same =
            |argument: &Argument<'_>| argument.name == workload.name && argument.ty == workload.ty;
        match arguments.iter().position(is_same) {
            _ if *value != Value::UNKNOWN => {}
            Some(index) => *value = bound.arguments[index].clone(),
            None => bound.open_workload.push(workload.name),
        }
    }
    Ok(bound)
}

impl<'a> Bound<'a> {
    /// A signature lists the kernel's arguments in order. Among them it may have the launch config's others.
    fn take_signature(
        &mut self,
        declared: &Kernel,
        own: &[Parameter],
        definition: &KernelDefinition<'a>,
    ) -> Result<(), Problem> {
        let mismatch = |cause: String| {
            let own: Vec<String> = definition
                .entry
                .arguments
                .iter()
                .map(Argument::to_string)
                .collect();
            format!("{cause}\n  the source has: launch({})", own.join(", "))
        };
        self.workload = vec![Value::UNKNOWN; definition.workload.len()];
        let mut spare = declared.parameters.len().saturating_sub(own.len());
        for parameter in &declared.parameters {
            let in_source = own.iter().position(|it| it.name == parameter.name);
            let in_workload = definition
                .workload
                .iter()
                .position(|it| plain_name(it.name) == parameter.name);
            let in_workload = in_workload.filter(|_| spare > 0 && in_source.is_none());
            let index = self.arguments.len();
            let argument = match in_workload {
                Some(index) => &definition.workload[index],
                None if index == own.len() => {
                    let cause = format!("the kernel has no argument for `{}`", parameter.name);
                    return Err(parameter.at.problem(mismatch(cause)));
                }
                None if in_source.is_some_and(|it| it != index) => {
                    let cause = format!("`{}` is in another place in the source", parameter.name);
                    return Err(parameter.at.problem(mismatch(cause)));
                }
                None => &definition.entry.arguments[index],
            };
            if !fits(parameter, argument) {
                return Err(parameter.at.problem(mismatch(format!(
                    "`{parameter}` does not match `{argument}`"
                ))));
            }
            let value = self.add(parameter.clone(), argument, definition);
            match (in_workload, self.parameters.last_mut()) {
                (Some(index), Some(added)) => {
                    added.passing = Passing::Withheld;
                    self.workload[index] = value;
                    spare -= 1;
                }
                _ => self.arguments.push(value),
            }
        }
        match definition.entry.arguments.get(self.arguments.len()) {
            Some(missing) => Err(declared
                .at
                .problem(mismatch(format!("the signature lacks `{missing}`")))),
            None => Ok(()),
        }
    }

    /// Returns the value that `argument` has, given `parameter`.
    fn add(
        &mut self,
        mut parameter: Parameter,
        argument: &Argument<'_>,
        definition: &KernelDefinition<'_>,
    ) -> Value {
        let variable = Expression::Variable(parameter.name.clone());
        let value = match (parameter.ty.integer(), address_domain(argument, definition)) {
            _ if parameter.buffer.is_some() => Value::Buffer(self.parameters.len()),
            (Some(ty), Some(Domain { least, greatest })) => {
                let limit = |operator, limit| {
                    Expression::binary(operator, variable.clone(), Expression::Constant(limit))
                };
                if ty.min() < least {
                    self.requirements
                        .push(limit(BinaryOperator::GreaterOrEqual, least));
                }
                if ty.max() > greatest {
                    self.requirements
                        .push(limit(BinaryOperator::LessOrEqual, greatest));
                }
                let is_within = |word: IntegerType| {
                    word.holds(least.max(ty.min())) && word.holds(greatest.min(ty.max()))
                };
                parameter.passing = Passing::Resized {
                    fits_a_word: is_within(IntegerType::I32) || is_within(IntegerType::U32),
                };
                Value::Exact(variable)
            }
            (Some(ty), None) if value::fixed_width(argument.ty) == Some(ty) => {
                Value::Exact(variable)
            }
            (Some(_), None) if value::is_integer(argument.ty) => {
                value::truncated(&Value::Exact(variable), argument.ty)
            }
            _ => Value::Unfollowed,
        };
        self.parameters.push(parameter);
        value
    }
}

/// The values that an `index` or an `offset` can take.
struct Domain {
    least: i128,
    greatest: i128,
}

/// Loom holds an `index` in 32 bits, unless the kernel's `where` gives it a wider range.
fn address_domain(argument: &Argument<'_>, definition: &KernelDefinition<'_>) -> Option<Domain> {
    let (least, greatest) = match argument.ty {
        "index" => (i32::MIN.into(), i32::MAX.into()),
        "offset" => (0, i64::MAX.into()),
        _ => return None,
    };
    let mut ranges = definition
        .entry
        .predicates
        .iter()
        .filter(|it| it.name == "range");
    let declared = ranges.find_map(|range| match range.arguments().collect::<Vec<_>>()[..] {
        [value, least, greatest]
            if value.text == argument.name
                && least.kind == greatest.kind
                && least.kind == lexer::Kind::Number =>
        {
            Some(Domain {
                least: lexer::integer(least.text)?,
                greatest: lexer::integer(greatest.text)?,
            })
        }
        _ => None,
    });
    declared.or(Some(Domain { least, greatest }))
}

fn as_in_the_source(
    argument: &Argument<'_>,
    definition: &KernelDefinition<'_>,
) -> Result<Parameter, Problem> {
    let integer = |ty| Type::Scalar(Scalar::of_integer(ty));
    let ty = match (argument.ty, address_domain(argument, definition)) {
        ("offset", _) => integer(IntegerType::U64),
        (_, Some(Domain { least, greatest }))
            if IntegerType::I32.holds(least) && IntegerType::I32.holds(greatest) =>
        {
            integer(IntegerType::I32)
        }
        (_, Some(_)) => integer(IntegerType::I64),
        ("buffer" | "view", _) => Type::Void,
        (other, _) => scalar(other).ok_or_else(|| {
            argument.at.problem(format!(
                "a kernel takes scalars and buffers, and `{other}` is neither"
            ))
        })?,
    };
    Ok(Parameter {
        name: plain_name(argument.name),
        named: true,
        at: argument.at,
        buffer: matches!(ty, Type::Void).then(Buffer::default),
        ty,
        passing: Passing::AsItIs,
    })
}

fn scalar(name: &str) -> Option<Type> {
    Some(Type::Scalar(match name {
        "f16" => Scalar::F16,
        "bf16" => Scalar::Bf16,
        "f32" => Scalar::F32,
        "f64" => Scalar::F64,
        _ if name.starts_with("f8") => return Some(Type::Byte),
        _ => Scalar::of_integer(value::fixed_width(name)?),
    }))
}

/// IR's integers have no sign, so either of Rust's fits.
fn fits(parameter: &Parameter, argument: &Argument<'_>) -> bool {
    let is_buffer = matches!(argument.ty, "buffer" | "view");
    if is_buffer || parameter.buffer.is_some() {
        return is_buffer && parameter.buffer.is_some();
    }
    match (&parameter.ty, scalar(argument.ty)) {
        (Type::Scalar(Scalar::Integer { bytes, .. }), None) => {
            value::is_integer(argument.ty) && matches!(bytes, 4 | 8)
        }
        (Type::Scalar(Scalar::Integer { bytes, .. }), Some(Type::Byte)) => *bytes == 1,
        (
            Type::Scalar(Scalar::Integer { bytes, .. }),
            Some(Type::Scalar(Scalar::Integer { bytes: own, .. })),
        ) => *bytes == own,
        (Type::Scalar(declared), Some(Type::Scalar(own))) => *declared == own,
        _ => false,
    }
}
