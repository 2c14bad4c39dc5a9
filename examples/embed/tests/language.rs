//! The greedy tokens against those of transformers. README.md says how `greedy.json` is made.

use embed::{Generator, LANGUAGE_MODEL, model_folder};

#[test]
fn greedy_tokens_match() -> anyhow::Result<()> {
    let reference: Vec<(String, Vec<u32>)> = serde_json::from_str(include_str!("greedy.json"))?;
    let device = hrx::Device::open()?;
    let mut generator = Generator::load(&device, &model_folder(LANGUAGE_MODEL)?)?;
    let is_amd = device.info().target.starts_with("gfx1151");
    assert_eq!(generator.copies_weights(), !is_amd);

    // An emulated token takes about a second.
    let is_long = std::env::var_os("EMBED_TEST_ALL").is_some();
    for (text, expected) in reference.iter().take(if is_long { usize::MAX } else { 1 }) {
        let expected = if is_long { expected } else { &expected[..4] };
        let prompt = generator.encode(text)?;
        assert_eq!(
            generator.generate(&prompt, expected.len())?,
            expected,
            "{text}"
        );
    }
    Ok(())
}
