//! One launch: pack the `argument`s as the plan says, make `uploads` of each `table`, check them and the `geometry`, and
//! queue it. `resources` says what a kernel takes of the device.

mod argument;
#[cfg(feature = "emulator")]
mod contract_check;
mod geometry;
mod grid;
mod resources;
mod table;
mod uploads;

use std::sync::Arc;

pub use argument::Argument;
use argument::Kind;
pub(crate) use argument::{check_aliasing, check_types};
#[cfg(feature = "emulator")]
pub use contract_check::{ContractCheck, ContractReport};
pub use grid::{Dimensions, Grid};
pub use resources::Resources;
use table::Reached;
pub use table::{Entries, TableWriter};
use uploads::Uploads;

use crate::context::{Context, Loaded};
use crate::driver::{Geometry, Launch, Span};
use crate::order::{Intent, Usage};
use crate::plan::Plan;
use crate::queue::Destination;
use crate::region::Region;
use crate::{Access, Error, Result};

/// Checks and queues a launch of `function`, which is of the destination's device.
///
/// # Safety
/// The arguments have the contract's types, and the kernel keeps to them and to the contract. Nothing
/// else uses the written buffers during the call.
#[inline]
pub(crate) unsafe fn submit(
    function: &Arc<Loaded>,
    on: Destination<'_>,
    grid: Option<&Grid>,
    arguments: &[Argument<'_>],
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if function.plan.has_tables || grid.is_some_and(|grid| grid.is_cooperative) {
            submit_with_extras(function, on, grid, arguments)
        } else {
            check_and_queue(function, on, grid, arguments, Extras::default())
        }
    }
}

/// What few launches have.
#[derive(Clone, Copy, Default)]
struct Extras<'a> {
    reached: &'a [Reached],
    is_cooperative: bool,
}

