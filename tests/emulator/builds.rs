//! The same kernels under each build: optimised or not, with waves of 32 or 64.

macro_rules! build {
    ($module:ident, $level:literal, $wave:literal) => {
        mod $module {
            hrx::prelude::kernel! {
                #![compiler("clang"), opt_level($level), wavefront_size($wave)]
                file = "tests/emulator/kernels/bugs.cpp"
            }
            hrx::prelude::kernel! {
                #![compiler("clang"), opt_level($level), wavefront_size($wave)]
                file = "tests/emulator/kernels/sound.cpp"
            }
            hrx::prelude::kernel! {
                #![compiler("clang"), opt_level($level), wavefront_size($wave)]
                file = "tests/emulator/kernels/features.cpp"
            }

            const WAVE: u32 = $wave;
            include!("each_build/checks.rs");
            include!("each_build/features.rs");
        }
    };
}

build!(optimised, 3, 32);
build!(optimised_wave64, 2, 64);
build!(unoptimised, 0, 32);
build!(unoptimised_wave64, 0, 64);
