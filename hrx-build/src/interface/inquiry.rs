//! What a front end puts to the compiler, and what the compiler says.
//!
//! Each reading of a source comes with an [`Inquiry`]: all that the front end assumed, folded or could
//! not follow. The compilation that makes the object also gives a [`Report`] on it. Where the two
//! differ, the source is read again with the compiler's [`Answers`].

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use crate::request::number::Value;
use crate::source::{Place, Site};

#[derive(Debug, Default)]
pub(crate) struct Inquiry {
    /// Each `#if` and `#elif` that was evaluated, and whether its arm was ever taken.
    pub(crate) conditions: HashMap<Place, bool>,
    /// The arguments of each attribute of a contract, once for each time that it was met.
    pub(crate) attributes: HashMap<Place, Vec<String>>,
    pub(crate) probes: Vec<Probe>,
    /// The kernels whose parameters the compiler is to describe.
    pub(crate) signatures: Vec<SignatureQuestion>,
    /// The kernel templates whose instances the compiler is to list.
    pub(crate) templates: Vec<WatchedTemplate>,
    /// The names of the functions that were followed, and must be `constexpr` to be asked about.
    pub(crate) followed_functions: BTreeSet<Place>,
}

impl Inquiry {
    /// In the order by which a [`Report`] numbers them.
    pub(crate) fn questions(&self) -> impl Iterator<Item = &Question> {
        self.probes.iter().flat_map(|probe| &probe.questions)
    }
}

/// Questions, and the context in which the compiler is to evaluate them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Probe {
    /// The end of the declaration that they come from. `None` stands for the end of the source.
    pub(crate) after: Option<Place>,
    /// `::a::b`
    pub(crate) namespace: String,
    pub(crate) template: Option<TemplateUse>,
    /// The kernel's parameters, which `sizeof` and `decltype` may name.
    pub(crate) parameters: String,
    pub(crate) needs_parameters: bool,
    pub(crate) questions: Vec<Question>,
}

/// The C++ between the angle brackets of a template, and of one instance of it.
#[derive(Clone, Debug)]
pub(crate) struct TemplateUse {
    pub(crate) parameters: String,
    pub(crate) arguments: String,
}

/// Asks for the value of a constant expression.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// The same each time that the source is read.
    pub(crate) key: String,
    /// The user's tokens.
    pub(crate) expression: String,
    pub(crate) at: Place,
    /// What the front end took it for.
    pub(crate) belief: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Number(Value),
    /// It is no constant, or no number of up to 64 bits.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct SignatureQuestion {
    /// As the kernel's.
    pub(crate) callee: String,
    pub(crate) overload: Option<String>,
    pub(crate) at: Place,
}

#[derive(Debug)]
pub(crate) struct WatchedTemplate {
    /// `::a::scale`
    pub(crate) path: String,
    /// Just within its body.
    pub(crate) body: Place,
    pub(crate) parameters: Vec<TemplateParameter>,
}

#[derive(Debug)]
pub(crate) struct TemplateParameter {
    pub(crate) name: String,
    pub(crate) is_pack: bool,
}

/// An instance of a kernel template that the source launches, or otherwise brings about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FoundInstance {
    pub(crate) path: String,
    /// As the compiler spells them.
    pub(crate) arguments: Vec<String>,
}

/// What one compilation saw.
#[derive(Debug, Default)]
pub(crate) struct Report {
    /// As the inquiry's.
    pub(crate) conditions: HashMap<Place, bool>,
    pub(crate) attributes: HashMap<Place, Vec<String>>,
    /// By the number of the question.
    pub(crate) answers: HashMap<usize, Answer>,
    /// The type of each parameter as the compiler spells it, by the number of the question.
    pub(crate) signatures: HashMap<usize, Vec<String>>,
    /// The arguments of each instance, after the number of its template.
    pub(crate) instances: Vec<(usize, Vec<String>)>,
    /// By the compiler's spelling of the type.
    pub(crate) records: HashMap<String, RecordLayout>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RecordLayout {
    pub(crate) align: u64,
    pub(crate) members: Vec<MemberLayout>,
}

#[derive(Clone, Debug)]
pub(crate) struct MemberLayout {
    /// Empty for a base or an anonymous member.
    pub(crate) name: String,
    pub(crate) spelling: String,
    /// `None` for a virtual base, or a table of functions.
    pub(crate) offset: Option<u64>,
    /// For a bit-field, its bits from that offset on.
    pub(crate) bits: Option<Range<u64>>,
}

/// What the compiler has said so far, which the front end takes over its own reading.
#[derive(Debug, Default)]
pub(crate) struct Answers {
    /// Only those that the front end got wrong.
    pub(crate) conditions: HashMap<Site, bool>,
    pub(crate) attributes: HashMap<Site, Vec<String>>,
    /// By the key of the question.
    pub(crate) values: HashMap<String, Answer>,
    /// The keys of those that are no valid C++, though the front end can read them: `min(1, 2)` with no
    /// header for it. Contracts have always been able to say such things.
    pub(crate) refused: HashSet<String>,
    /// By the kernel's callee.
    pub(crate) signatures: HashMap<String, Vec<String>>,
    pub(crate) records: HashMap<String, RecordLayout>,
    pub(crate) instances: BTreeSet<FoundInstance>,
    /// The compiler refused a type that the front end read, so it is to describe them all.
    pub(crate) distrust_types: bool,
}
