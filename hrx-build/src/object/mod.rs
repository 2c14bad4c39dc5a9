//! What is done with a compiler's output: `placement` holds each signature against its metadata,
//! `spills` warns of slow code, `agreement` holds the targets against each other, and `bundle` packs their
//! objects for embedding.

pub(crate) mod agreement;
pub(crate) mod bundle;
pub(crate) mod placement;
pub(crate) mod spills;

use hrx_contract::Contract;

use self::placement::{Object, Placed};
use crate::interface::{self, Interface};

/// One variant of a block, compiled or frozen.
pub(crate) struct Made {
    /// Empty for the only one, and for that of `specialize`'s defaults.
    pub(crate) name: String,
    /// Those of `specialize`.
    pub(crate) values: Vec<i128>,
    pub(crate) interface: Interface,
    /// For each target. Empty if nothing was compiled.
    pub(crate) objects: Vec<Object>,
}

impl Made {
    /// That of the kernel at `position`. Its name is the kernel's, then the variant's.
    pub(crate) fn contract(&self, position: usize, trusted: bool) -> Contract {
        let kernel = &self.interface.kernels[position];
        let name = match self.name.as_str() {
            "" => kernel.name.clone(),
            variant => format!("{}_{variant}", kernel.name),
        };
        let slots = match self.objects.first() {
            Some(object) => object.placed[position].slots.clone(),
            None => Placed::in_order(kernel).slots,
        };
        interface::contract::of_kernel(kernel, &name, &slots, trusted)
    }
}
