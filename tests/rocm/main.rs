//! ROCm's own headers, from `ROCM_PATH`.

mod census;
mod rocprim;
