//! Configs, inlining, unrolling, and a file's own checks.

use hrx::Kernel;
use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![rocm(false)]
    #![config("tuning.factor" = 3, "tuning.scale" = 0.5)]
    #include <loomcxx/check.h>
    #include <loomcxx/kernel.h>
    #include <loomcxx/predicate.h>

    [[loom::config("tuning.factor"), loom::where(loom::predicate::range(1u, 4u))]] extern const unsigned factor;
    [[loom::config("tuning.scale")]] extern const float scale;
    [[loom::config("tuning.depth")]] const unsigned depth = 2;

    LOOM_DEVICE [[loom::inline]] static unsigned sum(const unsigned* in, unsigned count, unsigned unroll) {
        unsigned total = 0;
        [[loom::unroll(unroll), loom::pipeline(depth), loom::schedule("linear")]]
        for (unsigned i = 0; i < count; ++i) total += in[i];
        [[loom::unroll(factor)]]
        for (unsigned i = 0; i < count; ++i) total ^= in[i];
        [[loom::unroll]]
        for (unsigned i = 0; i < factor; ++i) total += i;
        return total;
    }

    LOOM_KERNEL [[loom::symbol("tuned_sums"), loom::fastmath, loom::workgroup_size(32, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void tuned([[loom::noalias, loom::assume_aligned(64)]] const unsigned* in, [[loom::noalias]] unsigned* out) {
        unsigned i = loom::kernel::workitem::id.x;
        loom::assume(loom::predicate::lt(i, 32u));
        out[64 * i] = sum(in, i, 2);
        [[loom::fastmath("contract", "nnan")]] out[64 * i + 1] = unsigned(scale * float(i * factor * depth));
    }

    LOOM_CHECK_CASE(tuned_runs) {
        const auto out = loom::check::fill<2048, unsigned>(0u);
        loom::check::launch<tuned>(loom::check::iota<32, unsigned>(0u, 1u), out);
        loom::check::expect_bitwise(loom::check::slice<1>(out, 0), loom::check::fill<1, unsigned>(3u));
    }
    LOOM_CHECK_BENCHMARK(tuned_speed, tuned_runs);
}

#[test]
fn configs_have_their_values_and_schedules_change_no_result() {
    let input = words(32);
    assert_rows(&rows!(device(), Tuned, &input), 32, |i| {
        let total = input[..i].iter().fold(0, |sum, v| v.wrapping_add(sum));
        vec![
            input[..i]
                .iter()
                .fold(total, |total, v| total ^ v)
                .wrapping_add(3),
            3 * i as u32,
        ]
    });
    assert_eq!(Tuned::contract().symbol, "tuned_sums");
}
