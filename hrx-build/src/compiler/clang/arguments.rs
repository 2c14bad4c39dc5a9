//! clang's command line. It goes to the front end itself (`-cc1`), since the driver would look at the
//! host, and the object must not depend on it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::compiler::Job;
use crate::dialect::headers;
use crate::request::options::{Math, Options};
use crate::request::target::Target;

/// The last flag lets `<cmath>` keep its own rounding with `#pragma float_control`.
const COMMON: &str = "-cc1 -aux-triple x86_64-unknown-linux-gnu -aux-target-cpu x86-64 -fcuda-is-device \
    -fcuda-allow-variadic-functions -disable-free -disable-llvm-verifier -discard-value-names \
    -nostdsysteminc -nobuiltininc -fgnuc-version=4.2.1 -fno-threadsafe-statics -fno-rtti -fno-ident \
    -fno-caret-diagnostics -fno-diagnostics-fixit-info -fno-diagnostics-use-presumed-location -ferror-limit 100 \
    -Werror=date-time -Werror=return-type -Wno-pass-failed -fdebug-compilation-dir=. -I . \
    -D__STDCPP_FLOAT16_T__=1 -D__STDCPP_BFLOAT16_T__=1 -fexperimental-strict-floating-point";

/// Line tables change no instruction, and let the emulator name the line of a fault.
const AMD: &str = "-triple amdgcn-amd-amdhsa -emit-obj -mrelocation-model pic -pic-level 2 -mframe-pointer=none \
    -fhalf-no-semantic-interposition -fvisibility=hidden -fapply-global-visibility-to-externs \
    -mllvm -amdgpu-internalize-symbols -debug-info-kind=line-tables-only -dwarf-version=5 \
    -mprintf-kind=buffered -x hip";

/// With PTX 8, LLVM adds pairs of 16-bit integers in one instruction, which the driver gets wrong for a constant.
const NVIDIA: &str = "-triple nvptx64-nvidia-cuda -S -target-feature +ptx78 -mllvm -enable-memcpyopt-without-libcalls -x cuda";

const FAST_MATH: &str = "-ffp-contract=fast-honor-pragmas -funsafe-math-optimizations -mreassociate -freciprocal-math -fapprox-func \
    -fno-signed-zeros -fgpu-approx-transcendentals";

pub(super) fn add(command: &mut Command, job: &Job<'_>, headers: &Path) {
    let options = job.options;
    command
        .args(COMMON.split_whitespace())
        .arg(format!("-std={}", options.standard()));
    let level = options.opt_level.unwrap_or(3);
    command.arg(format!("-O{level}")).args(
        ["-vectorize-loops", "-vectorize-slp"]
            .iter()
            .filter(|_| level > 1),
    );
    command.args(
        match options.math.unwrap_or_default() {
            Math::Strict => "-ffp-contract=off",
            Math::Contract => "-ffp-contract=on",
            Math::Fast => FAST_MATH,
        }
        .split_whitespace(),
    );
    // Confirming a layout takes the name of every field.
    let mut parameters = job
        .interface
        .kernels
        .iter()
        .flat_map(|kernel| &kernel.parameters);
    command.args(
        parameters
            .any(|parameter| parameter.ty.is_guarded())
            .then_some("-fno-access-control"),
    );
    command.arg("-isystem").arg(headers);
    for flag in ["-fdebug-prefix-map=", "-fmacro-prefix-map="] {
        command.arg(OsString::from_iter([
            flag.as_ref(),
            headers.as_os_str(),
            "=hrx".as_ref(),
        ]));
    }
    command.args(
        own_macros(job.target, options)
            .iter()
            .chain(job.defines)
            .map(|(name, value)| format!("-D{name}={value}")),
    );
    match job.target {
        Target::Nvidia(_) => command
            .args(NVIDIA.split_whitespace())
            .args(["-target-cpu", &job.target.to_string()]),
        Target::Amd(target) => {
            // Version 5 loads on every ROCm 6; generic targets need 6.
            let version = options
                .code_object_version
                .unwrap_or(if target.is_generic() { 6 } else { 5 });
            command
                .args(AMD.split_whitespace())
                .args(["-target-cpu", target.processor()]);
            command.args([
                format!("-D__HRX_CODE_OBJECT_VERSION__={version}"),
                format!("-mcode-object-version={version}"),
                "-mllvm".into(),
                format!("--amdhsa-code-object-version={version}"),
            ]);
            for feature in target.to_string().split(':').skip(1) {
                let (name, sign) = feature.split_at(feature.len() - 1);
                command.args(["-target-feature", &format!("{sign}{name}")]);
            }
            // With registers of 16 bits, LLVM 22 loses a half that comes from a scalar register or a constant.
            command.args(["-target-feature", "-real-true16"]);
            command.args([
                "-target-feature",
                &format!(
                    "+wavefrontsize{}",
                    job.target.wave_size(options.wavefront_size)
                ),
            ])
        }
    };
}

/// What hrx defines on the command line.
fn own_macros(target: &Target, options: &Options) -> Vec<(String, String)> {
    vec![
        ("__HRX__".into(), "1".into()),
        (
            "__HRX_WAVEFRONT_SIZE__".into(),
            target.wave_size(options.wavefront_size).to_string(),
        ),
    ]
}

/// Those, and what clang and the prelude define.
pub(super) fn predefined(target: &Target, options: &Options) -> Vec<(String, String)> {
    let mut macros = [
        own_macros(target, options),
        headers::declaration_macros().into(),
    ]
    .concat();
    let mut define = |name: &str, value: &str| macros.push((name.into(), value.into()));
    define("__cplusplus", options.standard_date());
    define("__GNUC__", "4");
    define("__clang__", "1");
    define("__clang_major__", "22");
    define("__LP64__", "1");
    define("__SIZEOF_POINTER__", "8");
    define("__SIZE_TYPE__", "unsigned long");
    define("__PTRDIFF_TYPE__", "long");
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
                .for_each(|name| define(name, "1"));
            define("__AMDGCN_WAVEFRONT_SIZE", "__HRX_WAVEFRONT_SIZE__");
            define("__AMDGCN_WAVEFRONT_SIZE__", "__HRX_WAVEFRONT_SIZE__");
        }
        Target::Nvidia(capability) => {
            ["__CUDA__", "__NVPTX__"]
                .into_iter()
                .for_each(|name| define(name, "1"));
            define("__CUDA_ARCH__", &format!("{capability}0"));
        }
    }
    macros
}
