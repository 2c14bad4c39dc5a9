//! Which of several objects a device should run.

use hrx_object::Target;

use crate::{DeviceInfo, Error};

/// How well code for `target` suits `device`. Higher is better; `None` cannot run.
pub fn suitability(target: &str, device: &str) -> Option<u32> {
    let capability = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
    match (capability(target), capability(device)) {
        // The driver compiles PTX for any later GPU.
        (Some(code), Some(device)) => (code <= device).then_some(code),
        _ => target
            .parse::<Target>()
            .ok()?
            .compatibility(&device.parse().ok()?),
    }
}

/// Whether the emulator runs code for `target`, as it does for every RDNA 3 and 3.5 processor.
#[cfg(feature = "emulator")]
fn is_emulated(target: &str) -> bool {
    target
        .parse::<Target>()
        .is_ok_and(|target| hrx_emu::can_run(target.processor()))
}

#[cfg(not(feature = "emulator"))]
fn is_emulated(_: &str) -> bool {
    false
}

/// As [`choose`]. The emulator prefers code for gfx1151, and then takes any that it can run.
pub(super) fn choose_for(
    kernel: &str,
    targets: &[&str],
    device: &DeviceInfo,
) -> Result<usize, Error> {
    choose(kernel, targets, &device.target).or_else(|error| {
        let emulated = targets.iter().rposition(|target| is_emulated(target));
        emulated
            .filter(|_| device.backend == "emulator")
            .ok_or(error)
    })
}

/// The index of the best of `targets`, or an error that says how to add one for `device`.
pub(super) fn choose(kernel: &str, targets: &[&str], device: &str) -> Result<usize, Error> {
    let ranked = targets
        .iter()
        .enumerate()
        .filter_map(|(index, target)| Some((suitability(target, device)?, index)));
    ranked.max().map(|(_, index)| index).ok_or_else(|| {
        let processor = device.split(':').next().unwrap_or(device);
        let mut advice = String::new();
        if let Some(version) =
            std::env::var_os("HSA_OVERRIDE_GFX_VERSION").filter(|_| processor.starts_with("gfx"))
        {
            advice = format!(
                "HSA_OVERRIDE_GFX_VERSION={} makes the GPU pose as {processor}, so unset it, or ",
                version.to_string_lossy()
            );
        }
        advice += &format!(
            "add \"{processor}\" to `targets` in the source or hrx.toml, or to HRX_TARGETS, and rebuild"
        );
        if targets.iter().any(|target| is_emulated(target))
        {
            advice += "; HRX_DEVICE=emulator runs it on the CPU";
        }
        let embedded = targets.iter().map(|&target| target.to_owned()).collect();
        Error::NoCodeObject { kernel: kernel.into(), device: device.into(), embedded, advice }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_most_specific_object_that_runs() {
        let targets = [
            "gfx11-generic",
            "gfx1151",
            "gfx90a",
            "gfx942:xnack-",
            "sm_80",
            "sm_90",
        ];
        let chosen = |device| {
            choose("k", &targets, device)
                .ok()
                .map(|index| targets[index])
        };
        assert_eq!(chosen("gfx1151"), Some("gfx1151"));
        assert_eq!(chosen("gfx1100"), Some("gfx11-generic"));
        assert_eq!(chosen("gfx90a:sramecc+:xnack-"), Some("gfx90a"));
        assert_eq!(chosen("gfx942:sramecc+:xnack+"), None);
        assert_eq!(chosen("gfx90c"), None);
        assert_eq!(chosen("sm_89"), Some("sm_80"));
        assert_eq!(chosen("sm_120"), Some("sm_90"));
        assert_eq!(chosen("sm_75"), None);
    }
}
