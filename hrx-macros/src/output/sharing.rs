//! Lets the blocks of one module share a type, which Rust allows only one of them to define.
//!
//! rustc expands all of a crate's macros in one process, so the first to need a type defines it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex, PoisonError};

use hrx_build::__private::{Bindings, Definition, Item, allow_lints, parse};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::scope::{Destination, Files, Invocation};
use crate::host::is_editor;

#[derive(Default)]
struct Registry {
    /// The invocations that wrote each definition, by its Rust.
    owners: HashMap<String, Vec<Owner>>,
    files: Files,
}

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

struct Owner {
    invocation: Invocation,
    /// The module that it put the definition in, if any.
    module: Option<String>,
}

/// What an invocation does about one definition.
enum Verdict {
    Define,
    /// Another has it. If that put it in a module, this one imports it too, perhaps more publicly.
    Reuse(Option<String>),
    /// Another may have it. This one defines it where the other's would hide it.
    DefineWeakly,
}

/// Takes out of `bindings` the definitions that are not to be written as they are, and returns what
/// stands for them. Beside an `item` all are weak, so that the user's own types of their names hide them.
pub(super) fn arrange(
    bindings: &mut Bindings,
    item: Option<&Item>,
    input: &TokenStream,
) -> TokenStream {
    let Some(kernel) = bindings
        .kernels
        .first()
        .filter(|_| !bindings.definitions.is_empty())
    else {
        return TokenStream::new();
    };
    let own_module = format!(
        "__hrx_{}",
        kernel.replace(|c: char| !c.is_alphanumeric(), "_")
    );
    // An editor expands a macro again and again, and puts up with a second definition.
    let invocation = Invocation::current(input, &bindings.kernels).filter(|_| !is_editor());
    let mut registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
    let mut weak = TokenStream::new();
    let mut modules = BTreeSet::new();
    for definition in std::mem::take(&mut bindings.definitions) {
        let verdict = match &invocation {
            Some(invocation) => registry.decide(&definition, invocation, item.map(|_| &own_module)),
            None => Verdict::Define,
        };
        match verdict {
            Verdict::Reuse(module) => modules.extend(module),
            Verdict::Define if item.is_none() => bindings.definitions.push(definition),
            Verdict::Define | Verdict::DefineWeakly => weak.extend(parse(&definition.rust)),
        }
    }

    let mut tokens = TokenStream::new();
    if !weak.is_empty() {
        let name = format_ident!("{own_module}");
        let allow = allow_lints();
        tokens.extend(quote! {
            #allow
            mod #name {
                #[allow(unused_imports)]
                use super::*;
                #weak
            }
        });
        modules.insert(own_module);
    }
    let visibility = item.map_or(quote!(pub), |item| parse(&item.visibility));
    for module in modules {
        let module = format_ident!("{module}");
        tokens.extend(quote! {
            #[allow(unused_imports)]
            #visibility use #module::*;
        });
    }
    tokens
}

impl Registry {
    /// `module` is where `invocation` would put the definition.
    fn decide(
        &mut self,
        definition: &Definition,
        invocation: &Invocation,
        module: Option<&String>,
    ) -> Verdict {
        let owners = self.owners.entry(definition.rust.clone()).or_default();
        let mut verdict = Verdict::Define;
        // The latest first: where a macro or a file is used again, that is the one of this use.
        for owner in owners.iter().rev() {
            let ours = self.files.destination(invocation);
            let theirs = self.files.destination(&owner.invocation);
            let is_same_place = owner.invocation.place == invocation.place;
            if is_same_place && ours.callers == theirs.callers && ours.kernels == theirs.kernels {
                // The very same invocation again can only be in another module.
                verdict = Verdict::Define;
                break;
            } else if surely_meet(&ours, &theirs, is_same_place) {
                return Verdict::Reuse(owner.module.clone());
            } else if ours.scope == theirs.scope && owner.module.is_none() {
                verdict = Verdict::DefineWeakly;
            }
        }
        if matches!(verdict, Verdict::Define) {
            owners.push(Owner {
                invocation: invocation.clone(),
                module: module.cloned(),
            });
        }
        verdict
    }
}

/// Whether two invocations expand into one module.
fn surely_meet(ours: &Destination, theirs: &Destination, is_same_place: bool) -> bool {
    let may_be_one_use = ours.callers.is_empty()
        || theirs.callers.is_empty()
        || ours.callers[0] == theirs.callers[0];
    let are_written_together =
        ours.written_in == theirs.written_in && !is_same_place && may_be_one_use;
    are_written_together || ours.scope == theirs.scope && ours.is_certain && theirs.is_certain
}
