//! All that the parser knows while it reads one unit.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::scope::Scopes;
use crate::dialect::MAX_DEPTH;
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::Token;
use crate::frontend::cpp::preprocessor::unit::Unit;
use crate::frontend::reading::Input;
use crate::interface::inquiry::{Answers, Inquiry, Probe};
use crate::interface::{Constant, Type, Variable};
use crate::request::options::Options;
use crate::source::{Edit, Place, Problem};

/// Bounds the work of templates and `constexpr` functions that use each other.
const MAX_INSTANTIATIONS: usize = 200_000;

/// One declaration of a kernel, to be read once all that it may name is known.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    /// Among the kernels' declarations, from 0.
    pub(super) index: usize,
    pub(super) start: Place,
    /// Its `;` or `}`.
    pub(super) last: &'a Token<'a>,
    pub(super) template: Option<Tokens<'a>>,
    pub(super) head: Cursor<'a>,
    pub(super) defined: bool,
    /// The `{` of its body.
    pub(super) opening: Option<&'a Token<'a>>,
    /// Where the names in it are looked up.
    pub(super) scope: usize,
    /// Whether it is written within that scope, and not as `void a::f()`.
    pub(super) is_at_home: bool,
    pub(super) uses_dynamic_memory: bool,
}

pub(super) struct Parser<'a> {
    pub(super) unit: &'a Unit<'a>,
    pub(super) options: &'a Options,
    pub(super) answers: &'a Answers,
    pub(super) scopes: Scopes<'a>,
    pub(super) kernels: Vec<Declaration<'a>>,
    /// How many of them end at each place. A file that is included twice makes that two.
    pub(super) kernel_ends: HashMap<Place, usize>,
    pub(super) problems: Vec<Problem>,
    pub(super) advice: Vec<Problem>,
    pub(super) edits: Vec<(u32, Edit)>,
    /// Each statement of a namespace, where the source has host code.
    pub(super) outermost: Vec<Tokens<'a>>,
    /// The variables that the option `variables` names.
    pub(super) globals: Vec<Variable>,
    /// The structs of which the option `optional` names a pointer.
    pub(super) optional_holders: HashSet<String>,
    /// Each struct with a pointer that the source lets be null. The compiler's description of a struct does not say.
    pub(super) optional_fields: HashSet<(String, String)>,
    /// The limit of the `#pragma pack` in force, or 0.
    pub(super) pack: u8,

    /// The names of the functions that are defined, and are no kernels.
    pub(super) helpers: HashSet<&'a str>,
    /// The names of the functions that are declared with no body.
    pub(super) prototypes: HashSet<&'a str>,
    /// The `extern __shared__` arrays, and the functions and structs that use them.
    pub(super) dynamic_memory_users: HashSet<&'a str>,
    /// The enumerators of each enum whose values could not be read, by its path.
    pub(super) unread_enums: HashMap<String, Vec<&'a str>>,
    /// The types that were made from the compiler's description, by its spelling.
    pub(super) described: HashMap<String, Type>,

    pub(super) inquiry: Inquiry,
    /// The keys of the questions so far.
    pub(super) asked: HashSet<String>,
    /// Takes the questions of the declaration being read.
    pub(super) probe: Probe,
    /// Sets that probe's questions apart from those of other instances and declarations.
    pub(super) probe_key: String,
    /// Whether the kernels are being read, and so what is evaluated matters.
    pub(super) in_kernel: bool,
    /// The named constants that kernels use.
    pub(super) constants: BTreeMap<String, Constant>,
    /// Where the tokens of their attributes were written.
    pub(super) attribute_tokens: BTreeSet<Place>,

    depth: usize,
    instantiations: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(unit: &'a Unit<'a>, input: &Input<'a>) -> Self {
        Self {
            unit,
            options: input.options,
            answers: input.answers,
            scopes: Scopes::new(),
            kernels: Vec::new(),
            kernel_ends: HashMap::new(),
            problems: Vec::new(),
            advice: Vec::new(),
            edits: Vec::new(),
            outermost: Vec::new(),
            globals: Vec::new(),
            optional_holders: HashSet::new(),
            optional_fields: HashSet::new(),
            asked: HashSet::new(),
            pack: 0,
            helpers: HashSet::new(),
            prototypes: HashSet::new(),
            dynamic_memory_users: HashSet::new(),
            unread_enums: HashMap::new(),
            described: HashMap::new(),
            inquiry: Inquiry::default(),
            probe: Probe::default(),
            probe_key: String::new(),
            in_kernel: false,
            constants: BTreeMap::new(),
            attribute_tokens: BTreeSet::new(),
            depth: 0,
            instantiations: 0,
        }
    }

    /// Runs `read` one level deeper, within the limit.
    pub(super) fn nested<T>(
        &mut self,
        at: Place,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        if self.depth >= MAX_DEPTH {
            return Err(at.problem(format!(
                "declarations are nested more than {MAX_DEPTH} deep"
            )));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub(super) fn count_instantiation(&mut self, at: Place) -> Result<(), Problem> {
        self.instantiations += 1;
        if self.instantiations > MAX_INSTANTIATIONS {
            return Err(at.problem(format!(
                "templates and constexpr functions are used over {MAX_INSTANTIATIONS} times"
            )));
        }
        Ok(())
    }

    /// Notes the problem of `outcome`, if it has one, and goes on.
    pub(super) fn report(&mut self, outcome: Result<(), Problem>) {
        if let Err(problem) = outcome {
            self.problems.push(problem);
        }
    }
}
