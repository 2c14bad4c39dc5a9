//! A BERT model's tensors, on the device.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hrx::{Buffer, Device};
use safetensors::{Dtype, SafeTensors};

#[derive(serde::Deserialize)]
pub(crate) struct Config {
    pub(crate) hidden_size: u32,
    pub(crate) intermediate_size: u32,
    pub(crate) vocab_size: u32,
    pub(crate) max_position_embeddings: u32,
    pub(crate) layer_norm_eps: f32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    hidden_act: String,
}

/// A linear layer or a normalisation.
pub(crate) struct Affine {
    pub(crate) weight: Buffer<f32>,
    pub(crate) bias: Buffer<f32>,
}

pub(crate) struct Layer {
    pub(crate) query: Affine,
    pub(crate) key: Affine,
    pub(crate) value: Affine,
    pub(crate) mix: Affine,
    pub(crate) mix_norm: Affine,
    pub(crate) up: Affine,
    pub(crate) down: Affine,
    pub(crate) down_norm: Affine,
}

pub(crate) struct Weights {
    pub(crate) config: Config,
    pub(crate) by_word: Buffer<f32>,
    pub(crate) by_position: Buffer<f32>,
    pub(crate) by_type: Buffer<f32>,
    pub(crate) norm: Affine,
    pub(crate) layers: Vec<Layer>,
}

impl Weights {
    pub(crate) fn load(device: &Device, folder: &Path) -> Result<Self> {
        let read =
            |file: &str| fs::read(folder.join(file)).with_context(|| format!("cannot read {file}"));
        let config: Config =
            serde_json::from_slice(&read("config.json")?).context("invalid config.json")?;
        let is_supported =
            config.hidden_size / 32 == config.num_attention_heads && config.hidden_act == "gelu";
        ensure!(
            is_supported,
            "these kernels need heads of 32 dimensions and GELU, as the MiniLM models have"
        );

        let bytes = read("model.safetensors")?;
        let tensors = SafeTensors::deserialize(&bytes).context("invalid model.safetensors")?;
        let tensor = |name: &str| -> Result<Buffer<f32>> {
            let tensor = tensors.tensor(name)?;
            ensure!(
                tensor.dtype() == Dtype::F32,
                "{name} is {}, and must be F32",
                tensor.dtype()
            );
            Ok(device.upload(tensor.data())?.into_cast()?)
        };
        let affine = |name: &str| -> Result<Affine> {
            Ok(Affine {
                weight: tensor(&format!("{name}.weight"))?,
                bias: tensor(&format!("{name}.bias"))?,
            })
        };
        let layer = |index: u32| {
            let part = |name: &str| affine(&format!("encoder.layer.{index}.{name}"));
            Ok(Layer {
                query: part("attention.self.query")?,
                key: part("attention.self.key")?,
                value: part("attention.self.value")?,
                mix: part("attention.output.dense")?,
                mix_norm: part("attention.output.LayerNorm")?,
                up: part("intermediate.dense")?,
                down: part("output.dense")?,
                down_norm: part("output.LayerNorm")?,
            })
        };
        Ok(Self {
            by_word: tensor("embeddings.word_embeddings.weight")?,
            by_position: tensor("embeddings.position_embeddings.weight")?,
            by_type: tensor("embeddings.token_type_embeddings.weight")?,
            norm: affine("embeddings.LayerNorm")?,
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
            config,
        })
    }
}
