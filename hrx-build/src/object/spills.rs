//! Tells of kernels that need more registers than they can have.

use super::placement::Object;
use crate::diagnostic::{Diagnostic, Severity};
use crate::interface::Kernel;
use crate::request::options::Spills;
use crate::source::Sources;

/// Scalar registers spill into vector ones, which costs little. So only those count.
pub(crate) fn report(
    object: &Object,
    kernels: &[Kernel],
    sources: &Sources,
    level: Spills,
) -> Vec<Diagnostic> {
    let severity = match level {
        Spills::Allow => return Vec::new(),
        Spills::Warn => Severity::Advice,
        Spills::Deny => Severity::Error,
    };
    let mut diagnostics = Vec::new();
    for (kernel, placed) in kernels.iter().zip(&object.placed) {
        if let Some(used) = placed.metadata.as_ref().filter(|used| used.vgpr_spills > 0) {
            let message = format!(
                "`{}` spills {} vector registers to memory on {}, which is slow; keep fewer values live, or give it a smaller \
                 workgroup size or `__launch_bounds__`. The option `spills(\"allow\")` accepts it",
                kernel.name, used.vgpr_spills, object.target
            );
            diagnostics.push(sources.diagnostic(severity, kernel.at, &message));
        }
    }
    diagnostics
}
