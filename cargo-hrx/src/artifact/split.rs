//! Makes a tree of artifacts from fat binaries.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hrx_object::kpack::Marker;

use super::archives::{Archives, Storage};
use super::inputs::{self, Input, Kind};
use super::{ARCHIVES, GENERIC, MANIFEST, PREFIX, digest};
use crate::device::expand::Limit;
use crate::device::{manifest, scan};
use crate::host::{Host, Role, Section, Wrapper};
use crate::mapped::Mapped;

pub(crate) struct Options {
    pub(crate) name: String,
    pub(crate) compress: bool,
    pub(crate) limit: Limit,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) artifacts: Vec<PathBuf>,
    pub(crate) converted: usize,
    /// The binaries that asked for no compression, though the options did.
    pub(crate) left_uncompressed: Vec<String>,
}

struct Splitter<'a> {
    options: &'a Options,
    archives: Archives<'a>,
    outcome: Outcome,
}

/// The name of `input`, up to its first dot.
pub(crate) fn default_name(input: &Path) -> Result<String> {
    let named = match input.file_name() {
        Some(_) => input.to_owned(),
        None => input.canonicalize()?,
    };
    let file_name = named.file_name().and_then(|name| name.to_str());
    match file_name
        .unwrap_or_default()
        .split('.')
        .find(|part| !part.is_empty())
    {
        Some(name) => Ok(name.to_owned()),
        None => bail!(
            "{} gives no name for the artifacts: pass --name",
            input.display()
        ),
    }
}

/// Writes the artifacts into `output`. They appear there only once all are complete.
pub(crate) fn split(paths: &[PathBuf], output: &Path, options: &Options) -> Result<Outcome> {
    let name = &options.name;
    ensure!(
        !name.is_empty() && !name.contains(['/', '\\']) && !name.contains(Marker::PLACEHOLDER),
        "{name:?} cannot be part of a file name: choose another --name"
    );
    let generic = format!("{name}_{GENERIC}");
    check_free(&output.join(&generic))?;
    let inputs = inputs::collect(paths)?;
    let staging = fs::create_dir_all(output)
        .and_then(|()| {
            tempfile::Builder::new()
                .prefix(".split-")
                .tempdir_in(output)
        })
        .with_context(|| format!("cannot write to {}", output.display()))?;
    let prefix = staging.path().join(&generic).join(PREFIX);
    fs::create_dir_all(&prefix)?;

    let archives = Archives::new(staging.path(), name, options.compress)?;
    let mut splitter = Splitter {
        options,
        archives,
        outcome: Outcome::default(),
    };
    for input in &inputs {
        splitter
            .add(input, &prefix.join(&input.place))
            .with_context(|| input.path.display().to_string())?;
    }
    let Splitter {
        archives,
        mut outcome,
        ..
    } = splitter;
    let artifacts = [vec![generic], archives.finish()?].concat();
    for artifact in &artifacts {
        check_free(&output.join(artifact))?;
        fs::write(
            staging.path().join(artifact).join(MANIFEST),
            format!("{PREFIX}\n"),
        )?;
    }
    for artifact in &artifacts {
        fs::rename(staging.path().join(artifact), output.join(artifact))?;
        outcome.artifacts.push(output.join(artifact));
    }
    Ok(outcome)
}

fn check_free(artifact: &Path) -> Result<()> {
    let is_free = fs::symlink_metadata(artifact).is_err();
    ensure!(
        is_free,
        "{} already exists: remove it, or choose another --output or --name",
        artifact.display()
    );
    Ok(())
}

