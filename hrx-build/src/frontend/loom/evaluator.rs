//! Walks a kernel with its parameters as variables, to find its grid and what it assumes of them.
//!
//! An assumption in a branch that the parameters decide is required only of the launches that take it. One
//! in a branch that depends on the thread or on memory is required of all, since some thread may take it.

use std::collections::HashMap;

use hrx_contract::expression::{BinaryOperator, Expression};

use super::lexer::{self, MAX_NESTING, Token};
use super::program::{Function, KernelDefinition, Program};
use super::scope::Scope;
use super::syntax::{self, Operation, Predicate};
use super::value::{self, Value};
use crate::source::{Place, Problem};

/// The tokens that may be visited, beside eight for each byte of the source.
const BUDGET: usize = 1 << 20;

/// What a kernel's text says of its launches.
#[derive(Default)]
pub(super) struct Findings {
    /// The three counts of `workgroups(...)`.
    pub(super) groups: Vec<Value>,
    pub(super) workgroup_size: Vec<Value>,
    /// Conditions over the parameters.
    pub(super) requirements: Vec<Expression>,
    /// Assumptions about the parameters that could not be made into requirements.
    pub(super) unchecked: Vec<(Place, String)>,
    /// The alignment that is assumed of each buffer, by its number among the parameters.
    pub(super) alignments: HashMap<usize, u32>,
    /// The size of a subgroup, if any of this may have come from it.
    pub(super) subgroup_size: Option<u32>,
}

/// When the operations of a region run.
#[derive(Clone)]
struct Reach {
    /// They do not, unless this holds. It is exact, or unfollowed.
    guard: Value,
    /// Whether they always do if it holds.
    is_certain: bool,
    depth: usize,
}

impl Reach {
    fn given(&self, condition: &Value) -> Self {
        match condition {
            Value::Exact(_) | Value::Unfollowed => Self {
                guard: self.guard.with(BinaryOperator::And, condition),
                ..*self
            },
            _ => Self {
                is_certain: false,
                ..self.clone()
            },
        }
    }
}

