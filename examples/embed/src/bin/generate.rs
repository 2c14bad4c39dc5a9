//! `generate [--model FOLDER] [--tokens COUNT] [TEXT]` continues a text, and says how fast.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use embed::{Generator, LANGUAGE_MODEL, model_folder};
use hrx::Device;

/// In bytes a second, read and written together, for a copy of 1 GiB.
fn bandwidth(device: &Device) -> Result<f64> {
    let from = device.zeros::<u8>(1 << 30)?;
    let mut to = device.uninit(1 << 30)?;
    let stream = device.default_stream();
    stream.copy(&mut to, &from)?;
    let start = stream.event()?;
    stream.copy(&mut to, &from)?;
    Ok(2.0 * from.len() as f64 / stream.event()?.elapsed_since(&start)?.as_secs_f64())
}

fn main() -> Result<()> {
    let mut folder = None;
    let mut count = 16;
    let mut text = String::from("The capital of France is");
    let mut words = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = words.next() {
        match word.as_str() {
            "--model" => folder = Some(words.next().context("--model needs a folder")?.into()),
            "--tokens" => {
                count = words
                    .next()
                    .and_then(|it| it.parse().ok())
                    .context("--tokens needs a number")?
            }
            _ if word.starts_with("--") => {
                bail!("usage: generate [--model FOLDER] [--tokens COUNT] [TEXT]")
            }
            _ => text = word,
        }
    }
    let device = Device::open()?;
    let mut generator = Generator::load(
        &device,
        &folder.map_or_else(|| model_folder(LANGUAGE_MODEL), Ok)?,
    )?;
    let prompt = generator.encode(&text)?;

    let start = Instant::now();
    let tokens = generator.generate(&prompt, count)?;
    let rate = (prompt.len() + tokens.len() - 1) as f64 / start.elapsed().as_secs_f64();
    println!("{text}{}", generator.decode(&tokens)?);

    let place = if generator.copies_weights() {
        "copied"
    } else {
        "read from their file"
    };
    eprintln!(
        "{rate:.1} tokens a second on {}, with the weights {place}",
        device.info().name
    );
    if !device.is_emulator() && !device.info().name.contains("virtual") {
        let bandwidth = bandwidth(&device)?;
        let limit = bandwidth / generator.weight_bytes() as f64;
        eprintln!(
            "a copy moves {:.0} GB/s, which allows {limit:.0}; this is {:.1}% of that",
            bandwidth / 1e9,
            100.0 * rate / limit
        );
    }
    Ok(())
}
