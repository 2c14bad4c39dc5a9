//! `hrx.lock`: the compilers that each host may use.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::path::Path;

use super::bundle::host;
use super::{Bundle, Kind, pinned};
use crate::diagnostic::Result;
use crate::request::manifest::{Document, Value};

const VERSION: u32 = 1;

/// The contents of a lock file.
#[derive(Clone, Debug, Default)]
pub struct Lock {
    /// A host's first one builds C++. A libloomc for IR may follow, and others that blocks choose.
    pub bundles: Vec<Bundle>,
    /// The hash of ROCm's headers and device libraries, where the option `rocm` is used.
    pub rocm: Option<String>,
}

impl Lock {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        let file = Document::read(path)?;
        let table = file.table()?;
        let missing = |key: &str, at: usize| {
            file.error(
                at,
                format!("`{key}` is missing; run `cargo hrx lock` to write the file again"),
            )
        };
        let version = table.get("version").ok_or_else(|| missing("version", 0))?;
        if file.number(version)? != VERSION {
            return Err(file.error(
                version.span().start,
                format!("this hrx reads locks of version {VERSION}; update hrx"),
            ));
        }
        let bundle = |entry: &Value<'_>| {
            let field = |key| {
                file.inner(entry)?
                    .get(key)
                    .ok_or_else(|| missing(key, entry.span().start))
            };
            let kind = match file.string(field("kind")?)?.as_str() {
                "clang" => Kind::Clang,
                "loom" => Kind::Loom,
                other => {
                    return Err(file.error(
                        field("kind")?.span().start,
                        format!("unknown kind of compiler `{other}`; update hrx"),
                    ));
                }
            };
            let files = file.pairs(field("files")?)?.into_iter().collect();
            let bundle = Bundle::new(
                kind,
                &file.string(field("name")?)?,
                &file.string(field("host")?)?,
                files,
                "".into(),
            );
            let sha256 = file.string(field("sha256")?)?;
            if sha256 != bundle.sha256 {
                let message = format!(
                    "the lock says {sha256}, but its files make {}; run `cargo hrx lock`",
                    bundle.sha256
                );
                return Err(file.error(field("sha256")?.span().start, message));
            }
            Ok(bundle)
        };
        let entries = file.list(table.get("bundle").ok_or_else(|| missing("bundle", 0))?)?;
        Ok(Self {
            bundles: entries.iter().map(bundle).collect::<Result<_>>()?,
            rocm: table
                .get("rocm")
                .map(|hash| file.string(hash))
                .transpose()?,
        })
    }

    /// This host's compiler for C++.
    pub fn for_this_host(&self) -> Option<&Bundle> {
        let host = host();
        self.bundles.iter().find(|bundle| bundle.host == host)
    }

    /// This host's compiler for IR.
    pub fn loom_for_this_host(&self) -> Option<&Bundle> {
        let host = host();
        let mut bundles = self.bundles.iter();
        bundles.find(|bundle| bundle.host == host && bundle.kind == Kind::Loom)
    }

    /// Locks this host's C++ to `bundle`. The pinned compiler is locked for every host at once; otherwise
    /// the other hosts keep a compiler of the same name. Those after a host's first stay.
    pub fn set(&mut self, bundle: &Bundle) {
        let mut for_cpp = BTreeMap::new();
        let mut others = Vec::new();
        for old in self.bundles.drain(..) {
            match for_cpp.entry(old.host.clone()) {
                Entry::Vacant(first) => _ = first.insert(old),
                Entry::Occupied(_) => others.push(old),
            }
        }
        if bundle.is_pinned() {
            self.bundles = pinned::all();
        } else {
            for_cpp.retain(|_, other| other.name == bundle.name);
            for_cpp.insert(bundle.host.clone(), bundle.clone());
            self.bundles = for_cpp.into_values().collect();
        }
        for other in &others {
            self.add(other);
        }
    }

    /// Lets blocks choose `bundle` too, in place of any other of its name.
    pub fn add(&mut self, bundle: &Bundle) {
        if bundle.kind == Kind::Loom {
            return self.set_for_ir(bundle);
        }
        let mut of_host = self
            .bundles
            .iter()
            .enumerate()
            .filter(|(_, it)| it.host == bundle.host);
        if of_host
            .next()
            .is_none_or(|(_, first)| first.sha256 == bundle.sha256)
        {
            return;
        }
        match of_host.find(|(_, it)| it.name == bundle.name) {
            Some((position, _)) => self.bundles[position] = bundle.clone(),
            None => self.bundles.push(bundle.clone()),
        }
    }

    /// Locks the IR of `loom`'s host to it, if that host builds its C++ with a clang.
    pub fn set_for_ir(&mut self, loom: &Bundle) {
        let is_own = |other: &Bundle, kind| other.host == loom.host && other.kind == kind;
        if self.bundles.iter().any(|other| is_own(other, Kind::Clang)) {
            self.bundles.retain(|other| !is_own(other, Kind::Loom));
            self.bundles.push(loom.clone());
        }
    }
}

/// The file's text.
impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = hrx_contract::json::string;
        writeln!(
            f,
            "# Written by `cargo hrx lock`. Commit it: a build with any other compiler is refused.\nversion = {VERSION}"
        )?;
        if let Some(hash) = &self.rocm {
            writeln!(f, "rocm = {}", quoted(hash))?;
        }
        for Bundle {
            kind,
            name,
            host,
            sha256,
            files,
            ..
        } in &self.bundles
        {
            writeln!(
                f,
                "\n[[bundle]]\nhost = {}\nkind = \"{kind}\"\nname = {}\nsha256 = \"{sha256}\"",
                quoted(host),
                quoted(name)
            )?;
            files
                .iter()
                .try_for_each(|(name, hash)| writeln!(f, "files.{} = \"{hash}\"", quoted(name)))?;
        }
        Ok(())
    }
}
