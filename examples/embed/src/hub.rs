//! A model's files, fetched once from the Hugging Face hub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io, process};

use anyhow::{Context, Result};
use ureq::tls::{RootCerts, TlsConfig};

/// What [`Encoder`](crate::Encoder) runs.
pub const SENTENCE_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// What [`Generator`](crate::Generator) runs.
pub const LANGUAGE_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// A folder in the user's cache that holds `model`. `HF_ENDPOINT` names a mirror.
pub fn model_folder(model: &str) -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or(env::home_dir().map(|home| home.join(".cache")));
    let folder = cache
        .context("this user has no cache folder; pass --model FOLDER")?
        .join("hrx-embed")
        .join(model);
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let url = format!("{hub}/{model}/resolve/main/{file}");
        let path = folder.join(file);
        if !path.exists() {
            eprintln!("fetching {url}");
            download(&url, &path).with_context(|| {
                format!("cannot fetch {url}; try again, or pass --model FOLDER")
            })?;
        }
    }
    Ok(folder)
}

fn download(url: &str, path: &Path) -> Result<()> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    let response = ureq::Agent::config_builder()
        .tls_config(tls)
        .build()
        .new_agent()
        .get(url)
        .call()?;
    fs::create_dir_all(path.with_file_name(""))?;
    let partial = path.with_extension(format!("{}.part", process::id()));
    let copied = io::copy(
        &mut response.into_body().into_reader(),
        &mut File::create(&partial)?,
    );
    Ok(copied
        .and_then(|_| fs::rename(&partial, path))
        .inspect_err(|_| _ = fs::remove_file(&partial))?)
}
