//! A contract under `#[hrx::kernel]`, which is a Rust expression, as the text that `hrx-build` reads.
//!
//! syn gives it Rust's precedence, and each operation is written in parentheses. The build gives it
//! Rust's types, since only that knows the fields and constants of the C++.

use hrx_build::__private::{CPP_OPERAND, RUST_CONDITION, RUST_EXPRESSION, cpp_integer};
use hrx_contract::IntegerType;
use hrx_contract::expression::BinaryOperator;
use proc_macro2::{Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Block, Error, Expr, ExprCall, ExprMethodCall, GenericArgument, Lit, Member, Path,
    PathArguments, Result, Stmt, UnOp, parse_quote,
};

use super::printer;
use super::text::Text;
use super::types::{integer_type, last_name, scalar_of};
use crate::tokens::{is, split};

/// Methods are written out with their operands repeated, so nesting them multiplies the text.
const MAX_BYTES: usize = 1 << 18;

const METHODS: &str =
    "`min`, `max`, `div_ceil`, `next_multiple_of`, `is_multiple_of` and `is_power_of_two`";

pub(crate) fn write(tokens: TokenStream, is_condition: bool, text: &mut Text) -> Result<()> {
    let mut rust = Writer::default();
    let outcome = syn::parse2(as_rust(tokens.clone()))
        .and_then(|expression| rust.whole(&expression, is_condition));
    match outcome {
        Ok(()) => {
            for (cpp, span) in rust.pieces {
                text.push_token(&cpp, span);
            }
            Ok(())
        }
        Err(error) if has_rust_meaning(&tokens) => Err(error),
        // Contracts have always taken C++ too, such as `(unsigned)n` or `sizeof(unsigned int)`.
        Err(_) => printer::print_line(&as_cpp(tokens), text),
    }
}

/// Respells C's `~x` and `c ? a : b` as Rust, and keeps `n as u32 < m` from starting generic arguments.
fn as_rust(tokens: TokenStream) -> TokenStream {
    let items = split(tokens, false).into_iter().map(|item| {
        let mut respelled: Vec<TokenTree> = Vec::new();
        for token in item {
            if let [.., keyword, ty] = &mut respelled[..]
                && is(keyword, "as")
                && is(&token, "<")
            {
                *ty = Group::new(proc_macro2::Delimiter::Parenthesis, ty.clone().into()).into();
            }
            let mut new: TokenTree = match &token {
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), as_rust(group.stream())).into()
                }
                _ if is(&token, "~") => Punct::new('!', Spacing::Alone).into(),
                _ => token.clone(),
            };
            new.set_span(token.span());
            respelled.push(new);
        }
        without_question_marks(&respelled)
    });
    quote!(#(#items),*)
}

fn without_question_marks(tokens: &[TokenTree]) -> TokenStream {
    let unchanged = || tokens.iter().cloned().collect();
    let Some(question) = tokens.iter().position(|token| is(token, "?")) else {
        return unchanged();
    };
    let mut open = 0;
    for (index, token) in tokens.iter().enumerate().skip(question) {
        let is_in_path = is(&tokens[index.max(1) - 1], ":")
            || tokens.get(index + 1).is_some_and(|next| is(next, ":"));
        open += i32::from(is(token, "?")) - i32::from(is(token, ":") && !is_in_path);
        if open == 0 {
            let condition = &tokens[..question];
            let then = without_question_marks(&tokens[question + 1..index]);
            let otherwise = without_question_marks(&tokens[index + 1..]);
            return quote!(if (#(#condition)*) { #then } else { #otherwise });
        }
    }
    unchanged()
}

/// Whether C++ would misread the tokens, or could make nothing of them.
fn has_rust_meaning(tokens: &TokenStream) -> bool {
    let tokens: Vec<TokenTree> = tokens.clone().into_iter().collect();
    (0..tokens.len()).any(|index| match &tokens[index..] {
        [TokenTree::Group(group), ..] => has_rust_meaning(&group.stream()),
        [bang, TokenTree::Literal(_), ..] if is(bang, "!") => true,
        [dot, _, TokenTree::Group(_), ..] if is(dot, ".") => true,
        [word, ..] => ["as", "if", "match"]
            .iter()
            .any(|keyword| is(word, keyword)),
        [] => false,
    })
}

/// Names lose their `r#`, and integers get C++'s spelling.
fn as_cpp(tokens: TokenStream) -> Vec<TokenTree> {
    let respell = |token: TokenTree| {
        let mut new: TokenTree = match (&token, syn::parse2(token.clone().into())) {
            (TokenTree::Group(group), _) => Group::new(
                group.delimiter(),
                as_cpp(group.stream()).into_iter().collect(),
            )
            .into(),
            (TokenTree::Ident(name), _) => name.unraw().into(),
            (_, Ok(Lit::Int(number)))
                if number.suffix().is_empty() || integer_type(number.suffix()).is_some() =>
            {
                number
                    .base10_digits()
                    .parse::<proc_macro2::Literal>()
                    .map_or(token.clone(), Into::into)
            }
            _ => token.clone(),
        };
        new.set_span(token.span());
        new
    };
    tokens.into_iter().map(respell).collect()
}

/// The text of one expression, each piece with the token that it stands for.
#[derive(Default)]
struct Writer {
    pieces: Vec<(String, proc_macro2::Span)>,
    bytes: usize,
}

fn unsupported(expression: &impl ToTokens) -> Error {
    Error::new_spanned(
        expression,
        format!(
            "a contract takes integers, operators, casts, `if`, fields, calls, and the methods {METHODS}"
        ),
    )
}

/// `expression` without parentheses, or the invisible ones of `macro_rules!`.
fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(parentheses) => bare(&parentheses.expr),
        other => other,
    }
}

