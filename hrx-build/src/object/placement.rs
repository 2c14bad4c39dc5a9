//! Holds the signatures against a code object's metadata, which alone says where arguments lie.

use std::collections::HashMap;

use hrx_object::{ArgumentKind, CodeObject, KernelMetadata};

use crate::compiler::job::Compiler;
use crate::interface::{Kernel, Parameter};
use crate::request::target::Target;
use crate::source::{Place, Problem};

/// As in the runtime.
const MAX_ARGUMENT_BYTES: u64 = 4096;

/// One kernel of one object.
#[derive(Clone)]
pub(crate) struct Placed {
    /// For each parameter. `None` if the compiler dropped it.
    pub(crate) offsets: Vec<Option<u32>>,
    /// As [`Compiler::widens_constants`].
    widens: bool,
    /// PTX has none.
    pub(crate) metadata: Option<KernelMetadata>,
}

impl Placed {
    /// Each argument at the next offset that suits it. The CUDA driver takes arguments one by one, so
    /// for PTX this is only where the runtime keeps them.
    pub(crate) fn in_order(kernel: &Kernel) -> Self {
        let mut end = 0u64;
        let offsets = kernel.parameters.iter().map(|parameter| {
            let offset = end.next_multiple_of(if parameter.buffer.is_some() {
                8
            } else {
                parameter.ty.align()
            });
            end = offset + size(parameter);
            Some(u32::try_from(offset).unwrap_or(u32::MAX))
        });
        Self {
            offsets: offsets.collect(),
            widens: false,
            metadata: None,
        }
    }

    /// Whether the object takes `parameter` with its sign extended to four bytes.
    pub(crate) fn widens(&self, parameter: &Parameter) -> bool {
        self.widens && size(parameter) < 4
    }
}

fn size(parameter: &Parameter) -> u64 {
    if parameter.buffer.is_some() {
        8
    } else {
        parameter.ty.size()
    }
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
            return Err(unreadable(format!(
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
            let metadata = by_name
                .get(kernel.symbol.as_str())
                .ok_or_else(|| "the object lacks it".to_owned());
            let placed =
                metadata.and_then(|metadata| place(kernel, metadata, compiler.widens_constants()));
            placed.map_err(|cause| {
                kernel.at.problem(format!(
                    "`{kernel}` does not match what was compiled: {cause}"
                ))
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

/// Both compilers list one argument for each parameter, used or not, in the order of the source.
fn place(kernel: &Kernel, metadata: &KernelMetadata, widens: bool) -> Result<Placed, String> {
    let explicit = Vec::from_iter(
        metadata
            .arguments
            .iter()
            .filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_))),
    );
    if kernel.parameters.len() != explicit.len() {
        return Err(format!("the object takes {} arguments", explicit.len()));
    }
    if let Some(built) = metadata
        .required_workgroup_size
        .filter(|&it| kernel.geometry.workgroup != Some(it))
    {
        return Err(format!("the object is only for workgroups of {built:?}"));
    }
    let offsets = kernel
        .parameters
        .iter()
        .zip(explicit)
        .map(|(parameter, found)| {
            let kind = if parameter.buffer.is_some() {
                ArgumentKind::Buffer
            } else {
                ArgumentKind::Value
            };
            if found.kind == kind
                && u64::from(found.size) == size(parameter).max(if widens { 4 } else { 0 })
            {
                return Ok(Some(found.offset));
            }
            Err(format!(
                "for `{}` the object takes a {:?} of {} bytes",
                parameter.name, found.kind, found.size
            ))
        });
    Ok(Placed {
        offsets: offsets.collect::<Result<_, _>>()?,
        widens,
        metadata: Some(metadata.clone()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_for_one_workgroup_size_needs_a_kernel_that_declares_it() {
        let (mut kernel, mut metadata) = (Kernel::default(), KernelMetadata::default());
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
