use std::io::Write;
use std::process::Command;

use hrx_object::elf::PT_LOAD;
use hrx_object::{ArgumentKind, CodeObject, Error};
use hrx_test_support::{run, tool};

use crate::{SOURCE, compile};

#[test]
fn metadata_matches_the_source_in_every_version() {
    for version in 4..=6 {
        let Some(bytes) = compile(SOURCE, "gfx1151", version) else {
            return;
        };
        let object = CodeObject::parse(&bytes).unwrap();
        assert_eq!(object.version(), version);
        let tiled = object.kernel("tiled").unwrap();
        assert_eq!(
            (&tiled.symbol[..], tiled.workgroup_memory),
            ("tiled.kd", 256)
        );
        assert_eq!(tiled.required_workgroup_size, Some([64, 2, 1]));
        let arguments = tiled
            .arguments
            .iter()
            .map(|a| (a.name.as_deref().unwrap(), a.offset, a.size, &a.kind));
        let value = &ArgumentKind::Value;
        let buffer = &ArgumentKind::Buffer;
        let expected = [
            ("factor", 0, 4, value),
            ("values", 8, 8, buffer),
            ("count", 16, 8, value),
        ];
        assert_eq!(arguments.take(3).collect::<Vec<_>>(), expected);

        let has = |kind| {
            object
                .kernel("talks")
                .unwrap()
                .arguments
                .iter()
                .any(|argument| argument.kind == kind)
        };
        assert!(has(ArgumentKind::Other("dynamic_shared_pointer".into())));
        assert!(has(ArgumentKind::Hidden("hidden_global_offset_x".into())));
        assert!(object.printf_formats()[0].ends_with("value %d"));
        assert!(object.kernel("tiled.kd").is_none());
    }
}

#[test]
fn numbers_are_those_that_llvm_reads() {
    let (Some(bytes), Some(readelf)) = (compile(SOURCE, "gfx90a", 6), tool("llvm-readelf")) else {
        return;
    };
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&bytes).unwrap();
    let text = run(Command::new(readelf)
        .args(["--notes", "--symbols"])
        .arg(file.path()));
    let object = CodeObject::parse(&bytes).unwrap();
    for (index, kernel) in object.kernels().iter().enumerate() {
        let fields = [
            (".kernarg_segment_size:", kernel.kernarg_size),
            (".kernarg_segment_align:", kernel.kernarg_align),
            (".private_segment_fixed_size:", kernel.scratch),
            (".sgpr_count:", kernel.sgprs),
            (".vgpr_count:", kernel.vgprs),
            (".sgpr_spill_count:", kernel.sgpr_spills),
            (".vgpr_spill_count:", kernel.vgpr_spills),
            (".wavefront_size:", kernel.wavefront_size),
            (".max_flat_workgroup_size:", kernel.max_workgroup_size),
        ];
        for (field, value) in fields {
            let stated = text
                .split(field)
                .nth(index + 1)
                .unwrap()
                .split_whitespace()
                .next()
                .unwrap();
            assert_eq!(stated, value.to_string(), "{field}");
        }
        let symbols = object.elf().symbols().unwrap();
        let descriptor = symbols
            .iter()
            .find(|symbol| symbol.name == kernel.symbol)
            .unwrap();
        assert!(
            text.contains(&format!("{:016x}    64 OBJECT", descriptor.value))
                && descriptor.size == 64
        );
    }
}

#[test]
fn a_pointer_in_data_has_a_relocation() {
    let source = "constant int value = 7; constant int* constant volatile pointer = &value;
                  kernel void k(global int* out) { *out = *pointer; }";
    let Some(bytes) = compile(source, "gfx1151", 6) else {
        return;
    };
    let object = CodeObject::parse(&bytes).unwrap();
    let elf = object.elf();
    let symbols = elf.symbols().unwrap();
    let address = |name| {
        symbols
            .iter()
            .find(|symbol| symbol.name == name)
            .unwrap()
            .value
    };
    let [relocation] = elf.dynamic_relocations().unwrap()[..] else {
        panic!("expected one relocation")
    };
    let target =
        elf.dynamic_symbols().unwrap()[relocation.symbol as usize].value + relocation.addend as u64;
    assert_eq!(
        (relocation.offset, target),
        (address("pointer"), address("value"))
    );
    let segment = elf
        .segments()
        .iter()
        .rfind(|s| s.kind == PT_LOAD && s.address <= target)
        .unwrap();
    assert_eq!(segment.data[(target - segment.address) as usize], 7);
}

#[test]
fn newer_processors_are_read_but_newer_versions_are_not() {
    let Some(mut bytes) = compile(SOURCE, "gfx1151", 6) else {
        return;
    };
    bytes[48] = 0xf0;
    assert_eq!(
        CodeObject::parse(&bytes).unwrap().target().processor(),
        "gfx1151"
    );
    assert_eq!(
        CodeObject::target_of(&bytes).unwrap().processor(),
        "gfx1151"
    );
    bytes[8] += 1;
    assert_eq!(
        CodeObject::parse(&bytes).unwrap_err().to_string(),
        "unsupported code object version 7"
    );
    assert!(matches!(
        CodeObject::parse(&bytes[..100]),
        Err(Error::Truncated(_))
    ));
}
