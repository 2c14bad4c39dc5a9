//! What a file holds: its objects' own metadata, joined by hash to the manifests that hrx embeds.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use hrx_build::__private::sha256;
use hrx_contract::Contract;
use hrx_object::{ArgumentKind, CodeObject, KernelMetadata};
use serde::{Deserialize, Serialize};

use super::code::{self, Code};
use super::expand::Limit;
use super::manifest::{Compiler, Manifest, ManifestObject};
use super::scan::{self, Format};
use crate::mapped::Mapped;

#[derive(Serialize)]
pub(crate) struct Inventory {
    version: u32,
    pub(crate) format: Format,
    pub(crate) split: Option<Split>,
    pub(crate) objects: Vec<Object>,
}

/// Where the code of a split binary went.
#[derive(Serialize)]
pub(crate) struct Split {
    pub(crate) name: String,
    pub(crate) search_paths: Vec<String>,
}

/// Of a split binary's objects only what the manifests say is known.
#[derive(Default, Serialize)]
pub(crate) struct Object {
    pub(crate) target: String,
    pub(crate) sha256: String,
    pub(crate) origin: Option<String>,
    pub(crate) kind: Option<&'static str>,
    pub(crate) size: Option<usize>,
    pub(crate) code_object_version: Option<u8>,
    pub(crate) compiler: Option<Compiler>,
    pub(crate) kernels: Vec<Kernel>,
}

#[derive(Serialize)]
pub(crate) struct Kernel {
    /// The name in the contract, and otherwise the symbol.
    pub(crate) name: String,
    pub(crate) symbol: String,
    #[serde(flatten)]
    pub(crate) resources: Option<Resources>,
    pub(crate) contract: Option<Contract>,
}

#[derive(Serialize)]
pub(crate) struct Resources {
    pub(crate) arguments: Vec<Argument>,
    pub(crate) kernarg_size: u32,
    pub(crate) sgprs: u32,
    pub(crate) vgprs: u32,
    pub(crate) sgpr_spills: u32,
    pub(crate) vgpr_spills: u32,
    pub(crate) workgroup_memory: u32,
    pub(crate) scratch: u32,
    pub(crate) uses_dynamic_stack: bool,
    pub(crate) wavefront_size: u32,
    pub(crate) max_workgroup_size: u32,
    pub(crate) required_workgroup_size: Option<[u32; 3]>,
}

#[derive(Serialize)]
pub(crate) struct Argument {
    pub(crate) name: Option<String>,
    pub(crate) offset: u32,
    pub(crate) size: u32,
    pub(crate) kind: String,
}

/// One kernel, as compiled for one target.
#[derive(PartialEq, Deserialize, Serialize)]
pub(crate) struct EmbeddedKernel {
    pub(crate) name: String,
    pub(crate) target: String,
    /// Of the object that holds it, in hex.
    pub(crate) sha256: String,
    /// The hash of the compiler bundle, if hrx built it.
    pub(crate) bundle_sha256: Option<String>,
}

/// Every kernel in the file at `path`. Those of a split program come from its manifests.
pub(crate) fn embedded_kernels(path: &Path, limit: Limit) -> Result<Vec<EmbeddedKernel>> {
    let mut kernels = Vec::new();
    let inventory = Inventory::read(path, limit, |_, _, _| Ok(()))?;
    for object in &inventory.objects {
        for kernel in &object.kernels {
            kernels.push(EmbeddedKernel {
                name: kernel.name.clone(),
                target: object.target.clone(),
                sha256: object.sha256.clone(),
                bundle_sha256: object
                    .compiler
                    .as_ref()
                    .map(|compiler| compiler.sha256.clone()),
            });
        }
    }
    Ok(kernels)
}

impl Inventory {
    /// Calls `visit` with each object while its bytes are at hand, before the manifests are joined.
    pub(crate) fn read(
        path: &Path,
        limit: Limit,
        mut visit: impl FnMut(&Object, &Code<'_>, &[u8]) -> Result<()>,
    ) -> Result<Self> {
        let mut objects = Vec::new();
        let mut describe = |found: scan::Object<'_>| {
            let code = Code::classify(found.target, found.bytes);
            let object = Object::new(&found, &code)
                .with_context(|| format!("the code for {}", found.target))?;
            visit(&object, &code, found.bytes)?;
            objects.push(object);
            Ok(())
        };
        let summary = Mapped::open(path)
            .and_then(|file| scan::file(&file, limit, &mut describe))
            .and_then(|summary| {
                summary.context("it is no 64-bit program or library, bundle, code object or kpack")
            })
            .with_context(|| path.display().to_string())?;
        let split = summary.marker.map(|marker| Split {
            name: marker.name,
            search_paths: marker.search_paths,
        });
        join(&mut objects, &summary.manifests, split.is_some());
        Ok(Self {
            version: 1,
            format: summary.format,
            split,
            objects,
        })
    }
}

