//! The builds of `specialize` that a program does not hold.

use hrx_runtime::__private::{Entry, no_build};
use hrx_runtime::Result;

use super::Candidate;

/// One block's values, and with the feature `jit` the way to compile it.
pub struct Recipe {
    /// Each name, with its least and greatest value.
    ranges: &'static [(&'static str, i128, i128)],
    #[cfg_attr(not(feature = "jit"), expect(dead_code))]
    text: Option<&'static str>,
    #[cfg(feature = "jit")]
    made: super::jit::Made,
}

impl Recipe {
    /// `text` is what hrx-build wrote for itself.
    pub const fn new(
        ranges: &'static [(&'static str, i128, i128)],
        text: Option<&'static str>,
    ) -> Self {
        Self {
            ranges,
            text,
            #[cfg(feature = "jit")]
            made: super::jit::Made::new(),
        }
    }

    /// Such as `TILE = 16, DEPTH = 8`.
    pub fn label(&self, values: &[i128]) -> String {
        let mut pairs = Vec::new();
        for ((name, ..), value) in self.ranges.iter().zip(values) {
            pairs.push(format!("{name} = {value}"));
        }
        pairs.join(", ")
    }

    /// The kernel of `C`, which is at `position` in the block, built with `values`.
    #[cold]
    pub fn entry<C: Candidate>(&self, position: usize, values: &[i128]) -> Result<&'static Entry> {
        self.check_ranges(values)
            .and_then(|()| self.compile::<C>(position, values))
            .map_err(|reason| no_build(C::KERNEL, self.label(values), reason))
    }

    fn check_ranges(&self, values: &[i128]) -> Result<(), String> {
        for ((name, least, greatest), value) in self.ranges.iter().zip(values) {
            if !(least..=greatest).contains(&value) {
                return Err(format!("{name} must be in {least}..={greatest}"));
            }
        }
        Ok(())
    }

    #[cfg(feature = "jit")]
    fn compile<C: Candidate>(
        &self,
        position: usize,
        values: &[i128],
    ) -> Result<&'static Entry, String> {
        let entries = self
            .made
            .entries::<C>(self.text, values, || self.label(values))?;
        Ok(&entries[position])
    }

    #[cfg(not(feature = "jit"))]
    #[expect(clippy::extra_unused_type_parameters, reason = "as with `jit`")]
    fn compile<C>(&self, _: usize, _: &[i128]) -> Result<&'static Entry, String> {
        Err("the program does not hold it; turn on hrx's feature `jit`, or list it in hrx-builds.toml and rebuild".into())
    }
}
