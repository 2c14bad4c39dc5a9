//! clang's command line. It goes to the front end itself (`-cc1`), since the driver would look at the
//! host, and the object must not depend on it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::compiler::job::Job;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::headers;
use crate::request::flag::Flag;
use crate::request::options::{Math, Options};
use crate::request::target::Target;
use crate::source::Library;
use crate::toolchain::{Rocm, Toolchain};

/// The last flag lets `<cmath>` keep its own rounding with `#pragma float_control`.
const COMMON: &str = "-cc1 -aux-triple x86_64-unknown-linux-gnu -aux-target-cpu x86-64 -fcuda-is-device \
    -fcuda-allow-variadic-functions -disable-free -disable-llvm-verifier -discard-value-names \
    -nostdsysteminc -nobuiltininc -fgnuc-version=4.2.1 -fno-threadsafe-statics -fno-ident \
    -fno-caret-diagnostics -fno-diagnostics-fixit-info -fno-diagnostics-use-presumed-location -ferror-limit 100 \
    -Werror=date-time -Werror=return-type -Wno-pass-failed -Wno-invalid-constexpr -Wno-c23-extensions  -fdebug-compilation-dir=. -I . --embed-dir=.  \
    -D__STDCPP_FLOAT16_T__=1 -D__STDCPP_BFLOAT16_T__=1 -fexperimental-strict-floating-point";

/// Line tables change no instruction, and let the emulator name the line of a fault.
const AMD: &str = "-triple amdgcn-amd-amdhsa -mrelocation-model pic -pic-level 2 -mframe-pointer=none \
    -fhalf-no-semantic-interposition -fvisibility=hidden -fapply-global-visibility-to-externs \
    -mllvm -amdgpu-internalize-symbols -debug-info-kind=line-tables-only -dwarf-version=5 \
    -mprintf-kind=buffered -x hip";

/// With PTX 8, LLVM adds pairs of 16-bit integers in one instruction, which the driver gets wrong for a constant.
const NVIDIA: &str = "-triple nvptx64-nvidia-cuda -target-feature +ptx78 -mllvm -enable-memcpyopt-without-libcalls -x cuda";

const FAST_MATH: &str = "-ffp-contract=fast-honor-pragmas -funsafe-math-optimizations -mreassociate -freciprocal-math -fapprox-func \
    -fno-signed-zeros -fgpu-approx-transcendentals";

/// Warnings that clang leaves off, and that nearly always show a bug.
pub(super) const ADVICE: [&str; 6] = [
    "-Wuninitialized",
    // One lane often sets a value, which a shuffle then gives to the others.
    "-Wno-sometimes-uninitialized",
    "-Winfinite-recursion",
    "-Wtautological-overlap-compare",
    "-Wtautological-bitwise-compare",
    "-Wfor-loop-analysis",
];

/// For a source with host code. Of two functions that fit a call, the one for the device wins. The host APIs are declared
/// with `(...)`.
const WITH_HOST_CODE: &str = "-D__HRX_STANDARD__ -D_GNU_SOURCE -fgpu-exclude-wrong-side-overloads -fgpu-defer-diag \
    -Wno-non-pod-varargs -Wno-deprecated-declarations -Wno-vla-cxx-extension -Wno-register";

