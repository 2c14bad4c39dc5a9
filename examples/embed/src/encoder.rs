//! The forward pass.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use hrx::{Buffer, Device, DeviceSlice};
use tokenizers::{Tokenizer, TruncationParams};

use crate::kernels::{AddAndNormalise, Attend, Linear, LookUp, Pool, Token};
use crate::weights::{Affine, Weights};

/// Where sentence-transformers cuts a sentence for this model.
const MAX_TOKENS: usize = 256;
/// Sentences in one pass, which bounds its memory.
const BATCH: usize = 64;

/// A model, ready on one device.
pub struct Encoder {
    device: Device,
    tokenizer: Tokenizer,
    weights: Weights,
}

impl Encoder {
    /// Reads `config.json`, `tokenizer.json` and `model.safetensors` from `folder`.
    pub fn load(device: &Device, folder: &Path) -> Result<Self> {
        let failed = || format!("cannot load the model in {}", folder.display());
        let weights = Weights::load(device, folder).with_context(failed)?;
        let tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).and_then(|mut tokenizer| {
                let truncation = TruncationParams {
                    max_length: MAX_TOKENS,
                    ..TruncationParams::default()
                };
                tokenizer
                    .with_padding(None)
                    .with_truncation(Some(truncation))?;
                Ok(tokenizer)
            });
        let tokenizer = tokenizer
            .map_err(|cause| anyhow!("tokenizer.json: {cause}"))
            .with_context(failed)?;
        Ok(Self {
            device: device.clone(),
            tokenizer,
            weights,
        })
    }

    /// One vector of length 1 for each sentence, row by row.
    pub fn embed(&self, sentences: &[&str]) -> Result<Buffer<f32>> {
        let width = self.weights.config.hidden_size as usize;
        let mut all = self.device.zeros(sentences.len() * width)?;
        for (index, batch) in sentences.chunks(BATCH).enumerate() {
            self.embed_batch(batch, &mut all.slice_mut(index * BATCH * width..))?;
        }
        Ok(all)
    }

    /// The cosine between `query` and each of `sentences`.
    pub fn similarities(&self, query: &str, sentences: &[&str]) -> Result<Vec<f32>> {
        let vectors = self.embed(&[&[query], sentences].concat())?;
        let inputs = self.weights.config.hidden_size;
        let weight = &vectors.slice(inputs as usize..);
        let outputs = sentences.len().try_into()?;
        let mut out = self.device.zeros(sentences.len())?;
        Linear {
            x: &vectors,
            weight,
            bias: None,
            out: &mut out,
            rows: 1,
            inputs,
            outputs,
            gelu: false,
        }
        .launch(&self.device)?;
        Ok(out.to_vec()?)
    }

    fn embed_batch(&self, sentences: &[&str], out: &mut DeviceSlice<f32>) -> Result<()> {
        let mut tokens = Vec::new();
        let mut starts = Vec::new();
        for &sentence in sentences {
            let encoding = self
                .tokenizer
                .encode(sentence, true)
                .map_err(|cause| anyhow!(cause))?;
            let start = Token {
                id: 0,
                first: tokens.len() as u32,
                count: encoding.len() as u32,
            };
            tokens.extend(encoding.get_ids().iter().map(|&id| Token { id, ..start }));
            starts.push(start);
        }
        let device = &self.device;
        let rows = tokens.len() as u32;
        let width = self.weights.config.hidden_size;
        let state = self.encode(&device.upload(&tokens)?)?;
        let sentences = sentences.len() as u32;
        Ok(Pool {
            starts: &device.upload(&starts)?,
            state: &state,
            out,
            sentences,
            rows,
            width,
        }
        .launch(device)?)
    }

    /// Each token's vector after the last layer. Nothing here waits for the device.
    fn encode(&self, tokens: &DeviceSlice<Token>) -> hrx::Result<Buffer<f32>> {
        let Weights {
            config,
            by_word,
            by_position,
            by_type,
            norm,
            layers,
        } = &self.weights;
        let device = &self.device;
        let rows = tokens.len() as u32;
        let width = config.hidden_size;
        let matrix = |columns: u32| device.zeros::<f32>(tokens.len() * columns as usize);
        let linear =
            |x: &DeviceSlice<f32>, Affine { weight, bias }: &Affine, outputs: u32, gelu: bool| {
                let mut out = matrix(outputs)?;
                let inputs = (weight.len() / outputs as usize) as u32;
                Linear {
                    x,
                    weight,
                    bias: Some(bias),
                    out: &mut out,
                    rows,
                    inputs,
                    outputs,
                    gelu,
                }
                .launch(device)?;
                Ok::<_, hrx::Error>(out)
            };
        let normalise = |state: &mut DeviceSlice<f32>,
                         delta: Option<&DeviceSlice<f32>>,
                         Affine { weight, bias }: &Affine| {
            AddAndNormalise {
                state,
                delta,
                weight,
                bias,
                rows,
                width,
                epsilon: config.layer_norm_eps,
            }
            .launch(device)
        };

        let mut state = matrix(width)?;
        let words = config.vocab_size;
        let positions = config.max_position_embeddings;
        LookUp {
            tokens,
            by_word,
            by_position,
            by_type,
            out: &mut state,
            rows,
            width,
            words,
            positions,
        }
        .launch(device)?;
        normalise(&mut state, None, norm)?;
        for layer in layers {
            let [q, k, v] = [&layer.query, &layer.key, &layer.value]
                .map(|affine| linear(&state, affine, width, false));
            let q = q?;
            let k = k?;
            let v = v?;
            let mut attended = matrix(width)?;
            Attend {
                tokens,
                q: &q,
                k: &k,
                v: &v,
                out: &mut attended,
                rows,
                width,
            }
            .launch(device)?;
            let mixed = linear(&attended, &layer.mix, width, false)?;
            normalise(&mut state, Some(&mixed), &layer.mix_norm)?;

            let wide = linear(&state, &layer.up, config.intermediate_size, true)?;
            let narrow = linear(&wide, &layer.down, width, false)?;
            normalise(&mut state, Some(&narrow), &layer.down_norm)?;
        }
        Ok(state)
    }
}
