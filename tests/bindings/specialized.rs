//! Values that are fixed at compile time and chosen at run time.

use hrx::prelude::*;

use crate::{assert_refused, device};

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![specialize(COUNT: u32 = 2 in 1..=64, NEGATE: bool = false, "fill.step": i32 = -1)]
    #![instance(fill = fill<NEGATE>)]
    #include <loomcxx/kernel.h>

    [[loom::config("fill.step")]] extern const int step;
    static_assert(COUNT != 13, "unlucky");

    template <bool Negate> [[loom::kernel, loom::workgroup_size(COUNT, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void fill([[hrx::len(COUNT)]] int* out) {
        int i = loom::kernel::workitem::id.x;
        out[i] = (Negate ? -i : i) * step;
    }
}

fn filled(values: FillValues, len: usize) -> hrx::Result<Vec<i32>> {
    let device = device();
    let mut out = device.zeros(len)?;
    Fill { out: &mut out }.launch_as(values, &device)?;
    out.to_vec()
}

fn counting(count: u32) -> FillValues {
    FillValues {
        count,
        ..FillValues::default()
    }
}

#[test]
fn the_defaults_are_embedded() {
    assert_eq!(
        FillValues::EMBEDDED,
        [FillValues {
            count: 2,
            negate: false,
            fill_step: -1
        }]
    );
    assert_eq!(filled(FillValues::default(), 3).unwrap(), [0, -1, 0]);
}

#[test]
fn a_value_out_of_its_range_is_named() {
    assert_refused(counting(65).build().map(drop), "COUNT must be in 1..=64");
}

#[test]
#[cfg(not(feature = "jit"))]
fn another_build_is_an_error_that_names_its_values() {
    assert_refused(
        counting(3).build().map(drop),
        "fill: there is no build for COUNT = 3, NEGATE = 0, fill.step = -1",
    );
}

#[cfg(feature = "jit")]
mod jit {
    use super::{FillValues, assert_refused, counting, filled};

    #[test]
    fn a_macro_a_template_argument_and_a_config_reach_the_build() {
        let values = FillValues {
            count: 3,
            negate: true,
            fill_step: 5,
        };
        assert_eq!(filled(values, 4).unwrap(), [0, -5, -10, 0]);
    }

    #[test]
    fn the_contract_is_that_of_the_build() {
        assert_refused(filled(counting(8), 7).map(drop), "needs 8");
    }

    #[test]
    fn the_compilers_error_reaches_the_caller() {
        assert_refused(counting(13).build().map(drop), "unlucky");
    }

    #[test]
    fn threads_share_one_build() {
        let threads = [(); 8].map(|()| std::thread::spawn(|| counting(5).build().unwrap()));
        let contracts = threads.map(|thread| thread.join().unwrap());
        assert!(contracts.iter().all(|it| std::ptr::eq(*it, contracts[0])));
    }

    #[test]
    fn a_build_with_other_parameters_is_refused() {
        hrx::prelude::kernel! {
            #![compiler("clang")]
            #![specialize(SIDES: u8 = 2)]
            struct Shape { int sides[SIDES]; };
            [[loom::kernel]] void take(Shape shape) {}
        }
        assert_refused(TakeValues { sides: 3 }.build().map(drop), "parameter types");
    }
}