impl Splitter<'_> {
    fn add(&mut self, input: &Input, destination: &Path) -> Result<()> {
        match input.kind {
            Kind::Folder => return Ok(fs::create_dir_all(destination)?),
            Kind::Link => return Ok(copy_link(&input.path, destination)?),
            Kind::Binary | Kind::File => {}
        }
        let file = Mapped::open(&input.path)?;
        let host = Host::parse(&file)?.filter(Host::is_loadable);
        ensure!(
            host.is_some() || input.kind == Kind::File,
            "it is not a 64-bit ELF or PE/COFF program or library"
        );
        if let Some(host) = host
            && let Some(bundles) = host.section(Role::Bundles)?
        {
            self.convert(&file, &host, &bundles, &input.place, destination)?;
            fs::set_permissions(destination, fs::metadata(&input.path)?.permissions())?;
        } else {
            fs::copy(&input.path, destination)?;
        }
        Ok(())
    }

    fn convert(
        &mut self,
        file: &Mapped,
        host: &Host<'_>,
        bundles: &Section<'_>,
        place: &Path,
        destination: &Path,
    ) -> Result<()> {
        let wrappers = host.wrappers()?;
        ensure!(
            host.section(Role::Marker)?.is_none()
                && !wrappers.iter().any(|wrapper| wrapper.is_split),
            "it is already split"
        );
        ensure!(
            !wrappers.is_empty(),
            "it has no wrappers in {} to redirect",
            host.name(Role::Wrappers)
        );
        let mut marker = self.marker(place)?;

        let manifests = manifest::read(host)?;
        let storage = Storage {
            may_compress: manifests.iter().all(|block| block.zstd),
            with_hash: !manifests.is_empty(),
        };
        if self.options.compress && !storage.may_compress {
            self.outcome
                .left_uncompressed
                .push(place.display().to_string());
        }
        marker.digests = self.store(file, bundles, &wrappers, &marker, storage)?;
        let splice = host.convert(bundles, &wrappers, &marker)?;
        splice.write(file, &mut BufWriter::new(File::create_new(destination)?))?;
        self.outcome.converted += 1;
        Ok(())
    }

    fn marker(&self, place: &Path) -> Result<Marker> {
        let parts: Option<Vec<_>> = place.iter().map(|part| part.to_str()).collect();
        let parts = parts.context("its path is not UTF-8, so an archive cannot list it")?;
        let up = "../".repeat(parts.len() - 1);
        let pattern = format!(
            "{up}{ARCHIVES}/{}_{}.kpack",
            self.options.name,
            Marker::PLACEHOLDER
        );
        Ok(Marker::new(
            format!("{PREFIX}/{}", parts.join("/")),
            vec![pattern],
        ))
    }

    /// Stores each bundle under the index of every wrapper that points to it. Returns the marker's digests.
    fn store(
        &mut self,
        file: &Mapped,
        bundles: &Section<'_>,
        wrappers: &[Wrapper],
        marker: &Marker,
        storage: Storage,
    ) -> Result<Vec<(String, String)>> {
        let mut indices_by_offset = BTreeMap::<u64, Vec<u32>>::new();
        for (index, wrapper) in (0..).zip(wrappers) {
            let offset = wrapper.pointer.wrapping_sub(bundles.address);
            indices_by_offset.entry(offset).or_default().push(index);
        }
        let mut spare_index = wrappers.len() as u32;
        let mut hashes_by_target = BTreeMap::<String, BTreeMap<u32, String>>::new();
        scan::bundles(bundles.data, self.options.limit, |offset, bundle| {
            let indices = indices_by_offset
                .remove(&(offset as u64))
                .unwrap_or_default();
            let mut keys: Vec<_> = indices.iter().map(|&index| marker.key(index)).collect();
            // A bundle that no wrapper points to is kept too, under an index after theirs.
            if keys.is_empty() {
                keys.push(marker.key(spare_index));
                spare_index += 1;
            }
            for entry in bundle
                .entries()
                .iter()
                .filter(|entry| !entry.data().is_empty())
            {
                file.advance(entry.data().len());
                if let Some(hash) =
                    self.archives
                        .add(entry.target(), &keys, entry.data(), storage)?
                {
                    let hashes = hashes_by_target
                        .entry(entry.target().to_owned())
                        .or_default();
                    hashes.extend(indices.iter().map(|&index| (index, hash.clone())));
                }
            }
            Ok(())
        })?;
        if let Some((offset, indices)) = indices_by_offset.first_key_value() {
            bail!(
                "the wrapper {} points to {:#x}, where no bundle starts",
                marker.key(indices[0]),
                offset.wrapping_add(bundles.address)
            );
        }
        let digests = hashes_by_target.into_iter().map(|(target, hashes)| {
            let objects = hashes.iter().map(|(&index, hash)| (index, hash.as_str()));
            (target, digest::of_objects(objects))
        });
        Ok(digests.collect())
    }
}

#[cfg(unix)]
fn copy_link(link: &Path, destination: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(fs::read_link(link)?, destination)
}

#[cfg(windows)]
fn copy_link(link: &Path, destination: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(fs::read_link(link)?, destination)
}
