//! `cargo hrx doctor`

use std::collections::HashSet;
use std::env;
use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use hrx_build::__private::{Bundle, Kind, Options, Project, Request, Source, Toolchains};
use hrx_runtime::__private::rocm_folders;
use hrx_runtime::{Access, Argument, Contract, Device, Layout, Module, Parameter};

use super::{say, verdict};
use crate::{progress, strix_halo, workspace};

const ITEMS: u32 = 256;
const KERNEL: &str = "#include <hip/hip_runtime.h>
__global__ [[loom::workgroup_size(64, 1, 1), loom::workgroup_count(4, 1, 1)]]
void probe(unsigned* out) {
    unsigned i = blockIdx.x * 64u + threadIdx.x;
    out[i] = i ^ SALT;
}";

const KERNEL_IN_IR: &str = "kernel.def @probe() {
  %one = index.constant 1 : index
  %groups = index.constant 4 : index
  %size = index.constant 64 : index
  kernel.launch.config workgroups(%groups, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%out: buffer) {
  %start = index.constant 0 : offset
  %size = index.constant 64 : index
  %group = kernel.workgroup.id<x> : index
  %item = kernel.workitem.id<x> : index
  %i = index.madd %group, %size, %item : index
  %number = index.cast %i : index to i32
  %salt = scalar.constant SALT : i32
  %value = scalar.xori %number, %salt : i32
  %view = buffer.view %out[%start] : buffer -> view<256xi32>
  view.store %value, %view[%i] : i32, view<256xi32>
  kernel.return
}";

/// Prints each check as it ends.
struct Report {
    passed: bool,
}

impl Report {
    fn pass(&self, subject: &str, detail: impl Display) -> Result<()> {
        say(format_args!("ok     {subject}: {detail}"))
    }

    fn fail(&mut self, subject: &str, error: impl Into<anyhow::Error>) -> Result<()> {
        self.passed = false;
        say_indented(format!("FAILED {subject}: {:#}", error.into()))
    }
}

fn say_indented(text: String) -> Result<()> {
    say(text.replace('\n', "\n       "))
}

pub(crate) fn run() -> Result<ExitCode> {
    let toolchains = workspace::toolchains()?;
    let mut report = Report { passed: true };
    match toolchains.cache.scratch() {
        Ok(_) => report.pass("cache", toolchains.cache.root().display())?,
        Err(error) => report.fail("cache", error)?,
    }
    let compilers = compilers(&toolchains, &mut report)?;
    let devices = devices(&mut report)?;
    #[cfg(target_os = "linux")]
    match crate::virtual_gpu::rocr::find() {
        Ok(rocr) => report.pass("emulate", format_args!("it would use {}", rocr.display()))?,
        Err(error) => say(format_args!("absent emulate (optional): {error:#}"))?,
    }
    for bundle in &compilers {
        for device in &devices {
            check_pair(bundle, device, &mut report)?;
        }
    }
    Ok(verdict(report.passed))
}

/// Compiles a kernel with `bundle`, and runs it on `device`.
fn check_pair(bundle: &Bundle, device: &Device, report: &mut Report) -> Result<()> {
    let subject = format!("{} on {}", bundle.name, device.info().name);
    let processor = device.info().target.split(':').next().unwrap_or_default();
    let is_nvidia = processor.starts_with("sm_");
    let is_loom = bundle.kind == Kind::Loom;
    if is_nvidia && is_loom {
        return Ok(());
    }
    let target = if is_nvidia { "sm_80" } else { processor };
    match probe(KERNEL, bundle, device, target) {
        Ok(()) => report.pass(&subject, format_args!("a kernel for {target} ran")),
        // A libloomc with no C++ importer is still of use.
        Err(error) if is_loom && probe(KERNEL_IN_IR, bundle, device, target).is_ok() => {
            say_indented(format!("note   {subject}: it builds no C++: {error:#}"))?;
            report.pass(&subject, format_args!("a kernel in IR for {target} ran"))
        }
        Err(error) => report.fail(&subject, error),
    }
}

/// Every compiler that can run, starting with the one that a build here would use.
fn compilers(toolchains: &Toolchains, report: &mut Report) -> Result<Vec<Bundle>> {
    let mut seen = HashSet::new();
    let mut usable = Vec::new();
    for bundle in candidates(toolchains, report)? {
        if !seen.insert(bundle.sha256.clone()) {
            continue;
        }
        let provided = if bundle.root.exists() {
            toolchains.provide(&bundle)
        } else {
            progress::during("installing", || toolchains.provide(&bundle))
        };
        match provided {
            Ok(()) => {
                report.pass(&bundle.name, bundle.root.display())?;
                usable.push(bundle);
            }
            Err(error) => report.fail(&bundle.name, error)?,
        }
    }
    Ok(usable)
}

