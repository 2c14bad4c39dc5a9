//! Holds the signatures against a code object's metadata, which alone says where arguments lie.

use std::collections::HashMap;

use hrx_contract::MAX_ARGUMENT_BYTES;
use hrx_object::{Argument, ArgumentKind, CodeObject, KernelMetadata};

use crate::interface::contract::Slot;
use crate::interface::{Kernel, Parameter, Passing, Variable};
use crate::request::target::Target;
use crate::source::{Place, Problem};

/// The code for one target.
pub(crate) struct Object {
    pub(crate) target: String,
    pub(crate) code: Vec<u8>,
    /// For each kernel.
    pub(crate) placed: Vec<Placed>,
}

/// One kernel of one object.
#[derive(Clone)]
pub(crate) struct Placed {
    /// For each parameter.
    pub(crate) slots: Vec<Slot>,
    /// PTX has none.
    pub(crate) metadata: Option<KernelMetadata>,
}

impl Placed {
    /// Each argument at the next offset that suits it. The CUDA driver takes arguments one by one, so
    /// for PTX this is only where the runtime keeps them.
    pub(crate) fn in_order(kernel: &Kernel) -> Self {
        let mut slots = Vec::new();
        let mut end = 0u64;
        for parameter in &kernel.parameters {
            let align = if parameter.buffer.is_some() {
                8
            } else {
                parameter.ty.align()
            };
            let offset = end.next_multiple_of(align);
            end = offset + parameter.size();
            slots.push(Slot {
                offset: Some(u32::try_from(offset).unwrap_or(u32::MAX)),
                ..Slot::default()
            });
        }
        Self {
            slots,
            metadata: None,
        }
    }
}

impl Object {
    /// `widens` says whether the compiler takes a constant of one or two bytes as four.
    pub(crate) fn new(
        code: Vec<u8>,
        kernels: &[Kernel],
        target: &Target,
        widens: bool,
    ) -> Result<Self, Problem> {
        let placed = match target {
            Target::Amd(target) => place_all(&code, kernels, target, widens)?,
            Target::Nvidia(_) => kernels.iter().map(Placed::in_order).collect(),
        };
        for (kernel, placed) in kernels.iter().zip(&placed) {
            check_size(kernel, placed)?;
        }
        Ok(Self {
            target: target.to_string(),
            code,
            placed,
        })
    }
}

fn place_all(
    code: &[u8],
    kernels: &[Kernel],
    target: &hrx_object::Target,
    widens: bool,
) -> Result<Vec<Placed>, Problem> {
    let unusable =
        |cause| Place::default().problem(format!("the compiler's output is unusable: {cause}"));
    let object = CodeObject::parse(code).map_err(|error| unusable(error.to_string()))?;
    if object.target().processor() != target.processor() {
        return Err(unusable(format!(
            "it is for {}, not {target}",
            object.target()
        )));
    }
    let by_name: HashMap<_, _> = object
        .kernels()
        .iter()
        .map(|kernel| (kernel.name.as_str(), kernel))
        .collect();
    let place_one = |kernel: &Kernel| {
        let placed = match by_name.get(kernel.symbol.as_str()) {
            Some(metadata) => place(kernel, metadata, widens),
            None => Err("the object lacks it".into()),
        };
        placed.map_err(|cause| {
            kernel.at.problem(format!(
                "`{kernel}` does not match what was compiled: {cause}"
            ))
        })
    };
    kernels.iter().map(place_one).collect()
}

/// Both compilers list one argument for each parameter, used or not, in the order of the source.
fn place(kernel: &Kernel, metadata: &KernelMetadata, widens: bool) -> Result<Placed, String> {
    let explicit: Vec<_> = metadata
        .arguments
        .iter()
        .filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_)))
        .collect();
    let passed = kernel
        .parameters
        .iter()
        .filter(|it| it.passing != Passing::Withheld);
    if passed.count() != explicit.len() {
        return Err(format!("the object takes {} arguments", explicit.len()));
    }
    if let Some(built) = metadata.required_workgroup_size
        && kernel.geometry.workgroup != Some(built)
    {
        return Err(format!("the object is only for workgroups of {built:?}"));
    }
    if kernel
        .wave_size
        .is_some_and(|size| size != metadata.wavefront_size)
    {
        return Err(format!(
            "the object has waves of {}; give the kernel a target with that `subgroup_size`",
            metadata.wavefront_size
        ));
    }
    let mut explicit = explicit.into_iter();
    let mut slots = Vec::new();
    for parameter in &kernel.parameters {
        let found = match parameter.passing {
            Passing::Withheld => None,
            _ => explicit.next(),
        };
        slots.push(found.map_or(Ok(Slot::default()), |found| slot(parameter, found, widens))?);
    }
    Ok(Placed {
        slots,
        metadata: Some(metadata.clone()),
    })
}

fn slot(parameter: &Parameter, found: &Argument, widens: bool) -> Result<Slot, String> {
    let kind = if parameter.buffer.is_some() {
        ArgumentKind::Buffer
    } else {
        ArgumentKind::Value
    };
    let widened = widens && parameter.size() < 4;
    let has_own_size = u64::from(found.size) == if widened { 4 } else { parameter.size() };
    let can_be_resized = match parameter.passing {
        Passing::Resized { fits_a_word } => found.size == 8 || found.size == 4 && fits_a_word,
        _ => false,
    };
    if found.kind != kind || !(has_own_size || can_be_resized) {
        return Err(format!(
            "for `{}` the object takes a {:?} of {} bytes",
            parameter.name, found.kind, found.size
        ));
    }
    Ok(Slot {
        offset: Some(found.offset),
        widened,
        passed_as: (!has_own_size).then_some(found.size),
    })
}

/// Fails unless the `code` for an AMD target exports each of `variables`.
pub(crate) fn find_variables(code: &[u8], variables: &[Variable]) -> Result<(), Problem> {
    let Some(object) = variables.first().and_then(|_| CodeObject::parse(code).ok()) else {
        return Ok(());
    };
    let symbols = object.elf().dynamic_symbols().unwrap_or_default();
    match variables.iter().find(|variable| symbols.iter().all(|symbol| symbol.name != variable.symbol)) {
        Some(variable) => Err(variable.at.problem(format!(
            "the object does not export `{}`; define it outside any unnamed namespace and `extern \"C\"`, and use it in a kernel",
            variable.name
        ))),
        None => Ok(()),
    }
}

fn check_size(kernel: &Kernel, placed: &Placed) -> Result<(), Problem> {
    let slots = kernel.parameters.iter().zip(&placed.slots);
    let ends =
        slots.map(|(parameter, slot)| u64::from(slot.offset.unwrap_or(0)) + parameter.size());
    match ends.max() {
        Some(total) if total > MAX_ARGUMENT_BYTES as u64 => Err(kernel.at.problem(format!(
            "the arguments take {total} bytes, and the limit is {MAX_ARGUMENT_BYTES}; pass the large ones in a buffer"
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_for_one_workgroup_size_needs_a_kernel_that_declares_it() {
        let mut kernel = Kernel::default();
        let mut metadata = KernelMetadata::default();
        metadata.required_workgroup_size = Some([64, 1, 1]);
        for (declared, fits) in [
            (Some([64, 1, 1]), true),
            (Some([32, 2, 1]), false),
            (None, false),
        ] {
            kernel.geometry.workgroup = declared;
            assert_eq!(
                place(&kernel, &metadata, true).is_ok(),
                fits,
                "{declared:?}"
            );
        }
    }
}
