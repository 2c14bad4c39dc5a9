//! No cast hands a kernel a `bool` that is neither 0 nor 1.

use hrx::prelude::*;

use crate::executors::{each, message};

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>
    #define SINGLE __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]

    enum class Switch : bool { off, on };
    struct Cell { unsigned char weight; Switch state; };

    SINGLE void pick([[hrx::len(1)]] const bool* flags, [[hrx::len(2)]] unsigned* counts) { counts[flags[0]] += 1; }
    SINGLE void pick_and_clear([[hrx::len(1)]] bool* flags, [[hrx::len(2)]] unsigned* counts) {
        counts[flags[0]] += 1;
        flags[0] = false;
    }
    SINGLE void weigh([[hrx::len(2)]] const Cell* cells, [[hrx::len(2)]] unsigned* counts) {
        counts[(bool)cells[1].state] += cells[1].weight;
    }
    SINGLE void spoil([[hrx::len(1)]] unsigned char* bytes) { bytes[0] = 255; }
}

const REFUSAL: &str = "pick: `flags` is memory that was cast, and has a bool of 255 in element 0";

#[test]
fn bytes_that_are_cast_to_bools_are_checked() {
    each(|device| {
        let mut bytes = device.upload(&[255u8, 1])?;
        let mut counts = device.zeros(2)?;
        let mut pick = |flags: &hrx::DeviceSlice<bool>| {
            Pick {
                flags,
                counts: &mut counts,
            }
            .launch(device)
        };
        assert!(message(pick(&bytes.cast()?)).starts_with(REFUSAL));
        pick(&bytes.slice(1..).cast()?)?;

        let mut copied = device.zeros::<bool>(2)?;
        device.default_stream().copy(&mut copied, &*bytes.cast()?)?;
        assert!(message(pick(&copied)).starts_with(REFUSAL));

        PickAndClear {
            flags: &mut bytes.cast_mut()?,
            counts: &mut counts,
        }
        .launch(device)?;
        assert_eq!(
            (bytes.to_vec()?, counts.to_vec()?),
            (vec![0, 1], vec![0, 2])
        );
        Ok(())
    });
}

#[test]
fn a_bool_within_a_struct_or_an_enum_is_checked() {
    each(|device| {
        let mut counts = device.zeros(2)?;
        let cells = device.upload(&[200u8, 0, 200, 1])?.into_cast()?;
        Weigh {
            cells: &cells,
            counts: &mut counts,
        }
        .launch(device)?;
        assert_eq!(counts.to_vec()?, [0, 200]);
        let cells = device.upload(&[0u8, 0, 1, 2])?.into_cast()?;
        let error = message(
            Weigh {
                cells: &cells,
                counts: &mut counts,
            }
            .launch(device),
        );
        assert!(error.contains("a bool of 2 in element 1"), "{error}");
        Ok(())
    });
}

#[test]
fn bools_that_a_kernel_wrote_through_a_cast_are_checked_in_graphs_too() {
    each(|device| {
        let mut flags = device.upload(&[true])?;
        let mut counts = device.zeros(2)?;
        let graph = device.record(|on| {
            Pick {
                flags: &flags,
                counts: &mut counts,
            }
            .launch(on)
        })?;
        graph.replay(device)?;
        Spoil {
            bytes: &mut flags.cast_mut()?,
        }
        .launch(&device.stream()?)?;
        assert!(message(graph.replay(device)).starts_with(REFUSAL));
        assert!(
            message(
                Pick {
                    flags: &flags,
                    counts: &mut counts
                }
                .launch(device)
            )
            .starts_with(REFUSAL)
        );
        assert_eq!(counts.to_vec()?, [0, 1]);

        let recording = device.record(|on| {
            Spoil {
                bytes: &mut flags.cast_mut()?,
            }
            .launch(on)?;
            Pick {
                flags: &flags,
                counts: &mut counts,
            }
            .launch(on)
        });
        assert!(message(recording).contains("an earlier step of the graph writes as another type"));
        Ok(())
    });
}
