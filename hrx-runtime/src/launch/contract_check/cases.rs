//! Finds launches that a contract allows, near its edges.

use std::ops::Range;

use hrx_contract::IntegerType;
use hrx_contract::parameter::find_integer;

use super::contents::Contents;
use super::random::Random;
use crate::Grid;
use crate::driver::{Geometry, Limits, Symbol};
use crate::launch::{convert, geometry};
use crate::plan::{Formula, Plan};

/// How often the integers are changed before the search for an allowed launch starts afresh.
const REPAIRS: usize = 100;
/// How many changes are tried for one that meets the condition at hand.
const GUESSES: usize = 40;
/// Sizes at which kernels tend to change their path.
const LANDMARKS: [i128; 12] = [0, 1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 1024];

/// An integer argument, or an integer field of one.
pub(super) struct Integer {
    pub name: String,
    place: Range<usize>,
    ty: IntegerType,
}

/// All that decides one launch.
#[derive(Clone)]
pub(super) struct Case {
    /// One for each [`Integer`].
    pub values: Vec<i128>,
    pub workgroup: [u32; 3],
    /// For a kernel that takes any grid: how many workgroups it gets along x, if not what covers its items.
    pub groups: Option<u32>,
    pub contents: Contents,
    /// Whether optional buffers are null.
    pub has_nulls: bool,
    /// Picks the contents, and the schedule.
    pub seed: u64,
    pub is_shuffled: bool,
}

/// A launch that the contract allows.
pub(super) struct Allowed {
    pub packed: Vec<u8>,
    pub geometry: Geometry,
    /// For each parameter, the elements of its buffer.
    pub lengths: Vec<usize>,
}

pub(super) struct Cases<'a> {
    plan: &'a Plan,
    symbol: Symbol,
    pub integers: Vec<Integer>,
    /// The contract's own numbers, and the [`LANDMARKS`].
    landmarks: Vec<i128>,
    /// The most work-items of a launch. A buffer has up to 64 times as many bytes.
    pub size_limit: u64,
}

impl<'a> Cases<'a> {
    pub(super) fn new(plan: &'a Plan, symbol: Symbol, size_limit: u64) -> Self {
        let mut integers = Vec::new();
        for (parameter, slot) in plan.contract.parameters.iter().zip(&plan.slots) {
            for name in parameter
                .fields
                .iter()
                .map(|field| &field.name)
                .chain([&parameter.name])
            {
                if let Some((offset, ty)) = find_integer(parameter, name) {
                    let start = slot.offset + offset as usize;
                    integers.push(Integer {
                        name: name.clone(),
                        place: start..start + ty.size() as usize,
                        ty,
                    });
                }
            }
        }
        let mut landmarks = LANDMARKS.to_vec();
        landmarks.extend(
            plan.contract
                .workgroup
                .into_iter()
                .flatten()
                .map(i128::from),
        );
        let mut cases = Self {
            plan,
            symbol,
            integers,
            landmarks,
            size_limit,
        };
        let constants: Vec<_> = cases
            .sizes()
            .chain(&plan.requires)
            .flat_map(|it| it.term_values(&[]))
            .collect();
        cases.landmarks.extend(constants);
        cases
    }

    /// The expressions that say how large a launch is.
    fn sizes(&self) -> impl Iterator<Item = &'a Formula> + use<'a> {
        let plan = self.plan;
        let extents = plan.slots.iter().filter_map(|slot| slot.extent.as_ref());
        extents
            .chain(&plan.items)
            .chain(&plan.group_counts)
            .chain(&plan.shared_bytes)
    }

    fn pack(&self, case: &Case) -> Vec<u8> {
        let mut packed = vec![0; self.plan.size];
        let mut random = Random(case.seed);
        for (parameter, slot) in self.plan.contract.parameters.iter().zip(&self.plan.slots) {
            if parameter.buffer.is_none() {
                let bytes = &mut packed[slot.offset..][..parameter.layout.size as usize];
                case.contents.fill(bytes, &parameter.layout, &mut random);
            }
        }
        for (integer, value) in self.integers.iter().zip(&case.values) {
            packed[integer.place.clone()]
                .copy_from_slice(&value.to_le_bytes()[..integer.place.len()]);
        }
        convert(self.plan, &mut packed);
        packed
    }

