//! A compiler as a frozen record or a program names it, with none of its files.

use super::{Bundle, Kind, Lock, Toolchains};
use crate::diagnostic::{Diagnostic, Result};
use crate::request::project::Project;
use crate::request::table::{Entry, Table};

#[derive(Clone, Debug)]
pub(crate) struct Identity {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) sha256: String,
    is_pinned: bool,
}

impl Bundle {
    pub(crate) fn identity(&self) -> Identity {
        Identity {
            kind: self.kind,
            name: self.name.clone(),
            sha256: self.sha256.clone(),
            is_pinned: self.is_pinned(),
        }
    }
}

impl Identity {
    pub(crate) fn write(&self) -> Table {
        Table::default()
            .word("kind", self.kind)
            .word("name", &self.name)
            .word("sha256", &self.sha256)
            .flag("pinned", self.is_pinned)
    }

    pub(crate) fn read(entry: Entry<'_>) -> Result<Self> {
        Ok(Self {
            kind: if entry.word::<String>("kind")? == "loom" {
                Kind::Loom
            } else {
                Kind::Clang
            },
            name: entry.word("name")?,
            sha256: entry.word("sha256")?,
            is_pinned: entry.flag("pinned")?,
        })
    }

    /// The pinned compiler has a hash for each host, and makes the same code on all.
    pub(crate) fn is(&self, bundle: &Bundle) -> bool {
        self.sha256 == bundle.sha256
            || self.is_pinned && bundle.is_pinned() && self.name == bundle.name
    }

    /// Fails if the project's lock or `HRX_COMPILER` asks for another. It needs no compiler, unless that names one by its path.
    pub(crate) fn check_allowed(
        &self,
        rocm: Option<&str>,
        is_ir: bool,
        project: &mut Project,
    ) -> Result<()> {
        let refuse = |who: &str| {
            Err(Diagnostic::error(format!(
                "it was built by {} ({}), and {who} names another compiler",
                self.name, self.sha256
            )))
        };
        if let Some(path) = &project.lock {
            let lock = Lock::read(path)?;
            // A program that has no IR of its own has no libloomc to lock.
            let has_a_say = !is_ir || lock.bundles.iter().any(|it| it.kind == Kind::Loom);
            if has_a_say && !lock.bundles.iter().any(|it| self.is(it)) {
                return refuse("hrx.lock");
            } else if rocm
                .zip(lock.rocm.as_deref())
                .is_some_and(|(frozen, locked)| frozen != locked)
            {
                return Err(Diagnostic::error(
                    "it was built with other headers of ROCm's than those in hrx.lock",
                ));
            }
        }
        let is_allowed = match project
            .variable("HRX_COMPILER")
            .filter(|_| !is_ir)
            .as_deref()
        {
            None => true,
            Some("clang") => self.is_pinned,
            Some("loom") => self.kind == Kind::Loom,
            Some(choice) => self.is(&Toolchains::new(|_| {})?.named(choice, project)?),
        };
        if is_allowed {
            Ok(())
        } else {
            refuse("HRX_COMPILER")
        }
    }
}

impl Toolchains {
    /// The compiler that `identity` names.
    pub(crate) fn find(&self, identity: &Identity, project: &mut Project) -> Result<Bundle> {
        let known = self
            .pinned()
            .ok()
            .into_iter()
            .chain(self.installed_as(&identity.sha256));
        let mut candidates = known.chain(
            std::iter::once_with(|| match identity.kind {
                Kind::Loom => self.select_for_ir(project).ok(),
                Kind::Clang => self.select(project).ok(),
            })
            .flatten(),
        );
        candidates.find(|it| identity.is(it)).ok_or_else(|| {
            Diagnostic::error(format!(
                "the program was built with {} ({}), which was not found; install it with `cargo hrx toolchain install --from`",
                identity.name, identity.sha256
            ))
        })
    }
}
