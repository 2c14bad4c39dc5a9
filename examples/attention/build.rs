fn main() {
    hrx_build::Build::new()
        .compiler("clang") // libloomc has less of HIP.
        .file("kernels/attention.cpp")
        .variant("head32", [("HEAD", "32")])
        .variant("head64", [("HEAD", "64")])
        .compile("attention");
}
