//! Tries to break a kernel's contract: draws `cases` that it allows, runs each as a `trial` on the emulator, and
//! shrinks the first that fails.

mod cases;
mod contents;
mod random;
mod trial;

use std::fmt;

use hrx_emu::{Fault, FaultKind, Program};
use hrx_object::CodeObject;

use self::cases::{Case, Cases};
use self::random::Random;
use crate::driver::{Handle, Symbol};
use crate::plan::Plan;
use crate::{Contract, Error, Result};

/// The most work-items of a launch. The larger limits are for contracts that allow nothing smaller.
const SIZE_LIMITS: [u64; 3] = [1 << 13, 1 << 17, 1 << 21];
/// How often the search for one allowed launch may start afresh.
const DRAWS: u64 = 20;
/// The most launches that shrinking a failure takes.
const SHRINKING_LAUNCHES: usize = 400;

/// How hard to try to break a contract. [`Kernel::check_contract`](crate::Kernel::check_contract) uses the defaults.
///
/// The kernel runs on the emulator with all checks on, whatever `HRX_DEVICE` says. Its integers are near the edges
/// of what the contract allows, its buffers have exactly the declared lengths, and their contents are hostile.
///
/// ```
/// # #[hrx::kernel(workgroup = 64, items = n, unsafe(trusted))]
/// # fn twice(#[len(n)] values: &mut [u32], n: u32) {
/// #     "unsigned i = blockIdx.x * 64 + threadIdx.x; if (i < n) values[i] *= 2;"
/// # }
/// # fn main() -> hrx::Result<()> {
/// use hrx::{ContractCheck, Kernel};
///
/// let report = Twice::check_contract_with(ContractCheck::new().seed(7).launches(4))?;
/// println!("{report}");
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ContractCheck {
    seed: u64,
    launches: u32,
}

/// What a [`ContractCheck`] tried, when it could not break the contract.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContractReport {
    /// The kernel's name.
    pub kernel: String,
    /// How many launches ran to their end. It is never zero.
    pub launches: u32,
    /// What those launches say nothing about.
    pub not_covered: Vec<String>,
}

impl fmt::Display for ContractReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: kept its contract in {} launches",
            self.kernel, self.launches
        )?;
        self.not_covered
            .iter()
            .try_for_each(|gap| write!(f, "\n  not covered: {gap}"))
    }
}

impl Default for ContractCheck {
    fn default() -> Self {
        Self {
            seed: 0,
            launches: 64,
        }
    }
}

impl ContractCheck {
    /// 64 launches, from the seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Picks other launches. The same seed always gives the same ones.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many launches to try.
    #[must_use]
    pub fn launches(self, launches: u32) -> Self {
        Self {
            launches: launches.max(1),
            ..self
        }
    }

    /// Checks the kernel of `contract` in a code object for an RDNA 3 or 3.5 target.
    ///
    /// # Errors
    /// [`Error::ContractBroken`] with the smallest launch that fails. [`Error::ContractUnchecked`] if no launch
    /// could be run to its end, as when the contract lacks a length.
    pub fn run(&self, object: &[u8], contract: &Contract) -> Result<ContractReport> {
        self.run_with(object, contract, &|_| {})
    }

    /// `prepare` sees each program that is loaded.
    pub(crate) fn run_with(
        &self,
        object: &[u8],
        contract: &Contract,
        prepare: &dyn Fn(&Program),
    ) -> Result<ContractReport> {
        let unchecked = |reason: String| Error::ContractUnchecked {
            kernel: contract.name.clone(),
            reason,
        };
        if let Some(reason) = obstacle(contract) {
            return Err(unchecked(reason));
        }
        let plan = Plan::new(contract.clone())?;
        let symbol = symbol(object, &contract.symbol)?;
        let finds_some =
            |cases: &Cases<'_>| (0..DRAWS).any(|seed| cases.draw(&mut Random(seed)).is_some());
        let all_cases = SIZE_LIMITS.map(|limit| Cases::new(&plan, symbol, limit));
        let Some(cases) = all_cases.iter().find(|cases| finds_some(cases)) else {
            let most = SIZE_LIMITS[2];
            return Err(unchecked(format!(
                "found no arguments that it allows with 1 to {most} work-items"
            )));
        };
        let mut subject = Subject {
            object,
            prepare,
            program: None,
            plan: &plan,
            cases,
        };
        let mut tally = Tally::default();
        let mut random = Random(self.seed);
        // Launches that must be larger are fewer.
        for _ in 0..u64::from(self.launches).div_ceil((cases.size_limit / SIZE_LIMITS[0]).isqrt()) {
            let Some(case) = (0..DRAWS).find_map(|_| cases.draw(&mut random)) else {
                continue;
            };
            match subject.run(&case)? {
                Some(fault) if breaks_contract(&fault) => return Err(subject.shrink(case, fault)?),
                outcome => tally.add(&case, outcome),
            }
        }
        if tally.passed == 0 {
            return Err(unchecked(format!(
                "no launch ran to its end: {}",
                tally.gaps(cases).join("; ")
            )));
        }
        Ok(ContractReport {
            kernel: contract.name.clone(),
            launches: tally.passed,
            not_covered: tally.gaps(cases),
        })
    }
}

