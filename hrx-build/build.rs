//! Embeds the dialect's headers, and fingerprints this crate so that a cached result of one version of
//! it is never taken by another.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The files below `folder`, sorted, by their path from it.
fn files(folder: &Path) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() {
            found.extend(
                files(&entry.path())?
                    .iter()
                    .map(|inner| format!("{name}/{inner}")),
            );
        } else {
            found.push(name);
        }
    }
    found.sort();
    Ok(found)
}

fn fingerprint(folder: &str) -> io::Result<u64> {
    println!("cargo::rerun-if-changed={folder}");
    let mut hasher = DefaultHasher::new();
    for name in files(Path::new(folder))? {
        (fs::read(Path::new(folder).join(&name))?, name).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

fn main() -> io::Result<()> {
    println!(
        "cargo::rustc-env=HRX_HEADERS={:016x}",
        fingerprint("include")?
    );
    println!("cargo::rustc-env=HRX_SOURCES={:016x}", fingerprint("src")?);
    // For building the program in which libloomc runs.
    for (cargos, ours) in [("RUSTC", "HRX_RUSTC"), ("RUSTC_LINKER", "HRX_LINKER")] {
        if let Ok(program) = env::var(cargos) {
            println!("cargo::rustc-env={ours}={program}");
        }
    }
    let mut table = String::new();
    let mut macros = BTreeSet::new();
    for name in files(Path::new("include"))? {
        table += &format!(
            "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/include/\", {name:?}))),"
        );
        macros.extend(defined_macros(&fs::read_to_string(
            Path::new("include").join(name),
        )?));
    }
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out_dir.join("headers.rs"), format!("&[{table}]"))?;
    let macros: Vec<String> = macros.into_iter().collect();
    fs::write(out_dir.join("macros.rs"), format!("&{macros:?}"))
}

fn defined_macros(header: &str) -> impl Iterator<Item = String> {
    header.lines().filter_map(|line| {
        let definition = line.strip_prefix("#define ")?;
        Some(definition.split([' ', '(']).next()?.to_owned())
    })
}