fn join(objects: &mut Vec<Object>, manifests: &[Manifest], is_split: bool) {
    let mut by_hash = HashMap::new();
    for manifest in manifests {
        for listed in &manifest.objects {
            by_hash
                .entry(&listed.sha256)
                .or_insert((&manifest.compiler, listed));
            if is_split {
                objects.push(Object {
                    target: listed.target.clone(),
                    sha256: listed.sha256.clone(),
                    ..Object::default()
                });
            }
        }
    }
    for object in objects {
        if let Some((compiler, listed)) = by_hash.get(&object.sha256) {
            object.add_contracts(compiler, listed);
        }
    }
}

impl Object {
    fn new(found: &scan::Object<'_>, code: &Code<'_>) -> Result<Self> {
        let mut code_object_version = None;
        let mut kernels = Vec::new();
        match code {
            Code::Amdgpu(bytes) => {
                let object = CodeObject::parse(bytes)?;
                code_object_version = Some(object.version());
                for kernel in object.kernels() {
                    kernels.push(Kernel::new(&kernel.name, Some(Resources::new(kernel))));
                }
            }
            Code::Ptx(text) => {
                for name in code::ptx_operands(text, ".entry") {
                    kernels.push(Kernel::new(name, None));
                }
            }
            Code::Opaque(_) => {}
        }
        Ok(Self {
            target: found.target.to_owned(),
            sha256: sha256(found.bytes),
            origin: Some(found.origin.clone()),
            kind: Some(code.extension()),
            size: Some(found.bytes.len()),
            code_object_version,
            compiler: None,
            kernels,
        })
    }

    fn add_contracts(&mut self, compiler: &Compiler, listed: &ManifestObject) {
        self.compiler = Some(compiler.clone());
        let kernels = self.kernels.iter().enumerate();
        let mut positions: HashMap<_, _> = kernels
            .map(|(index, kernel)| (kernel.symbol.clone(), index))
            .collect();
        for contract in &listed.kernels {
            let symbol = contract.symbol.trim_end_matches(".kd");
            let position = *positions
                .entry(symbol.to_owned())
                .or_insert(self.kernels.len());
            if position == self.kernels.len() {
                self.kernels.push(Kernel::new(symbol, None));
            }
            let kernel = &mut self.kernels[position];
            kernel.name.clone_from(&contract.name);
            kernel.contract = Some(contract.clone());
        }
    }
}

impl Kernel {
    fn new(symbol: &str, resources: Option<Resources>) -> Self {
        Self {
            name: symbol.to_owned(),
            symbol: symbol.to_owned(),
            resources,
            contract: None,
        }
    }
}

impl Resources {
    fn new(kernel: &KernelMetadata) -> Self {
        let argument = |argument: &hrx_object::Argument| {
            let kind = match &argument.kind {
                ArgumentKind::Value => "value",
                ArgumentKind::Buffer => "buffer",
                ArgumentKind::Hidden(kind) | ArgumentKind::Other(kind) => kind,
                _ => "unknown",
            };
            Argument {
                name: argument.name.clone(),
                offset: argument.offset,
                size: argument.size,
                kind: kind.to_owned(),
            }
        };
        Self {
            arguments: kernel.arguments.iter().map(argument).collect(),
            kernarg_size: kernel.kernarg_size,
            sgprs: kernel.sgprs,
            vgprs: kernel.vgprs,
            sgpr_spills: kernel.sgpr_spills,
            vgpr_spills: kernel.vgpr_spills,
            workgroup_memory: kernel.workgroup_memory,
            scratch: kernel.scratch,
            uses_dynamic_stack: kernel.uses_dynamic_stack,
            wavefront_size: kernel.wavefront_size,
            max_workgroup_size: kernel.max_workgroup_size,
            required_workgroup_size: kernel.required_workgroup_size,
        }
    }
}