fn segments(path: &Path) -> Vec<String> {
    path.segments
        .iter()
        .map(|segment| segment.ident.unraw().to_string())
        .collect()
}

/// The integer type and the name of `u32::MAX` or `u64::from`.
fn associated(path: &Path) -> Option<(IntegerType, String)> {
    let mut names = segments(path);
    let name = names.pop()?;
    Some((integer_type(names.last()?)?, name))
}

impl Writer {
    fn push(&mut self, cpp: impl Into<String>, at: &impl Spanned) {
        let cpp = cpp.into();
        self.bytes += cpp.len();
        self.pieces.push((cpp, at.span()));
    }

    /// Adds punctuation, which belongs to the token before it.
    fn join(&mut self, cpp: &str) {
        if let Some((last, _)) = self.pieces.last_mut() {
            *last += cpp;
        }
    }

    /// Writes `expression` where C++ is read. A name or a plain number means the same in both.
    fn whole(&mut self, expression: &Expr, is_condition: bool) -> Result<()> {
        match bare(expression) {
            Expr::Path(path) if associated(&path.path).is_none() => return self.place(expression),
            Expr::Lit(literal) if matches!(&literal.lit, Lit::Int(number) if number.suffix().is_empty()) =>
            {
                return self.literal(&literal.lit);
            }
            _ => {}
        }
        let marker = if is_condition {
            RUST_CONDITION
        } else {
            RUST_EXPRESSION
        };
        self.within(marker, expression, Self::rust)
    }

    /// Writes `name(...)`, with `write` for the inside.
    fn within(
        &mut self,
        name: &str,
        expression: &Expr,
        write: impl FnOnce(&mut Self, &Expr) -> Result<()>,
    ) -> Result<()> {
        self.push(format!("{name}("), expression);
        write(self, expression)?;
        self.join(")");
        Ok(())
    }

    fn operand(&mut self, expression: &Expr) -> Result<()> {
        match bare(expression) {
            Expr::Binary(_)
            | Expr::Unary(_)
            | Expr::Cast(_)
            | Expr::If(_)
            | Expr::Block(_)
            | Expr::MethodCall(_) => self.within("", expression, Self::rust),
            _ => self.rust(expression),
        }
    }

