//! What the threads of a launch share.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::deadlock::Watch;
use super::plan::{Plan, coordinates, volume};
use crate::check::{self, Checker, Subject};
use crate::fault::{Fault, FaultKind, Site, Violation};
use crate::lock;
use crate::machine::device::LaterMaps;
use crate::machine::observer::Observer;
use crate::profile::{Counter, Footprint, LaunchCounts};

pub(super) struct Launch<'a> {
    pub plan: &'a Plan<'a>,
    pub groups: [u32; 3],
    pub count: u64,
    pub later_maps: LaterMaps,
    pub watch: Watch,
    /// How many workgroups the threads have taken.
    pub next_place: AtomicU64,
    /// `count`, or the place of the first workgroup to fault. Those before it still run, so that the
    /// fault reported does not depend on timing.
    end_place: AtomicU64,
    /// That workgroup's number, and its fault.
    violation: Mutex<Option<(u64, Violation)>>,
    checks: check::LaunchState,
    counts: LaunchCounts,
}

impl<'a> Launch<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, groups: [u32; 3]) -> Self {
        let count = volume(groups) as u64;
        Self {
            plan,
            groups,
            count,
            later_maps: LaterMaps::default(),
            watch: Watch::default(),
            next_place: AtomicU64::new(0),
            end_place: AtomicU64::new(count),
            violation: Mutex::new(None),
            checks: check::LaunchState::default(),
            counts: LaunchCounts::default(),
        }
    }

    /// New observers, for one workgroup after another.
    pub(super) fn observers(&self) -> Vec<Box<dyn Observer + '_>> {
        let plan = self.plan;
        let mut observers: Vec<Box<dyn Observer>> = Vec::new();
        if plan.options.check {
            let subject = Subject {
                code: plan.code,
                space: plan.space,
                waves: plan.waves(),
                shared_bytes: plan.shared_bytes,
                one_compute_unit: plan.descriptor.one_compute_unit,
            };
            observers.push(Box::new(Checker::new(&self.checks, subject)));
        }
        if plan.options.profiler.is_some() {
            observers.push(Box::new(Counter::new(&self.counts, plan.code)));
        }
        observers
    }

    /// Hands the counts to the profiler, if there is one.
    pub(super) fn record_profile(&self) -> Result<(), Fault> {
        let plan = self.plan;
        let Some(profiler) = &plan.options.profiler else {
            return Ok(());
        };
        let footprint = Footprint {
            workgroup_lanes: volume(plan.workgroup) as u32,
            wave_size: plan.code.shape.lanes(),
            vector_registers: plan.code.shape.registers.into(),
            shared_bytes: plan.shared_bytes as u32,
            private_bytes: plan.descriptor.scratch_bytes,
            one_compute_unit: plan.descriptor.one_compute_unit,
        };
        profiler
            .record(plan.name, footprint, &plan.code.image, &self.counts)
            .map_err(|error| {
                let message = format!(
                    "cannot write its profile to the folder that HRX_PROFILE names: {error}"
                );
                Fault::new(FaultKind::Other, plan.name, message, Vec::new())
            })
    }

    pub(super) fn should_run(&self, place: u64) -> bool {
        place < self.end_place.load(Relaxed) && !self.plan.options.stop.load(Relaxed)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.end_place.load(Relaxed) < self.count
    }

    pub(super) fn fail(&self, place: u64, group: u64, violation: Violation) {
        let mut first = lock(&self.violation);
        if self.end_place.fetch_min(place, Relaxed) > place {
            *first = Some((group, violation));
        }
    }

    /// The fault, if there was one, with its coordinates and lines.
    pub(super) fn outcome(&self) -> Result<(), Fault> {
        let Some((group, violation)) = lock(&self.violation).take() else {
            return Ok(());
        };
        let site = |group, thread: u32, address| {
            let workgroup = coordinates(group, self.groups);
            let lane = coordinates(thread.into(), self.plan.workgroup_at(workgroup));
            Site {
                workgroup,
                lane,
                address,
                frames: self.plan.code.image.frames(address),
            }
        };
        let mut sites = vec![site(
            group,
            violation.thread.unwrap_or(0),
            violation.address.unwrap_or(0),
        )];
        sites.extend(
            violation
                .other
                .map(|other| site(other.group, other.thread, other.address)),
        );
        Err(Fault::new(violation.kind, self.plan.name, violation.message, sites).explain_trap())
    }
}
