//! A Llama model's tensors, which stay in their file where the GPU can read them there.

use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hrx::{Device, DeviceSlice, View, bf16};
use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};

#[derive(serde::Deserialize)]
pub(super) struct Config {
    pub(super) hidden_size: u32,
    pub(super) intermediate_size: u32,
    pub(super) vocab_size: u32,
    pub(super) num_hidden_layers: u32,
    pub(super) num_attention_heads: u32,
    pub(super) num_key_value_heads: u32,
    pub(super) rms_norm_eps: f32,
    pub(super) rope_theta: f32,
    pub(super) eos_token_id: u32,
    model_type: String,
    tie_word_embeddings: bool,
    rope_scaling: Option<serde_json::Value>,
}

pub(super) struct Weights {
    pub(super) config: Config,
    /// The whole file.
    pub(super) bytes: Box<dyn std::ops::Deref<Target = DeviceSlice<u8>>>,
    pub(super) is_copied: bool,
    places: HashMap<String, Range<usize>>,
}

impl Weights {
    pub(super) fn load(device: &Device, folder: &Path) -> Result<Self> {
        let config = fs::read(folder.join("config.json")).context("cannot read config.json")?;
        let config: Config = serde_json::from_slice(&config).context("invalid config.json")?;
        let has_our_heads = config.hidden_size / operators::HEAD == config.num_attention_heads;
        ensure!(
            config.model_type == "llama"
                && has_our_heads
                && config.tie_word_embeddings
                && config.rope_scaling.is_none(),
            "these kernels need a Llama with heads of 64 dimensions, tied embeddings and plain rotation, as SmolLM2 is"
        );

        let file = File::open(folder.join("model.safetensors"))
            .context("cannot open model.safetensors")?;
        // SAFETY: nothing writes a model's file once it has its name.
        let map = || unsafe { Mmap::map(&file) };
        let mapped = map()?;
        let mut places = HashMap::new();
        for (name, tensor) in SafeTensors::deserialize(&mapped)
            .context("invalid model.safetensors")?
            .iter()
        {
            ensure!(
                tensor.dtype() == Dtype::BF16,
                "{name} is {}, and must be BF16",
                tensor.dtype()
            );
            let start = tensor.data().as_ptr().addr() - mapped.as_ptr().addr();
            places.insert(name.to_owned(), start..start + tensor.data().len());
        }
        // Strix Halo shares the host's memory. Any other GPU would read each weight across its bus, for every token.
        let shares_memory = device.info().target.starts_with("gfx1151");
        let wrapped = if shares_memory {
            device.wrap(map()?).ok()
        } else {
            None
        };
        let is_copied = wrapped.is_none();
        let bytes: Box<dyn std::ops::Deref<Target = _>> = match wrapped {
            Some(wrapped) => Box::new(wrapped),
            None => Box::new(device.upload(&mapped)?),
        };
        Ok(Self {
            config,
            bytes,
            is_copied,
            places,
        })
    }

    /// The tensor `model.NAME.weight`.
    pub(super) fn tensor(&self, name: &str) -> Result<View<'_, bf16>> {
        let place = self.places.get(&format!("model.{name}.weight"));
        let place = place.with_context(|| format!("model.safetensors has no {name}"))?;
        Ok(self.bytes.slice(place.clone()).cast()?)
    }
}
