//! Which compiler a build uses. A choice that cannot be met is an error, never another compiler.

use std::path::Path;

use super::{Bundle, Kind, Lock, Toolchains, local};
use crate::diagnostic::{Diagnostic, Result};
use crate::request::project::Project;

const CHOICES: &str =
    "`clang` (the pinned one), `loom`, `local-clang`, a path, or the hash of an installed bundle";
const LOCK_IT: &str = "run `cargo hrx lock` to lock this compiler";
const GET_LOOM: &str = "set HRX_LOOM_LIBRARY or HRX_RUNTIME_DIR, or run \
                        `cargo hrx toolchain install --from ARCHIVE` on an hrx-loom wheel or hrx-rs's bundle";

impl Toolchains {
    /// The compiler for `project`'s C++: the lock's, if it has one. It may not be installed yet.
    pub fn select(&self, project: &mut Project) -> Result<Bundle> {
        let Some(path) = project.lock.clone() else {
            return self.preferred(project);
        };
        let lock = Lock::read(&path)?;
        let Some(locked) = lock.for_this_host() else {
            let path = path.display();
            return Err(Diagnostic::error(format!(
                "{path} has no compiler for this host; {LOCK_IT}"
            )));
        };
        let choice = self.requested(project);
        // A block may choose any compiler of the lock. The environment may not, or two machines would differ.
        if project.variable("HRX_COMPILER").is_none()
            && let Some(choice) = &choice
        {
            let chosen = match choice.as_str() {
                "loom" => lock.loom_for_this_host().map(|it| it.sha256.clone()),
                _ => self.named(choice, project).ok().map(|it| it.sha256),
            };
            if let Some(other) = lock
                .bundles
                .iter()
                .find(|it| Some(&it.sha256) == chosen.as_ref())
            {
                return self.locked(&path, other, Some(choice.clone()), project);
            }
        }
        self.locked(&path, locked, choice, project)
    }

    /// The libloomc for `project`'s IR, which no other compiler takes.
    pub fn select_for_ir(&self, project: &mut Project) -> Result<Bundle> {
        let Some(path) = project.lock.clone() else {
            return self.preferred_for_ir(project);
        };
        let lock = Lock::read(&path)?;
        let Some(locked) = lock.loom_for_this_host() else {
            return Err(Diagnostic::error(format!(
                "Loom's IR needs libloomc, and {} has none for this host; {GET_LOOM}, then {LOCK_IT}",
                path.display()
            )));
        };
        let choice = self.requested_for_ir(project);
        self.locked(&path, locked, choice, project)
    }

    /// Finds `locked`, which the lock at `path` names. An explicit `choice` must be the same.
    fn locked(
        &self,
        path: &Path,
        locked: &Bundle,
        choice: Option<String>,
        project: &mut Project,
    ) -> Result<Bundle> {
        let installed = if locked.is_pinned() {
            self.pinned().ok()
        } else {
            self.installed_as(&locked.sha256)
        };
        let is_loom = locked.kind == Kind::Loom;
        let found = match (choice, installed) {
            // `loom` says only which kind, and the lock says which one.
            (Some(choice), _) if choice != "loom" || !is_loom => self.named(&choice, project),
            (_, Some(installed)) => Ok(installed),
            _ => self.named(if is_loom { "loom" } else { "local-clang" }, project),
        };
        let path = path.display();
        match found {
            Ok(found) if found.sha256 == locked.sha256 => Ok(found),
            Ok(found) => Err(Diagnostic::error(format!(
                "the compiler is not the one in {path}\n  locked: {locked}\n  found:  {found}\n\
                 use the locked one, or {LOCK_IT}; with `--also CHOICE` it holds both"
            ))),
            Err(cause) => Err(Diagnostic::error(format!(
                "{path} needs the compiler {locked}: {cause}"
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

    /// The libloomc that `project`'s IR would use with no lock.
    pub fn preferred_for_ir(&self, project: &mut Project) -> Result<Bundle> {
        let choice = self.requested_for_ir(project);
        self.named(choice.as_deref().unwrap_or("loom"), project)
            .map_err(|cause| Diagnostic::error(format!("Loom's IR needs libloomc: {cause}")))
    }

    /// A choice of clang is about C++, so that one program can have both languages.
    fn requested_for_ir(&self, project: &mut Project) -> Option<String> {
        let choices = [project.variable("HRX_COMPILER"), project.compiler.clone()];
        let mut is_clang = |choice: &String| match choice.as_str() {
            "clang" | "local-clang" => true,
            "loom" => false,
            other => self
                .named(other, project)
                .is_ok_and(|it| it.kind == Kind::Clang),
        };
        choices
            .into_iter()
            .flatten()
            .find(|choice| !is_clang(choice))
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
        match choice {
            "clang" => self.pinned(),
            "local-clang" => local::clang(&self.cache, &local::find_clang(project)?),
            "loom" => match self.users_loom(project) {
                Some(found) => found,
                None => self
                    .only_installed(choice, |bundle| bundle.kind == Kind::Loom)?
                    .ok_or_else(|| {
                        Diagnostic::error(format!("libloomc was not found; {GET_LOOM}"))
                    }),
            },
            _ if choice.contains(['/', '\\']) => self.at_path(&project.root.join(choice)),
            _ => self
                .only_installed(choice, |it| {
                    choice.len() >= 8 && it.sha256.starts_with(choice)
                })?
                .ok_or_else(|| {
                    Diagnostic::error(format!(
                        "the compiler `{choice}` is unknown; choose {CHOICES}"
                    ))
                }),
        }
    }

    fn only_installed(
        &self,
        choice: &str,
        matches: impl Fn(&Bundle) -> bool,
    ) -> Result<Option<Bundle>> {
        let mut found = self.installed().into_iter().filter(matches);
        match (found.next(), found.next()) {
            (only, None) => Ok(only),
            _ => Err(Diagnostic::error(format!(
                "several bundles match `{choice}`; name one by its hash, from `cargo hrx toolchain list`"
            ))),
        }
    }

    /// A clang, a ROCm folder, a libloomc, or a folder with one.
    fn at_path(&self, path: &Path) -> Result<Bundle> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_file() && name.contains("clang") {
            return local::clang(&self.cache, path);
        }
        match local::clang_in(path) {
            Some(clang) => local::clang(&self.cache, &clang),
            None => local::loom(&self.cache, path)
                .map_err(|cause| Diagnostic::error(format!("{cause}, and no clang"))),
        }
    }
}
