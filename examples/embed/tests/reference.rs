//! The embeddings against those of sentence-transformers. README.md says how `reference.json` is made.

use embed::{Encoder, SENTENCE_MODEL, model_folder};

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| f64::from(*a) * f64::from(*b))
        .sum()
}

#[test]
fn embeddings_and_similarities_match() -> anyhow::Result<()> {
    let reference: Vec<(String, Vec<f32>)> = serde_json::from_str(include_str!("reference.json"))?;
    let sentences: Vec<_> = reference.iter().map(|case| case.0.as_str()).collect();
    let device = hrx::Device::open()?;
    let encoder = Encoder::load(&device, &model_folder(SENTENCE_MODEL)?)?;

    let found = encoder.embed(&sentences)?.to_vec()?;
    assert_eq!(found.len(), 384 * reference.len());
    for (found, (sentence, expected)) in found.chunks(384).zip(&reference) {
        let cosine = dot(found, expected) / (dot(found, found) * dot(expected, expected)).sqrt();
        println!("{cosine:.9} on {}: {sentence:.40}", device.info().name);
        assert!(cosine >= 0.9999);
    }
    for (found, (_, other)) in encoder
        .similarities(sentences[0], &sentences[1..3])?
        .into_iter()
        .zip(&reference[1..])
    {
        assert!((f64::from(found) - dot(&reference[0].1, other)).abs() < 1e-4);
    }
    Ok(())
}