    fn rust(&mut self, expression: &Expr) -> Result<()> {
        if self.bytes > MAX_BYTES {
            return Err(Error::new_spanned(expression, "this contract is too large"));
        }
        match bare(expression) {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_) | UnOp::Not(_)) => {
                self.push(unary.op.to_token_stream().to_string(), &unary.op);
                self.operand(&unary.expr)
            }
            Expr::Binary(binary) => {
                let symbol = binary.op.to_token_stream().to_string();
                BinaryOperator::from_symbol(&symbol).ok_or_else(|| unsupported(&binary.op))?;
                self.operand(&binary.left)?;
                self.push(format!(" {symbol} "), &binary.op);
                self.operand(&binary.right)
            }
            Expr::Cast(cast) => {
                let ty = last_name(&cast.ty).and_then(|name| integer_type(&name));
                self.cast(
                    ty.ok_or_else(|| {
                        Error::new_spanned(&cast.ty, "a contract casts only to integer types")
                    })?,
                    &cast.expr,
                )
            }
            Expr::If(choice) => {
                let (_, otherwise) = choice
                    .else_branch
                    .as_ref()
                    .ok_or_else(|| unsupported(choice))?;
                self.operand(&choice.cond)?;
                self.join(" ? ");
                self.operand(value_of(&choice.then_branch)?)?;
                self.join(" : ");
                self.operand(otherwise)
            }
            Expr::Block(block) => self.rust(value_of(&block.block)?),
            Expr::MethodCall(call) => self.rust(&written_out(call)?),
            Expr::Call(call) => self.call(call),
            Expr::Path(path) => match associated(&path.path) {
                Some((ty, name)) => self.limit(ty, &name, &path.path),
                None => self.within(CPP_OPERAND, expression, Self::place),
            },
            Expr::Field(_) | Expr::Index(_) => self.within(CPP_OPERAND, expression, Self::place),
            other => Err(unsupported(other)),
        }
    }

    fn literal(&mut self, literal: &Lit) -> Result<()> {
        let cpp = match literal {
            Lit::Bool(flag) => flag.value.to_string(),
            Lit::Byte(byte) => format!("((unsigned char){})", byte.value()),
            Lit::Char(letter) => u32::from(letter.value()).to_string(),
            Lit::Int(number) => match (number.suffix(), integer_type(number.suffix())) {
                ("", _) => number.base10_digits().into(),
                (_, Some(ty)) => format!("(({}){})", cpp_integer(ty), number.base10_digits()),
                // C++'s suffix, as in `4ull`.
                (suffix, None) => format!("{}{suffix}", number.base10_digits()),
            },
            other => return Err(unsupported(other)),
        };
        self.push(cpp, literal);
        Ok(())
    }

    fn cast(&mut self, ty: IntegerType, operand: &Expr) -> Result<()> {
        self.push(format!("(({})", cpp_integer(ty)), operand);
        self.within("", operand, Self::rust)?;
        self.join(")");
        Ok(())
    }

    /// `u32::MAX`, `MIN` or `BITS`.
    fn limit(&mut self, ty: IntegerType, name: &str, path: &Path) -> Result<()> {
        let (ty, value) = match name {
            "MAX" => (ty, ty.max()),
            "MIN" => (ty, ty.min()),
            "BITS" => (IntegerType::U32, ty.bits.into()),
            _ => return Err(unsupported(path)),
        };
        self.push(format!("(({})({value}))", cpp_integer(ty)), path);
        Ok(())
    }

    /// Writes a name with its fields and indices, as C++.
    fn place(&mut self, expression: &Expr) -> Result<()> {
        match bare(expression) {
            Expr::Path(path) if path.path.segments.iter().all(|it| it.arguments.is_none()) => {
                let root = if path.path.leading_colon.is_some() {
                    "::"
                } else {
                    ""
                };
                self.push(format!("{root}{}", segments(&path.path).join("::")), path);
            }
            Expr::Field(field) => {
                self.place(&field.base)?;
                // The `.0` of an enum or of an `Align16` is Rust's alone.
                if let Member::Named(name) = &field.member {
                    self.join(".");
                    self.push(name.unraw().to_string(), name);
                }
            }
            Expr::Index(index) => {
                self.place(&index.expr)?;
                self.join("[");
                self.whole(&index.index, false)?;
                self.join("]");
            }
            other => return Err(unsupported(other)),
        }
        Ok(())
    }

    fn call(&mut self, call: &ExprCall) -> Result<()> {
        let Expr::Path(function) = &*call.func else {
            return Err(unsupported(call));
        };
        let arguments: Vec<&Expr> = call.args.iter().collect();
        if let (Some((ty, name)), [only]) = (associated(&function.path), &arguments[..])
            && name == "from"
        {
            return self.cast(ty, only);
        }
        self.push(format!("{CPP_OPERAND}("), function);
        match measured_type(&function.path) {
            Some(ty) => self.push(format!("sizeof({ty})"), function),
            None => {
                self.place(&call.func)?;
                self.join("(");
                for (index, argument) in arguments.into_iter().enumerate() {
                    self.join(if index == 0 { "" } else { ", " });
                    self.whole(argument, false)?;
                }
                self.join(")");
            }
        }
        self.join(")");
        Ok(())
    }
}

/// The C++ for the `T` of `size_of::<T>`.
fn measured_type(function: &Path) -> Option<String> {
    let last = function
        .segments
        .last()
        .filter(|last| last.ident == "size_of")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    let GenericArgument::Type(ty) = arguments.args.first()? else {
        return None;
    };
    scalar_of(ty)
        .map(|scalar| scalar.cpp.into())
        .or_else(|| last_name(ty))
}

fn value_of(block: &Block) -> Result<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(value, None)] => Ok(value),
        _ => Err(unsupported(block)),
    }
}

/// A method of Rust's integers, in operators that never overflow where the method does not.
fn written_out(call: &ExprMethodCall) -> Result<Expr> {
    let a = &call.receiver;
    let arguments: Vec<&Expr> = call.args.iter().collect();
    let method: &Ident = &call.method;
    Ok(match (method.to_string().as_str(), &arguments[..]) {
        ("min", [b]) => parse_quote!(if (#a) < (#b) { #a } else { #b }),
        ("max", [b]) => parse_quote!(if (#a) < (#b) { #b } else { #a }),
        ("div_ceil", [b]) => parse_quote!((#a) / (#b) + if (#a) % (#b) == 0 { 0 } else { 1 }),
        ("next_multiple_of", [b]) => parse_quote!((#a).div_ceil(#b) * (#b)),
        ("is_multiple_of", [b]) => {
            parse_quote!(if (#b) == 0 { (#a) == 0 } else { (#a) % (#b) == 0 })
        }
        ("is_power_of_two", []) => parse_quote!((#a) > 0 && (#a) & ((#a) - 1) == 0),
        _ => {
            return Err(Error::new(
                method.span(),
                format!("the methods that a contract takes are {METHODS}"),
            ));
        }
    })
}
