//! `embed [--model FOLDER] QUERY SENTENCE...` prints the sentences, the nearest in meaning first.

use anyhow::{Result, bail};
use embed::{Encoder, SENTENCE_MODEL, model_folder};

const SAMPLE: [&str; 5] = [
    "How do I speed up my program?",
    "The soup needs more salt.",
    "Profile the code, then optimise its hottest loop.",
    "Trains leave every twenty minutes.",
    "A graphics card runs thousands of threads at once.",
];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let (folder, texts) = match &arguments[..] {
        ["--model", folder, texts @ ..] => (Some(folder.into()), texts),
        texts => (None, texts),
    };
    let (query, sentences) = match texts {
        [] => (SAMPLE[0], &SAMPLE[1..]),
        [query, sentences @ ..] if !sentences.is_empty() && !query.starts_with("--") => {
            (*query, sentences)
        }
        _ => bail!("usage: embed [--model FOLDER] QUERY SENTENCE..."),
    };
    let encoder = Encoder::load(
        &hrx::Device::open()?,
        &folder.map_or_else(|| model_folder(SENTENCE_MODEL), Ok)?,
    )?;
    let mut ranked: Vec<_> = encoder
        .similarities(query, sentences)?
        .into_iter()
        .zip(sentences)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("{query}");
    ranked
        .iter()
        .for_each(|(cosine, sentence)| println!("{cosine:7.4}  {sentence}"));
    Ok(())
}