    /// The launch, if the contract allows it and it is small enough. If not, the expression to blame, if one is.
    pub(super) fn admit(&self, case: &Case) -> Result<Allowed, Option<&'a Formula>> {
        let plan = self.plan;
        if self
            .integers
            .iter()
            .zip(&case.values)
            .any(|(integer, &value)| !integer.ty.holds(value))
        {
            return Err(None);
        }
        let packed = self.pack(case);
        if let Some(broken) = plan
            .requires
            .iter()
            .find(|it| it.evaluate(&packed).is_none_or(|holds| holds == 0))
        {
            return Err(Some(broken));
        }
        let mut lengths = Vec::new();
        for (parameter, slot) in plan.contract.parameters.iter().zip(&plan.slots) {
            let most = i128::from(64 * self.size_limit / u64::from(parameter.layout.size.max(1)));
            match slot
                .extent
                .as_ref()
                .map_or(Some(0), |extent| extent.evaluate(&packed))
            {
                Some(length) if (0..=most).contains(&length) => lengths.push(length as usize),
                _ => return Err(slot.extent.as_ref()),
            }
        }
        let mut groups = geometry::default_groups(plan, &Limits::RDNA3, &case.workgroup, &packed)
            .map_err(|_| None)?;
        groups[0] = case.groups.unwrap_or(groups[0]);
        let grid = Grid::groups(groups).workgroup(case.workgroup);
        let mut geometry = Geometry::default();
        let runs = geometry::resolve(
            plan,
            &self.symbol,
            &Limits::RDNA3,
            Some(&grid),
            &packed,
            &mut geometry,
        );
        let items: u128 = groups
            .iter()
            .chain(&case.workgroup)
            .map(|&size| u128::from(size))
            .product();
        if runs != Ok(true) || items > self.size_limit.into() {
            return Err(None);
        }
        Ok(Allowed {
            packed,
            geometry,
            lengths,
        })
    }

    /// A value for the integer: near a landmark or a multiple of one, or at an end of its type.
    fn edge(&self, integer: &Integer, random: &mut Random) -> i128 {
        let step = random.pick(&[-1, 0, 0, 1]);
        let value = match random.below(12) {
            0 => {
                random.pick(&[
                    integer.ty.min(),
                    integer.ty.max(),
                    integer.ty.max() / 2 + 1,
                    -1,
                ]) + step
            }
            1 | 2 => random.below(300) as i128,
            3..=5 => random
                .pick(&self.landmarks)
                .saturating_mul(random.below(8) as i128)
                .saturating_add(step),
            _ => random.pick(&self.landmarks).saturating_add(step),
        };
        value.clamp(integer.ty.min(), integer.ty.max())
    }

    fn workgroup(&self, random: &mut Random) -> [u32; 3] {
        let contract = &self.plan.contract;
        contract.workgroup.unwrap_or_else(|| {
            let axes = contract.items.len().max(contract.group_counts.len()).max(1);
            [0, 1, 2].map(|axis| {
                let [least, most] = contract
                    .workgroup_range
                    .map_or([1, 1024], |range| range[axis]);
                let size = if axis < axes {
                    random.pick(&[1, 2, 7, 16, 32, 33, 64, 96, 256, 1024])
                } else {
                    1
                };
                size.min(most).max(least)
            })
        })
    }

    /// Draws a case, and changes one integer after another until the contract allows it.
    pub(super) fn draw(&self, random: &mut Random) -> Option<Case> {
        let contract = &self.plan.contract;
        let is_open = contract.groups.is_none()
            && contract.items.is_empty()
            && contract.group_counts.is_empty();
        let least_groups = contract.groups_range.map_or(1, |range| range[0][0]);
        let is_strided = is_open || contract.any_grid && random.below(2) == 0;
        let mut case = Case {
            values: self
                .integers
                .iter()
                .map(|integer| self.edge(integer, random))
                .collect(),
            workgroup: self.workgroup(random),
            groups: is_strided.then(|| least_groups.saturating_add(random.below(5) as u32)),
            contents: random.pick(&Contents::ALL),
            has_nulls: random.below(4) == 0,
            seed: random.bits() | 1,
            is_shuffled: random.below(2) == 0,
        };
        for _ in 0..REPAIRS {
            match self.admit(&case) {
                Ok(_) => return Some(case),
                Err(broken) => self.repair(&mut case, broken, random),
            }
        }
        None
    }

    fn repair(&self, case: &mut Case, broken: Option<&Formula>, random: &mut Random) {
        let blamed: Vec<_> = match broken {
            Some(formula) => vec![formula],
            None => {
                case.workgroup = self.workgroup(random);
                self.sizes().collect()
            }
        };
        let is_blamed = |index: &usize| {
            blamed
                .iter()
                .any(|formula| formula.uses(&self.integers[*index].name))
        };
        let suspects: Vec<_> = (0..self.integers.len()).filter(is_blamed).collect();
        if suspects.is_empty() {
            return;
        }
        // An equation, a bound or a divisor is most often met by a value that is in the condition itself.
        let terms: Vec<_> = broken
            .iter()
            .flat_map(|it| it.term_values(&self.pack(case)))
            .collect();
        let before = case.values.clone();
        for _ in 0..GUESSES {
            let index = random.pick(&suspects);
            let integer = &self.integers[index];
            let value = match random.below(3) {
                0 if !terms.is_empty() => random
                    .pick(&terms)
                    .saturating_add(random.pick(&[-1, 0, 0, 1])),
                1 if !terms.is_empty() => random
                    .pick(&terms)
                    .saturating_mul(1 + random.below(4) as i128),
                _ => self.edge(integer, random),
            };
            case.values.clone_from(&before);
            case.values[index] = value.clamp(integer.ty.min(), integer.ty.max());
            let is_same = |other: &Formula| broken.is_some_and(|it| std::ptr::eq(it, other));
            if !self
                .admit(case)
                .is_err_and(|still| still.is_some_and(is_same))
            {
                return;
            }
        }
    }

    /// Cases that are simpler than `case`, the boldest first. The contract may not allow them.
    pub(super) fn simpler(&self, case: &Case) -> Vec<Case> {
        let mut all = Vec::new();
        let mut offer = |change: &dyn Fn(&mut Case)| {
            let mut simpler = case.clone();
            change(&mut simpler);
            all.push(simpler);
        };
        if case.is_shuffled {
            offer(&|it| it.is_shuffled = false);
        }
        if case.has_nulls {
            offer(&|it| it.has_nulls = false);
        }
        if case.groups.is_some() {
            offer(&|it| it.groups = None);
        }
        for &contents in Contents::ALL
            .iter()
            .take_while(|&&contents| contents != case.contents)
        {
            offer(&|it| it.contents = contents);
        }
        for (index, &value) in case.values.iter().enumerate() {
            let mut smaller = self.landmarks.clone();
            smaller.extend((1..64).map(|shift| value - value / (1 << shift)));
            smaller.extend(
                self.landmarks
                    .iter()
                    .map(|step| value.saturating_sub(step.saturating_mul(value.signum()))),
            );
            smaller.push(value.signum());
            smaller.retain(|it| it.unsigned_abs() < value.unsigned_abs());
            smaller.sort_unstable_by_key(|it| (it.unsigned_abs(), *it));
            smaller.dedup();
            for smaller in smaller {
                offer(&|it| it.values[index] = smaller);
                // Sizes that must be equal can only shrink together.
                if case.values.iter().filter(|&&other| other == value).count() > 1 {
                    offer(&|it| {
                        it.values
                            .iter_mut()
                            .filter(|other| **other == value)
                            .for_each(|other| *other = smaller)
                    });
                }
            }
        }
        all
    }
}
