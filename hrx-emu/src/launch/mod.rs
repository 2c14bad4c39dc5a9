//! One run of a kernel: its memory is laid out, and its workgroups are spread over threads.

mod arguments;
mod deadlock;
mod plan;
mod printing;
mod runner;
mod schedule;
mod start;
mod state;
mod worker;
mod workgroup;

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use hrx_object::KernelMetadata;

use self::arguments::{HOSTCALL_BUFFER, Segments};
pub(crate) use self::plan::{Plan, Pointers};
use self::plan::{WORKGROUP_LIMIT, check_workgroup, too_many};
use self::state::Launch;
use self::worker::Worker;
use crate::code::Code;
use crate::descriptor::Descriptor;
use crate::dispatch::Dispatch;
use crate::fault::{Fault, FaultKind};
use crate::machine::memory::RACES_ARE_DEFINED;

/// The private memory, all told, of a lane that recurses or calls through a pointer. HIP 6 gives no more.
const STACK_BYTES: u32 = 16 << 10;
/// A launch that takes longer than this in an unoptimised build earns a word of advice.
const SLOW: Duration = Duration::from_secs(1);
/// More threads are started only after this many instructions, which take about as long as starting one.
const INSTRUCTIONS_ALONE: u64 = 30_000;

/// Does what a runtime would for `dispatch`, and runs it.
///
/// # Safety
/// As for [`Kernel::run`](crate::Kernel::run).
pub(crate) unsafe fn run(
    metadata: &KernelMetadata,
    descriptor: &Descriptor,
    code: &Code,
    dispatch: &Dispatch<'_>,
) -> Result<(), Fault> {
    let refuse = |message| refusal(&metadata.name, message);
    let shared_bytes =
        u64::from(descriptor.shared_bytes) + u64::from(dispatch.dynamic_shared_bytes);
    let scratch_bytes = if descriptor.dynamic_stack {
        descriptor.scratch_bytes.max(STACK_BYTES)
    } else {
        descriptor.scratch_bytes
    };
    let grid = grid_for(metadata, dispatch).map_err(refuse)?;
    let mut segments =
        Segments::new(metadata, dispatch, shared_bytes as u32, scratch_bytes).map_err(refuse)?;
    let (space, pointers) = segments.map(&code.image, dispatch).map_err(refuse)?;
    let plan = Plan {
        name: &metadata.name,
        code,
        descriptor,
        options: &dispatch.options,
        supervisor: None,
        space: &space,
        pointers,
        grid,
        workgroup: dispatch.workgroup,
        shared_bytes,
        scratch_bytes: scratch_bytes.into(),
    };
    // SAFETY: the caller's promise covers the regions, and the rest of the space is ours.
    let outcome = unsafe { run_plan(&plan) };
    if let Some((_, buffer)) = &segments.printf {
        buffer.print(&code.image.object, &metadata.name);
    }
    outcome.map_err(|fault| match fault.kind() {
        FaultKind::Memory { address } if address >> 12 == HOSTCALL_BUFFER >> 12 => fault.with_message(
            "it makes a hostcall, as hipcc's `printf` does, which needs HIP: run the program under \
             `cargo hrx emulate`, or compile with `-mprintf-kind=buffered`",
        ),
        _ => fault,
    })
}

fn refusal(kernel: &str, message: String) -> Fault {
    Fault::new(FaultKind::Geometry, kernel, message, Vec::new())
}

/// Checks the dispatch against what the kernel was compiled for, and counts its work-items.
fn grid_for(metadata: &KernelMetadata, dispatch: &Dispatch<'_>) -> Result<[u32; 3], String> {
    let workgroup = dispatch.workgroup;
    let groups = dispatch.groups;
    check_workgroup(workgroup, WORKGROUP_LIMIT.min(metadata.max_workgroup_size))?;
    if let Some(required) = metadata
        .required_workgroup_size
        .filter(|&required| required != workgroup)
    {
        return Err(format!(
            "the workgroup is {workgroup:?}, but the kernel was compiled for {required:?}"
        ));
    }
    match [0, 1, 2].map(|axis| groups[axis].checked_mul(workgroup[axis])) {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err(too_many(groups, workgroup)),
    }
}

/// # Safety
/// For the whole call, the memory of the plan's space is valid for what each area allows.
pub(crate) unsafe fn run_plan(plan: &Plan<'_>) -> Result<(), Fault> {
    let groups = plan
        .validate()
        .map_err(|message| refusal(plan.name, message))?;
    let launch = Launch::new(plan, groups);
    let start = cfg!(unoptimised).then(Instant::now);
    let threads = match plan.options.seed {
        0 if RACES_ARE_DEFINED => (plan.options.threads as u64)
            .clamp(1, 1024)
            .min(launch.count),
        _ => 1,
    };
    if threads <= 1 {
        Worker::new(&launch, 1).work(&mut |_| {});
    } else {
        spread(&launch, threads);
    }
    if start.is_some_and(|start| start.elapsed() > SLOW) {
        advise_optimising(plan.name);
    }
    launch.outcome()?;
    launch.record_profile()
}

fn advise_optimising(kernel: &str) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Written directly, so that a test's harness does not swallow it.
        let _ = writeln!(
            io::stderr(),
            "hrx: `{kernel}` was slow, since the emulator is built unoptimised. Add this to the workspace's \
             Cargo.toml:\n    [profile.dev.package.hrx-emu]\n    opt-level = 3"
        );
    });
}

/// Works on this thread, and starts the others once the launch has proved long enough.
fn spread<'a>(launch: &'a Launch<'a>, threads: u64) {
    thread::scope(|scope| {
        let mut unstarted = threads - 1;
        Worker::new(launch, threads).work(&mut |instructions| {
            while instructions > INSTRUCTIONS_ALONE
                && unstarted > 0
                && launch.next_place.load(Relaxed) < launch.count
            {
                unstarted -= 1;
                // If the host refuses a thread, those that it gave do the work.
                let _ = thread::Builder::new().spawn_scoped(scope, move || {
                    Worker::new(launch, threads).work(&mut |_| {})
                });
            }
        });
    });
}
