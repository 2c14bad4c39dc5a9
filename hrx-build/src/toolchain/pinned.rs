//! The default compiler: clang 22.1.8 and lld, in the one executable of the Zig project's wheel.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::bundle::host;
use super::{Bundle, Kind, Toolchains, offline, standard};
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::files::write_atomically;

const NAME: &str = "ziglang 0.17.1";
const REQUIREMENT: &str = "ziglang==0.17.1";

/// For each host: the hash of its wheel, and of the executable in it.
const WHEELS: [(&str, &str, &str); 6] = [
    (
        "aarch64-linux",
        "b7c5f02fccd40f89b999ee16a1f5ddced56e6182370f8affe494bcf8a28cf07e",
        "e7eef14c4b674845fa65bbd6ad0dbf82037f6cb4364db7973ed23579a5fc26c0",
    ),
    (
        "aarch64-macos",
        "09953b6af7f64168b915180a42774f520f92d86ef6331b28e33915c7e1f0bb23",
        "bb6397b497438ce9e9d0d668fbfb42e777082f2b0af87ab06dec5ec928e19df5",
    ),
    (
        "aarch64-windows",
        "27a8da5f8eaa0e76ebbc7c2594130ed4646c1101ada2ce0aa86fe580c74154b9",
        "656322ca411d3003dce9225e20b934c83bb56b4746a567860a8f18e7c0f5adc3",
    ),
    (
        "x86_64-linux",
        "ea6cc5d87b033cf0aedfbc8f9549a908cae6c50ac31f1698188fa48a74524b54",
        "58959f01285c05a74276f09327b551d42ed6006bf325a78dc661a024e314987b",
    ),
    (
        "x86_64-macos",
        "4e0b4b9c02b8d0d220e9948010f860b62ff11d96abb39762eca5fa2ef3f7bc97",
        "f1790ce0249d3cf539e695fbda027bde282464e701429ff3ea8a5253dece3cf0",
    ),
    (
        "x86_64-windows",
        "69c3dfc3aff6a297ec4017aa904782c0e450eb988982d7f675d83edce27526fb",
        "8d6f248cdb0fc2ecd5e17c5282ef3f8a4b614beac12e6d27d12462cde59fe56b",
    ),
];

/// The ways to reach the user's package index, in order. Each has `install --target`.
const INSTALLERS: [&[&str]; 5] = [
    &["python3", "-m", "pip"],
    &["python", "-m", "pip"],
    &["pip3"],
    &["pip"],
    &["uv", "pip"],
];

const OTHER_WAYS: &str = "or get the wheel elsewhere (`pip download --no-deps ziglang==0.17.1`) and run `cargo hrx \
                          toolchain install --from WHEEL`, or set HRX_COMPILER=local-clang or HRX_LOOM_LIBRARY";

fn bundle((host, _, executable): &(&str, &str, &str)) -> Bundle {
    let file = if host.ends_with("windows") {
        "zig.exe"
    } else {
        "zig"
    };
    Bundle::new(
        Kind::Clang,
        NAME,
        host,
        BTreeMap::from([(file.into(), (*executable).into())]),
        "".into(),
    )
}

/// The pinned bundle of every host.
pub(super) fn all() -> Vec<Bundle> {
    WHEELS.iter().map(bundle).collect()
}

impl Bundle {
    /// Whether hrx can fetch it.
    pub fn is_pinned(&self) -> bool {
        self.files.len() == 1
            && WHEELS
                .iter()
                .any(|wheel| self.files.values().any(|hash| hash == wheel.2))
    }
}

impl Toolchains {
    /// This host's pinned bundle, which may not be installed yet.
    pub fn pinned(&self) -> Result<Bundle> {
        let host = host();
        let found = WHEELS.iter().find(|wheel| wheel.0 == host).map(bundle);
        let found = found.ok_or_else(|| {
            Diagnostic::error(format!(
                "hrx pins no compiler for {host}; set HRX_COMPILER=local-clang"
            ))
        })?;
        Ok(Bundle {
            root: self.folder(&found.sha256),
            ..found
        })
    }

