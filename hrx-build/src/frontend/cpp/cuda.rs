//! Notices a CUDA file that would lose its device code on an AMD GPU.

use crate::dialect::lexer::tokenize;
use crate::frontend::reading::Input;
use crate::source::{Origin, Problem, Sources};

const ARCH: &str = "__CUDA_ARCH__";

/// The first use of `__CUDA_ARCH__`, if that is undefined and the source knows nothing of HIP.
pub(super) fn dropped_code(sources: &Sources, input: &Input<'_>) -> Option<Problem> {
    let is_defined = input.macros.iter().any(|(name, _)| name == ARCH);
    if is_defined || input.options.cuda_arch.is_some() {
        return None;
    }
    let users_files = || {
        sources
            .files
            .iter()
            .filter(|file| file.origin != Origin::Options)
    };
    let mentions = |word: &str| users_files().any(|file| file.text.contains(word));
    if !mentions(ARCH) || ["__HIP", "__AMDGCN__", "__HRX__"].into_iter().any(mentions) {
        return None;
    }
    let first = sources.files.iter().zip(0..).find_map(|(file, index)| {
        let tokens = tokenize(&file.text, index);
        Some(tokens.iter().find(|token| token.text == ARCH)?.at)
    })?;
    Some(first.problem(
        "`__CUDA_ARCH__` is undefined on AMD's GPUs, as under hipcc, so code that it guards is left out; \
         take that code with the option `cuda_arch(800)`, or leave it out with `cuda_arch(0)`",
    ))
}
