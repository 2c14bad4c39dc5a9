//! One argument struct for all the builds of a kernel, so that a program can choose among them at run
//! time, or be generic over the types in which they differ.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::kernel::{Arguments, Launcher};
use super::{ALLOW, Binding, Style, docs};
use crate::pipeline::output::Output;

/// Builds that differ in more than their types have no common struct.
fn have_one_shape(members: &[Binding<'_>]) -> bool {
    let shapes = members.iter().map(|member| {
        let parameters = member.kernel.parameters.iter();
        Vec::from_iter(parameters.map(|it| {
            (
                &it.name,
                it.buffer
                    .as_ref()
                    .map(|buffer| (buffer.constant, buffer.optional)),
            )
        }))
    });
    BTreeSet::from_iter(shapes).len() == 1
}

/// `ScaleF32` is `F32` in the family `Scale`.
fn case_names<'a>(family: &str, members: &'a [Binding<'_>]) -> Vec<&'a str> {
    let short = |member: &'a Binding<'_>| {
        member
            .rust_name
            .strip_prefix(family)
            .filter(|rest| rest.starts_with(char::is_uppercase) && *rest != "Self")
    };
    let all_short = members.iter().map(short).collect::<Option<_>>();
    all_short.unwrap_or_else(|| {
        members
            .iter()
            .map(|member| member.rust_name.as_str())
            .collect()
    })
}

/// Each parameter's type, and for each type parameter, its value in each member. Parameters whose
/// types vary together share one.
fn generalise<'a>(members: &'a [Binding<'_>]) -> (Vec<String>, Vec<(String, Vec<&'a str>)>) {
    let mut generics = Vec::<(String, Vec<&str>)>::new();
    let types = (0..members[0].types.len()).map(|index| {
        let column = Vec::from_iter(
            members
                .iter()
                .map(|member| member.types[index].as_deref().unwrap_or("u8")),
        );
        if column.iter().all(|ty| *ty == column[0]) {
            return column[0].to_owned();
        }
        let position = generics
            .iter()
            .position(|generic| generic.1 == column)
            .unwrap_or_else(|| {
                generics.push((format!("T{}", generics.len()), column));
                generics.len() - 1
            });
        generics[position].0.clone()
    });
    (types.collect(), generics)
}

pub(super) fn write(name: &str, members: &[Binding<'_>], style: &Style<'_>, output: &mut Output) {
    if !have_one_shape(members) {
        return;
    }
    let (hrx, cases, (types, generics)) =
        (style.hrx, case_names(name, members), generalise(members));
    write_variants(name, members, &cases, style, output);
    let names = generics.iter().map(|generic| generic.0.clone()).collect();
    let arguments = Arguments {
        name,
        parameters: &members[0].kernel.parameters,
        types,
        generics: names,
    };
    let summary = format!("\n\nThe arguments of every build in [`{name}Variant`].");
    arguments.write(&docs::attribute(&summary), style, output);

    let chosen = Launcher {
        method: "launch_as",
        subject: "`variant`, which must take these types,",
        parameters: &format!("variant: {name}Variant,"),
        bounds: "",
        callee: "variant.__hrx_entry().launch_variant",
        is_fixed: members
            .iter()
            .all(|member| member.kernel.geometry.is_fixed()),
    };
    let mut methods = chosen.methods(style);
    let key = |types: Vec<&str>| {
        if let [only] = types[..] {
            only.into()
        } else {
            format!("({})", types.join(", "))
        }
    };
    let keys = Vec::from_iter(
        (0..members.len()).map(|member| key(generics.iter().map(|it| it.1[member]).collect())),
    );
    if !generics.is_empty() && BTreeSet::from_iter(&keys).len() == keys.len() {
        let parent = if generics.len() == 1 {
            format!(": {hrx}::Element")
        } else {
            String::new()
        };
        _ = writeln!(
            output.items,
            "#[doc = \"The types that [`{name}`] was built for.\"] {ALLOW} {} trait {name}Types {parent} {{
                #[doc = \"The build for them.\"] const VARIANT: {name}Variant;
            }}",
            style.visibility
        );
        for (key, case) in keys.iter().zip(&cases) {
            _ = writeln!(
                output.internals,
                "impl {name}Types for {key} {{ const VARIANT: {name}Variant = {name}Variant::{case}; }}"
            );
        }
        let own = key(arguments.generics.iter().map(String::as_str).collect());
        let (bounds, callee) = (
            &format!("{own}: {name}Types"),
            &format!("<{own} as {name}Types>::VARIANT.__hrx_entry().launch_variant"),
        );
        let subject = "the build for these types";
        methods += &Launcher {
            method: "launch",
            subject,
            parameters: "",
            bounds,
            callee,
            ..chosen
        }
        .methods(style);
    }
    _ = writeln!(
        output.internals,
        "{} {{ {methods} }}",
        arguments.implementation("", style)
    );
}

fn write_variants(
    name: &str,
    members: &[Binding<'_>],
    cases: &[&str],
    style: &Style<'_>,
    output: &mut Output,
) {
    let Style {
        hrx, visibility, ..
    } = style;
    let each = |text: &dyn Fn(&str, &str) -> String| {
        String::from_iter(
            members
                .iter()
                .zip(cases)
                .map(|(member, case)| text(&member.rust_name, case)),
        )
    };
    _ = writeln!(
        output.items,
        "#[doc = \"The builds of [`{name}`].\"] {ALLOW} #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        {visibility} enum {name}Variant {{ {} }}",
        each(&|member, case| format!("#[doc = \"[`{member}`]\"] {case},"))
    );
    let entries = members.iter().zip(cases).map(|(member, case)| {
        let unread = "u8,".repeat(member.types.iter().filter(|ty| ty.is_none()).count());
        format!(
            "Self::{case} => <{}<{unread}> as {hrx}::Kernel>::entry(),",
            member.rust_name
        )
    });
    _ = writeln!(
        output.internals,
        "impl {name}Variant {{
            #[doc = \"Every build, in the order of the options.\"] pub const ALL: &'static [Self] = &[{}];
            #[doc = \"What this build needs of a launch.\"]
            pub fn contract(self) -> &'static {hrx}::Contract {{ self.__hrx_entry().contract() }}
            fn __hrx_entry(self) -> &'static {hrx}::__private::Entry {{ match self {{ {} }} }}
        }}",
        each(&|_, case| format!("Self::{case},")),
        String::from_iter(entries)
    );
}
