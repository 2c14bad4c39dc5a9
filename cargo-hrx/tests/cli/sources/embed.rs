//! Embeds two bundles the way that hrx does, and prints what its wrappers lead to.

#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    pointer: &'static u8,
    index: u64,
}

#[repr(C, align(4096))]
struct Aligned<T>(T);

macro_rules! bytes {
    ($file:literal) => { [u8; include_bytes!(concat!(env!("BLOCKS"), $file)).len()] };
    (of $file:literal) => { *include_bytes!(concat!(env!("BLOCKS"), $file)) };
}

macro_rules! block {
    ($module:ident, $bundle:literal, $manifest:literal) => {
        mod $module {
            #[link_section = ".hip_fatbin"]
            static BUNDLE: crate::Aligned<bytes!($bundle)> = crate::Aligned(bytes!(of $bundle));
            #[used]
            #[link_section = ".hrxinfo"]
            static MANIFEST: bytes!($manifest) = bytes!(of $manifest);
            #[used]
            #[link_section = ".hipFatBinSegment"]
            pub(crate) static WRAPPER: crate::Wrapper =
                crate::Wrapper { magic: 0x4849_5046, version: 1, pointer: &BUNDLE.0[0], index: 0 };
        }
    };
}

block!(first, "/first.bundle", "/first.json");
block!(second, "/second.bundle", "/second.json");

#[no_mangle]
pub extern "C" fn report() {
    // Unwinding reads tables that lie after the bundles.
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).unwrap_err();
    for wrapper in [&first::WRAPPER, &second::WRAPPER] {
        let wrapper = unsafe { std::ptr::read_volatile(wrapper) };
        let start = unsafe { std::slice::from_raw_parts(wrapper.pointer, 20) };
        println!("{:x} {} {}", wrapper.magic, wrapper.index, String::from_utf8_lossy(&start[2..]).escape_debug());
    }
}

#[allow(dead_code)]
fn main() {
    report();
}
