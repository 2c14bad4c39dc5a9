//! A temporary folder in which binaries are built and `cargo-hrx` is run.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Output};

use hrx_object::kpack::Archive;
use hrx_test_support::{run, tool};
use object::{Object, ObjectSection};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/sources");
pub(crate) const WINDOWS: &str = "--target=x86_64-pc-windows-msvc";
/// Where `Workshop::split` puts the converted binaries.
pub(crate) const GENERIC: &str = "out/app_generic/kpack/stage";

pub(crate) fn archive_path(target: &str) -> String {
    format!("out/app_{target}/kpack/stage/.kpack/app_{target}.kpack")
}

/// Commands are given as one string, whose words are split at spaces.
pub(crate) struct Workshop {
    folder: TempDir,
}

impl Workshop {
    pub(crate) fn new() -> Option<Self> {
        let tools = [
            "clang",
            "ld.lld",
            "lld-link",
            "ld.bfd",
            "strip",
            "readelf",
            "clang-offload-bundler",
            "llvm-objdump",
        ];
        tools.iter().try_for_each(|name| tool(name).map(drop))?;
        let folder = tempfile::Builder::new().prefix("hrx é ").tempdir().unwrap();
        for source in fs::read_dir(SOURCES).unwrap().map(Result::unwrap) {
            fs::copy(source.path(), folder.path().join(source.file_name())).unwrap();
        }
        Some(Self { folder })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// A program with a slash is one of ours; any other is a tool.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let program = match words.next().unwrap() {
            "cargo-hrx" => env!("CARGO_BIN_EXE_cargo-hrx").into(),
            built if built.contains('/') => self.path(built),
            name => tool(name).unwrap(),
        };
        let mut command = Command::new(program);
        command.args(words).current_dir(&self.folder);
        command
    }

    pub(crate) fn run(&self, line: &str) -> String {
        run(&mut self.command(line))
    }

    pub(crate) fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    #[track_caller]
    pub(crate) fn fails(&self, line: &str, status: i32, message: &str) {
        let output = self.output(line);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(status) && text.contains(message),
            "{line}: {}\n{text}",
            output.status
        );
    }

    /// Compiles `NAME.o`, which has one kernel called `name`.
    pub(crate) fn unit(&self, name: &str, targets: &[&str], flags: &str) {
        let targets = targets.join(",");
        let common = "-x hip -nogpulib -nogpuinc -O1 -c kernel.hip";
        let pic = if flags.contains(WINDOWS) { "" } else { "-fPIC" };
        self.run(&format!(
            "clang {common} {pic} --offload-arch={targets} -DNAME={name} {flags} -o {name}.o"
        ));
    }

    pub(crate) fn link(&self, output: &str, arguments: &str) {
        self.run(&format!("clang -fPIC runtime.c {arguments} -o {output}"));
    }

    pub(crate) fn link_windows(&self, output: &str, arguments: &str) {
        self.run(&format!("clang {WINDOWS} -c runtime.c -o runtime.obj"));
        self.run(&format!(
            "lld-link /nodefaultlib /entry:main /subsystem:console runtime.obj {arguments} /out:{output}"
        ));
    }

    /// A code object with one kernel called `name`.
    pub(crate) fn code_object(&self, name: &str, target: &str) -> Vec<u8> {
        self.unit(
            name,
            &[target],
            "--offload-device-only --no-gpu-bundle-output",
        );
        self.read(&format!("{name}.o"))
    }

    /// Splits into a fresh `out`, which must then pass `verify`.
    pub(crate) fn split(&self, arguments: &str) {
        let _ = fs::remove_dir_all(self.path("out"));
        self.run(&format!(
            "cargo-hrx split --name app --output out {arguments}"
        ));
        self.run("cargo-hrx verify --artifacts-dir out");
    }

    pub(crate) fn inspect(&self, file: &str) -> Value {
        serde_json::from_str(&self.run(&format!("cargo-hrx inspect --json {file}"))).unwrap()
    }

    pub(crate) fn entry(&self, key: &str, target: &str) -> Vec<u8> {
        let mut archive =
            Archive::open(File::open(self.path(&archive_path(target))).unwrap()).unwrap();
        let entry = archive
            .find(key, target)
            .unwrap_or_else(|| panic!("no {key} for {target}"))
            .clone();
        archive.read(&entry, 1 << 24).unwrap()
    }

    pub(crate) fn section(&self, file: &str, name: &str) -> Vec<u8> {
        let bytes = self.read(file);
        let file = object::File::parse(&bytes[..]).unwrap();
        file.section_by_name(name)
            .unwrap_or_else(|| panic!("no {name}"))
            .data()
            .unwrap()
            .to_vec()
    }
}

/// Replaces the first `old` in `bytes`.
pub(crate) fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes
        .windows(old.len())
        .position(|window| window == old)
        .unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}
