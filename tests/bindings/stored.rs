//! Members that Rust cannot lay out as C++ does: those of unions, bit-fields, and misaligned vectors.

use hrx::prelude::*;
use hrx::{Align16, f16};

use crate::{device, single};

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    enum Kind : unsigned char { plain, scaled = 2 };
    union Scale { _Float16 value; unsigned short bits; unsigned char bytes[2]; };
    struct Block { Scale scale; int low : 5; unsigned high : 13; bool on : 1; Kind kind : 2; unsigned long wide : 40; };
    struct __attribute__((packed)) Vertex { char tag; float4 position; };

    __global__ void step(Block* block, Vertex* vertex) {
        block->scale.value *= 2;
        block->low -= 1, block->high += 1, block->on = !block->on, block->wide <<= 1;
        block->kind = block->kind == scaled ? plain : scaled;
        vertex->position.w += vertex->tag;
    }
}

#[test]
fn rust_and_the_kernel_agree_on_each_bit() -> hrx::Result<()> {
    let mut block = Block::default();
    block.scale.set_value(f16::ONE);
    block.set_low(-7);
    block.set_high(0xffff_1ffe);
    block.set_wide(0x55_0000_0001);
    let vertex = Vertex {
        tag: 3,
        position: Align16([1.0, 2.0, 3.0, 4.0]),
    };

    let device = device();
    let mut block = device.upload(&[block])?;
    let mut vertex = device.upload(&[vertex])?;
    // SAFETY: the kernel uses one element of each.
    unsafe {
        Step {
            block: &mut block,
            vertex: &mut vertex,
        }
        .launch_with(&device, single())?;
    }

    let block = block.to_vec()?[0];
    assert_eq!(
        (block.scale.bits(), block.scale.bytes()),
        (0x4000, [0, 0x40])
    );
    assert_eq!((block.low(), block.high(), block.on()), (-8, 0x1fff, true));
    assert_eq!((block.kind(), block.wide()), (Kind::scaled, 0xaa_0000_0002));
    assert_eq!({ vertex.to_vec()?[0].position }.0, [1.0, 2.0, 3.0, 7.0]);
    Ok(())
}
