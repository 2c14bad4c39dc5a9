//! Reads `declarations` into `scope`s, and then the `kernels` among them.
//!
//! | what | read by |
//! |---|---|
//! | types | `types`, `records` with their `layout`, `enums`, `templates`, `library` |
//! | values | `operands`, then `values`, or `rust` for a Rust expression; `functions` for calls |
//! | a kernel | `signatures`, `contracts`, `configuration`, `dynamic_memory` |
//! | what else Rust can name | `instances` of templates, `exports`, `globals` |
//! | which functions kernels call | `host_code` |
//! | what the compiler is asked | `questions`, `described`; `beliefs` for one that only asserts |
//!
//! C++ is recursive, so these all add methods to one `state::Parser`.

mod beliefs;
mod configuration;
mod contracts;
mod declarations;
mod described;
mod dynamic_memory;
mod enums;
mod exports;
mod functions;
mod globals;
mod head;
mod host_code;
mod instances;
mod kernels;
mod layout;
mod library;
mod names;
mod operands;
mod questions;
mod records;
mod rust;
mod scope;
mod signatures;
mod state;
mod templates;
mod types;
mod values;
mod variables;

use self::scope::GLOBAL;
use self::state::Parser;
use super::preprocessor::unit::Unit;
use crate::frontend::reading::Input;
use crate::interface::Interface;
use crate::interface::inquiry::Inquiry;
use crate::source::{Edit, Problem};

pub(super) struct Parsed {
    pub(super) interface: Interface,
    pub(super) inquiry: Inquiry,
    pub(super) problems: Vec<Problem>,
    pub(super) advice: Vec<Problem>,
    /// Each with the number of its file.
    pub(super) edits: Vec<(u32, Edit)>,
}

pub(super) fn parse(unit: &Unit<'_>, input: &Input<'_>) -> Parsed {
    let mut parser = Parser::new(unit, input);
    parser.declare_wave_size(input.wave_size);
    if let Err(problem) = parser.declarations(&unit.tokens, GLOBAL, None) {
        parser.problems.push(problem);
    }
    parser.mark_device_functions();
    let interface = Interface {
        variables: parser.read_globals(),
        kernels: parser.read_kernels(),
        exports: parser.read_exports(),
        named_types: parser.find_named_types(),
        constants: parser.beliefs(),
    };
    Parsed {
        interface,
        inquiry: parser.inquiry,
        problems: parser.problems,
        advice: parser.advice,
        edits: parser.edits,
    }
}
