//! Follows each split binary to its archives, as its loader would once the tree is installed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use hrx_build::__private::sha256;
use hrx_object::kpack::{self, Archive, Marker, Scheme};
use hrx_runtime::__private::{MAX_OBJECT_BYTES, suitability};

use super::digest;
use crate::device::expand::Limit;
use crate::device::manifest::Manifest;
use crate::mapped::Mapped;

/// What a split binary asks of its archives.
pub(super) struct SplitBinary {
    pub(super) marker: Marker,
    /// The index that each wrapper holds.
    pub(super) indices: Vec<u32>,
    /// For each block that hrx built, the hash of its object for each target.
    blocks: Vec<BTreeMap<String, String>>,
    can_decompress: bool,
}

/// A split binary at its place in an installation, with the code that it finds there.
struct Installed {
    binary: SplitBinary,
    path_in_tree: PathBuf,
    /// Its search paths, from the top of the installation.
    patterns: Vec<String>,
    /// By target, and then by wrapper's index.
    found: BTreeMap<String, HashMap<u32, StoredObject>>,
}

#[derive(Clone, Default)]
struct StoredObject {
    /// Empty where the binary has no manifest to hold it against.
    sha256: String,
    needs_zstd: bool,
}

/// A target that a binary finds code for.
pub(crate) struct Served {
    pub(crate) target: String,
    /// How many of the binary's bundles have no code that runs there.
    pub(crate) bundles_without: usize,
    pub(crate) bundles: usize,
}

/// All artifacts of a tree, laid over each other. Binaries are added first, and then archives.
#[derive(Default)]
pub(super) struct Installation {
    by_name: BTreeMap<String, Vec<Installed>>,
}

impl Installation {
    pub(super) fn add_binary(
        &mut self,
        binary: SplitBinary,
        path_in_tree: &Path,
        installed: &Path,
    ) {
        let folder = installed.parent().unwrap_or(Path::new(""));
        let search_paths = binary.marker.search_paths.iter();
        let patterns = search_paths
            .map(|path| normalized(&folder.join(path)))
            .collect();
        self.by_name
            .entry(binary.marker.name.clone())
            .or_default()
            .push(Installed {
                binary,
                path_in_tree: path_in_tree.to_owned(),
                patterns,
                found: BTreeMap::new(),
            });
    }

    /// Hands an archive's entries to the binaries that look for it at `installed`. Returns the name of a
    /// binary that the archive has code for but that does not look there, if there is one.
    pub(super) fn add_archive(
        &mut self,
        path: &Path,
        installed: &Path,
        limit: Limit,
    ) -> Result<Option<String>> {
        let installed = normalized(installed);
        let file = Mapped::open(path)?;
        let mut archive = Archive::open(Cursor::new(&file[..]))?;
        let mut unclaimed = None;
        for entry in archive.entries().to_vec() {
            let (name, index) = split_key(&entry.key);
            let candidates = self.by_name.get_mut(name).into_iter().flatten();
            let mut is_claimed = false;
            for user in candidates.filter(|user| user.looks_at(&installed, &entry.target)) {
                let object = if user.binary.blocks.is_empty() {
                    StoredObject::default()
                } else {
                    describe(&file, &mut archive, &entry, limit)?
                };
                user.found
                    .entry(entry.target.clone())
                    .or_default()
                    .insert(index, object);
                is_claimed = true;
            }
            if !is_claimed {
                unclaimed.get_or_insert_with(|| name.to_owned());
            }
        }
        Ok(unclaimed)
    }

    /// Each binary's path in the tree, with the targets that it serves or the reason why it would fail.
    pub(super) fn outcomes(&self) -> impl Iterator<Item = (&Path, Result<Vec<Served>>)> {
        let binaries = self.by_name.values().flatten();
        binaries.map(|installed| (installed.path_in_tree.as_path(), installed.served()))
    }
}

impl SplitBinary {
    pub(super) fn new(marker: Marker, indices: Vec<u32>, manifests: Vec<Manifest>) -> Self {
        let can_decompress = manifests.iter().all(|manifest| manifest.zstd);
        let hashes = |manifest: Manifest| {
            let objects = manifest.objects.into_iter();
            objects
                .map(|object| (object.target, object.sha256))
                .collect()
        };
        let blocks = manifests.into_iter().map(hashes).collect();
        Self {
            marker,
            indices,
            blocks,
            can_decompress,
        }
    }
}

impl Installed {
    fn looks_at(&self, archive: &str, target: &str) -> bool {
        self.patterns
            .iter()
            .any(|pattern| match pattern.split_once(Marker::PLACEHOLDER) {
                // ROCm's loader tries every name that suits the device, where hrx tries the object's own.
                Some((start, end)) if self.binary.blocks.is_empty() => archive
                    .strip_prefix(start)
                    .is_some_and(|rest| rest.ends_with(end)),
                Some((start, end)) => archive == format!("{start}{target}{end}"),
                None => archive == pattern,
            })
    }

