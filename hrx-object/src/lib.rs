//! Reads and writes AMD GPU code objects, offload bundles and kpack archives.
