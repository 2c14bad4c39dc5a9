//! The feature `bytemuck`.

use std::marker::PhantomData;

use hrx::{Align4, Align16, Align32, bf16, f16};
use hrx_contract::pod::bytemuck::{self, Pod};

macro_rules! structs {
    ($($name:ident($($field:ty),*);)*) => {$(
        #[derive(Clone, Copy, hrx::Element)]
        #[repr(C)]
        struct $name($($field),*);
        hrx::__private::pod!($name, $($field),*);
    )*};
}

structs! {
    Block(f16, bf16, [u8; 36]);
    Nested(Align16<[f32; 4]>, Block, u64);
    Padded(u8, u32);
    Flagged(u8, bool);
    HoldsPadded(Padded, u32);
}

/// The inherent constant hides the trait's, where it exists.
struct Probe<T>(PhantomData<T>);

trait Otherwise {
    const IS_POD: bool = false;
}

impl<T> Otherwise for Probe<T> {}

impl<T: Pod> Probe<T> {
    const IS_POD: bool = true;
}

#[test]
fn only_types_with_no_padding_and_no_bool_are_pod() {
    let pod = [
        Probe::<Nested>::IS_POD,
        Probe::<Align4<[f16; 2]>>::IS_POD,
        Probe::<Align32<[f64; 8]>>::IS_POD,
    ];
    let others = [
        Probe::<Padded>::IS_POD,
        Probe::<Flagged>::IS_POD,
        Probe::<HoldsPadded>::IS_POD,
        Probe::<Align16<[f32; 3]>>::IS_POD,
        Probe::<Align16<[f32; 2]>>::IS_POD,
        Probe::<Align4<[bool; 4]>>::IS_POD,
    ];
    assert_eq!(pod, [true; 3]);
    assert_eq!(others, [false; 6]);
    let block = Block(f16::ONE, bf16::ONE, [7; 36]);
    assert_eq!(bytemuck::bytes_of(&block)[..5], [0, 0x3c, 0x80, 0x3f, 7]);
}
