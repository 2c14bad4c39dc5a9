fn main() {
    hrx_build::Build::new()
        .file("kernels/attention.cpp")
        .variant("head32", [("HEAD", "32")])
        .variant("head64", [("HEAD", "64")])
        .compile("attention");
}
