//! Which compiler a build uses. A choice that cannot be met is an error, never another compiler.

use std::path::Path;

use super::{Bundle, Kind, Lock, Toolchains, local};
use crate::diagnostic::{Diagnostic, Result};
use crate::request::project::Project;

const CHOICES: &str =
    "`clang` (the pinned one), `loom`, `local-clang`, a path, or the hash of an installed bundle";

impl Toolchains {
    /// The compiler for `project`: the lock's, if it has one. It may not be installed yet.
    pub fn select(&self, project: &mut Project) -> Result<Bundle> {
        if let Some(forced) = &project.forced {
            return Ok(forced.clone());
        }
        let Some(path) = project.lock.clone() else {
            return self.preferred(project);
        };
        let advice = "run `cargo hrx lock` to lock this compiler";
        let locked = Lock::read(&path)?.for_this_host().cloned();
        let locked = locked.ok_or_else(|| {
            Diagnostic::error(format!(
                "{} has no compiler for this host; {advice}",
                path.display()
            ))
        })?;
        let installed = || {
            if locked.is_pinned() {
                self.pinned().ok()
            } else {
                self.installed_as(&locked.sha256)
            }
        };
        let found = match self.requested(project) {
            // `loom` says only which kind, and the lock says which one.
            Some(choice) if choice != "loom" || locked.kind != Kind::Loom => {
                self.named(&choice, project)
            }
            _ => installed().map_or_else(
                || {
                    self.named(
                        if locked.kind == Kind::Loom {
                            "loom"
                        } else {
                            "local-clang"
                        },
                        project,
                    )
                },
                Ok,
            ),
        };
        match found {
            Ok(found) if found.sha256 == locked.sha256 => Ok(found),
            Ok(found) => Err(Diagnostic::error(format!(
                "the compiler is not the one in {}\n  locked: {locked}\n  found:  {found}\nuse the locked one, or {advice}",
                path.display()
            ))),
            Err(cause) => Err(Diagnostic::error(format!(
                "{} needs the compiler {locked}: {cause}",
                path.display()
            ))),
        }
    }

    /// The compiler that `project` would use with no lock.
    pub fn preferred(&self, project: &mut Project) -> Result<Bundle> {
        match self.requested(project) {
            Some(choice) => self.named(&choice, project),
            None => self.users_loom(project).unwrap_or_else(|| self.pinned()),
        }
    }

    fn requested(&self, project: &mut Project) -> Option<String> {
        project
            .variable("HRX_COMPILER")
            .or_else(|| project.compiler.clone())
    }

    fn users_loom(&self, project: &mut Project) -> Option<Result<Bundle>> {
        ["HRX_LOOM_LIBRARY", "HRX_RUNTIME_DIR"]
            .into_iter()
            .find_map(|name| {
                let found = local::loom(&self.cache, Path::new(&project.variable(name)?));
                Some(
                    found.map_err(|cause| {
                        Diagnostic::error(format!("{name} cannot be used: {cause}"))
                    }),
                )
            })
    }

    /// The compiler that `choice`, a value of `HRX_COMPILER`, names.
    pub fn named(&self, choice: &str, project: &mut Project) -> Result<Bundle> {
        let only = |matches: &dyn Fn(&Bundle) -> bool, absent: String| {
            let mut found = Vec::from_iter(self.installed().into_iter().filter(matches));
            match (found.pop(), found.is_empty()) {
                (Some(bundle), true) => Ok(bundle),
                (Some(_), false) => Err(Diagnostic::error(format!(
                    "several bundles match `{choice}`; name one by its hash, from `cargo hrx toolchain list`"
                ))),
                (None, _) => Err(Diagnostic::error(absent)),
            }
        };
        match choice {
            "clang" => self.pinned(),
            "local-clang" => local::clang(&self.cache, &local::find_clang(project)?),
            "loom" => self.users_loom(project).unwrap_or_else(|| {
                let advice = "set HRX_LOOM_LIBRARY or HRX_RUNTIME_DIR, or run `cargo hrx toolchain install --from WHEEL`";
                only(&|bundle| bundle.kind == Kind::Loom, format!("libloomc was not found; {advice}"))
            }),
            _ if choice.contains(['/', '\\']) => {
                let path = project.root.join(choice);
                let is_clang = path.is_file() && path.file_name().is_some_and(|name| name.to_string_lossy().contains("clang"));
                match is_clang.then(|| path.clone()).or_else(|| local::clang_in(&path)) {
                    Some(clang) => local::clang(&self.cache, &clang),
                    None => local::loom(&self.cache, &path).map_err(|cause| Diagnostic::error(format!("{cause}, and no clang"))),
                }
            }
            _ => only(&|bundle| choice.len() >= 8 && bundle.sha256.starts_with(choice), format!("the compiler `{choice}` is unknown; choose {CHOICES}")),
        }
    }
}
