//! `cargo hrx inspect`

use std::fmt::{self, Write as _};
use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::printable;
use crate::device::disassemble::disassemble;
use crate::device::expand::Limit;
use crate::device::inventory::{self, Inventory, Kernel, Object, Resources};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A program, library, offload bundle, code object or kpack archive
    file: PathBuf,
    /// Print JSON
    #[arg(long, conflicts_with = "disassemble")]
    json: bool,
    /// Print one line for each kernel: the object's SHA-256, the target and the name
    #[arg(long, conflicts_with_all = ["json", "extract", "disassemble"])]
    brief: bool,
    /// Write each object to a file in this folder
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
    /// Print each object's instructions too
    #[arg(long)]
    disassemble: bool,
    /// Show only the kernels and functions whose names contain this
    #[arg(long, value_name = "NAME", conflicts_with = "brief")]
    kernel: Option<String>,
    #[command(flatten)]
    limit: Limit,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let text = if arguments.brief {
        brief(arguments)?
    } else {
        full(arguments)?
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn brief(arguments: &Arguments) -> Result<String> {
    let kernels = inventory::embedded_kernels(&arguments.file, arguments.limit)?;
    let lines = kernels
        .iter()
        .map(|kernel| format!("{} {} {}\n", kernel.sha256, kernel.target, kernel.name));
    Ok(printable(&lines.collect::<String>()))
}

fn full(arguments: &Arguments) -> Result<String> {
    let mut listings = Vec::new();
    let filter = arguments.kernel.as_deref().unwrap_or_default();
    let mut inventory =
        Inventory::read(&arguments.file, arguments.limit, |object, code, bytes| {
            if let Some(folder) = &arguments.extract {
                extract(folder, object, code.extension(), bytes)
                    .with_context(|| format!("cannot write to {}", folder.display()))?;
            }
            if arguments.disassemble {
                listings.push(disassemble(code, filter)?);
            }
            Ok(())
        })?;
    ensure!(
        inventory.split.is_none() || !(arguments.disassemble || arguments.extract.is_some()),
        "{} is split and holds no device code: inspect its .kpack archive",
        arguments.file.display()
    );
    for object in &mut inventory.objects {
        object
            .kernels
            .retain(|kernel| kernel.name.contains(filter) || kernel.symbol.contains(filter));
    }
    ensure!(
        filter.is_empty()
            || inventory
                .objects
                .iter()
                .any(|object| !object.kernels.is_empty())
            || listings.iter().any(|it| !it.is_empty()),
        "{} has no kernel whose name contains `{filter}`",
        arguments.file.display()
    );
    if arguments.json {
        return Ok(serde_json::to_string_pretty(&inventory)? + "\n");
    }
    let mut text = String::new();
    if let Some(split) = &inventory.split {
        writeln!(
            text,
            "split: the device code is listed as {} in {}",
            split.name,
            split.search_paths.join(", ")
        )?;
    } else if inventory.objects.is_empty() {
        writeln!(text, "no device code")?;
    }
    for (index, object) in inventory.objects.iter().enumerate() {
        if !filter.is_empty()
            && object.kernels.is_empty()
            && listings.get(index).is_none_or(String::is_empty)
        {
            continue;
        }
        if !text.is_empty() {
            text.push('\n');
        }
        write_object(&mut text, object)?;
        if let Some(listing) = listings.get(index) {
            writeln!(text, "\n{}", listing.trim_end())?;
        }
    }
    Ok(printable(&text))
}

/// The file's name is made of letters, digits and the hash, so that no input can choose its place.
fn extract(folder: &Path, object: &Object, extension: &str, bytes: &[u8]) -> Result<()> {
    let keep = |letter: char| {
        if letter.is_ascii_alphanumeric() || "+-".contains(letter) {
            letter
        } else {
            '_'
        }
    };
    let target: String = object.target.chars().take(64).map(keep).collect();
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(folder.join(format!("{target}.{}.{extension}", &object.sha256[..16])))?;
    Ok(())
}

fn write_object(text: &mut String, object: &Object) -> fmt::Result {
    text.push_str(&object.target);
    if let (Some(origin), Some(kind), Some(size)) = (&object.origin, object.kind, object.size) {
        let kind = object
            .code_object_version
            .map_or(kind.to_owned(), |version| format!("code object v{version}"));
        write!(text, ": {kind}, {size} bytes, in {origin}")?;
    }
    writeln!(text, "\n  sha256    {}", object.sha256)?;
    if let Some(compiler) = &object.compiler {
        writeln!(text, "  compiler  {} ({})", compiler.name, compiler.sha256)?;
    }
    object
        .kernels
        .iter()
        .try_for_each(|kernel| write_kernel(text, kernel))
}

fn write_kernel(text: &mut String, kernel: &Kernel) -> fmt::Result {
    writeln!(text, "  kernel    {}", kernel.name)?;
    if kernel.symbol != kernel.name {
        writeln!(text, "    symbol     {}", kernel.symbol)?;
    }
    if let Some(resources) = &kernel.resources {
        write_resources(text, resources)?;
    }
    let contract = serde_json::to_value(&kernel.contract).map_err(|_| fmt::Error)?;
    let terms = contract.as_object().into_iter().flatten();
    let terms =
        terms.filter(|(term, value)| is_set(value) && !matches!(term.as_str(), "name" | "symbol"));
    for (index, (term, value)) in terms.enumerate() {
        writeln!(
            text,
            "    {:11}{term}: {value}",
            if index == 0 { "contract" } else { "" }
        )?;
    }
    Ok(())
}

fn is_set(term: &Value) -> bool {
    match term {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

fn write_resources(text: &mut String, resources: &Resources) -> fmt::Result {
    let Resources {
        sgprs,
        vgprs,
        sgpr_spills,
        vgpr_spills,
        workgroup_memory,
        scratch,
        ..
    } = resources;
    let (hidden, visible): (Vec<_>, Vec<_>) = resources
        .arguments
        .iter()
        .partition(|argument| argument.kind.starts_with("hidden_"));
    writeln!(
        text,
        "    arguments  {} bytes, {} hidden",
        resources.kernarg_size,
        hidden.len()
    )?;
    for argument in visible {
        let name = argument
            .name
            .as_ref()
            .map_or(String::new(), |name| format!(" {name}"));
        writeln!(
            text,
            "      at {:<5} {}{name}, {} bytes",
            argument.offset, argument.kind, argument.size
        )?;
    }
    writeln!(text, "    registers  {sgprs} scalar, {vgprs} vector")?;
    writeln!(
        text,
        "    spills     {sgpr_spills} scalar, {vgpr_spills} vector"
    )?;
    let stack = if resources.uses_dynamic_stack {
        " and a dynamic stack"
    } else {
        ""
    };
    writeln!(
        text,
        "    memory     {workgroup_memory} bytes for the workgroup, {scratch} of scratch{stack}"
    )?;
    let size = match resources.required_workgroup_size {
        Some([x, y, z]) => format!("{x} x {y} x {z}"),
        None => format!("up to {}", resources.max_workgroup_size),
    };
    writeln!(
        text,
        "    workgroup  {size}, in wavefronts of {}",
        resources.wavefront_size
    )
}
