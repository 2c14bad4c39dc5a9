//! The builds of `specialize` that a program does not hold.

use hrx_runtime::__private::{Entry, no_build};
use hrx_runtime::Result;

use super::Candidate;

/// One block's values, and with the feature `jit` the way to compile it.
pub struct Recipe {
    /// Each name, with its least and greatest value.
    ranges: &'static [(&'static str, i128, i128)],
    #[cfg_attr(not(feature = "jit"), expect(dead_code))]
    pub(super) text: Option<&'static str>,
    #[cfg(feature = "jit")]
    pub(super) made: super::jit::Made,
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
        let pairs = self
            .ranges
            .iter()
            .zip(values)
            .map(|((name, ..), value)| format!("{name} = {value}"));
        Vec::from_iter(pairs).join(", ")
    }

    /// The kernel of `C`, which is at `position` in the block, built with `values`.
    #[cold]
    pub fn entry<C: Candidate>(&self, position: usize, values: &[i128]) -> Result<&'static Entry> {
        let mut pairs = self.ranges.iter().zip(values);
        let found =
            match pairs.find(|((_, least, greatest), value)| !(least..=greatest).contains(value)) {
                Some(((name, least, greatest), _)) => {
                    Err(format!("{name} must be in {least}..={greatest}"))
                }
                None => self.compile::<C>(position, values),
            };
        found.map_err(|reason| no_build(C::KERNEL, self.label(values), reason))
    }

    #[cfg(not(feature = "jit"))]
    fn compile<C>(&self, _: usize, _: &[i128]) -> Result<&'static Entry, String> {
        Err("the program does not hold it; turn on hrx's feature `jit`, or list it in hrx-builds.toml and rebuild".into())
    }
}
