//! What the linked files define: kernels, configs, targets, functions and templates.

use std::collections::{BTreeSet, HashMap};

use super::lexer::{Kind, Token};
use super::syntax::{self, Argument, Operation, Predicate};
use crate::source::{Place, Problem};

/// A `kernel.def`.
pub(super) struct KernelDefinition<'a> {
    pub(super) symbol: &'a str,
    /// Its name in the code object.
    pub(super) export: &'a Token<'a>,
    pub(super) at: Place,
    pub(super) target: Option<&'a str>,
    /// The arguments of the launch config. The kernel itself is not given them.
    pub(super) workload: Vec<Argument<'a>>,
    pub(super) launch_config: &'a [Token<'a>],
    pub(super) entry: Function<'a>,
}

/// A kernel's entry, a `func.def` or a template's provider.
pub(super) struct Function<'a> {
    pub(super) arguments: Vec<Argument<'a>>,
    pub(super) predicates: Vec<Predicate<'a>>,
    /// Empty for a declaration.
    pub(super) body: &'a [Token<'a>],
}

#[derive(Default)]
pub(super) struct Program<'a> {
    pub(super) kernels: Vec<KernelDefinition<'a>>,
    /// The other operations, by their name and the symbol that they declare or provide.
    symbols: HashMap<(&'a str, &'a str), Vec<Operation<'a>>>,
}

impl<'a> Program<'a> {
    pub(super) fn add_file(&mut self, tokens: &'a [Token<'a>]) -> Result<(), Problem> {
        for operation in syntax::operations(tokens) {
            let symbol = match operation.name {
                "kernel.def" => {
                    self.kernels.push(KernelDefinition::read(&operation)?);
                    continue;
                }
                "template.def" | "template.ukernel" => {
                    syntax::group(operation.rest, "<").and_then(syntax::symbol)
                }
                _ => syntax::symbol(operation.rest),
            };
            if let Some(symbol) = symbol {
                let key = (operation.name, symbol.text);
                self.symbols.entry(key).or_default().push(operation);
            }
        }
        Ok(())
    }

    /// Each `name` operation for `symbol`, in any file.
    pub(super) fn all(&self, name: &'a str, symbol: &'a str) -> &[Operation<'a>] {
        self.symbols.get(&(name, symbol)).map_or(&[], Vec::as_slice)
    }

    /// The one that a use at `from` means: that of its own file, or else of another.
    pub(super) fn find(
        &self,
        name: &'a str,
        symbol: &'a str,
        from: Place,
    ) -> Option<&Operation<'a>> {
        let all = self.all(name, symbol);
        all.iter()
            .find(|it| it.at.file == from.file)
            .or(all.first())
    }

    pub(super) fn has_provider(&self, family: &str) -> bool {
        ["template.def", "template.ukernel"]
            .iter()
            .any(|name| self.symbols.contains_key(&(name, family)))
    }

    pub(super) fn config_names(&self) -> BTreeSet<&'a str> {
        let configs = self
            .symbols
            .keys()
            .filter(|(name, _)| name.starts_with("config."));
        configs.map(|&(_, symbol)| symbol).collect()
    }

    /// The `subgroup_size` of the kernel's own target, if it has one.
    pub(super) fn subgroup_size(&self, kernel: &KernelDefinition<'a>) -> Option<u32> {
        let target = self.find("amdgpu.target", kernel.target?, kernel.at)?;
        u32::try_from(syntax::attribute(target.rest, "subgroup_size")?).ok()
    }
}

impl<'a> KernelDefinition<'a> {
    fn read(operation: &Operation<'a>) -> Result<Self, Problem> {
        let malformed = || {
            let form = "kernel.def @name(...) {...} launch(...) {...}";
            operation.at.problem(format!("expected `{form}`"))
        };
        let symbol = syntax::symbol(operation.rest).ok_or_else(malformed)?;
        let launch = syntax::after(operation.rest, "launch").ok_or_else(malformed)?;
        let workload = after_symbol(operation.rest);
        Ok(Self {
            symbol: symbol.text,
            export: syntax::clause(operation.rest, "export").unwrap_or(symbol),
            at: operation.at,
            target: syntax::clause(operation.rest, "target").map(|token| token.text),
            workload: syntax::arguments(syntax::group(workload, "(").ok_or_else(malformed)?)?,
            launch_config: syntax::group(workload, "{").ok_or_else(malformed)?,
            entry: Function::from_arguments(launch)?,
        })
    }
}

impl<'a> Function<'a> {
    pub(super) fn read(operation: &Operation<'a>) -> Result<Self, Problem> {
        Self::from_arguments(after_symbol(operation.rest))
    }

    /// Reads `(arguments) ... where [...] {body}`.
    fn from_arguments(tokens: &'a [Token<'a>]) -> Result<Self, Problem> {
        let body = tokens.iter().rfind(|token| token.is("{"));
        Ok(Self {
            arguments: syntax::arguments(syntax::group(tokens, "(").unwrap_or_default())?,
            predicates: syntax::where_clause(tokens),
            body: body.map_or(&[], |token| &token.inner),
        })
    }
}

fn after_symbol<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let symbol = tokens.iter().position(|it| it.kind == Kind::Symbol);
    symbol.map_or(&[], |index| &tokens[index + 1..])
}
