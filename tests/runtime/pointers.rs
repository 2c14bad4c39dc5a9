//! Pointers within structs and tables. The kernels take them as integers, so the contracts are written here.

use hrx::__private::{Entries, TableWriter, layout};
use hrx::{
    Access, Argument, Contract, Device, DeviceSlice, Error, Function, Layout, Module, Parameter,
    Queue,
};

use crate::executors::{Gate, each, message};
use crate::modules::object;
use crate::ordering::BRIEF;

hrx::prelude::kernel! {
    #include <hip/hip_runtime.h>
    using Address = unsigned long long;
    struct Strip { Address data; unsigned rows; };

    __global__ void number(unsigned first, Strip a, unsigned step) {
        for (unsigned i = 0; i < a.rows; i++) ((unsigned*)a.data)[i] = first + i * step;
    }

    __global__ void bump(const Address* rows, unsigned n, unsigned column) {
        for (unsigned i = 0; i < n; i++) if (rows[i]) ((unsigned*)rows[i])[column] += i + 1;
    }

    struct Sum { const unsigned* const* terms; unsigned count; unsigned* out[2]; };
    __global__ void sums(const Address* rows, unsigned n, unsigned) {
        for (const Sum* sum = (const Sum*)rows; n--; sum++) {
            for (unsigned i = 0; i < sum->count; i++) *sum->out[i % 2] += *sum->terms[i];
        }
    }
}

fn load(device: &Device, contract: &Contract) -> hrx::Result<Function> {
    // SAFETY: our own build made the object.
    let module = unsafe { Module::load(device, object::<Number>(device))? };
    module.function(
        &contract.name,
        &contract.clone().workgroup([1; 3]).groups([1; 3]),
    )
}

fn word(name: &str, offset: u32) -> Parameter {
    Parameter::constant(name, offset, Layout::of::<u32>())
}

fn number_contract() -> Contract {
    Contract::new("number")
        .parameter(word("first", 0))
        .parameter(
            Parameter::buffer("a.data", 8, Layout::of::<u32>(), Access::ReadWrite).extent("a.rows"),
        )
        .parameter(word("a.rows", 16).continuing())
        .parameter(Parameter::constant("a.padding", 20, Layout::of::<[u8; 4]>()).continuing())
        .parameter(word("step", 24))
}

fn table_contract<E: Entries>(kernel: &str) -> Contract {
    let entry = layout("entry", E::SIZE as u32, 8);
    Contract::new(kernel)
        .parameter(Parameter::table("rows", 0, entry).extent("n").optional())
        .parameter(word("n", 8))
        .parameter(word("column", 12))
}

type Row<'a> = &'a mut DeviceSlice<u32>;

fn launch<E: Entries>(
    function: &Function,
    on: &impl Queue,
    rows: Vec<E>,
    column: u32,
) -> hrx::Result<()> {
    let n = rows.len() as u32;
    // SAFETY: the kernels keep to the rows, but where a test lets the emulator stop them.
    unsafe {
        function.launch(
            on,
            &[
                Argument::table(&rows),
                Argument::value(&n),
                Argument::value(&column),
            ],
        )
    }
}

#[test]
fn a_struct_with_a_pointer_is_one_argument() {
    each(|device| {
        let number = load(device, &number_contract())?;
        let data = device.zeros::<u32>(3)?;
        // SAFETY: the kernel keeps to its contract.
        let launch = |rows: u32| unsafe {
            number.launch(
                device,
                &[
                    Argument::value(&5u32),
                    Argument::buffer(&data),
                    Argument::value(&rows),
                    Argument::value(&[0u8; 4]),
                    Argument::value(&10u32),
                ],
            )
        };
        assert_eq!(
            message(launch(4)),
            "number: `a.data` has 3 elements, but the kernel needs a.rows = 4"
        );
        launch(3)?;
        assert_eq!(data.to_vec()?, [5, 15, 25]);
        Ok(())
    });
    let refusal = |change: fn(&mut Vec<Parameter>)| {
        let mut contract = number_contract();
        change(&mut contract.parameters);
        message(load(&Device::emulator().unwrap(), &contract))
    };
    assert!(refusal(|all| _ = all.remove(3)).contains("a constant of 12 bytes at offset 8"));
    assert!(refusal(|all| all[0].continues = true).contains("`first` continues a struct"));
}

#[cfg(feature = "serde")]
#[test]
fn members_and_tables_go_to_and_from_json() {
    let contract = number_contract().parameter(Parameter::table("rows", 32, layout("*u32", 8, 8)));
    let stored = include_str!("../formats/contract-2-pointers.json");
    assert_eq!(serde_json::from_str::<Contract>(stored).unwrap(), contract);
    assert_eq!(
        serde_json::to_string(&contract).unwrap(),
        hrx_contract::json::contract(&contract)
    );
}

