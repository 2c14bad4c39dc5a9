//! Programs are compiled many at a time: for a GPU by hrx's own pipeline, and for the host by clang.

use std::path::Path;
use std::process::Command;
use std::{fmt, fs};

use hrx_build::__private::{self as pipeline, Options, Project, Request, Severity, Source};
use hrx_build::Math;
use libloading::Library;

use crate::generator::{kernel_name, program};
use crate::launch::{Data, GROUPS, INPUT_WORDS, THREADS};

pub(crate) const SIZE: u64 = 10;

/// Of the first 5,000 seeds, those for which the pinned clang goes wrong.
const LEFT_OUT: [u64; 4] = [
    2632, // Where two paths join, it copies a pointer from registers that only one of them has set.
    3067, // It negates only the lower of two halves when the upper is known to be zero.
    3740, // It does not finish.
    4971, // It rounds a product to a half by adding +0 to it, which loses the sign of -0.
];

/// Batches take turns at each optimisation level with each size of wave.
#[derive(Clone, Copy)]
pub(crate) struct Batch(pub u64);

impl Batch {
    pub(crate) fn seeds(self) -> impl Iterator<Item = u64> {
        (self.0 * SIZE..(self.0 + 1) * SIZE).filter(|seed| !LEFT_OUT.contains(seed))
    }

    fn opt_level(self) -> u32 {
        self.0 as u32 % 4
    }

    fn wave_size(self) -> u32 {
        32 << (self.0 / 4 % 2)
    }

    fn source(self, prelude: &str) -> String {
        let sizes = format!(
            "enum : unsigned {{ GROUPS = {GROUPS}, THREADS = {THREADS}, INPUT_WORDS = {INPUT_WORDS} }};"
        );
        let programs: String = self.seeds().map(program).collect();
        format!(
            "{sizes}\n{prelude}\n{}{programs}",
            include_str!("arithmetic.h")
        )
    }

    /// An offload bundle for `target`.
    pub(crate) fn compile(self, target: &str) -> Result<Vec<u8>, String> {
        let options = Options {
            compiler: Some("clang".into()),
            targets: vec![target.into()],
            math: Some(Math::Strict),
            opt_level: Some(self.opt_level()),
            wavefront_size: Some(self.wave_size()),
            ..Options::default()
        };
        let source = Source::Inline(self.source("#include <hip/hip_runtime.h>"));
        let request = Request {
            source,
            options,
            item: None,
            hrx: "hrx".into(),
            bindings_only: false,
        };
        let project = Project::load(Path::new(env!("CARGO_MANIFEST_DIR")), None);
        let output = pipeline::run(&request, project, |notice| eprintln!("{notice}"));
        if let Some(error) = output
            .diagnostics
            .iter()
            .find(|diagnostic| diagnostic.severity == Severity::Error)
        {
            return Err(format!(
                "{self}, in {}, does not compile: {error}",
                self.save()
            ));
        }
        output.bundles[0].read().map_err(|error| error.to_string())
    }

    /// Each program's results on the host. Unoptimised, so that it shares little with the code it judges.
    pub(crate) fn run_on_host(self, clang: &Path) -> Vec<Data> {
        type Launch = unsafe extern "C" fn(*const (), *const u64, *mut u64, *mut u64, u64, u64);
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("batch.cpp");
        let library = folder.path().join("batch.so");
        fs::write(&source, self.source(include_str!("host.h"))).unwrap();
        let flags =
            "-std=c++20 -O0 -w -shared -fPIC -ffp-contract=off -fno-math-errno -Wl,-Bsymbolic -lm";
        hrx_test_support::run(
            Command::new(clang)
                .arg(source)
                .args(flags.split(' '))
                .arg("-o")
                .arg(&library),
        );
        // SAFETY: the library has no initialisers, `host.h` declares these types, and the generator keeps
        // every index in range.
        unsafe {
            let library = Library::new(&library).unwrap();
            let launch = library.get::<Launch>("launch").unwrap();
            let run = |seed| {
                let mut data = Data::new(seed);
                let kernel = *library.get::<*const ()>(kernel_name(seed)).unwrap();
                let output = data.output.as_mut_ptr();
                let totals = data.totals.as_mut_ptr();
                launch(
                    kernel,
                    data.input.as_ptr(),
                    output,
                    totals,
                    data.scalars[0],
                    data.scalars[1],
                );
                data
            };
            self.seeds().map(run).collect()
        }
    }

    /// Keeps the source where a failure's reader can compile it.
    pub(crate) fn save(self) -> String {
        let path = format!(
            "{}/random-programs-{}.cpp",
            env!("CARGO_TARGET_TMPDIR"),
            self.0
        );
        fs::write(&path, self.source("#include <hip/hip_runtime.h>")).unwrap();
        path
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "batch {} (-O{}, wave{})",
            self.0,
            self.opt_level(),
            self.wave_size()
        )
    }
}
