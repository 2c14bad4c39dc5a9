//! Trees of artifacts, as ROCm ships them.
//!
//! An artifact is a folder `NAME_generic` or `NAME_ARCHITECTURE`. Its manifest lists prefixes: folders in
//! it whose contents are installed by laying them over each other.

mod architecture;
mod archives;
mod contents;
mod digest;
mod inputs;
pub(crate) mod loading;
pub(crate) mod split;
mod tree;
pub(crate) mod verify;

const MANIFEST: &str = "artifact_manifest.txt";
/// The prefix that we write.
const PREFIX: &str = "kpack/stage";
/// The folder of a prefix that holds the archives.
const ARCHIVES: &str = ".kpack";
const GENERIC: &str = "generic";
