//! A user's package, outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hrx_build::__private::Toolchains;
use tempfile::TempDir;

/// The root of this repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("the workspace")
}

/// Makes `folder` a cache that has the pinned compiler and nothing else.
pub fn private_cache(folder: &Path) {
    let toolchains = Toolchains::new(|_| {}).expect("a cache");
    let pinned = toolchains.pinned().expect("a pinned compiler");
    toolchains.provide(&pinned).expect("the pinned compiler");
    fs::create_dir_all(folder.join("bundles")).expect("a folder");
    std::os::unix::fs::symlink(&pinned.root, folder.join("bundles").join(&pinned.sha256))
        .expect("a link");
}

/// A folder whose path has a space and an accent, and beside it a cache of its own.
pub struct Package {
    /// The package's folder.
    pub root: PathBuf,
    /// Its `HRX_CACHE_DIR`.
    pub cache: PathBuf,
    _parent: TempDir,
}

impl Package {
    /// With no file.
    pub fn empty() -> Self {
        let parent = tempfile::Builder::new()
            .prefix("hrx é ")
            .tempdir()
            .expect("a temporary folder");
        let root = parent.path().join("package");
        let cache = parent.path().join("cache");
        fs::create_dir(&root).expect("a folder");
        private_cache(&cache);
        Self {
            root,
            cache,
            _parent: parent,
        }
    }

    /// With a manifest that ends in `tables`, where `$HRX` stands for the checkout. Packages share one
    /// target folder, so each needs its own `name`.
    pub fn new(name: &str, tables: &str) -> Self {
        let package = Self::empty();
        package.manifest("Cargo.toml", name, tables);
        fs::copy(
            checkout().join("Cargo.lock"),
            package.root.join("Cargo.lock"),
        )
        .expect("the lock");
        package
    }

    /// Writes one more manifest. `tables` may start with keys of `[package]`.
    pub fn manifest(&self, path: &str, name: &str, tables: &str) {
        let edition = if tables.starts_with("edition") {
            ""
        } else {
            "edition = \"2024\"\n"
        };
        let tables = tables.replace("$HRX", &checkout().to_string_lossy());
        self.write(
            path,
            format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n{edition}{tables}\n"),
        );
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(path, contents))
            .expect("a file");
    }

    /// Replaces `old`, which must be there.
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).expect("a file");
        assert!(text.contains(old), "{path} has no `{old}`");
        self.write(path, text.replace(old, new));
    }

    /// A command in the package, with its cache and none of the caller's settings for hrx.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("HRX_"))
        {
            command.env_remove(name);
        }
        command
            .current_dir(&self.root)
            .env("HRX_CACHE_DIR", &self.cache)
            .env("HRX_DEVICE", "emulator");
        command
            .env("CARGO_TARGET_DIR", Self::target())
            .env("CARGO_TERM_COLOR", "never")
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env("CARGO_INCREMENTAL", "0");
        command
    }

    /// Cargo, with arguments that are split at spaces.
    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.args(arguments.split(' '));
        command
    }

    /// The same in cargo's own dev profile, which is slower than the tests'.
    pub fn cargo_by_default(&self, arguments: &str) -> Command {
        let mut command = self.cargo(arguments);
        command
            .env_remove("CARGO_PROFILE_DEV_DEBUG")
            .env_remove("CARGO_INCREMENTAL");
        command
    }

    /// `cargo build --release`, with no path of the checkout in Rust's own panic messages.
    pub fn cargo_for_release(&self) -> Command {
        let remap = format!("--remap-path-prefix={}=hrx", checkout().display());
        let mut command = self.cargo("build --release");
        command.env("CARGO_ENCODED_RUSTFLAGS", remap);
        command
    }

    /// Where all packages are built.
    pub fn target() -> PathBuf {
        checkout().join("target/packages")
    }

    /// The files on one shelf of the cache.
    pub fn cached(&self, shelf: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.cache.join(shelf)).into_iter().flatten();
        entries
            .map(|entry| entry.expect("an entry").path())
            .collect()
    }
}