pub(super) struct Evaluator<'a> {
    program: &'a Program<'a>,
    /// Each name with its value.
    configs: &'a [(String, String)],
    /// For a kernel whose own target does not say.
    default_subgroup_size: u32,
    subgroup_size: u32,
    /// How many more tokens may be visited. Calls multiply them.
    budget: usize,
    findings: Findings,
    /// Configs that are missing or wrong, and assumptions that never hold.
    pub(super) problems: Vec<Problem>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(
        program: &'a Program<'a>,
        configs: &'a [(String, String)],
        subgroup_size: u32,
        source_bytes: usize,
    ) -> Self {
        Self {
            program,
            configs,
            default_subgroup_size: subgroup_size,
            subgroup_size,
            budget: BUDGET + 8 * source_bytes,
            findings: Findings::default(),
            problems: Vec::new(),
        }
    }

    /// Takes a value for each argument of the launch config, and one for each of the entry.
    pub(super) fn kernel(
        &mut self,
        kernel: &KernelDefinition<'a>,
        workload: &[Value],
        arguments: &[Value],
    ) -> Result<Findings, Problem> {
        self.subgroup_size = self
            .program
            .subgroup_size(kernel)
            .unwrap_or(self.default_subgroup_size);
        self.findings = Findings::default();
        let always = Reach {
            guard: Value::number(1),
            is_certain: true,
            depth: 0,
        };
        let mut scope = Scope::of(&kernel.workload, workload);
        self.region(kernel.launch_config, &mut scope, &always)?;
        self.call(&kernel.entry, arguments, &always)?;
        Ok(std::mem::take(&mut self.findings))
    }

    fn call(
        &mut self,
        function: &Function<'a>,
        arguments: &[Value],
        reach: &Reach,
    ) -> Result<Vec<Value>, Problem> {
        let mut scope = Scope::of(&function.arguments, arguments);
        self.assume(&function.predicates, &scope, reach);
        self.region(function.body, &mut scope, reach)
    }

    /// Returns what the region yields.
    fn region(
        &mut self,
        tokens: &'a [Token<'a>],
        scope: &mut Scope<'a>,
        outer: &Reach,
    ) -> Result<Vec<Value>, Problem> {
        if tokens.is_empty() || outer.guard.constant() == Some(0) {
            return Ok(Vec::new());
        }
        let mut reach = outer.clone();
        reach.depth += 1;
        if reach.depth > MAX_NESTING {
            return Err(tokens[0].at.problem(format!(
                "calls and regions nest more than {MAX_NESTING} deep"
            )));
        }
        self.spend(tokens.len(), tokens[0].at)?;

        let mark = scope.mark();
        let mut yielded = Vec::new();
        for operation in syntax::operations(tokens) {
            match operation.name {
                "scf.yield" | "func.return" | "template.return" if reach.guard == outer.guard => {
                    yielded = scope.all(operation.rest);
                }
                "kernel.launch.config" => {
                    let extents = |keyword| {
                        let rest = syntax::after(operation.rest, keyword).unwrap_or_default();
                        scope.all(syntax::group(rest, "(").unwrap_or_default())
                    };
                    self.findings.groups = extents("workgroups");
                    self.findings.workgroup_size = extents("workgroup_size");
                }
                "kernel.exit" => {
                    let condition = scope.all(operation.rest).pop().unwrap_or(Value::UNKNOWN);
                    reach = reach.given(&condition.not());
                }
                name if name.starts_with("cfg.") => reach = reach.given(&Value::Unfollowed),
                _ => {
                    let mut results = self.operation(&operation, scope, &reach)?.into_iter();
                    for name in operation.results() {
                        scope.define(name, results.next().unwrap_or(Value::UNKNOWN));
                    }
                }
            }
        }
        scope.forget_since(mark);
        Ok(yielded)
    }

    fn spend(&mut self, tokens: usize, at: Place) -> Result<(), Problem> {
        let exhausted = || at.problem("the kernels grow too large when their calls are followed");
        self.budget = self.budget.checked_sub(tokens).ok_or_else(exhausted)?;
        Ok(())
    }

    /// Returns its results. Those left out are unknown.
    fn operation(
        &mut self,
        operation: &Operation<'a>,
        scope: &mut Scope<'a>,
        reach: &Reach,
    ) -> Result<Vec<Value>, Problem> {
        let operands = scope.all(operation.rest);
        let result = match (operation.name, &operands[..]) {
            ("index.assume" | "scalar.assume", _) => {
                let predicates = syntax::predicates(operation.rest);
                self.assume(&predicates, scope, reach);
                let narrowed =
                    syntax::values(operation.rest).map(|name| scope.narrowed(name, &predicates));
                return Ok(narrowed.collect());
            }
            ("buffer.assume.alignment", _) => {
                self.assume_alignment(operation, &operands);
                return Ok(operands);
            }
            (name, _) if name.starts_with("buffer.assume.") => return Ok(operands),
            ("scf.if", [condition]) => return self.branch(operation, condition, scope, reach),
            ("func.call" | "template.apply", _) => {
                let arguments = scope.all(syntax::group(operation.rest, "(").unwrap_or_default());
                return self.invoke(operation, &arguments, reach);
            }
            ("scf.select", [condition, then, otherwise]) => condition.choose(then, otherwise),
            ("config.get", _) => self.config(operation, reach),
            ("target.subgroup.size", _) => {
                self.findings.subgroup_size = Some(self.subgroup_size);
                Value::number(self.subgroup_size.into())
            }
            _ if operation.regions().next().is_some() => {
                self.inner_regions(operation, scope, reach)?;
                Value::UNKNOWN
            }
            _ => {
                value::arithmetic(operation, &operands).unwrap_or_else(|| Value::opaque(&operands))
            }
        };
        Ok(vec![result])
    }

    fn branch(
        &mut self,
        operation: &Operation<'a>,
        condition: &Value,
        scope: &mut Scope<'a>,
        reach: &Reach,
    ) -> Result<Vec<Value>, Problem> {
        let mut regions = operation.regions();
        let then = self.region(
            regions.next().unwrap_or_default(),
            scope,
            &reach.given(condition),
        )?;
        let otherwise = self.region(
            regions.next().unwrap_or_default(),
            scope,
            &reach.given(&condition.not()),
        )?;
        Ok(match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => then
                .iter()
                .zip(&otherwise)
                .map(|(a, b)| condition.choose(a, b))
                .collect(),
        })
    }

    /// Visits the regions of a loop, or of an operation that hrx does not know.
    fn inner_regions(
        &mut self,
        operation: &Operation<'a>,
        scope: &mut Scope<'a>,
        reach: &Reach,
    ) -> Result<(), Problem> {
        let bounds = scope.all(syntax::group(operation.rest, "[").unwrap_or_default());
        let runs = match (operation.name, &bounds[..]) {
            ("scf.for", [start, end, _]) => start.with(BinaryOperator::Less, end),
            _ => Value::UNKNOWN,
        };
        let mark = scope.mark();
        for name in operation.region_arguments() {
            scope.define(name, Value::UNKNOWN);
        }
        for region in operation.regions() {
            self.region(region, scope, &reach.given(&runs))?;
        }
        scope.forget_since(mark);
        Ok(())
    }

    /// Follows a call of a function, or an application of a template family.
    fn invoke(
        &mut self,
        operation: &Operation<'a>,
        arguments: &[Value],
        reach: &Reach,
    ) -> Result<Vec<Value>, Problem> {
        let program = self.program;
        let family = syntax::group(operation.rest, "<").and_then(syntax::symbol);
        let Some(symbol) = syntax::symbol(operation.rest).or(family) else {
            return Ok(Vec::new());
        };
        let find = |name| program.find(name, symbol.text, operation.at);
        if let Some(declaration) = find("func.decl").or(find("template.decl")) {
            self.call(&Function::read(declaration)?, arguments, reach)?;
        }
        if let Some(definition) = find("func.def") {
            return self.call(&Function::read(definition)?, arguments, reach);
        }

        if !program.has_provider(symbol.text) && reach.guard != Value::Unfollowed {
            let advice = "link the file that defines it, with the option `link` or as another file of the `Build`";
            self.report(
                symbol.at,
                format!("`@{}` has no definition; {advice}", symbol.text),
            );
        }

        let mut providers = Vec::new();
        for definition in program.all("template.def", symbol.text) {
            self.spend(definition.rest.len(), operation.at)?;
            let provider = Provider::read(definition, arguments)?;
            if provider.applies != Some(0) {
                providers.push(provider);
            }
        }
        providers.sort_by_key(|provider| std::cmp::Reverse(provider.priority));
        match &providers[..] {
            [only] => self.call(&only.function, arguments, reach),
            [first, second, ..] if first.applies.is_some() && first.priority > second.priority => {
                self.call(&first.function, arguments, reach)
            }
            // The compiler chooses by facts that hrx does not have.
            _ => {
                for provider in &providers {
                    self.call(
                        &provider.function,
                        arguments,
                        &reach.given(&Value::Unfollowed),
                    )?;
                }
                Ok(Vec::new())
            }
        }
    }

    fn assume(&mut self, predicates: &[Predicate<'a>], scope: &Scope<'a>, reach: &Reach) {
        for predicate in predicates {
            for condition in scope.conditions(predicate) {
                self.require(&condition, predicate, reach);
            }
        }
    }

    fn require(&mut self, condition: &Value, predicate: &Predicate<'a>, reach: &Reach) {
        let never_holds = condition.constant() == Some(0);
        if matches!(condition, Value::Varying { .. }) || never_holds && !reach.is_certain {
            return;
        }
        let Findings {
            requirements,
            unchecked,
            ..
        } = &mut self.findings;
        match reach.guard.not().with(BinaryOperator::Or, condition) {
            Value::Exact(Expression::Constant(0)) => {
                self.report(
                    predicate.at,
                    format!("`{predicate}` does not hold with these configs"),
                );
            }
            Value::Exact(Expression::Constant(_)) => {}
            Value::Exact(requirement) => requirements.push(requirement),
            _ if never_holds => {}
            _ => unchecked.push((predicate.at, predicate.to_string())),
        }
    }

    fn assume_alignment(&mut self, operation: &Operation<'a>, buffers: &[Value]) {
        let bytes = syntax::attribute(operation.rest, "minimum_alignment");
        let bytes = bytes.and_then(|bytes| u32::try_from(bytes).ok());
        for buffer in buffers {
            if let (Value::Buffer(index), Some(bytes)) =
                (buffer, bytes.filter(|it| it.is_power_of_two()))
            {
                let known = self.findings.alignments.entry(*index).or_default();
                *known = bytes.max(*known);
            }
        }
    }

    /// The value that `config.get` gives. It is held against each declaration of the config.
    fn config(&mut self, get: &Operation<'a>, reach: &Reach) -> Value {
        let name = syntax::symbol(get.rest).map_or("", |token| token.text);
        let declarations = self.program.all("config.decl", name);
        let given = self.configs.iter().rfind(|(key, _)| key == name);
        let default = self.program.find("config.def", name, get.at);
        let text = match (given, default, declarations.first()) {
            (Some((_, text)), ..) => text.trim(),
            (None, Some(default), _) => default.word_after("="),
            (None, None, Some(declaration)) if reach.guard != Value::Unfollowed => {
                let advice = "give it one with the option `config` or `variant`";
                self.report(
                    declaration.at,
                    format!("the config `{name}` has no value; {advice}"),
                );
                return Value::UNKNOWN;
            }
            _ => return Value::UNKNOWN,
        };
        if !value::is_integer(get.ty()) {
            return Value::UNKNOWN;
        }
        let Some(number) = lexer::integer(text) else {
            let at = declarations.first().unwrap_or(get).at;
            self.report(
                at,
                format!("the config `{name}` takes an integer, not `{text}`"),
            );
            return Value::UNKNOWN;
        };
        let mut value = value::truncated(&Value::number(number), get.ty());
        for declaration in declarations {
            let mut scope = Scope::default();
            scope.define(
                syntax::values(declaration.rest).next().unwrap_or_default(),
                Value::number(number),
            );
            for predicate in syntax::where_clause(declaration.rest) {
                if scope.satisfies(&[predicate]).constant() == Some(0) {
                    self.report(
                        predicate.at,
                        format!("the config `{name}` is {text}, which breaks `{predicate}`"),
                    );
                    value = Value::UNKNOWN;
                }
            }
        }
        value
    }

    fn report(&mut self, at: Place, message: String) {
        const MAX_PROBLEMS: usize = 100;
        if self.problems.len() < MAX_PROBLEMS && !self.problems.iter().any(|it| it.at == at) {
            self.problems.push(at.problem(message));
        }
    }
}

/// A `template.def`, as a candidate for one application.
struct Provider<'a> {
    function: Function<'a>,
    priority: i128,
    /// Whether its conditions hold, if that is known.
    applies: Option<i128>,
}

impl<'a> Provider<'a> {
    fn read(definition: &Operation<'a>, arguments: &[Value]) -> Result<Self, Problem> {
        let mut function = Function::read(definition)?;
        // The compiler proves these before it chooses the provider, so they are not assumptions.
        let conditions = std::mem::take(&mut function.predicates);
        let applies = Scope::of(&function.arguments, arguments)
            .satisfies(&conditions)
            .constant();
        let asks_for_a_target = definition
            .rest
            .iter()
            .any(|it| it.is("requires") || it.is("target"));
        let priority = syntax::clause(definition.rest, "priority");
        Ok(Self {
            function,
            priority: priority
                .and_then(|token| lexer::integer(token.text))
                .unwrap_or(0),
            applies: applies.filter(|&applies| applies == 0 || !asks_for_a_target),
        })
    }
}
