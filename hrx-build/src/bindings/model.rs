//! What the bindings are written from, and what they come to.

use hrx_contract::Contract;
use proc_macro2::TokenStream;

use super::sources::SourceRecord;
use crate::interface::Kernel;
use crate::interface::leaves::Leaf;
use crate::object::placement::{Object, Placed};

/// One kernel of one image.
pub(super) struct Binding<'a> {
    pub(super) kernel: &'a Kernel,
    /// Its name is the kernel's, then the variant's.
    pub(super) contract: Contract,
    /// The objects that it lies in.
    pub(super) objects: &'a [Object],
    /// The struct's name.
    pub(super) rust_name: String,
    /// Each target, and how the kernel came out for it.
    pub(super) builds: Vec<(&'a str, &'a Placed)>,
    /// The Rust type of each parameter, or of its elements. `None` where it could not be read.
    pub(super) types: Vec<Option<TokenStream>>,
    /// The parts in which they are passed, one for each parameter of the contract.
    pub(super) parts: Vec<Part>,
}

pub(super) struct Part {
    pub(super) leaf: Leaf,
    /// As [`Binding::types`].
    pub(super) ty: Option<TokenStream>,
}

/// What all of a block's items are written with.
pub(super) struct Style {
    /// The path to the library.
    pub(super) hrx: TokenStream,
    pub(super) visibility: TokenStream,
    /// The user's doc comments and attributes.
    pub(super) attributes: TokenStream,
    pub(super) trusted: bool,
    /// The build has failed, so every method should exist, and no error follow from a missing one.
    pub(super) failed: bool,
}

/// The Rust of a block, as it is written.
#[derive(Default)]
pub(super) struct Code {
    /// What users name.
    pub(super) items: TokenStream,
    /// What goes in an unnamed scope, beside the bundles.
    pub(super) internals: TokenStream,
    /// Warnings that are about no place in the source.
    pub(super) advice: Vec<String>,
}

/// A type or a constant, which other blocks may have too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Its name in Rust.
    pub name: String,
    /// Its items.
    pub rust: String,
}

/// The Rust of a block, as text that the cache can keep. It exists despite errors, as far as the
/// source could be read.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// A front door removes those that exist already.
    pub definitions: Vec<Definition>,
    /// The names of the kernels.
    pub kernels: Vec<String>,
    /// A front door adds the file that holds the block.
    pub sources: SourceRecord,
    /// The names in the option `bind` that the source has a type for.
    pub(crate) bound: Vec<String>,
    pub(crate) items: String,
    pub(crate) internals: String,
}
