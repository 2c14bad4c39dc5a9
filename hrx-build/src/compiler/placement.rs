//! Holds the signatures against a code object's metadata, which alone says where arguments lie.

use std::collections::HashMap;

use hrx_object::{ArgumentKind, CodeObject, KernelMetadata};

use super::Compiler;
use crate::signature::{Kernel, Parameter};
use crate::source::{Place, Problem};
use crate::target::Target;

/// As in the runtime.
const MAX_ARGUMENT_BYTES: u64 = 4096;

/// One kernel of one object.
#[derive(Clone)]
pub(crate) struct Placed {
    /// For each parameter. `None` if the compiler dropped it.
    pub(crate) offsets: Vec<Option<u32>>,
    /// PTX has none.
    pub(crate) metadata: Option<KernelMetadata>,
}

impl Placed {
    /// Each argument at the next offset that suits it. The CUDA driver takes arguments one by one, so
    /// for PTX this is only where the runtime keeps them.
    pub(crate) fn in_order(kernel: &Kernel) -> Self {
        let mut end = 0u64;
        let offsets = kernel.parameters.iter().map(|parameter| {
            let offset =
                end.next_multiple_of(if parameter.buffer.is_some() { 8 } else { parameter.ty.align() });
            end = offset + size(parameter);
            Some(u32::try_from(offset).unwrap_or(u32::MAX))
        });
        Self { offsets: offsets.collect(), metadata: None }
    }
}

fn size(parameter: &Parameter) -> u64 {
    if parameter.buffer.is_some() { 8 } else { parameter.ty.size() }
}

pub(crate) fn place_all(
    compiler: &dyn Compiler,
    kernels: &[Kernel],
    target: &Target,
    object: &[u8],
) -> Result<Vec<Placed>, Problem> {
    let placed = if let Target::Amd(target) = target {
        let unreadable =
            |cause| Place::default().problem(format!("the compiler's output is unusable: {cause}"));
        let object = CodeObject::parse(object).map_err(|error| unreadable(error.to_string()))?;
        if object.target().processor() != target.processor() {
            return Err(unreadable(format!("it is for {}, not {target}", object.target())));
        }
        let by_name: HashMap<_, _> =
            object.kernels().iter().map(|kernel| (kernel.name.as_str(), kernel)).collect();
        let place_one = |kernel: &Kernel| {
            let metadata =
                by_name.get(kernel.symbol.as_str()).ok_or_else(|| "the object lacks it".to_owned());
            let placed = metadata
                .and_then(|metadata| place(kernel, metadata, compiler.argument_order(kernel, metadata)));
            placed.map_err(|cause| {
                kernel.at.problem(format!("`{kernel}` does not match what was compiled: {cause}"))
            })
        };
        kernels.iter().map(place_one).collect::<Result<_, _>>()?
    } else {
        Vec::from_iter(kernels.iter().map(Placed::in_order))
    };
    for (kernel, placed) in kernels.iter().zip(&placed) {
        let ends = kernel
            .parameters
            .iter()
            .zip(&placed.offsets)
            .map(|(it, offset)| u64::from(offset.unwrap_or(0)) + size(it));
        if let Some(total) = ends.max().filter(|&total| total > MAX_ARGUMENT_BYTES) {
            let advice = "pass the large ones in a buffer";
            return Err(kernel.at.problem(format!(
                "the arguments take {total} bytes, and the limit is {MAX_ARGUMENT_BYTES}; {advice}"
            )));
        }
    }
    Ok(placed)
}

fn place(kernel: &Kernel, metadata: &KernelMetadata, order: Vec<Option<usize>>) -> Result<Placed, String> {
    let explicit = Vec::from_iter(
        metadata.arguments.iter().filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_))),
    );
    if order.iter().flatten().count() != explicit.len() {
        return Err(format!("the object takes {} arguments", explicit.len()));
    }
    let sizes = kernel.geometry.workgroup.zip(metadata.required_workgroup_size);
    if let Some((_, built)) = sizes.filter(|(declared, built)| declared != built) {
        return Err(format!("the object is for workgroups of {built:?}"));
    }
    let offsets = kernel.parameters.iter().zip(order).map(|(parameter, index)| {
        let Some(index) = index else { return Ok(None) };
        let kind = if parameter.buffer.is_some() { ArgumentKind::Buffer } else { ArgumentKind::Value };
        match explicit.get(index) {
            Some(found) if found.kind == kind && u64::from(found.size) == size(parameter) => {
                Ok(Some(found.offset))
            }
            Some(found) => Err(format!(
                "for `{}` the object takes a {:?} of {} bytes",
                parameter.name, found.kind, found.size
            )),
            None => Err(format!("the object has no argument for `{}`", parameter.name)),
        }
    });
    Ok(Placed { offsets: offsets.collect::<Result<_, _>>()?, metadata: Some(metadata.clone()) })
}