    fn served(&self) -> Result<Vec<Served>> {
        let built = self.binary.blocks.iter().flat_map(BTreeMap::keys);
        let built: BTreeSet<&String> = built.collect();
        let mut served = Vec::new();
        for target in self.found.keys() {
            let is_ours = built.contains(target);
            if is_ours {
                self.check_objects(target)?;
                self.check_choices(target)?;
            }
            // A program of hrx's alone never asks for a target that it was not built for.
            if is_ours || self.binary.indices.len() > self.binary.blocks.len() {
                served.push(self.coverage(target));
            }
        }
        ensure!(
            served
                .iter()
                .any(|served| served.bundles_without < served.bundles),
            "no artifact has its device code: it looks for {} in {}",
            self.binary.marker.name,
            self.patterns.join(" and ")
        );
        Ok(served)
    }

    /// The program hashes each object that it reads, and refuses any but its own.
    fn check_objects(&self, target: &str) -> Result<()> {
        let found = &self.found[target];
        let reachable: Vec<(u32, &StoredObject)> = (self.binary.indices.iter())
            .filter_map(|index| Some((*index, found.get(index)?)))
            .collect();
        let hashes: HashSet<&String> = reachable.iter().map(|(_, object)| &object.sha256).collect();
        for needed in self
            .binary
            .blocks
            .iter()
            .filter_map(|block| block.get(target))
        {
            ensure!(
                hashes.contains(needed),
                "it needs the {target} object with the SHA-256 {needed}, which its archive lacks: \
                 the archive is from another build, or the code was damaged before the split"
            );
        }
        if let Some(recorded) = self.binary.marker.digest(target) {
            let objects = reachable
                .iter()
                .map(|(index, object)| (*index, object.sha256.as_str()));
            ensure!(
                recorded == digest::of_objects(objects),
                "its {target} archive is from another build, whose objects are in another order"
            );
        }
        ensure!(
            self.binary.can_decompress || !reachable.iter().any(|(_, object)| object.needs_zstd),
            "its {target} code is compressed, but it was built without hrx's feature `zstd`"
        );
        Ok(())
    }

    /// A block takes its best object for the device, and does not fall back to another that is installed.
    fn check_choices(&self, device: &str) -> Result<()> {
        for block in &self.binary.blocks {
            let usable = block
                .keys()
                .filter(|target| suitability(target, device).is_some());
            if let Some(best) = usable.max_by_key(|target| suitability(target, device))
                && !self.found.contains_key(best)
            {
                bail!("on {device} it also loads code for {best}, which no artifact has");
            }
        }
        Ok(())
    }

    fn coverage(&self, device: &str) -> Served {
        let usable: Vec<_> = (self.found.iter())
            .filter(|(target, _)| *target == device || suitability(target, device).is_some())
            .map(|(_, objects)| objects)
            .collect();
        let has_code = |index: &u32| usable.iter().any(|objects| objects.contains_key(index));
        let indices = &self.binary.indices;
        Served {
            target: device.to_owned(),
            bundles_without: indices.iter().filter(|index| !has_code(index)).count(),
            bundles: indices.len(),
        }
    }
}

fn describe(
    file: &Mapped,
    archive: &mut Archive<Cursor<&[u8]>>,
    entry: &kpack::Entry,
    limit: Limit,
) -> Result<StoredObject> {
    ensure!(
        entry.size <= MAX_OBJECT_BYTES as u64,
        "the entry {} is larger than the {MAX_OBJECT_BYTES} bytes that a program reads",
        entry.key
    );
    let location = archive.locate(entry)?;
    let stored = &file[location.offset as usize..][..location.size as usize];
    file.advance(stored.len());
    let is_frame = location.scheme == Scheme::Zstd;
    // A stated hash was checked with the archive's contents.
    let sha256 = match &entry.sha256 {
        Some(stated) => stated.clone(),
        None if is_frame => sha256(&limit.expand(stored, entry.size)?),
        None => sha256(stored),
    };
    Ok(StoredObject {
        sha256,
        needs_zstd: is_frame && kpack::needs_zstd(stored)?,
    })
}

/// The binary's name and the wrapper's index in `NAME#INDEX`.
fn split_key(key: &str) -> (&str, u32) {
    let parts = key.rsplit_once('#');
    let parsed = parts.and_then(|(name, index)| Some((name, index.parse().ok()?)));
    parsed.unwrap_or((key, 0))
}

/// With `/` between its parts, and with no `.` or `..` that can be resolved.
fn normalized(path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => {
                parts.pop();
            }
            _ => parts.push(part.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/")
}
