//! Generates text with a small Llama. One graph does all of a token's work, from its embedding to the choice of the next.

mod weights;

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use hrx::{Buffer, Device, DeviceSlice, Graph, Recorder};
use operators::{Attend, CONTEXT, Choose, Gated, HEAD, LookUp, Normalise, Rotate, project};
use tokenizers::Tokenizer;

use self::weights::Weights;

/// A model that continues a text with its likeliest tokens.
pub struct Generator {
    device: Device,
    weights: Weights,
    tokenizer: Tokenizer,
    text: Text,
    step: Graph,
}

/// What the graph reads and moves on.
struct Text {
    tokens: Buffer<u32>,
    position: Buffer<u32>,
    /// How many of the tokens are the prompt's.
    given: Buffer<u32>,
}

impl Generator {
    /// `folder` has `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn load(device: &Device, folder: &Path) -> Result<Self> {
        let weights = Weights::load(device, folder)?;
        let tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))
            .map_err(|error| anyhow!("cannot read tokenizer.json: {error}"))?;
        let mut text = Text {
            tokens: device.zeros(CONTEXT as usize)?,
            position: device.zeros(1)?,
            given: device.zeros(1)?,
        };
        let step = device.try_record(|on| record(on, &weights, &mut text))?;
        Ok(Self {
            device: device.clone(),
            weights,
            tokenizer,
            text,
            step,
        })
    }

    /// The size of the weights, all of which each token reads.
    pub fn weight_bytes(&self) -> usize {
        self.weights.bytes.len()
    }

    /// Whether the device has a copy of them, and does not read their file.
    pub fn copies_weights(&self) -> bool {
        self.weights.is_copied
    }

    /// The tokens of `text`.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self
            .tokenizer
            .encode(text, false)
            .map_err(|error| anyhow!(error))?
            .get_ids()
            .into())
    }

    /// The text of `tokens`.
    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        self.tokenizer
            .decode(tokens, true)
            .map_err(|error| anyhow!(error))
    }

    /// Up to `count` tokens that follow `prompt`. It stops after one that ends the text.
    pub fn generate(&mut self, prompt: &[u32], count: usize) -> Result<Vec<u32>> {
        let end = prompt.len().saturating_add(count);
        ensure!(
            !prompt.is_empty() && end <= CONTEXT as usize,
            "a text has from 1 to {CONTEXT} tokens, with those to generate"
        );
        self.text
            .tokens
            .slice_mut(..prompt.len())
            .copy_from(prompt)?;
        self.text.given.copy_from(&[prompt.len() as u32])?;
        self.text.position.copy_from(&[0])?;
        let mut generated = Vec::new();
        for next in 1..end {
            self.step.replay(&self.device)?;
            if next >= prompt.len() {
                generated.extend(self.text.tokens.slice(next..=next).to_vec()?);
            }
            if generated.last() == Some(&self.weights.config.eos_token_id) {
                break;
            }
        }
        Ok(generated)
    }
}

/// What a layer computes on its way.
struct Scratch {
    normal: Buffer<f32>,
    query: Buffer<f32>,
    key: Buffer<f32>,
    value: Buffer<f32>,
    mixed: Buffer<f32>,
    wide: Buffer<f32>,
}

fn record(on: &Recorder, weights: &Weights, text: &mut Text) -> Result<()> {
    let config = &weights.config;
    let words = config.vocab_size;
    let width = config.hidden_size;
    let floats = |len: u32| on.device().uninit::<f32>(len as usize);
    let mut scratch = Scratch {
        normal: floats(width)?,
        query: floats(width)?,
        key: floats(config.num_key_value_heads * HEAD)?,
        value: floats(config.num_key_value_heads * HEAD)?,
        mixed: floats(width)?,
        wide: floats(config.intermediate_size)?,
    };
    let Text {
        tokens,
        position,
        given,
    } = text;
    let x = &mut floats(width)?;
    let logits = &mut floats(words)?;
    let table = &weights.tensor("embed_tokens")?;

    LookUp {
        table,
        tokens,
        position,
        x,
        words,
        width,
    }
    .launch(on)?;
    for number in 0..config.num_hidden_layers {
        let layer = Layer {
            on,
            weights,
            number,
        };
        layer.attention(x, position, &mut scratch)?;
        layer.feed_forward(x, &mut scratch)?;
    }
    normalise(on, weights, "norm", x, &mut scratch.normal)?;
    project(on, table, &scratch.normal, logits, false)?;
    Ok(Choose {
        logits,
        tokens,
        position,
        given,
        words,
    }
    .launch(on)?)
}

fn normalise(
    on: &Recorder,
    weights: &Weights,
    name: &str,
    x: &DeviceSlice<f32>,
    y: &mut DeviceSlice<f32>,
) -> Result<()> {
    let gains = &weights.tensor(name)?;
    let width = weights.config.hidden_size;
    let epsilon = weights.config.rms_norm_eps;
    Ok(Normalise {
        x,
        gains,
        y,
        width,
        epsilon,
    }
    .launch(on)?)
}

struct Layer<'a> {
    on: &'a Recorder,
    weights: &'a Weights,
    number: u32,
}

impl Layer<'_> {
    fn name(&self, part: &str) -> String {
        format!("layers.{}.{part}", self.number)
    }

    fn attention(
        &self,
        x: &mut DeviceSlice<f32>,
        position: &DeviceSlice<u32>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Self { on, weights, .. } = *self;
        let Scratch {
            normal,
            query,
            key,
            value,
            mixed,
            ..
        } = scratch;
        let matrix = |letter| weights.tensor(&self.name(&format!("self_attn.{letter}_proj")));
        let heads = weights.config.num_attention_heads;
        let shared_heads = weights.config.num_key_value_heads;
        // The graph keeps these from one token to the next.
        let cache = || {
            on.device()
                .uninit::<f32>((shared_heads * CONTEXT * HEAD) as usize)
        };
        let keys = &mut cache()?;
        let values = &mut cache()?;

        normalise(on, weights, &self.name("input_layernorm"), x, normal)?;
        let inputs = [matrix('q')?, matrix('k')?, matrix('v')?];
        on.side_by_side(|| {
            let mut pairs = inputs.iter().zip([&mut *query, key, value]);
            pairs.try_for_each(|(matrix, y)| project(on, matrix, normal, y, false))
        })?;
        let base = weights.config.rope_theta;
        Rotate {
            query,
            key,
            value,
            keys,
            values,
            position,
            heads,
            shared_heads,
            base,
        }
        .launch(on)?;
        Attend {
            query,
            keys,
            values,
            position,
            y: mixed,
            heads,
            shared_heads,
        }
        .launch(on)?;
        Ok(project(on, &matrix('o')?, mixed, x, true)?)
    }

    fn feed_forward(&self, x: &mut DeviceSlice<f32>, scratch: &mut Scratch) -> Result<()> {
        let Self { on, weights, .. } = *self;
        let Scratch { normal, wide, .. } = scratch;
        let matrix = |name| weights.tensor(&self.name(&format!("mlp.{name}_proj")));
        let rows = weights.config.intermediate_size;
        let columns = weights.config.hidden_size;
        let gate = &matrix("gate")?;
        let up = &matrix("up")?;
        let down = &matrix("down")?;

        normalise(
            on,
            weights,
            &self.name("post_attention_layernorm"),
            x,
            normal,
        )?;
        Gated {
            gate,
            up,
            x: normal,
            y: wide,
            rows,
            columns,
        }
        .run(on)?;
        Ok(project(on, down, wide, x, true)?)
    }
}