/// Why no launch can be made from the contract alone.
fn obstacle(contract: &Contract) -> Option<String> {
    for parameter in &contract.parameters {
        let name = &parameter.name;
        if parameter.table {
            return Some(format!(
                "`{name}` is a table of pointers, whose lengths it does not declare"
            ));
        }
        if parameter.offset.is_some()
            && parameter
                .buffer
                .as_ref()
                .is_some_and(|it| it.extent.is_none())
        {
            return Some(format!("`{name}` has no `len`"));
        }
    }
    None
}

fn symbol(object: &[u8], name: &str) -> Result<Symbol> {
    let object = CodeObject::parse(object)?;
    let kernel = object.kernels().iter().find(|kernel| kernel.name == name);
    let kernel = kernel
        .ok_or_else(|| Error::invalid_code(format!("the code object has no kernel `{name}`")))?;
    Ok(Symbol {
        handle: Handle(0),
        workgroup_items: kernel.max_workgroup_size,
        static_shared_bytes: kernel.workgroup_memory,
    })
}

/// An `assert` that refuses hostile input harms nothing, and nor does a long loop.
fn breaks_contract(fault: &Fault) -> bool {
    matches!(fault.kind(), FaultKind::Memory { .. } | FaultKind::Other)
}

struct Subject<'a> {
    object: &'a [u8],
    prepare: &'a dyn Fn(&Program),
    /// Loaded afresh after a fault, which may leave its variables in any state.
    program: Option<Program>,
    plan: &'a Plan,
    cases: &'a Cases<'a>,
}

impl Subject<'_> {
    /// The fault of a case, if the contract allows the case and it has one.
    fn run(&mut self, case: &Case) -> Result<Option<Fault>> {
        let Ok(allowed) = self.cases.admit(case) else {
            return Ok(None);
        };
        let program = match self.program.take() {
            Some(program) => program,
            None => Program::load(self.object)
                .inspect(self.prepare)
                .map_err(|error| Error::invalid_code(error.to_string()))?,
        };
        let fault = trial::run(&program, self.plan, case, allowed)?.err();
        self.program = fault.is_none().then_some(program);
        Ok(fault)
    }

    /// The error for the simplest case that still breaks the contract.
    fn shrink(&mut self, mut case: Case, mut fault: Fault) -> Result<Error> {
        let cases = self.cases;
        let mut untried = cases.simpler(&case).into_iter();
        for _ in 0..SHRINKING_LAUNCHES {
            let Some(simpler) = untried.find(|it| cases.admit(it).is_ok()) else {
                break;
            };
            if let Some(found) = self.run(&simpler)?.filter(breaks_contract) {
                (case, fault) = (simpler, found);
                untried = cases.simpler(&case).into_iter();
            }
        }
        Ok(Error::ContractBroken {
            kernel: self.plan.contract.name.clone(),
            launch: self.describe(&case),
            fault: fault.to_string(),
        })
    }

    fn describe(&self, case: &Case) -> String {
        let integers = self.cases.integers.iter().zip(&case.values);
        let mut parts: Vec<_> = integers
            .map(|(integer, value)| format!("{} = {value}", integer.name))
            .collect();
        if let Ok(allowed) = self.cases.admit(case) {
            parts.push(format!(
                "{:?} workgroups of {:?}",
                allowed.geometry.groups, case.workgroup
            ));
        }
        parts.push(format!("all else filled with {}", case.contents.describe()));
        if case.has_nulls {
            parts.push("optional buffers null".into());
        }
        if case.is_shuffled {
            parts.push(format!("HRX_EMULATOR_SEED={}", case.seed));
        }
        parts.join(", ")
    }
}

#[derive(Default)]
struct Tally {
    passed: u32,
    /// The least and the greatest value of each integer in the launches that passed.
    ranges: Vec<(i128, i128)>,
    /// How many launches stopped early, and the first one's fault.
    stopped: u32,
    first_stop: String,
}

impl Tally {
    fn add(&mut self, case: &Case, fault: Option<Fault>) {
        if let Some(fault) = fault {
            self.stopped += 1;
            if self.first_stop.is_empty() {
                self.first_stop = fault.message().into();
            }
            return;
        }
        self.passed += 1;
        self.ranges
            .resize(case.values.len(), (i128::MAX, i128::MIN));
        for ((least, greatest), &value) in self.ranges.iter_mut().zip(&case.values) {
            (*least, *greatest) = (value.min(*least), value.max(*greatest));
        }
    }

    fn gaps(&self, cases: &Cases<'_>) -> Vec<String> {
        let mut gaps = Vec::new();
        if self.stopped > 0 {
            gaps.push(format!(
                "{} launches that stopped early, the first because {}",
                self.stopped, self.first_stop
            ));
        }
        let items = cases.size_limit;
        let kibibytes = cases.size_limit / 16;
        gaps.push(format!("launches of more than {items} work-items, or with a buffer of more than {kibibytes} KiB"));
        let integers = cases.integers.iter().zip(&self.ranges);
        let ranges: Vec<_> = integers
            .map(|(integer, (least, greatest))| format!("{} = {least}..={greatest}", integer.name))
            .collect();
        if !ranges.is_empty() {
            gaps.push(format!("values beyond {}", ranges.join(", ")));
        }
        gaps
    }
}
