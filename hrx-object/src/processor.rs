//! The AMD GPU processors, as LLVM's AMDGPU backend numbers them.

use Features::{Plain, Xnack, XnackAndSramecc};

pub(crate) struct Processor {
    pub(crate) name: &'static str,
    /// The low byte of a code object's ELF flags.
    pub(crate) machine: u8,
    features: Features,
    /// The `machine` of the generic target whose code also runs here.
    pub(crate) generic: Option<u8>,
}

enum Features {
    Plain,
    Xnack,
    XnackAndSramecc,
}

impl Processor {
    pub(crate) fn has_xnack(&self) -> bool {
        !matches!(self.features, Plain)
    }

    pub(crate) fn has_sramecc(&self) -> bool {
        matches!(self.features, XnackAndSramecc)
    }
}

pub(crate) fn named(name: &str) -> Option<&'static Processor> {
    PROCESSORS.iter().find(|processor| processor.name == name)
}

const fn row(
    name: &'static str,
    machine: u8,
    features: Features,
    generic: Option<u8>,
) -> Processor {
    Processor {
        name,
        machine,
        features,
        generic,
    }
}

const GFX9: u8 = 0x51;
const GFX9_4: u8 = 0x5f;
const GFX10_1: u8 = 0x52;
const GFX10_3: u8 = 0x53;
const GFX11: u8 = 0x54;
const GFX12: u8 = 0x59;

pub(crate) static PROCESSORS: &[Processor] = &[
    row("gfx600", 0x20, Plain, None),
    row("gfx601", 0x21, Plain, None),
    row("gfx602", 0x3a, Plain, None),
    row("gfx700", 0x22, Plain, None),
    row("gfx701", 0x23, Plain, None),
    row("gfx702", 0x24, Plain, None),
    row("gfx703", 0x25, Plain, None),
    row("gfx704", 0x26, Plain, None),
    row("gfx705", 0x3b, Plain, None),
    row("gfx801", 0x28, Xnack, None),
    row("gfx802", 0x29, Plain, None),
    row("gfx803", 0x2a, Plain, None),
    row("gfx805", 0x3c, Plain, None),
    row("gfx810", 0x2b, Xnack, None),
    row("gfx900", 0x2c, Xnack, Some(GFX9)),
    row("gfx902", 0x2d, Xnack, Some(GFX9)),
    row("gfx904", 0x2e, Xnack, Some(GFX9)),
    row("gfx906", 0x2f, XnackAndSramecc, Some(GFX9)),
    row("gfx908", 0x30, XnackAndSramecc, None),
    row("gfx909", 0x31, Xnack, Some(GFX9)),
    row("gfx90a", 0x3f, XnackAndSramecc, None),
    row("gfx90c", 0x32, Xnack, Some(GFX9)),
    row("gfx940", 0x40, XnackAndSramecc, None),
    row("gfx941", 0x4b, XnackAndSramecc, None),
    row("gfx942", 0x4c, XnackAndSramecc, Some(GFX9_4)),
    row("gfx950", 0x4f, XnackAndSramecc, Some(GFX9_4)),
    row("gfx1010", 0x33, Xnack, Some(GFX10_1)),
    row("gfx1011", 0x34, Xnack, Some(GFX10_1)),
    row("gfx1012", 0x35, Xnack, Some(GFX10_1)),
    row("gfx1013", 0x42, Xnack, Some(GFX10_1)),
    row("gfx1030", 0x36, Plain, Some(GFX10_3)),
    row("gfx1031", 0x37, Plain, Some(GFX10_3)),
    row("gfx1032", 0x38, Plain, Some(GFX10_3)),
    row("gfx1033", 0x39, Plain, Some(GFX10_3)),
    row("gfx1034", 0x3e, Plain, Some(GFX10_3)),
    row("gfx1035", 0x3d, Plain, Some(GFX10_3)),
    row("gfx1036", 0x45, Plain, Some(GFX10_3)),
    row("gfx1100", 0x41, Plain, Some(GFX11)),
    row("gfx1101", 0x46, Plain, Some(GFX11)),
    row("gfx1102", 0x47, Plain, Some(GFX11)),
    row("gfx1103", 0x44, Plain, Some(GFX11)),
    row("gfx1150", 0x43, Plain, Some(GFX11)),
    row("gfx1151", 0x4a, Plain, Some(GFX11)),
    row("gfx1152", 0x55, Plain, Some(GFX11)),
    row("gfx1153", 0x58, Plain, Some(GFX11)),
    row("gfx1200", 0x48, Plain, Some(GFX12)),
    row("gfx1201", 0x4e, Plain, Some(GFX12)),
    row("gfx1250", 0x49, XnackAndSramecc, None),
    row("gfx1251", 0x5a, XnackAndSramecc, None),
    row("gfx9-generic", GFX9, Xnack, None),
    row("gfx9-4-generic", GFX9_4, XnackAndSramecc, None),
    row("gfx10-1-generic", GFX10_1, Xnack, None),
    row("gfx10-3-generic", GFX10_3, Plain, None),
    row("gfx11-generic", GFX11, Plain, None),
    row("gfx12-generic", GFX12, Plain, None),
];
