//! The GPUs that code can be built for.

use std::fmt;

/// One GPU architecture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A code object.
    Amd(hrx_object::Target),
    /// PTX for this compute capability.
    Nvidia(u32),
}

impl Target {
    /// Reads a name such as `gfx1151`, `gfx90a:xnack-` or `sm_90`.
    pub fn parse(name: &str) -> Result<Self, String> {
        let capability = match name {
            "sm_80" => 80,
            "sm_90" => 90,
            _ if name.starts_with("sm_") => {
                return Err(format!(
                    "unknown target `{name}`; NVIDIA's are sm_80 and sm_90"
                ));
            }
            _ => {
                return name
                    .parse()
                    .map(Self::Amd)
                    .map_err(|error| error.to_string());
            }
        };
        if !cfg!(feature = "cuda") {
            return Err(format!(
                "the target `{name}` needs hrx's `cuda` feature; turn it on in Cargo.toml"
            ));
        }
        Ok(Self::Nvidia(capability))
    }

    /// The lanes of a wave. GCN and CDNA have only 64, and NVIDIA only 32.
    pub(crate) fn wave_size(&self, wanted: Option<u32>) -> u32 {
        match self {
            Self::Amd(target) if target.processor().starts_with("gfx1") => wanted.unwrap_or(32),
            Self::Amd(_) => 64,
            Self::Nvidia(_) => 32,
        }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::parse("gfx1151").expect("hrx-object knows gfx1151")
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amd(target) => target.fmt(f),
            Self::Nvidia(capability) => write!(f, "sm_{capability}"),
        }
    }
}
