//! Devices, streams, buffers and checked launches for hrx kernels.
