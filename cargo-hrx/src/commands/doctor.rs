//! `cargo hrx doctor`

use std::env;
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
    fn check<T>(
        &mut self,
        subject: &str,
        outcome: Result<T>,
        detail: impl Fn(&T) -> String,
    ) -> Result<Option<T>> {
        match &outcome {
            Ok(value) => say(format_args!("ok     {subject}: {}", detail(value)))?,
            Err(error) => say(format!("FAILED {subject}: {error:#}").replace('\n', "\n       "))?,
        }
        self.passed &= outcome.is_ok();
        Ok(outcome.ok())
    }
}

pub(crate) fn run() -> Result<ExitCode> {
    let (toolchains, mut report) = (workspace::toolchains()?, Report { passed: true });
    let cache = toolchains.cache.scratch().map_err(Into::into);
    report.check("cache", cache, |_| {
        toolchains.cache.root().display().to_string()
    })?;
    let compilers = compilers(&toolchains, &mut report)?;
    let devices = devices(&mut report)?;
    #[cfg(target_os = "linux")]
    match crate::virtual_gpu::rocr::find() {
        Ok(rocr) => say(format_args!(
            "ok     emulate: it would use {}",
            rocr.display()
        ))?,
        Err(error) => say(format_args!("absent emulate (optional): {error:#}"))?,
    }
    for bundle in &compilers {
        for device in &devices {
            let subject = format!("{} on {}", bundle.name, device.info().name);
            let target = match device.info().target.split(':').next().unwrap_or_default() {
                nvidia if nvidia.starts_with("sm_") && bundle.kind == Kind::Loom => continue,
                nvidia if nvidia.starts_with("sm_") => "sm_80",
                amd => amd,
            };
            let mut outcome = probe(KERNEL, bundle, device, target);
            let mut language = "";
            // A libloomc with no C++ importer is still of use.
            if let (Err(error), Kind::Loom) = (&outcome, bundle.kind)
                && probe(KERNEL_IN_IR, bundle, device, target).is_ok()
            {
                let note = format!("note   {subject}: it builds no C++: {error:#}");
                say(note.replace('\n', "\n       "))?;
                outcome = Ok(());
                language = " in IR";
            }
            report.check(&subject, outcome, |()| {
                format!("a kernel{language} for {target} ran")
            })?;
        }
    }
    Ok(verdict(report.passed))
}

/// Every compiler that can run, starting with the one that a build here would use.
fn compilers(toolchains: &Toolchains, report: &mut Report) -> Result<Vec<Bundle>> {
    let selected = workspace::compiler(toolchains);
    let mut found = Vec::from_iter(report.check("builds here use", selected, Bundle::to_string)?);
    found.extend(toolchains.installed());
    for choice in ["loom", "local-clang"] {
        let is_named = ["HRX_LOOM_LIBRARY", "HRX_RUNTIME_DIR"]
            .into_iter()
            .filter_map(env::var_os)
            .any(|it| !it.is_empty());
        match toolchains.named(choice, &mut Project::default()) {
            Ok(bundle) => found.push(bundle),
            Err(error) if choice == "loom" && is_named => {
                _ = report.check::<()>(choice, Err(error.into()), |()| String::new())?
            }
            Err(error) => say(format_args!("absent {choice} (optional): {error}"))?,
        }
    }
    let (mut seen, mut usable) = (std::collections::HashSet::new(), Vec::new());
    for bundle in found
        .into_iter()
        .filter(|bundle| seen.insert(bundle.sha256.clone()))
    {
        let provide = || Ok(toolchains.provide(&bundle)?);
        let provided = if bundle.root.exists() {
            provide()
        } else {
            progress::during("installing", provide)
        };
        if report
            .check(&bundle.name, provided, |()| {
                bundle.root.display().to_string()
            })?
            .is_some()
        {
            usable.push(bundle);
        }
    }
    Ok(usable)
}

fn devices(report: &mut Report) -> Result<Vec<Device>> {
    let listed = report.check(
        "GPUs",
        Device::list().map_err(Into::into),
        |gpus| match gpus.len() {
            0 => "there is none, so programs use the emulator".into(),
            count => format!("{count} found"),
        },
    )?;
    if let Some(version) = env::var_os("HSA_OVERRIDE_GFX_VERSION") {
        let version = version.display();
        say(format_args!(
            "note   HSA_OVERRIDE_GFX_VERSION={version} hides the GPU's target; gfx1151 needs it unset"
        ))?;
    }
    for trap in strix_halo::traps(Path::new("/"), &rocm_folders()) {
        say(format_args!("note   {trap}"))?;
    }
    let gpus = (0..listed.map_or(0, |gpus| gpus.len()))
        .map(|index| (format!("gpu:{index}"), Device::gpu(index)));
    let mut devices = Vec::new();
    for (name, device) in gpus.chain([("emulator".into(), Device::emulator())]) {
        devices.extend(report.check(&name, device.map_err(Into::into), describe)?);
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
        bail!(
            "{}",
            Vec::from_iter(output.diagnostics.iter().map(ToString::to_string)).join("\n")
        );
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