/// Where the headers and libraries of one compilation are.
pub(super) struct Search {
    /// The folder of hrx's own.
    pub(super) own: PathBuf,
    folders: Vec<PathBuf>,
    /// Each path that must not reach the object, and what stands for it.
    aliases: Vec<(PathBuf, &'static str)>,
    /// As arguments.
    pub(super) device_libraries: Vec<OsString>,
}

impl Search {
    pub(super) fn new(toolchain: &Toolchain, job: &Job<'_>) -> Result<Self> {
        let own = headers::install(&toolchain.toolchains.cache)?;
        let mut search = Self {
            folders: vec![own.clone()],
            aliases: vec![(own.clone(), "hrx")],
            device_libraries: Vec::new(),
            own,
        };
        if job.sources.library == Library::Minimal {
            search.folders.push(search.own.join(headers::MINIMAL));
            return Ok(search);
        }
        let (root, standard) = toolchain.toolchains.provide_standard()?;
        search.aliases.push((root, "std"));
        let Some(rocm) = &toolchain.rocm else {
            search.folders.extend(standard);
            return Ok(search);
        };
        let first = vec![rocm.headers.clone(), rocm.wrappers.join("cuda_wrappers")];
        search.folders = [first, standard, search.folders, vec![rocm.wrappers.clone()]].concat();
        search.aliases.push((rocm.root.clone(), "rocm"));
        search.device_libraries = device_libraries(rocm, job)?;
        Ok(search)
    }
}

/// Those that clang's driver would link.
fn device_libraries(rocm: &Rocm, job: &Job<'_>) -> Result<Vec<OsString>> {
    let Target::Amd(target) = job.target else {
        return Err(Diagnostic::error(format!(
            "the option `rocm` cannot build for {}; leave that target out",
            job.target
        )));
    };
    let options = job.options;
    let switch = |is_on| if is_on { "on" } else { "off" };
    let names = [
        "ocml".into(),
        "ockl".into(),
        format!(
            "oclc_unsafe_math_{}",
            switch(options.math == Some(Math::Fast))
        ),
        "oclc_finite_only_off".into(),
        format!(
            "oclc_wavefrontsize64_{}",
            switch(job.target.wave_size(options.wavefront_size) == 64)
        ),
        format!(
            "oclc_isa_version_{}",
            target.processor().trim_start_matches("gfx")
        ),
        format!(
            "oclc_abi_version_{}00",
            code_object_version(target, options)
        ),
    ];
    // Later releases have neither.
    let optional = ["oclc_daz_opt_off", "oclc_correctly_rounded_sqrt_on"].map(String::from);
    let mut arguments = Vec::new();
    for name in names.iter().chain(&optional) {
        let path = rocm.bitcode.join(format!("{name}.bc"));
        if path.is_file() {
            arguments.extend(["-mlink-builtin-bitcode".into(), path.into()]);
        } else if names.contains(name) {
            return Err(Diagnostic::error(format!(
                "{} is missing, so this ROCm cannot build for {target}",
                path.display()
            )));
        }
    }
    Ok(arguments)
}

/// To compile a file of the option `link`. It is optimised together with the source.
pub(super) fn for_linked(job: &Job<'_>, search: &Search) -> Vec<OsString> {
    let mut arguments = common(job, search);
    arguments.extend(words("-emit-llvm-bc -disable-llvm-passes -D__HRX_LINKED__"));
    arguments.extend(job.defines.iter().map(define));
    arguments
}

/// To precompile headers. Of the source's macros they get only those that they would see.
pub(super) fn for_headers(job: &Job<'_>, search: &Search) -> Vec<OsString> {
    let mut arguments = common(job, search);
    arguments.extend(words("-emit-pch -fno-pch-timestamp"));
    let seen = job
        .defines
        .iter()
        .filter(|(name, _)| headers::sees_macro(headers::macro_name(name)));
    arguments.extend(seen.map(define));
    arguments
}

pub(super) fn for_source(
    job: &Job<'_>,
    search: &Search,
    precompiled: Option<&Path>,
) -> Vec<OsString> {
    let mut arguments = common(job, search);
    arguments.push(match job.target {
        Target::Amd(_) => "-emit-obj".into(),
        Target::Nvidia(_) => "-S".into(),
    });
    arguments.extend(job.defines.iter().map(define));
    if let Some(precompiled) = precompiled {
        // Its key covers all that clang would check, and clang would refuse the source's other macros.
        arguments.extend(words("-fno-validate-pch -include-pch"));
        arguments.push(precompiled.into());
    }
    if !job.inquiry.probes.is_empty()
        || !job.inquiry.signatures.is_empty()
        || !job.inquiry.templates.is_empty()
    {
        arguments.extend(words(
            "-fdump-record-layouts -fdump-record-layouts-canonical",
        ));
    }
    // Confirming a layout takes the name of every field.
    let parameters = job
        .interface
        .kernels
        .iter()
        .flat_map(|kernel| &kernel.parameters);
    let mut types = parameters
        .map(|it| &it.ty)
        .chain(job.interface.variables.iter().map(|it| &it.ty));
    if types.any(|ty| ty.is_guarded()) {
        arguments.push("-fno-access-control".into());
    }
    arguments
}

fn words(text: &str) -> impl Iterator<Item = OsString> {
    text.split_whitespace().map(OsString::from)
}

fn define((name, value): &(String, String)) -> OsString {
    format!("-D{name}={value}").into()
}

fn common(job: &Job<'_>, search: &Search) -> Vec<OsString> {
    let options = job.options;
    let level = options.opt_level.unwrap_or(3);
    let vectorize = if level > 1 {
        "-vectorize-loops -vectorize-slp"
    } else {
        ""
    };
    let math = match options.math.unwrap_or_default() {
        Math::Strict => "-ffp-contract=off",
        Math::Contract => "-ffp-contract=on",
        Math::Hipcc => "-ffp-contract=fast-honor-pragmas",
        Math::Fast => FAST_MATH,
    };
    let target = match job.target {
        Target::Amd(target) => for_amd(
            target,
            job.target.wave_size(options.wavefront_size),
            options,
        ),
        Target::Nvidia(_) => format!("{NVIDIA} -target-cpu {}", job.target),
    };
    let flags = format!(
        "{COMMON} -std={} -O{level} {vectorize} {math} {target}",
        options.standard()
    );
    let mut arguments: Vec<OsString> = words(&flags).collect();
    arguments.extend(ADVICE.map(OsString::from));
    for flag in options.flags.iter().flat_map(|text| Flag::parse(text)) {
        match flag {
            Flag::Feature { .. } if matches!(job.target, Target::Nvidia(_)) => {}
            Flag::Feature { name, is_on } => {
                let sign = if is_on { '+' } else { '-' };
                // The one feature whose flag has another name.
                let name = name.replace("amdgpu-precise-memory-op", "precise-memory");
                arguments.extend(words(&format!("-target-feature {sign}{name}")));
            }
            Flag::Llvm(setting) => arguments.extend(["-mllvm".into(), setting.into()]),
            Flag::Sanitize(list) => {
                arguments.extend(words(&format!("-fsanitize={list} -fsanitize-trap={list}")))
            }
            Flag::Plain(flag) => arguments.push(flag.into()),
        }
    }
    match job.sources.library {
        Library::Minimal => arguments.push("-fno-rtti".into()),
        Library::Standard => arguments.extend(words(WITH_HOST_CODE)),
        Library::Rocm => arguments.extend(words(WITH_HOST_CODE).chain(["-D__HRX_ROCM__".into()])),
    }
    for folder in &search.folders {
        arguments.extend(["-isystem".into(), folder.into()]);
    }
    for (path, alias) in &search.aliases {
        for flag in ["-fdebug-prefix-map=", "-fmacro-prefix-map="] {
            arguments.push(
                [
                    flag.as_ref(),
                    path.as_os_str(),
                    "=".as_ref(),
                    alias.as_ref(),
                ]
                .into_iter()
                .collect(),
            );
        }
    }
    arguments.extend(own_macros(job.target, options).iter().map(define));
    arguments
}

/// Version 5 loads on every ROCm 6; generic targets need 6.
fn code_object_version(target: &hrx_object::Target, options: &Options) -> u32 {
    options
        .code_object_version
        .unwrap_or(if target.is_generic() { 6 } else { 5 })
}

fn for_amd(target: &hrx_object::Target, wave_size: u32, options: &Options) -> String {
    let version = code_object_version(target, options);
    let mut flags = format!(
        "{AMD} -target-cpu {} -D__HRX_CODE_OBJECT_VERSION__={version} -mcode-object-version={version} \
         -mllvm --amdhsa-code-object-version={version}",
        target.processor()
    );
    for feature in target.to_string().split(':').skip(1) {
        let (name, sign) = feature.split_at(feature.len() - 1);
        flags += &format!(" -target-feature {sign}{name}");
    }
    // With registers of 16 bits, LLVM 22 loses a half that comes from a scalar register or a constant.
    flags + &format!(" -target-feature -real-true16 -target-feature +wavefrontsize{wave_size}")
}

/// What hrx defines on the command line.
fn own_macros(target: &Target, options: &Options) -> Vec<(String, String)> {
    let wave_size = target.wave_size(options.wavefront_size);
    let mut macros = vec![
        ("__HRX__".into(), "1".into()),
        ("__HRX_WAVEFRONT_SIZE__".into(), wave_size.to_string()),
    ];
    if options.indirect {
        macros.push(("__HRX_INDIRECT__".into(), "1".into()));
    }
    if let (Target::Amd(_), Some(version @ 1..)) = (target, options.cuda_arch) {
        macros.push(("__CUDA_ARCH__".into(), version.to_string()));
    }
    macros
}

/// Those, and what clang and the prelude define.
pub(super) fn predefined(target: &Target, options: &Options) -> Vec<(String, String)> {
    let mut macros = [
        own_macros(target, options),
        headers::declaration_macros().into(),
    ]
    .concat();
    let mut add = |name: &str, value: &str| macros.push((name.into(), value.into()));
    add("__cplusplus", options.standard_date());
    add("__GNUC__", "4");
    add("__clang__", "1");
    add("__clang_major__", "22");
    add("__LP64__", "1");
    add("__SIZEOF_POINTER__", "8");
    add("__SIZE_TYPE__", "unsigned long");
    add("__PTRDIFF_TYPE__", "long");
    match target {
        Target::Amd(target) => {
            let processor = target.processor();
            let family = processor
                .split_once('-')
                .map_or(&processor[..processor.len() - 2], |generic| generic.0);
            let own = [
                format!("__{}__", processor.replace('-', "_")),
                format!("__{}__", family.to_uppercase()),
            ];
            let all = [
                "__HIP__",
                "__HIPCC__",
                "__HIP_DEVICE_COMPILE__",
                "__HIP_PLATFORM_AMD__",
                "__AMDGCN__",
                "__AMDGPU__",
                "__AMD__",
            ];
            all.into_iter()
                .chain(own.iter().map(String::as_str))
                .for_each(|name| add(name, "1"));
            add("__AMDGCN_WAVEFRONT_SIZE", "__HRX_WAVEFRONT_SIZE__");
            add("__AMDGCN_WAVEFRONT_SIZE__", "__HRX_WAVEFRONT_SIZE__");
        }
        Target::Nvidia(capability) => {
            ["__CUDA__", "__NVPTX__"]
                .into_iter()
                .for_each(|name| add(name, "1"));
            add("__CUDA_ARCH__", &format!("{capability}0"));
        }
    }
    macros
}
