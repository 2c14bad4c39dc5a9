//! A build's interface within a record.

use hrx_contract::expression::Expression;

use super::types::{Types, Writer};
use crate::diagnostic::Result;
use crate::interface::{
    Buffer, Export, Geometry, Interface, Kernel, NamedType, Parameter, Passing, Variable,
};
use crate::request::table::{Entry, Table};
use crate::source::Place;
use crate::storage::digest::sha256;

const PASSINGS: [(Passing, &str); 4] = [
    (Passing::Resized { fits_a_word: true }, "word"),
    (Passing::Resized { fits_a_word: false }, "index"),
    (Passing::Withheld, "withheld"),
    (Passing::IndirectGrid, "grid"),
];

/// A hash that is equal for two builds just if the same Rust can launch both.
pub(crate) fn signature(interface: &Interface) -> String {
    let mut types = Writer::default();
    let mut text = format!("{:?}", interface.exports);
    for kernel in &interface.kernels {
        text += &format!(
            "{kernel} {} {}",
            kernel.geometry.is_fixed(),
            kernel.lacks_shared_bytes()
        );
        text.extend(kernel.parameters.iter().map(|it| types.name(&it.ty) + " "));
    }
    sha256((text + &types.text).as_bytes())
}

/// Continues the table of a `[[build]]`.
pub(super) fn write(interface: &Interface, types: &mut Writer) -> String {
    let named = |name: &str| Table::default().word("name", name);
    let exports = interface
        .exports
        .iter()
        .map(|it| named(&it.name).maybe("value", it.value));
    let mut table = Table::default().tables("exports", exports);
    let variable = |it: &Variable| {
        named(&it.name)
            .word("symbol", &it.symbol)
            .word("type", types.name(&it.ty))
    };
    table = table.tables("variables", interface.variables.iter().map(variable));
    let bound = |it: &NamedType| named(&it.name).word("type", types.name(&it.ty));
    table = table.tables("bound", interface.named_types.iter().map(bound));
    let kernels = interface
        .kernels
        .iter()
        .map(|it| write_kernel(it, types).section("[[build.kernel]]"));
    table.lines() + &kernels.collect::<String>()
}

pub(super) fn read(build: Entry<'_>, types: &Types) -> Result<Interface> {
    let variable = |it: Entry<'_>| {
        Ok(Variable {
            name: it.word("name")?,
            path: String::new(),
            symbol: it.word("symbol")?,
            ty: types.get(it, "type")?,
            at: Place::NOWHERE,
        })
    };
    Ok(Interface {
        kernels: build.tables("kernel", |it| read_kernel(it, types))?,
        constants: Vec::new(),
        exports: build.tables("exports", |it| {
            Ok(Export {
                name: it.word("name")?,
                value: it.maybe("value")?,
            })
        })?,
        variables: build.tables("variables", variable)?,
        named_types: build.tables("bound", |it| {
            Ok(NamedType {
                name: it.word("name")?,
                ty: types.get(it, "type")?,
            })
        })?,
    })
}

fn write_kernel(kernel: &Kernel, types: &mut Writer) -> Table {
    let geometry = &kernel.geometry;
    Table::default()
        .word("name", &kernel.name)
        .word("symbol", &kernel.symbol)
        .maybe("template", kernel.template.as_ref())
        .maybe("comment", Some(&kernel.comment).filter(|it| !it.is_empty()))
        .tables(
            "parameters",
            kernel
                .parameters
                .iter()
                .map(|it| write_parameter(it, types)),
        )
        .words("requires", &kernel.requires)
        .flag("uses-dynamic-memory", kernel.uses_dynamic_memory)
        .words("workgroup", geometry.workgroup.iter().flatten())
        .words("groups", geometry.groups.iter().flatten())
        .words("group-counts", &geometry.group_counts)
        .words(
            "workgroup-range",
            geometry.workgroup_range.iter().flatten().flatten(),
        )
        .words(
            "groups-range",
            geometry.groups_range.iter().flatten().flatten(),
        )
        .words("items", &geometry.items)
        .flag("any-grid", geometry.any_grid)
        .words("shared-bytes", &geometry.shared_bytes)
        .maybe("why-no-grid", geometry.why_open.as_ref())
}

fn expressions(entry: Entry<'_>, key: &str) -> Result<Vec<Expression>> {
    let parse = |text: &String| {
        Expression::parse(text, &|name| Some(name.into())).map_err(|_| entry.invalid(key))
    };
    entry.words(key)?.iter().map(parse).collect()
}

fn read_kernel(entry: Entry<'_>, types: &Types) -> Result<Kernel> {
    let axes = |key| entry.words::<u32>(key).map(|axes| axes.try_into().ok());
    let ranges = |key| {
        entry
            .words::<u32>(key)
            .map(|ends| ends.as_chunks().0.try_into().ok())
    };
    Ok(Kernel {
        name: entry.word("name")?,
        symbol: entry.word("symbol")?,
        template: entry.maybe("template")?,
        at: Place::NOWHERE,
        comment: entry.maybe("comment")?.unwrap_or_default(),
        parameters: entry.tables("parameters", |it| read_parameter(it, types))?,
        requires: expressions(entry, "requires")?,
        uses_dynamic_memory: entry.flag("uses-dynamic-memory")?,
        geometry: Geometry {
            workgroup: axes("workgroup")?,
            groups: axes("groups")?,
            group_counts: expressions(entry, "group-counts")?,
            workgroup_range: ranges("workgroup-range")?,
            groups_range: ranges("groups-range")?,
            items: expressions(entry, "items")?,
            any_grid: entry.flag("any-grid")?,
            shared_bytes: expressions(entry, "shared-bytes")?.pop(),
            why_open: entry.maybe("why-no-grid")?,
            ..Geometry::default()
        },
        ..Kernel::default()
    })
}

fn write_parameter(parameter: &Parameter, types: &mut Writer) -> Table {
    let passing = PASSINGS
        .iter()
        .find(|(passing, _)| *passing == parameter.passing);
    let table = Table::default()
        .word("name", &parameter.name)
        .word("type", types.name(&parameter.ty))
        .maybe("passing", passing.map(|(_, name)| name));
    let Some(buffer) = &parameter.buffer else {
        return table;
    };
    table
        .flag("pointer", true)
        .flag("const", buffer.constant)
        .flag("write-only", buffer.write_only)
        .flag("optional", buffer.optional)
        .flag("restrict", buffer.unaliased)
        .words("len", &buffer.len)
        .maybe("align", buffer.align)
}

fn read_parameter(entry: Entry<'_>, types: &Types) -> Result<Parameter> {
    let buffer = Buffer {
        constant: entry.flag("const")?,
        write_only: entry.flag("write-only")?,
        optional: entry.flag("optional")?,
        unaliased: entry.flag("restrict")?,
        len: expressions(entry, "len")?.pop(),
        align: entry.maybe("align")?,
    };
    let passing = entry.maybe::<String>("passing")?;
    let passing = PASSINGS
        .iter()
        .find(|(_, name)| Some(*name) == passing.as_deref());
    Ok(Parameter {
        name: entry.word("name")?,
        named: true,
        at: Place::NOWHERE,
        ty: types.get(entry, "type")?,
        buffer: entry.flag("pointer")?.then_some(buffer),
        passing: passing.map_or(Passing::AsItIs, |(passing, _)| *passing),
    })
}
