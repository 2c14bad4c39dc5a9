//! Compilers as hashed bundles. `selection` picks one, under the `lock`; `pinned` fetches the default, unless
//! the user is `offline`; `local` finds those that the user has. An `identity` names one that may be absent.
//! `standard` and `rocm` are the headers that some sources need too.

mod bundle;
mod identity;
mod local;
mod lock;
mod offline;
mod pinned;
mod rocm;
mod selection;
mod standard;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::bundle::{Bundle, Kind, compiler_among};
pub(crate) use self::identity::Identity;
pub use self::lock::Lock;
pub use self::rocm::Rocm;
pub use self::standard::is_standard_header;
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::cache::Cache;
use crate::storage::files::write_atomically;

/// Lists an installed bundle's files, in the format of `hrx.lock`.
const MANIFEST: &str = "bundle.toml";

/// What one block is built with.
pub(crate) struct Toolchain {
    pub(crate) toolchains: Toolchains,
    pub(crate) bundle: Bundle,
    pub(crate) rocm: Option<Rocm>,
    /// False where the compiler must really run.
    pub(crate) uses_cache: bool,
}

/// The bundles in a cache.
#[derive(Clone, Debug)]
pub struct Toolchains {
    /// Where they are installed.
    pub cache: Cache,
    /// Tells the user of long work.
    announce: fn(&str),
}

impl Toolchains {
    /// Those of the user's cache.
    pub fn new(announce: fn(&str)) -> Result<Self> {
        Ok(Self {
            cache: Cache::locate()?,
            announce,
        })
    }

    fn folder(&self, hash: &str) -> PathBuf {
        self.cache.root().join("bundles").join(hash)
    }

    /// All that are installed, whether whole or not.
    pub fn installed(&self) -> Vec<Bundle> {
        let folders = fs::read_dir(self.folder(""))
            .into_iter()
            .flatten()
            .flatten();
        let mut bundles: Vec<_> = folders
            .filter_map(|folder| self.installed_as(folder.file_name().to_str()?))
            .collect();
        bundles.sort_by(|a, b| (&a.name, &a.sha256).cmp(&(&b.name, &b.sha256)));
        bundles
    }

    fn installed_as(&self, hash: &str) -> Option<Bundle> {
        let bundle = Lock::read(&self.folder(hash).join(MANIFEST))
            .ok()?
            .bundles
            .pop()?;
        (bundle.sha256 == hash).then(|| Bundle {
            root: self.folder(hash),
            ..bundle
        })
    }

    /// Makes sure that `bundle` can run: fetches the pinned one if it is absent, and checks every file.
    pub fn provide(&self, bundle: &Bundle) -> Result<()> {
        if !bundle.root.exists() && bundle.is_pinned() {
            pinned::fetch(self, bundle, &bundle.root)?;
        }
        bundle.verify(|path| self.cache.hash_of(path))
    }

    /// Installs the compiler in `folder`: an unpacked `ziglang` or `hrx-loom` wheel, or any folder with
    /// libloomc in it.
    pub fn install_from(&self, folder: &Path) -> Result<Bundle> {
        let pinned = self
            .pinned()
            .ok()
            .filter(|_| folder.join("ziglang").is_dir());
        if folder.join("ziglang/lib").is_dir() {
            self.install_standard(&folder.join("ziglang"))?;
        }
        let found = match pinned {
            Some(pinned) => Bundle {
                root: folder.join("ziglang"),
                ..pinned
            },
            None => local::loom(&self.cache, folder)?,
        };
        self.install(&found, |from, to| fs::copy(from, to).map(drop))
    }

    /// Puts the files of `found` into the cache, all or none.
    fn install(
        &self,
        found: &Bundle,
        transfer: fn(&Path, &Path) -> std::io::Result<()>,
    ) -> Result<Bundle> {
        let scratch = self.cache.scratch()?;
        let staged = scratch.path().join("bundle");
        let home = self.folder(&found.sha256);
        write_atomically(
            &staged.join(MANIFEST),
            Lock {
                bundles: vec![found.clone()],
                rocm: None,
            }
            .to_string()
            .as_bytes(),
        )?;
        for name in found.files.keys() {
            let from = found.root.join(name);
            let to = staged.join(name);
            let moved = to
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| transfer(&from, &to));
            moved
                .and_then(|()| make_executable(&to))
                .map_err(|error| Diagnostic::io("install", &from, &error))?;
        }
        // Checked where it will be run from, so that the stamp spares a second hashing.
        Bundle {
            root: staged.clone(),
            ..found.clone()
        }
        .verify(|path| {
            self.cache
                .hash_as(path, &home.join(path.strip_prefix(&staged).unwrap_or(path)))
        })?;
        let _ = fs::rename(&home, scratch.path().join("replaced"));
        let placed = fs::create_dir_all(self.folder("")).and_then(|()| fs::rename(&staged, &home));
        placed.map_err(|error| Diagnostic::io("create", &home, &error))?;
        Ok(Bundle {
            root: home,
            ..found.clone()
        })
    }
}

fn make_executable(path: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    // A crash must not leave a bundle in place whose bytes never reached the disk.
    fs::File::options()
        .read(true)
        .write(cfg!(windows))
        .open(path)?
        .sync_all()
}
