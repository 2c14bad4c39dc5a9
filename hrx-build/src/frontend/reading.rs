//! What every front end is given, and what it gives back.

use std::path::Path;

use crate::interface::Interface;
use crate::interface::inquiry::{Answers, Inquiry};
use crate::request::Source;
use crate::request::options::Options;
use crate::source::{Library, Problem, Sources};

pub(crate) trait FrontEnd: Sync {
    /// Reads as much as can be read. What cannot is among the problems.
    fn read(&self, input: &Input<'_>) -> Reading;
}

/// One source, for one variant and one target.
pub(crate) struct Input<'a> {
    /// The package's folder.
    pub(crate) root: &'a Path,
    /// The build script's `OUT_DIR`, whose path must not reach an object.
    pub(crate) out_dir: Option<&'a Path>,
    pub(crate) source: &'a Source,
    pub(crate) options: &'a Options,
    /// The compiler's own macros, then the user's.
    pub(crate) macros: &'a [(String, String)],
    pub(crate) wave_size: u32,
    /// The least that the source gets. `None` if the compiler brings its own headers.
    pub(crate) library: Option<Library>,
    pub(crate) answers: &'a Answers,
}

#[derive(Default)]
pub(crate) struct Reading {
    /// Every file that the compiler will need.
    pub(crate) sources: Sources,
    pub(crate) interface: Interface,
    /// What the compiler is to confirm or answer.
    pub(crate) inquiry: Inquiry,
    pub(crate) problems: Vec<Problem>,
    pub(crate) warnings: Vec<Problem>,
    /// What the source may not mean.
    pub(crate) advice: Vec<Problem>,
    /// False if a file is missing or a limit was passed, so that a compiler has nothing to add.
    pub(crate) complete: bool,
}
