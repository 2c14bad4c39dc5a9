//! Parses an integer expression. Its names are looked up here, and nothing is called yet.

use std::rc::Rc;

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;
use hrx_contract::expression::grammar::{self, Input, Parsed};
use hrx_contract::expression::{BinaryOperator, Expression};

use super::scope::{Entity, Function};
use super::state::Parser;
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::{Kind, Token};
use crate::dialect::{CPP_OPERAND, MAX_DEPTH, RUST_CONDITION, RUST_EXPRESSION};
use crate::frontend::cpp::{arithmetic, builtin};
use crate::interface::{Parameter, Type};
use crate::source::Problem;

pub(super) type Tree<'a> = Expression<Operand<'a>>;

pub(super) struct Operand<'a> {
    /// Never empty.
    pub(super) tokens: Tokens<'a>,
    pub(super) form: Form<'a>,
    /// Whether it has a kernel's parameter or any Rust in it. If not, a compiler can evaluate it.
    pub(super) is_open: bool,
}

pub(super) enum Form<'a> {
    /// A literal, a size, a parameter or a field.
    Value(Typed),
    /// A Rust literal with no suffix, which takes its type from its neighbours.
    Untyped(i128),
    Named {
        value: Result<Typed, Problem>,
        path: Option<String>,
    },
    Parentheses(Box<Tree<'a>>),
    Cast(IntegerType, Box<Tree<'a>>),
    /// `min` or `max`.
    Extreme(BinaryOperator, Box<[Tree<'a>; 2]>),
    Call(Call<'a>),
    /// An expression with Rust's meaning, and the type that its place expects.
    Rust(Option<IntegerType>, Box<Tree<'a>>),
    /// C++ within that.
    Cpp(Box<Tree<'a>>),
    Unreadable(Problem),
}

pub(super) struct Call<'a> {
    /// As the source spells it.
    pub(super) callee: Tokens<'a>,
    pub(super) overloads: Vec<Rc<Function<'a>>>,
    pub(super) arguments: Vec<Tree<'a>>,
}

impl<'a> Parser<'a> {
    /// Parses all of `cursor`.
    pub(super) fn tree(&mut self, cursor: Cursor<'a>, scope: usize) -> Result<Tree<'a>, Problem> {
        let mut reader = Reader {
            parser: self,
            cursor,
            scope,
            is_rust: false,
        };
        reader.whole(cursor, &mut grammar::Parser::new(MAX_DEPTH))
    }

    /// As [`Operand::is_open`].
    pub(super) fn is_open(&self, mut cursor: Cursor<'a>, scope: usize) -> bool {
        while let Some(token) = cursor.skip(1).first() {
            match token.text {
                "sizeof" | "alignof" | "decltype" => {
                    cursor.eat("...");
                    cursor.group("(");
                }
                "." | "::" | "->" => {
                    cursor.name();
                }
                RUST_EXPRESSION | RUST_CONDITION => return true,
                _ if self.is_parameter(token, scope) => return true,
                _ => {}
            }
        }
        false
    }

    pub(super) fn is_parameter(&self, token: &Token<'_>, scope: usize) -> bool {
        token.kind == Kind::Name
            && matches!(
                self.scopes.lookup(scope, token.text),
                Some(Entity::Parameter(_))
            )
    }
}

struct Reader<'p, 'a> {
    parser: &'p mut Parser<'a>,
    cursor: Cursor<'a>,
    scope: usize,
    is_rust: bool,
}

impl<'a> Input for Reader<'_, 'a> {
    type Variable = Operand<'a>;
    type Error = Problem;

    fn peek(&self) -> &str {
        arithmetic::peek_operator(&self.cursor)
    }

    fn advance(&mut self) {
        arithmetic::pass_operator(&mut self.cursor);
    }

    fn operand(&mut self, grammar: &mut grammar::Parser) -> Parsed<Self> {
        let start = self.cursor;
        if start.rest.is_empty() {
            return Err(start.unexpected("an integer expression"));
        }
        let form = match self.form(grammar) {
            Ok(form) => form,
            Err(problem) if problem.is_unreadable => {
                self.cursor = start;
                skip_operand(&mut self.cursor);
                Form::Unreadable(problem)
            }
            Err(problem) => return Err(problem),
        };
        let tokens = self.cursor.since(start);
        let is_open =
            self.parser.in_kernel && self.parser.is_open(start.within(tokens), self.scope);
        Ok(Expression::Variable(Operand {
            tokens,
            form,
            is_open,
        }))
    }

    fn error(&self, message: String) -> Problem {
        self.cursor.at().problem(message)
    }
}

impl<'a> Reader<'_, 'a> {
    /// Parses all of `inside`, and then goes on where it was.
    fn whole(
        &mut self,
        inside: Cursor<'a>,
        grammar: &mut grammar::Parser,
    ) -> Result<Tree<'a>, Problem> {
        let outside = std::mem::replace(&mut self.cursor, inside);
        let tree = grammar.expression(self);
        let inside = std::mem::replace(&mut self.cursor, outside);
        let tree = tree?;
        inside.finish()?;
        Ok(tree)
    }

    fn parentheses(&mut self) -> Result<Cursor<'a>, Problem> {
        let unreadable = self.cursor.unexpected("`(`").into_unreadable();
        self.cursor.enter("(").ok_or(unreadable)
    }

    fn form(&mut self, grammar: &mut grammar::Parser) -> Result<Form<'a>, Problem> {
        let token = &self.cursor.rest[0];
        if matches!(token.kind, Kind::Number | Kind::Quoted)
            || matches!(token.text, "true" | "false")
        {
            return self.literal(token);
        }
        match token.text {
            "(" => {
                let inside = self.parentheses()?;
                if self.parser.starts_type(inside, self.scope) {
                    let ty = self.parser.type_id(inside, self.scope)?.ty;
                    return self.cast(&ty, grammar);
                }
                Ok(Form::Parentheses(Box::new(self.whole(inside, grammar)?)))
            }
            "sizeof" | "alignof" => self.measure(),
            "static_cast" => {
                self.cursor.skip(1);
                let inside = self
                    .cursor
                    .enter("<")
                    .ok_or_else(|| self.cursor.unexpected("`<`"))?;
                let ty = self.parser.type_id(inside, self.scope)?.ty;
                self.cast(&ty, grammar)
            }
            RUST_EXPRESSION | RUST_CONDITION | CPP_OPERAND => self.other_language(grammar),
            word if builtin::is_type_keyword(word) => {
                let ty = self
                    .parser
                    .specifiers(&mut self.cursor, self.scope)?
                    .base
                    .ty;
                self.cast(&ty, grammar)
            }
            _ => self.named(grammar),
        }
    }

    fn literal(&mut self, token: &Token<'a>) -> Result<Form<'a>, Problem> {
        self.cursor.skip(1);
        if self.is_rust
            && let Ok(value) = token.text.parse()
        {
            return Ok(Form::Untyped(value));
        }
        match arithmetic::literal(token.text) {
            Some(value) => Ok(Form::Value(value)),
            None => Err(token
                .at
                .unreadable(format!("`{}` is not an integer", token.text))),
        }
    }

    fn other_language(&mut self, grammar: &mut grammar::Parser) -> Result<Form<'a>, Problem> {
        let marker = self.cursor.skip(1)[0].text;
        let inside = self.parentheses()?;
        let was_rust = std::mem::replace(&mut self.is_rust, marker != CPP_OPERAND);
        let tree = self.whole(inside, grammar);
        self.is_rust = was_rust;
        let tree = Box::new(tree?);
        Ok(match marker {
            CPP_OPERAND => Form::Cpp(tree),
            RUST_CONDITION => Form::Rust(Some(IntegerType::BOOL), tree),
            _ => Form::Rust(None, tree),
        })
    }

    /// Reads the operand of a cast to `ty`.
    fn cast(&mut self, ty: &Type, grammar: &mut grammar::Parser) -> Result<Form<'a>, Problem> {
        let at = self.cursor.at();
        let operand = Box::new(grammar.unary(self)?);
        Ok(match (ty, ty.integer()) {
            (_, Some(integer)) => Form::Cast(integer, operand),
            (Type::Invalid(problem), _) => Form::Unreadable(problem.clone()),
            _ => Form::Unreadable(at.unreadable("expected an integer")),
        })
    }

    /// Reads `sizeof` or `alignof` of a type, a variable, or an element of one.
    fn measure(&mut self) -> Result<Form<'a>, Problem> {
        let is_size = self.cursor.skip(1)[0].text == "sizeof";
        let operand = self.parentheses()?;
        let mut cursor = operand;
        let ty = match self.parser.name(&mut cursor, self.scope) {
            Ok(Entity::Variable(mut ty)) => {
                while let Type::Array(element, _) = &ty
                    && cursor.group("[").is_some()
                {
                    ty = Type::clone(element);
                }
                cursor.finish()?;
                ty
            }
            _ => {
                self.parser
                    .type_id(operand, self.scope)
                    .map_err(Problem::into_unreadable)?
                    .ty
            }
        };
        if let Type::Invalid(problem) = ty {
            return Err(problem.into_unreadable());
        }
        let bytes = if is_size { ty.size() } else { ty.align() };
        Ok(Form::Value(Typed::constant(bytes.into(), IntegerType::U64)))
    }

    fn named(&mut self, grammar: &mut grammar::Parser) -> Result<Form<'a>, Problem> {
        let start = self.cursor;
        let found = self.parser.name(&mut self.cursor, self.scope);
        let name = self.cursor.since(start);
        let last = name.last().map_or("", |token| token.text);
        match found {
            Ok(Entity::Type(to)) => self.cast(&to.ty, grammar),
            Ok(Entity::Parameter(parameter)) => self.parameter(&parameter, &name[0]),
            Ok(Entity::Value { value, path }) => {
                // As in `numeric_limits<int>::max()`.
                if self.cursor.peek() == "(" && self.cursor.look(1) == ")" {
                    self.cursor.skip(2);
                } else if matches!(self.cursor.peek(), "." | "[" | "(") {
                    return Err(start.at().unreadable(format!("`{last}` is not an integer")));
                }
                Ok(Form::Named { value, path })
            }
            Ok(Entity::Functions(overloads)) => {
                let arguments = self.arguments(grammar)?;
                Ok(Form::Call(Call {
                    callee: name,
                    overloads,
                    arguments,
                }))
            }
            _ if matches!(last, "min" | "max") => {
                match <[_; 2]>::try_from(self.arguments(grammar)?) {
                    Ok(pair) if last == "min" => {
                        Ok(Form::Extreme(BinaryOperator::Min, Box::new(pair)))
                    }
                    Ok(pair) => Ok(Form::Extreme(BinaryOperator::Max, Box::new(pair))),
                    Err(_) => Err(start
                        .at()
                        .unreadable(format!("hrx can follow `{last}` only of two values"))),
                }
            }
            Ok(_) => Err(start.at().unreadable(format!("`{last}` is not an integer"))),
            Err(problem) => Err(problem.into_unreadable()),
        }
    }

    fn arguments(&mut self, grammar: &mut grammar::Parser) -> Result<Vec<Tree<'a>>, Problem> {
        let arguments = self.parentheses()?.parts(false).into_iter();
        arguments
            .map(|argument| self.whole(argument, grammar))
            .collect()
    }

    /// Reads the `.field` and `[index]` after the name of a kernel's parameter.
    fn parameter(&mut self, parameter: &Parameter, name: &Token<'a>) -> Result<Form<'a>, Problem> {
        let mut path = parameter.name.clone();
        let mut ty = parameter.ty.clone();
        while parameter.buffer.is_none() && matches!(self.cursor.peek(), "." | "[") {
            let owner = path.clone();
            let at = self.cursor.within(&self.cursor.rest[1..]).at();
            let (inner, missing) = if let Some(index) = self.cursor.enter("[") {
                let index = self.parser.contract_integer(index, self.scope)?;
                path += &format!("[{index}]");
                (
                    u64::try_from(index)
                        .ok()
                        .and_then(|index| ty.element(index)),
                    format!("element {index}"),
                )
            } else {
                let field = self.cursor.skip(2).get(1).map_or("", |token| token.text);
                path += &format!(".{field}");
                (ty.field(field), format!("field `{field}`"))
            };
            match inner {
                Some((_, inner)) => ty = inner,
                None if matches!(ty, Type::Invalid(_)) => {}
                None => return Err(at.problem(format!("`{owner}` has no {missing}"))),
            }
        }
        match ty.integer() {
            Some(ty) if ty.bits <= 64 && parameter.buffer.is_none() => {
                Ok(Form::Value(Typed::variable(&path, ty)))
            }
            // The type has its own error, and no other need follow from that.
            _ if matches!(ty, Type::Invalid(_)) => {
                Ok(Form::Value(Typed::variable(&path, IntegerType::I64)))
            }
            _ => Err(name.at.problem(format!(
                "a contract can use only integer parameters and fields, and `{path}` is none"
            ))),
        }
    }
}

/// Passes one operand by its brackets alone, such as `a::f<int>(2).b`.
fn skip_operand(cursor: &mut Cursor<'_>) {
    loop {
        cursor.eat("::");
        cursor.eat("typename");
        cursor.eat("template");
        if cursor.name().is_none() {
            cursor.step();
        } else if has_template_arguments(*cursor) {
            cursor.group("<");
        }
        cursor.eat("...");
        while matches!(cursor.peek(), "(" | "[" | "{") {
            cursor.step();
        }
        if cursor.peek() != "::" && !cursor.eat(".") && !cursor.eat("->") {
            return;
        }
    }
}

/// Whether the `<` that is next is closed, and what follows could not be a comparison's right side.
fn has_template_arguments(mut cursor: Cursor<'_>) -> bool {
    let start = cursor;
    let is_closed = cursor
        .group("<")
        .is_some_and(|inside| inside.len() + 2 == cursor.since(start).len());
    is_closed
        && cursor
            .rest
            .first()
            .is_none_or(|next| next.kind == Kind::Symbol)
}
