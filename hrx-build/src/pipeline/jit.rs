//! Compiling at run time, from a program's `recipe`.

use std::path::Path;

use hrx_contract::Contract;

use super::block::Block;
use super::unit::Settings;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::frozen::inputs::Inputs;
use crate::frozen::kernels::signature;
use crate::request::builds::Builds;
use crate::request::manifest::Document;
use crate::request::options::Options;
use crate::request::project::Project;
use crate::request::table::Entry;
use crate::request::{Request, Source, values};
use crate::toolchain::{Identity, Toolchain, Toolchains};

/// One more build of a block.
#[derive(Debug)]
pub struct Specialized {
    /// Each target, and its code.
    pub objects: Vec<(String, Vec<u8>)>,
    /// For each kernel.
    pub contracts: Vec<Contract>,
}

/// Builds `recipe` with `values`, from the package at `root`.
pub fn specialize(
    recipe: &str,
    root: &Path,
    out_dir: Option<&Path>,
    values: &[i128],
) -> Result<Specialized, Error> {
    let file = Document::new("the program's recipe", recipe.into());
    let table = file.table()?;
    let top = Entry::new(&file, &table);
    let mut project = Project::load(root, None)?;
    project.out_dir = out_dir.map(Into::into);
    if let Some(why) = Inputs::read(top)?.difference(&project) {
        return Err(Diagnostic::error(format!(
            "in {}, {why} since the program was built; build it again",
            root.display()
        ))
        .into());
    }
    let source = match top.maybe::<String>("file")? {
        Some(name) => Source::File {
            path: project.resolve(&name),
            declaration: top.maybe("declaration")?,
        },
        None => Source::Inline(top.word("text")?),
    };
    let options = Options::read(top.table("settings")?, &project)?;
    let toolchain = toolchain(top, &mut project)?;
    let request = Request {
        source,
        options,
        item: None,
        hrx: String::new(),
        bindings_only: false,
    };
    let block = Block {
        settings: Settings {
            request: &request,
            project: &project,
            options: &request.options,
            toolchain: Some(&toolchain),
        },
        targets: &request.options.validate()?,
        builds: &Builds::default(),
    };
    let build = block.build_one(&values::variant(&request.options.specialized, values))?;
    if signature(&build.interface) != top.word::<String>("signature")? {
        return Err(Diagnostic::error(super::joining::OTHER_SIGNATURE).into());
    }
    Ok(Specialized {
        contracts: (0..build.interface.kernels.len())
            .map(|position| build.contract(position, request.options.trusted))
            .collect(),
        objects: build
            .objects
            .into_iter()
            .map(|object| (object.target, object.code))
            .collect(),
    })
}

/// The one that built the program.
fn toolchain(top: Entry<'_>, project: &mut Project) -> Result<Toolchain> {
    let toolchains = Toolchains::new(|message| eprintln!("hrx: {message}"))?;
    let bundle = toolchains.find(&Identity::read(top.table("compiler")?)?, project)?;
    let mut rocm = None;
    if let Some(hash) = top.maybe::<String>("rocm")? {
        let found = rocm.insert(toolchains.rocm(project)?);
        if found.sha256 != hash {
            return Err(Diagnostic::error(
                "the program was built with another ROCm; set ROCM_PATH to that one",
            ));
        }
    }
    Ok(Toolchain {
        toolchains,
        bundle,
        rocm,
        uses_cache: true,
    })
}