#[test]
fn the_slices_of_a_table_are_ordered_kept_and_recorded() {
    each(|device| {
        let bump = load(device, &table_contract::<Row>("bump"))?;
        let stream = device.stream()?;
        let other = device.stream()?;
        let mut first = device.zeros(2)?;
        let mut second = device.zeros(2)?;
        let mut dropped = device.zeros::<u32>(2)?;
        launch(
            &bump,
            device,
            vec![Some(&mut *first), None, Some(&mut *second)],
            0,
        )?;
        device.synchronize()?;

        let gate = Gate::close(device, &stream)?;
        launch::<Row>(&bump, &stream, vec![&mut dropped, &mut second], 1)?;
        drop(dropped);
        let successor = device.upload(&[50u32; 2])?;
        other.copy(&mut first, &second)?;
        assert!(!other.wait_timeout(BRIEF)?, "the copy waits for the kernel");
        drop(gate);
        assert_eq!(first.to_vec()?, [3, 2]);
        assert_eq!(successor.to_vec()?, [50, 50]);

        let graph =
            device.record(|on| launch::<Row>(&bump, on, vec![&mut first, &mut second], 0))?;
        drop(first);
        graph.replay(&stream)?;
        graph.replay(&other)?;
        assert_eq!(second.to_vec()?, [7, 2]);

        launch::<Row>(&bump, device, Vec::new(), 0)?;
        let zero = Argument::value(&0u32);
        // SAFETY: with no rows, the kernel touches nothing.
        unsafe { bump.launch(device, &[Argument::optional_table::<Row>(None), zero, zero]) }
    });
}

struct Total<'a> {
    terms: Vec<&'a DeviceSlice<u32>>,
    count: u32,
    out: [Row<'a>; 2],
}

// SAFETY: this is the layout of `Sum`.
unsafe impl Entries for Total<'_> {
    const SIZE: usize = 32;

    fn write<'s>(&'s self, at: usize, table: &mut TableWriter<'s>) {
        table.member(at, "terms", &self.terms);
        table.value(at + 8, &self.count);
        table.member(at + 16, "out", &self.out);
    }
}

/// Adds up 1, 10 and 100, and then `count` of the one term 10.
fn two_sums(device: &Device, count: u32) -> hrx::Result<Vec<u32>> {
    let sums = load(device, &table_contract::<Total>("sums"))?;
    let terms = [
        device.upload(&[1])?,
        device.upload(&[10])?,
        device.upload(&[100])?,
    ];
    let mut out = [
        device.zeros(1)?,
        device.zeros(1)?,
        device.zeros(1)?,
        device.zeros(1)?,
    ];
    let [a, b, c, d] = &mut out;
    let rows = vec![
        Total {
            terms: terms.iter().map(|term| &**term).collect(),
            count: 3,
            out: [a, b],
        },
        Total {
            terms: vec![&terms[1]],
            count,
            out: [c, d],
        },
    ];
    launch(&sums, device, rows, 0)?;
    out.iter().map(|sum| Ok(sum.to_vec()?[0])).collect()
}

#[test]
fn a_table_holds_structs_arrays_and_tables() {
    each(|device| {
        assert_eq!(two_sums(device, 1)?, [101, 10, 10, 0]);
        Ok(())
    });
    let fault = message(two_sums(&Device::emulator().unwrap(), 2));
    assert!(fault.contains("`rows[1].terms[1]`"), "{fault}");
}

#[test]
fn the_slices_of_a_table_are_checked() -> hrx::Result<()> {
    let device = Device::emulator()?;
    let bump = load(&device, &table_contract::<Row>("bump"))?;
    let mut long = device.zeros(8)?;
    let mut short = device.zeros(2)?;
    let mut foreign = Device::emulator()?.zeros(8)?;
    let refusal = message(launch::<Row>(
        &bump,
        &device,
        vec![&mut long, &mut foreign],
        0,
    ));
    assert!(
        refusal.starts_with("bump: `rows[1]` belongs to another device"),
        "{refusal}"
    );

    let bytes = device.upload(&[7u8; 4])?;
    let refusal = message(launch(&bump, &device, vec![&*bytes.cast::<bool>()?], 0));
    assert!(
        refusal.contains("`rows[0]` is memory that was cast"),
        "{refusal}"
    );

    let rows: Vec<Row> = vec![&mut long];
    let two = Argument::value(&2u32);
    // SAFETY: the launch is refused.
    let result = unsafe { bump.launch(&device, &[Argument::table(&rows), two, two]) };
    assert!(matches!(
        result,
        Err(Error::BufferTooShort {
            actual: 1,
            needed: 2,
            ..
        })
    ));

    launch::<Row>(&bump, &device, vec![&mut long, &mut short], 2)?;
    let fault = message(device.synchronize());
    assert!(fault.contains("`rows[1][2]`"), "{fault}");

    let device = Device::emulator()?;
    let bump = load(&device, &table_contract::<Row>("bump"))?;
    launch(&bump, &device, vec![&*device.zeros::<u32>(1)?], 0)?;
    let fault = message(device.synchronize());
    assert!(
        fault.contains("write") && fault.contains("`rows[0][0]`"),
        "{fault}"
    );
    Ok(())
}
