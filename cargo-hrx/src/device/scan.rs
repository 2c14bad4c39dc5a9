//! Finds the device code in a file, and hands it over one object at a time.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use hrx_object::CodeObject;
use hrx_object::bundle::{self, Bundle, Compressed};
use hrx_object::kpack::{self, Archive, Marker, Scheme};
use object::read::archive::ArchiveFile;
use serde::Serialize;

use super::expand::Limit;
use super::manifest::{self, Manifest};
use crate::host::{Host, Role};
use crate::mapped::Mapped;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Elf,
    Pe,
    StaticLibrary,
    Bundle,
    CodeObject,
    Kpack,
}

/// The code for one target.
pub(crate) struct Object<'a> {
    /// Where in the file it is, for people.
    pub(crate) origin: String,
    /// The target that its container states.
    pub(crate) target: &'a str,
    pub(crate) bytes: &'a [u8],
    /// The hash that its container states.
    pub(crate) sha256: Option<&'a str>,
}

/// What a file has apart from its objects.
pub(crate) struct Summary {
    pub(crate) format: Format,
    pub(crate) marker: Option<Marker>,
    pub(crate) manifests: Vec<Manifest>,
}

type Visit<'v> = &'v mut dyn FnMut(Object<'_>) -> Result<()>;

/// Gives `None` for a file of none of the [`Format`]s.
pub(crate) fn file(file: &Mapped, limit: Limit, visit: Visit<'_>) -> Result<Option<Summary>> {
    let visit: Visit<'_> = &mut |object| {
        file.advance(object.bytes.len());
        visit(object)
    };
    let mut marker = None;
    let mut manifests = Vec::new();
    let format = if let Some(host) = Host::parse(file)? {
        marker = host.marker()?;
        manifests = manifest::read(&host)?;
        host_sections(&host, "", limit, visit)?;
        if matches!(host, Host::Elf(_)) {
            Format::Elf
        } else {
            Format::Pe
        }
    } else if file.starts_with(&object::archive::MAGIC) {
        manifests = static_library(file, limit, visit)?;
        Format::StaticLibrary
    } else if file.starts_with(kpack::MAGIC) {
        archive(file, limit, visit)?;
        Format::Kpack
    } else if file.starts_with(bundle::MAGIC) || bundle::is_compressed(file) {
        bundle_objects(file, "", limit, visit)?;
        Format::Bundle
    } else if super::code::is_code_object(file) {
        let target = CodeObject::parse(file)?.target().to_string();
        visit(Object {
            origin: "the file".to_owned(),
            target: &target,
            bytes: file,
            sha256: None,
        })?;
        Format::CodeObject
    } else {
        return Ok(None);
    };
    Ok(Some(Summary {
        format,
        marker,
        manifests,
    }))
}

/// Visits bundles that lie one after another with zeros between them, each with its offset.
pub(crate) fn bundles(
    bytes: &[u8],
    limit: Limit,
    mut visit: impl FnMut(usize, &Bundle<'_>) -> Result<()>,
) -> Result<()> {
    let mut at = 0;
    while let Some(padding) = bytes[at..].iter().position(|&byte| byte != 0) {
        at += padding;
        let size = with_bundle(&bytes[at..], limit, |bundle| visit(at, bundle));
        at += size.with_context(|| format!("the bundle at offset {at:#x}"))?;
    }
    Ok(())
}

/// Visits the bundle at the start of `bytes`, and returns how many of them it takes.
fn with_bundle(
    bytes: &[u8],
    limit: Limit,
    visit: impl FnOnce(&Bundle<'_>) -> Result<()>,
) -> Result<usize> {
    if bundle::is_compressed(bytes) {
        let compressed = Compressed::parse(bytes)?;
        let expanded = limit.expand(compressed.frame, compressed.expanded_size)?;
        visit(&Bundle::parse(&expanded)?)?;
        Ok(compressed.size)
    } else {
        let bundle = Bundle::parse(bytes)?;
        visit(&bundle)?;
        Ok(bundle.size())
    }
}

fn bundle_objects(bytes: &[u8], prefix: &str, limit: Limit, visit: Visit<'_>) -> Result<()> {
    let mut index = 0;
    bundles(bytes, limit, |_, bundle| {
        for entry in bundle
            .entries()
            .iter()
            .filter(|entry| !entry.data().is_empty())
        {
            let origin = format!("{prefix}bundle {index}");
            visit(Object {
                origin,
                target: entry.target(),
                bytes: entry.data(),
                sha256: None,
            })?;
        }
        index += 1;
        Ok(())
    })
}

fn host_sections(host: &Host<'_>, prefix: &str, limit: Limit, visit: Visit<'_>) -> Result<()> {
    // What a split leaves of the section is scraps.
    if host.marker()?.is_none() {
        for section in host.sections(Role::Bundles)? {
            bundle_objects(section.data, prefix, limit, visit)?;
        }
    }
    Ok(())
}

fn static_library(bytes: &[u8], limit: Limit, visit: Visit<'_>) -> Result<Vec<Manifest>> {
    let mut manifests = Vec::new();
    for member in ArchiveFile::parse(bytes)?.members() {
        let member = member?;
        let name = String::from_utf8_lossy(member.name());
        if let Some(host) = Host::parse(member.data(bytes)?).with_context(|| name.to_string())? {
            manifests.extend(manifest::read(&host)?);
            host_sections(&host, &format!("{name}, "), limit, visit)?;
        }
    }
    Ok(manifests)
}

/// Visits each stored object once, however many entries share it.
fn archive(bytes: &[u8], limit: Limit, visit: Visit<'_>) -> Result<()> {
    let mut archive = Archive::open(Cursor::new(bytes))?;
    let listed: HashSet<_> = archive.targets().iter().cloned().collect();
    let entries = archive.entries().to_vec();
    let mut names = HashSet::new();
    let mut seen = HashMap::new();
    for entry in &entries {
        let mut one = || {
            ensure!(
                listed.contains(&entry.target),
                "its target is not in the archive's list of targets"
            );
            ensure!(
                names.insert((&entry.key, &entry.target)),
                "it is listed twice"
            );
            let claims = (&entry.target, entry.size, &entry.sha256);
            match seen.insert(entry.ordinal, claims) {
                Some(earlier) if earlier == claims => return Ok(()),
                Some(_) => bail!("it shares its object with an entry that describes it otherwise"),
                None => {}
            }
            let location = archive.locate(entry)?;
            let stored = &bytes[location.offset as usize..][..location.size as usize];
            let object = match location.scheme {
                Scheme::Zstd => Cow::Owned(limit.expand(stored, entry.size)?),
                _ => Cow::Borrowed(stored),
            };
            visit(Object {
                origin: entry.key.to_string(),
                target: &entry.target,
                bytes: &object,
                sha256: entry.sha256.as_deref(),
            })
        };
        one().with_context(|| format!("the entry {} for {}", entry.key, entry.target))?;
    }
    Ok(())
}