/// # Safety
/// As [`submit`].
#[cold]
#[inline(never)]
unsafe fn submit_with_extras(
    function: &Arc<Loaded>,
    on: Destination<'_>,
    grid: Option<&Grid>,
    arguments: &[Argument<'_>],
) -> Result<()> {
    let uploads = Uploads::new(&function.plan, on.context(), arguments)?;
    let extras = Extras {
        reached: &uploads.reached,
        is_cooperative: grid.is_some_and(|grid| grid.is_cooperative),
    };
    // SAFETY: the caller's promise.
    unsafe { check_and_queue(function, on, grid, &uploads.substitute(arguments), extras) }
}

/// It is inlined, so that an ordinary launch has no code for the extras.
///
/// # Safety
/// As [`submit`]. No argument is a table.
#[inline(always)]
unsafe fn check_and_queue(
    function: &Arc<Loaded>,
    on: Destination<'_>,
    grid: Option<&Grid>,
    arguments: &[Argument<'_>],
    extras: Extras<'_>,
) -> Result<()> {
    // Most kernels take few bytes, and clearing the most that any takes would cost more than the checks.
    let mut small;
    let mut large;
    let packed: &mut [u8] = if function.plan.size <= 128 {
        small = [0; 128];
        &mut small
    } else {
        large = [0; hrx_contract::MAX_ARGUMENT_BYTES];
        &mut large
    };
    let plan = &function.plan;
    let context = on.context();
    pack(plan, arguments, packed);
    check_requirements(plan, packed)?;
    let mut needs_gate = function.has_variables;
    let mut takes_bools = false;
    for (index, argument) in arguments.iter().enumerate() {
        if let Kind::Buffer { region, len, .. } = argument.0 {
            check_buffer(plan, index, region, len, context, packed)?;
            needs_gate |= region.allocation.is_recorded();
            takes_bools |= region.holds_bools();
        }
    }
    for Reached { region, .. } in extras.reached {
        needs_gate |= region.allocation.is_recorded();
        takes_bools |= region.holds_bools();
    }

    let spans = &|| spans(plan, arguments, packed, extras.reached);
    let mut launch = Launch {
        function: function.symbol.handle,
        geometry: Geometry::default(),
        packed: &packed[..plan.sent],
        offsets: &plan.offsets,
        spans,
    };
    if !geometry::resolve(
        plan,
        &function.symbol,
        &context.limits,
        grid,
        packed,
        &mut launch.geometry,
    )? {
        return context.driver.check();
    }
    if extras.is_cooperative {
        geometry::check_cooperative(function, context, &launch.geometry)?;
    }
    let memory = plan
        .slots
        .iter()
        .zip(arguments)
        .filter_map(|(slot, argument)| Some((argument.region()?, slot.intent)))
        .chain(
            extras
                .reached
                .iter()
                .map(|reached| (&reached.region, reached.intent)),
        );
    let recording = on.recording();
    let timeline = match recording.as_deref().map_or(on, Destination::Recorder) {
        Destination::Stream(stream) => &stream.timeline,
        Destination::Recorder(recorder) => {
            let memory = memory.map(|(region, intent)| (region.clone(), intent));
            return recorder.push_launch(
                function,
                &launch,
                memory.collect(),
                extras.is_cooperative,
            );
        }
    };
    let _alone = extras.is_cooperative.then(|| context.queue_alone());
    let _shared = context.hold_replays(needs_gate && !extras.is_cooperative);
    if takes_bools {
        for (region, intent) in memory.clone() {
            region.check_bools(intent, &plan.contract.name, spans)?;
        }
    }
    let claims = memory
        .map(|(region, intent)| region.claim(intent))
        .chain([function.module.usage.whole(Intent::Read)])
        .chain(
            extras
                .is_cooperative
                .then(|| context.cooperation.whole(Intent::Write)),
        );
    // SAFETY: the caller's promise and the checks above. The claims hold the code and memory.
    Usage::around(timeline, claims, |driver| unsafe {
        driver.launch(timeline.handle, &launch)
    })
}

#[inline(always)]
fn pack(plan: &Plan, arguments: &[Argument<'_>], packed: &mut [u8]) {
    for (slot, argument) in plan.slots.iter().zip(arguments) {
        let bytes = &mut packed[slot.offset..];
        match argument.0 {
            Kind::Value(value) => value.pack(bytes),
            Kind::Buffer { region, .. } => {
                bytes[..8].copy_from_slice(&(region.address as u64).to_ne_bytes())
            }
            Kind::Table(_) | Kind::Null => {}
        }
    }
    convert(plan, packed);
}

/// Fills in the bytes of each integer that the kernel receives in another size than its own.
#[inline(always)]
fn convert(plan: &Plan, packed: &mut [u8]) {
    for extension in &plan.extensions {
        let sign = packed[extension.start - 1].cast_signed() >> 7;
        packed[extension.clone()].fill(sign.cast_unsigned());
    }
    for (integer, place) in &plan.conversions {
        let bytes = integer.evaluate(packed).unwrap_or_default().to_le_bytes();
        packed[place.clone()].copy_from_slice(&bytes[..place.len()]);
    }
}

#[inline]
fn check_requirements(plan: &Plan, packed: &[u8]) -> Result<()> {
    for condition in &plan.requires {
        match condition.evaluate(packed) {
            None => return Err(plan.arithmetic_error(condition, packed)),
            Some(0) => {
                return Err(Error::Requirement {
                    kernel: plan.contract.name.clone(),
                    condition: condition.text.clone(),
                    values: condition.values(packed),
                });
            }
            Some(_) => {}
        }
    }
    Ok(())
}

#[inline]
fn check_buffer(
    plan: &Plan,
    index: usize,
    region: &Region,
    len: usize,
    context: &Context,
    packed: &[u8],
) -> Result<()> {
    let slot = &plan.slots[index];
    let needed = slot
        .extent
        .as_ref()
        .map_or(Some(0), |extent| extent.evaluate(packed));
    // A negative extent is a huge one when unsigned.
    if needed.is_some_and(|needed| needed as u128 <= len as u128)
        && region.address & (slot.align - 1) == 0
        && std::ptr::eq(context, &*region.allocation.context)
    {
        return Ok(());
    }
    explain_buffer(plan, index, region, len, context, packed)
}

#[cold]
#[inline(never)]
fn explain_buffer(
    plan: &Plan,
    index: usize,
    region: &Region,
    len: usize,
    context: &Context,
    packed: &[u8],
) -> Result<()> {
    let slot = &plan.slots[index];
    let kernel = plan.contract.name.clone();
    let argument = plan.contract.parameters[index].name.clone();
    context.owns(&region.allocation.context, || {
        format!("{kernel}: `{argument}`")
    })?;
    match &slot.extent {
        Some(extent) if region.alignment() >= slot.align => Err(Error::BufferTooShort {
            kernel,
            argument,
            actual: len,
            extent: extent.text.clone(),
            needed: plan.amount(extent, packed)?,
        }),
        _ => Err(Error::Misaligned {
            kernel,
            argument,
            actual: region.alignment(),
            needed: slot.align,
        }),
    }
}

fn spans(plan: &Plan, arguments: &[Argument<'_>], packed: &[u8], reached: &[Reached]) -> Vec<Span> {
    let all = plan
        .contract
        .parameters
        .iter()
        .zip(&plan.slots)
        .zip(arguments);
    let spans = all.filter_map(|((parameter, slot), argument)| {
        let region = argument.region()?;
        let declared = slot
            .extent
            .as_ref()
            .and_then(|extent| extent.evaluate(packed));
        Some(Span {
            name: parameter.name.clone(),
            offset: Some(parameter.offset? as usize),
            address: region.address,
            bytes: region.bytes,
            element_size: parameter.layout.size as usize,
            writable: slot.intent == Intent::Write,
            declared_bytes: declared.map(|length| length as usize * parameter.layout.size as usize),
            write_only: parameter
                .buffer
                .as_ref()
                .is_some_and(|it| it.access == Access::Write),
        })
    });
    spans.chain(reached.iter().map(Reached::span)).collect()
}
