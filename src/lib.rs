//! GPU kernels that cargo builds.
