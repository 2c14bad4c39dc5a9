//! Views, workgroup storage and atomics.

use hrx::prelude::*;

use crate::harness::{assert_rows, device, rows, words};

kernel! {
    #![header("tests/dialect/rows.h")]
    #include <loomcxx/atomic.h>
    #include <loomcxx/kernel.h>
    #include <loomcxx/vector.h>

    using namespace loom::atomic;
    using loom::kernel::workitem::id;
    using loom::type::dynamic;
    namespace layout = loom::encoding::layout;
    namespace atomics = loom::view::atomic;
    using Four = unsigned __attribute__((ext_vector_type(4)));

    ROWS(views, 32) {
        unsigned i = id.x, height = 4, y = i / 8, x = i % 8;
        auto source = loom::buffer::view<dynamic, 8>(in, {height}, layout::dense<2>());
        auto transposed = loom::buffer::view<8, 4>(in, {}, layout::strided(1u, 8u));
        auto rows = loom::buffer::view<32, 4, 16>(out, {}, layout::dense<3>());
        auto tail = loom::view::subview(source, {1, 0}, {height - 1});
        auto corner = loom::view::subview<2, 2>(transposed, {5, 1}, {});
        loom::view::store(loom::view::load(transposed, x, y), rows, i, 0, 0);
        loom::view::store(loom::view::load(tail, y % 3, x), rows, i, 0, 1);
        loom::view::store(loom::view::load(corner, i % 2, 1), rows, i, 0, 2);
    #ifdef __HRX_LOOM__
        // The supported revision has no `dim`.
        loom::view::store(height - 1, rows, i, 0, 3);
    #else
        loom::view::store(loom::index::cast<unsigned>(loom::view::dim<0>(tail)), rows, i, 0, 3);
    #endif
        loom::vector::store(loom::vector::load<Four>(source, {y, 3}), rows, {i, 0, 4});
        // The lanes that are masked off would lie past the end.
        loom::vector::store(loom::vector::load_mask(source, {3, 6}, Four{1, 1, 0, 0}, Four{9, 9, 9, 9}), rows, {i, 0, 8});
        loom::vector::store_compress(Four{1, 2, 3, 4}, rows, {i, 0, 12}, Four{0, 1, 0, 1});
    }

    ROWS(storage, 64) {
        [[loom::workgroup]] unsigned declared[64];
        auto* first = loom::buffer::alloca<unsigned, loom::memory_space::workgroup, 64>(64);
        auto* second = loom::buffer::alloca<unsigned, loom::memory_space::workgroup, 64>(64);
        unsigned i = id.x;
        declared[i] = in[i], first[i] = ~in[i], second[i] = i;
        loom::kernel::barrier<loom::memory_space::workgroup, scope::workgroup, ordering::acq_rel>();
        out[64 * i] = declared[63 - i], out[64 * i + 1] = first[63 - i], out[64 * i + 2] = second[63 - i];
    }

    [[loom::kernel, loom::workgroup_size(32, 1, 1), loom::workgroup_count(4, 1, 1)]]
    void updates(loom::type::buffer<unsigned> cells, int* least, float* reals, unsigned* tickets) {
        auto view = loom::buffer::view<2, 3>(cells, {}, layout::dense<2>());
        unsigned i = loom::kernel::workgroup::id.x * 32u + id.x;
        tickets[atomics::rmw<kind::addi, ordering::acq_rel, scope::device>(1u, view, 0, 0)] = i;
        atomics::reduce<kind::subi, ordering::relaxed, scope::device>(i, view, 0, 1);
        atomics::reduce<kind::ori, ordering::release, scope::system>(1u << i % 20, view, 0, 2);
        atomics::reduce<kind::maxui, ordering::seq_cst, scope::device>(i, view, 1, 0);
        if (atomics::cmpxchg<ordering::acq_rel, ordering::acquire, scope::device>(0u, 5u, view, 1, 1) == 0) {
            atomics::store<ordering::release, scope::device>(atomics::load<ordering::acquire, scope::device>(view, 1, 1) + 1, view, 1, 2);
        }
        atomics::reduce<kind::minsi, ordering::relaxed, scope::device>(50 - int(i), least);
        atomics::reduce<kind::addf, ordering::relaxed, scope::device>(0.5f, reals);
        atomics::reduce<kind::maxnumf, ordering::relaxed, scope::device>(float(i), reals + 1);
    }
}

#[test]
fn views_address_by_their_shape_and_layout() {
    let input = words(32);
    assert_rows(&rows!(device(), Views, &input), 32, |i| {
        let scalars = [input[i], input[8 + i % 24], input[21 + i % 2], 3];
        [
            &scalars,
            &input[i / 8 * 8 + 3..][..4],
            &input[30..],
            &[9, 9, 2, 4, 0],
        ]
        .concat()
    });
}

#[test]
fn each_allocation_of_workgroup_storage_is_its_own() {
    let input = words(64);
    assert_rows(&rows!(device(), Storage, &input), 64, |i| {
        vec![input[63 - i], !input[63 - i], 63 - i as u32]
    });
}

#[test]
fn no_atomic_update_is_lost() {
    let device = device();
    let [mut cells, mut tickets] = [6, 128].map(|length| device.zeros::<u32>(length).unwrap());
    let mut least = device.zeros::<i32>(1).unwrap();
    let mut reals = device.zeros::<f32>(2).unwrap();
    let kernel = Updates {
        cells: &mut cells,
        least: &mut least,
        reals: &mut reals,
        tickets: &mut tickets,
    };
    // SAFETY: the buffers are as long as the kernel takes them to be.
    unsafe { kernel.launch(&device).unwrap() };
    assert_eq!(
        cells.to_vec().unwrap(),
        [128, 8128u32.wrapping_neg(), 0xf_ffff, 127, 5, 6]
    );
    assert_eq!(
        (least.to_vec().unwrap(), reals.to_vec().unwrap()),
        (vec![-77], vec![64.0, 127.0])
    );
    let mut tickets = tickets.to_vec().unwrap();
    tickets.sort_unstable();
    assert_eq!(tickets, (0..128).collect::<Vec<_>>());
}