    /// The root of the standard library's headers, and the folders to search. They are fetched if they are absent.
    pub(crate) fn provide_standard(&self) -> Result<(PathBuf, Vec<PathBuf>)> {
        let root = self.standard_root();
        if !root.exists() {
            fetch(self, &self.pinned()?, &root)?;
        }
        self.verified_standard()
    }
}

/// Installs the compiler and the standard library's headers, unless another build has made `wanted` meanwhile.
pub(super) fn fetch(toolchains: &Toolchains, bundle: &Bundle, wanted: &Path) -> Result<()> {
    let what = if wanted == bundle.root {
        "compiler"
    } else {
        "compiler's standard library"
    };
    if let Some(name) = offline::reason() {
        return Err(Diagnostic::error(format!(
            "the {what} {NAME} is not installed, and {name} forbids fetching it; run `cargo hrx toolchain install` \
             while online, {OTHER_WAYS}"
        )));
    }
    // Builds that start together wait for one download. The lock ends with its process.
    let scratch = toolchains.cache.scratch()?;
    let lock = toolchains.cache.root().join("fetch.lock");
    let _held = File::create(&lock)
        .and_then(|file| file.lock().map(|()| file))
        .map_err(|error| Diagnostic::io("lock", &lock, &error))?;
    if wanted.exists() {
        return Ok(());
    }
    let works = |words: &&[&str]| {
        installer(words)
            .arg("--help")
            .output()
            .is_ok_and(|output| output.status.success())
    };
    let Some(words) = INSTALLERS.into_iter().find(works) else {
        return Err(Diagnostic::error(format!(
            "fetching the compiler {NAME} needs pip or uv, and PATH has neither; install one, {OTHER_WAYS}"
        )));
    };
    let cache = toolchains.cache.root().display();
    let message = format!("fetching the pinned {what}, {NAME} (about 100 MB), once, into {cache}");
    (toolchains.announce)(&message);

    let hashes: String = WHEELS
        .iter()
        .filter(|wheel| wheel.0 == bundle.host)
        .map(|wheel| format!(" --hash=sha256:{}", wheel.1))
        .collect();
    write_atomically(
        &scratch.path().join("requirements.txt"),
        format!("{REQUIREMENT}{hashes}\n").as_bytes(),
    )?;
    if let Err(cause) = download(words, scratch.path()) {
        return Err(Diagnostic::error(format!(
            "cannot fetch the compiler {NAME} with `{}`:\n{cause}\nTry again, {OTHER_WAYS}",
            words.join(" ")
        )));
    }
    let found = Bundle {
        root: scratch.path().join("site/ziglang"),
        ..bundle.clone()
    };
    if !bundle.root.exists() {
        toolchains.install(&found, |from, to| fs::rename(from, to))?;
    }
    toolchains.install_standard(&found.root)
}

fn installer(words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).stdin(Stdio::null());
    command
}

/// Leaves the executable and the headers in `folder/site/ziglang`. The installer checks the wheel's hash before it opens it.
fn download(words: &[&str], folder: &Path) -> io::Result<()> {
    const EXTRACT: &str = "import glob, sys, zipfile; wheel = zipfile.ZipFile(glob.glob('*.whl')[0]); \
                           wanted = tuple('ziglang/' + start for start in sys.argv[1:]); \
                           wheel.extractall('site', [n for n in wheel.namelist() if n.startswith(wanted)])";
    let run = |command: &mut Command| {
        let output = command
            .current_dir(folder)
            .envs([("PIP_USER", "0"), ("PIP_REQUIRE_VIRTUALENV", "0")])
            .output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<_> = log.trim_end().lines().collect();
        if output.status.success() {
            Ok(())
        } else {
            Err(io::Error::other(
                lines[lines.len().saturating_sub(8)..].join("\n"),
            ))
        }
    };
    let wanted = [
        "--no-deps",
        "--only-binary",
        ":all:",
        "--require-hashes",
        "-r",
        "requirements.txt",
    ];
    if words.len() == 3 {
        // With Python at hand, the wheel's 19,000 other files need not be unpacked.
        run(installer(words).arg("download").args(wanted))?;
        run(installer(&words[..1])
            .args(["-c", EXTRACT, "zig"])
            .args(standard::FOLDERS.map(|folder| format!("{folder}/"))))
    } else {
        run(installer(words)
            .args(["install", "--target", "site"])
            .args(wanted))
    }
}
