//! `hrx.lock`: the one compiler that each host may use.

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
    /// At most one for each host.
    pub bundles: Vec<Bundle>,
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
        })
    }

    /// This host's bundle.
    pub fn for_this_host(&self) -> Option<&Bundle> {
        let host = host();
        self.bundles.iter().find(|bundle| bundle.host == host)
    }

    /// Locks this host to `bundle`. The pinned compiler is locked for every host at once; otherwise the
    /// other hosts keep a compiler of the same name.
    pub fn set(&mut self, bundle: &Bundle) {
        if bundle.is_pinned() {
            self.bundles = pinned::all();
        } else {
            self.bundles
                .retain(|other| other.host != bundle.host && other.name == bundle.name);
            self.bundles.push(bundle.clone());
            self.bundles.sort_by(|a, b| a.host.cmp(&b.host));
        }
    }
}

/// The file's text.
impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = crate::bindings::json::string;
        writeln!(
            f,
            "# Written by `cargo hrx lock`. Commit it: a build with any other compiler is refused.\nversion = {VERSION}"
        )?;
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
