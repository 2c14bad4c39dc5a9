//! Target ids, and ROCm's rules for which code runs on which device.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::processor::{self, PROCESSORS};

const TRIPLE: &str = "amdgcn-amd-amdhsa--";

/// An AMDGPU target id such as `gfx1151`, `gfx90a:xnack-` or `gfx11-generic`.
///
/// Parsing takes the features in any order, with or without the prefix `amdgcn-amd-amdhsa--`. Printing
/// gives the canonical form.
///
/// ```
/// use hrx_object::Target;
///
/// let device: Target = "gfx90a:xnack-:sramecc+".parse()?;
/// assert_eq!(device.to_string(), "gfx90a:sramecc+:xnack-");
/// assert!("gfx90a".parse::<Target>()?.compatibility(&device).is_some());
/// assert!("gfx90a:xnack+".parse::<Target>()?.compatibility(&device).is_none());
/// # Ok::<(), hrx_object::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    processor: Cow<'static, str>,
    // `None` is code that runs with the feature on or off, or a device that lacks it.
    sramecc: Option<bool>,
    xnack: Option<bool>,
}

impl Target {
    /// The id without its features, such as `gfx90a`.
    pub fn processor(&self) -> &str {
        &self.processor
    }

    /// Whether this names a family of processors, which needs code object version 6.
    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// How well code for this target suits `device`. `None` means that it cannot run; higher is better.
    ///
    /// The processor must be the device's own or its generic family, and each feature that the code fixes
    /// must have the same setting on the device. The device's own processor beats the family, and then
    /// more features beat fewer.
    pub fn compatibility(&self, device: &Target) -> Option<u32> {
        let exact = self.processor == device.processor;
        if !exact && device.family() != Some(self.processor()) {
            return None;
        }
        let sramecc = feature_score(self.sramecc, device.sramecc)?;
        let xnack = feature_score(self.xnack, device.xnack)?;
        Some(4 * u32::from(exact) + 2 * sramecc + xnack)
    }

    /// Every target whose code runs on this device, best first.
    pub fn compatible_targets(&self) -> Vec<Target> {
        let mut processors = vec![self.processor.clone()];
        processors.extend(self.family().map(Cow::from));
        let mut targets = Vec::new();
        for processor in processors {
            let has_sramecc = processor::named(&processor).is_none_or(|known| known.has_sramecc());
            for sramecc in [self.sramecc.filter(|_| has_sramecc), None] {
                for xnack in [self.xnack, None] {
                    let target = Target {
                        processor: processor.clone(),
                        sramecc,
                        xnack,
                    };
                    if !targets.contains(&target) {
                        targets.push(target);
                    }
                }
            }
        }
        targets
    }

    fn family(&self) -> Option<&'static str> {
        name_of(processor::named(&self.processor)?.generic?)
    }

    /// Decodes a code object's ELF flags. A processor newer than this crate takes its name from `id`, the
    /// target that the metadata states.
    pub(crate) fn from_elf_flags(flags: u32, version: u8, id: Option<&str>) -> Result<Self> {
        let stated = id.and_then(|id| id.strip_prefix(TRIPLE)?.split(':').next());
        let processor = match (name_of(flags as u8), stated) {
            (Some(name), _) => Cow::from(name),
            (None, Some(name)) => Cow::from(name.to_owned()),
            (None, None) => {
                return Err(Error::unsupported("GPU processor number", &(flags & 0xff)));
            }
        };
        if version == 3 {
            // One bit for each feature, which cannot tell "off" from "either".
            let on = |bit: u32| (flags & bit != 0).then_some(true);
            return Ok(Self {
                processor,
                sramecc: on(0x200),
                xnack: on(0x100),
            });
        }
        // Two bits for each feature: unsupported, either, off, on.
        let setting = |bits: u32| (bits & 2 != 0).then_some(bits & 1 != 0);
        Ok(Self {
            processor,
            sramecc: setting(flags >> 10),
            xnack: setting(flags >> 8),
        })
    }
}

/// 0 for code that runs either way, 1 for code with the device's setting, and `None` for the opposite.
fn feature_score(code: Option<bool>, device: Option<bool>) -> Option<u32> {
    match code {
        None => Some(0),
        Some(_) if code == device => Some(1),
        Some(_) => None,
    }
}

fn name_of(machine: u8) -> Option<&'static str> {
    PROCESSORS
        .iter()
        .find(|processor| processor.machine == machine)
        .map(|processor| processor.name)
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let mut parts = id.strip_prefix(TRIPLE).unwrap_or(id).split(':');
        let name = parts.next().unwrap_or_default();
        let known =
            processor::named(name).ok_or_else(|| Error::UnknownProcessor(name.to_owned()))?;
        let mut target = Self {
            processor: known.name.into(),
            sramecc: None,
            xnack: None,
        };
        for feature in parts {
            let slot = match feature {
                "sramecc+" | "sramecc-" if known.has_sramecc() && target.sramecc.is_none() => {
                    &mut target.sramecc
                }
                "xnack+" | "xnack-" if known.has_xnack() && target.xnack.is_none() => {
                    &mut target.xnack
                }
                _ => {
                    return Err(Error::BadFeature {
                        processor: known.name,
                        feature: feature.to_owned(),
                    });
                }
            };
            *slot = Some(feature.ends_with('+'));
        }
        Ok(target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                write!(f, ":{name}{}", if on { "+" } else { "-" })?;
            }
        }
        Ok(())
    }
}