fn candidates(toolchains: &Toolchains, report: &mut Report) -> Result<Vec<Bundle>> {
    let mut found = Vec::new();
    match workspace::compiler(toolchains) {
        Ok(selected) => {
            report.pass("builds here use", &selected)?;
            found.push(selected);
        }
        Err(error) => report.fail("builds here use", error)?,
    }
    found.extend(toolchains.installed());
    let is_loom_named = ["HRX_LOOM_LIBRARY", "HRX_RUNTIME_DIR"]
        .into_iter()
        .filter_map(env::var_os)
        .any(|value| !value.is_empty());
    for choice in ["loom", "local-clang"] {
        match toolchains.named(choice, &mut Project::default()) {
            Ok(bundle) => found.push(bundle),
            Err(error) if choice == "loom" && is_loom_named => report.fail(choice, error)?,
            Err(error) => say(format_args!("absent {choice} (optional): {error}"))?,
        }
    }
    Ok(found)
}

fn devices(report: &mut Report) -> Result<Vec<Device>> {
    let mut gpu_count = 0;
    match Device::list() {
        Ok(gpus) if gpus.is_empty() => {
            report.pass("GPUs", "there is none, so programs use the emulator")?
        }
        Ok(gpus) => {
            gpu_count = gpus.len();
            report.pass("GPUs", format_args!("{gpu_count} found"))?;
        }
        Err(error) => report.fail("GPUs", error)?,
    }
    if let Some(version) = env::var_os("HSA_OVERRIDE_GFX_VERSION") {
        let version = version.display();
        say(format_args!(
            "note   HSA_OVERRIDE_GFX_VERSION={version} hides the GPU's target; gfx1151 needs it unset"
        ))?;
    }
    for trap in strix_halo::traps(Path::new("/"), &rocm_folders()) {
        say(format_args!("note   {trap}"))?;
    }
    let gpus = (0..gpu_count).map(|index| (format!("gpu:{index}"), Device::gpu(index)));
    let mut devices = Vec::new();
    for (name, opened) in gpus.chain([("emulator".into(), Device::emulator())]) {
        match opened {
            Ok(device) => {
                report.pass(&name, describe(&device))?;
                devices.push(device);
            }
            Err(error) => report.fail(&name, error)?,
        }
    }
    Ok(devices)
}

fn describe(device: &Device) -> String {
    let info = device.info();
    let through = match info.backend {
        "hip" => ", through HIP, since that is installed; HRX_DEVICE=hsa uses ROCr alone",
        "hsa" => ", through ROCr alone, since HIP was not found",
        "cuda" => ", through NVIDIA's driver",
        _ => "",
    };
    format!("{} ({}){through}", info.name, info.target)
}

fn probe(kernel: &str, bundle: &Bundle, device: &Device, target: &str) -> Result<()> {
    // A new value each time, so that the compiler runs and the cache does not answer.
    let salt = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .subsec_nanos();
    let request = Request {
        source: Source::Inline(kernel.replace("SALT", &salt.to_string())),
        options: Options {
            targets: vec![target.into()],
            ..Options::default()
        },
        item: None,
        hrx: "hrx".into(),
        bindings_only: false,
    };
    let announce = |message: &str| eprintln!("{message}");
    let output =
        hrx_build::__private::run_with(&request, Ok(Project::default()), Some(bundle), announce);
    if output.failed() {
        let messages: Vec<_> = output.diagnostics.iter().map(ToString::to_string).collect();
        bail!("{}", messages.join("\n"));
    }
    let code = output
        .bundles
        .first()
        .context("nothing was compiled; unset DOCS_RS")?
        .read()?;
    let parameter = Parameter::buffer("out", 0, Layout::of::<u32>(), Access::Write);
    let contract = Contract::new("probe")
        .parameter(parameter)
        .workgroup([64, 1, 1])
        .groups([ITEMS / 64, 1, 1]);
    let out = device.zeros::<u32>(ITEMS as usize)?;
    // SAFETY: the code was just compiled from the source above, which writes `ITEMS` elements.
    unsafe {
        Module::load(device, &code)?
            .function("probe", &contract)?
            .launch(device, &[Argument::buffer(&out)])?
    };
    let is_right = out
        .to_vec()?
        .into_iter()
        .eq((0..ITEMS).map(|index| index ^ salt));
    ensure!(
        is_right,
        "the kernel ran, and its result is wrong; try another compiler or driver version"
    );
    Ok(())
}
