//! Vector operations. Some came to Loom after the revision of libloomc that hrx drives.

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![rocm(false)]
    #![compiler("clang"), header("tests/dialect/rows.h")]
    #include <loomcxx/math.h>
    #include <loomcxx/numeric.h>
    #include <loomcxx/vector.h>
    #include <stdfloat>

    using loom::kernel::workitem::id;
    namespace scalar = loom::scalar;
    namespace vector = loom::vector;
    using Bytes = unsigned char __attribute__((ext_vector_type(4)));
    using Codes = signed char __attribute__((ext_vector_type(4)));
    using One = int __attribute__((ext_vector_type(1)));
    using Ints = int __attribute__((ext_vector_type(4)));
    using Two = float __attribute__((ext_vector_type(2)));
    using Floats = float __attribute__((ext_vector_type(4)));
    using Halves = std::bfloat16_t __attribute__((ext_vector_type(4)));

    ROWS(vectors, 128) {
        unsigned v = in[id.x], *row = out + 64 * id.x;
        auto bytes = vector::bitcast<Bytes>(One{int(v)});
        auto codes = vector::bitcast<Codes>(bytes);
        auto floats = loom::convert<Floats>(codes);
        auto pairs = vector::dot2f(loom::convert<Halves>(codes), loom::convert<Halves>(codes), Two{1, 2});
        auto steps = vector::iota<Ints>(-20, 20);
        row[0] = scalar::ctlzi(bytes[0]) | scalar::cttzi(codes[1]) << 8 | scalar::ctpopi(short(v)) << 16;
        row[1] = vector::dot4i(bytes, codes, One{5})[0];
        row[2] = int(vector::dotf(floats, Floats{1, 2, 3, 4}, 0.0f));
        row[3] = pairs[0], row[4] = pairs[1];
        row[5] = vector::reduce::addi(bytes, (unsigned char)1);
        row[6] = vector::reduce::maxsi(vector::minsi(loom::convert<Ints>(codes), steps), -100);
        row[7] = vector::reduce::addf(vector::absf(floats), 0.0f);
        auto low = vector::slice<Two>(floats, 0), high = vector::slice<Two>(floats, 2);
        row[8] = int(vector::extract<float, 1>(vector::interleave<0, Floats>(low, high)));
        row[9] = int(vector::concat<0, Floats>(high, low)[3]);
        using Mask = bool __attribute__((ext_vector_type(4)));
        row[10] = vector::reduce::addi(vector::select(vector::cmpf::olt<Mask>(floats, Floats{}), steps, Ints{}), 0);
        row[11] = loom::view::dim<1>(loom::buffer::view<2, loom::type::dynamic>(in, {v % 64}));
    }
}

#[test]
fn vector_operations_agree_with_rust() {
    let input = words(128);
    assert_rows(&rows!(device(), Vectors, &input), 128, |i| {
        let bytes = input[i].to_le_bytes();
        let steps = [-20, 0, 20, 40];
        let codes = bytes.map(|byte| i32::from(byte as i8));
        let total = |term: &dyn Fn(usize) -> i32| (0..4).map(term).sum::<i32>();
        let row = [
            (bytes[0].leading_zeros()
                | bytes[1].trailing_zeros() << 8
                | (input[i] as u16).count_ones() << 16) as i32,
            5 + total(&|k| i32::from(bytes[k]) * codes[k]),
            total(&|k| codes[k] * (k as i32 + 1)),
            1 + codes[0].pow(2) + codes[1].pow(2),
            2 + codes[2].pow(2) + codes[3].pow(2),
            (1 + total(&|k| codes[k])) & 255,
            (0..4).map(|k| codes[k].min(steps[k])).fold(-100, i32::max),
            total(&|k| codes[k].abs()),
            codes[2],
            codes[1],
            total(&|k| if codes[k] < 0 { steps[k] } else { 0 }),
            (input[i] % 64) as i32,
        ];
        row.map(i32::cast_unsigned).into()
    });
}
