//! Contracts as data, and objects that are loaded at run time.

use hrx::{Access, Argument, Contract, Device, Error, Kernel, Layout, Module, Parameter};

use crate::executors::{each, message};
use crate::kernels::Add;

hrx::prelude::kernel! {
    #![variant(one, VALUE = 1), variant(two, VALUE = 2)]
    [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void mark([[hrx::write_only]] unsigned* out) { *out = VALUE; }
}

pub(crate) fn object<K: Kernel>(device: &Device) -> &'static [u8] {
    let targets = [device.info().target.split(':').next().unwrap(), "sm_80"];
    targets.into_iter().find_map(K::code_object).unwrap()
}

#[test]
fn the_contract_describes_every_parameter() {
    let word = Layout::of::<u32>;
    let expected = Contract::new("add")
        .parameter(Parameter::constant("amount", 0, word()))
        .parameter(Parameter::buffer("x", 8, word(), Access::Read).extent("n"))
        .parameter(Parameter::buffer("y", 16, word(), Access::ReadWrite).extent("n"))
        .parameter(Parameter::constant("n", 24, word()))
        .workgroup([64, 1, 1])
        .items(&["n"])
        .exact_grid();
    assert_eq!((Add::NAME, Add::contract()), ("add", &expected));
    assert_eq!(
        MarkOne::contract().parameters[0]
            .buffer
            .as_ref()
            .unwrap()
            .access,
        Access::Write
    );
    assert_eq!(Add::code_object("gfx900"), None);
}

/// What version 1 wrote must open in every later release.
#[cfg(feature = "serde")]
#[test]
fn the_contract_goes_to_and_from_json() {
    let stored = include_str!("../formats/contract-1.json");
    assert_eq!(
        serde_json::from_str::<Contract>(stored).unwrap(),
        *Add::contract()
    );
    assert_eq!(
        serde_json::from_str::<Contract>(&serde_json::to_string(Add::contract()).unwrap()).unwrap(),
        *Add::contract()
    );
    for (from, to, complaint) in [
        ("\"extent\"", "\"length\"", "unknown field `length`"),
        ("\"version\": 1", "\"version\": 3", "update hrx"),
    ] {
        assert!(
            serde_json::from_str::<Contract>(&stored.replace(from, to))
                .unwrap_err()
                .to_string()
                .contains(complaint)
        );
    }
}

#[test]
fn a_loaded_object_is_checked_at_run_time() {
    each(|device| {
        // SAFETY: our own build made the object.
        let module = unsafe { Module::load(device, object::<Add>(device))? };
        let add = module.function("add", Add::contract())?;
        let x = device.upload(&[1u32, 2])?;
        let y = device.zeros::<u32>(2)?;
        let floats = device.zeros::<f32>(2)?;
        // SAFETY: the kernel keeps to its contract, and nothing else uses the buffers.
        let launch = |arguments: &[Argument<'_>]| unsafe { add.launch(device, arguments) };
        let two = Argument::value(&2u32);
        let three = Argument::value(&3u32);
        let x = Argument::buffer(&x);
        let out = Argument::buffer(&y);
        assert_eq!(
            message(launch(&[two, x, out])),
            "add: got 3 arguments, but the kernel takes 4"
        );
        assert!(message(launch(&[x, x, out, two])).starts_with("add: `amount` is a buffer of u32"));
        assert!(message(launch(&[Argument::value(&2u64), x, out, two])).contains("8 bytes"));
        assert!(
            message(launch(&[two, Argument::buffer(&floats), out, two]))
                .contains("`x` is a buffer of f32")
        );
        assert!(
            message(launch(&[two, Argument::optional::<u32>(None), out, two]))
                .contains("a null pointer")
        );
        assert!(matches!(
            launch(&[two, x, out, three]),
            Err(Error::BufferTooShort {
                actual: 2,
                needed: 3,
                ..
            })
        ));
        assert_eq!(
            message(launch(&[two, out, out, two])),
            "add: the kernel writes to `y`, which overlaps `x`"
        );
        launch(&[two, x, out, two])?;
        assert!(module.function("absent", Add::contract()).is_err());
        drop((module, add));
        assert_eq!(y.to_vec()?, [3, 4]);
        Ok(())
    });
}

#[test]
fn a_contract_that_misdescribes_the_object_is_refused() {
    let device = Device::emulator().unwrap();
    // SAFETY: the emulator checks what it loads.
    let load = |bytes| unsafe { Module::load(&device, bytes) };
    let module = load(object::<Add>(&device)).unwrap();
    let changed = |change: fn(&mut Contract)| {
        let mut contract = Add::contract().clone();
        change(&mut contract);
        message(module.function("add", &contract))
    };
    assert!(changed(|it| it.parameters[3].offset = Some(28)).contains("the object takes nothing"));
    assert!(
        changed(|it| it.parameters[0].layout = Layout::of::<u64>())
            .contains("a constant of 4 bytes")
    );
    assert!(changed(|it| _ = it.parameters.pop()).contains("the object takes 4"));
    assert!(changed(|it| it.items = vec!["m +".into()]).contains("invalid contract"));
    let error = load(&object::<Add>(&device)[..100]).err().unwrap();
    assert!(matches!(error, Error::InvalidCode { .. }));
    let source = std::error::Error::source(&error).unwrap();
    assert_eq!(source.to_string(), error.to_string());
}

#[test]
fn objects_loaded_in_turn_at_one_address_never_run_stale_code() {
    each(|device| {
        let objects = [object::<MarkOne>(device), object::<MarkTwo>(device)];
        let out = device.zeros::<u32>(1)?;
        let mut place = Vec::with_capacity(1 << 20);
        for turn in 0..16 {
            place.clear();
            place.extend_from_slice(objects[turn % 2]);
            // SAFETY: our own build made the objects, and each writes one element.
            unsafe {
                Module::load(device, &place)?
                    .function("mark", MarkOne::contract())?
                    .launch(device, &[Argument::buffer(&out)])?
            };
            place.fill(0);
            assert_eq!(out.to_vec()?, [turn as u32 % 2 + 1]);
        }
        Ok(())
    });
}

hrx::prelude::kernel! {
    #![compiler("clang")]
    #![targets("gfx11-generic")]
    #include <hip/hip_runtime.h>
    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]] void anywhere(unsigned* out) { *out = 11; }
}

#[test]
fn a_generic_object_runs_unless_hip_is_too_old() {
    each(|device| {
        if !device.info().target.starts_with("gfx11") {
            return Ok(());
        }
        let mut out = device.zeros(1)?;
        // SAFETY: it writes one value.
        match unsafe { Anywhere { out: &mut out }.launch(device) } {
            Ok(()) => assert_eq!(out.to_vec()?, [11]),
            Err(error) => assert!(
                error
                    .to_string()
                    .contains("gfx11-generic needs the HIP of ROCm 6.4"),
                "{error}"
            ),
        }
        Ok(())
    });
}
