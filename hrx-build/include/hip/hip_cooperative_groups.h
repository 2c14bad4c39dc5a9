// Cooperative groups: the grid, a workgroup, tiles of at most a wave, and the lanes that are active.
#pragma once

#include <hip/hip_runtime.h>

namespace cooperative_groups {

// Any of the groups, where its kind is known only at run time.
struct thread_group {
    // The size of a tile, or 0 for the workgroup.
    unsigned __tile;

    __HRX_INLINE unsigned size() const { return __tile ? __tile : __hrx::flat_size(); }
    __HRX_INLINE unsigned num_threads() const { return size(); }
    __HRX_INLINE unsigned thread_rank() const { return __hrx::flat_item() & (__tile - 1); }
    __HRX_INLINE void sync() const { __tile ? __syncwarp(__lanes()) : __syncthreads(); }

    __HRX_INLINE unsigned __first_lane() const { return __hrx::lane() & -__tile; }
    __HRX_INLINE unsigned long long __lanes() const { return ~0ull >> (64 - __tile) << __first_lane(); }
};

struct thread_block : thread_group {
    __HRX_INLINE dim3 group_index() const { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    __HRX_INLINE dim3 thread_index() const { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    __HRX_INLINE dim3 group_dim() const { return {blockDim.x, blockDim.y, blockDim.z}; }
    __HRX_INLINE bool is_valid() const { return true; }
    __HRX_INLINE dim3 dim_threads() const { return group_dim(); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : thread_group {
    static_assert(Size && Size <= __hrx::wave_size && !(Size & (Size - 1)), "a tile is a power of two, and at most a wave");
    thread_group __parent;

    __HRX_INLINE thread_block_tile(thread_group parent) : thread_group{Size}, __parent(parent) {}
    template <class Other> __HRX_INLINE thread_block_tile(thread_block_tile<Size, Other> other) : thread_block_tile(other.__parent) {}

    static __HRX_INLINE constexpr unsigned size() { return Size; }
    static __HRX_INLINE constexpr unsigned num_threads() { return Size; }
    __HRX_INLINE unsigned meta_group_rank() const { return __parent.thread_rank() / Size; }
    __HRX_INLINE unsigned meta_group_size() const { return (__parent.size() + Size - 1) / Size; }

    template <class T> __HRX_INLINE T shfl(__HRX_UNSET T value, unsigned rank) const { return __shfl_sync(__lanes(), value, rank, Size); }
    template <class T> __HRX_INLINE T shfl_up(__HRX_UNSET T value, unsigned by) const { return __shfl_up_sync(__lanes(), value, by, Size); }
    template <class T> __HRX_INLINE T shfl_down(__HRX_UNSET T value, unsigned by) const { return __shfl_down_sync(__lanes(), value, by, Size); }
    template <class T> __HRX_INLINE T shfl_xor(__HRX_UNSET T value, unsigned mask) const { return __shfl_xor_sync(__lanes(), value, mask, Size); }
    __HRX_INLINE unsigned long long ballot(int vote) const { return __ballot_sync(__lanes(), vote) >> __first_lane(); }
    __HRX_INLINE int any(int vote) const { return __any_sync(__lanes(), vote); }
    __HRX_INLINE int all(int vote) const { return __all_sync(__lanes(), vote); }
};

__HRX_INLINE thread_block this_thread_block() { return {{0}}; }
__HRX_INLINE thread_group tiled_partition(thread_group, unsigned size) { return {size}; }
template <unsigned Size> __HRX_INLINE thread_block_tile<Size> tiled_partition(thread_group parent) { return parent; }
__HRX_INLINE void sync(thread_group group) { group.sync(); }

inline __device__ unsigned __arrived_groups, __barriers_passed;

struct grid_group {
    __HRX_INLINE bool is_valid() const { return true; }
    __HRX_INLINE unsigned long long num_blocks() const { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    __HRX_INLINE unsigned long long block_rank() const { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __HRX_INLINE dim3 block_index() const { return blockIdx; }
    __HRX_INLINE dim3 dim_blocks() const { return gridDim; }
    __HRX_INLINE dim3 group_dim() const { return gridDim; }
    __HRX_INLINE unsigned size() const { return num_blocks() * __hrx::flat_size(); }
    __HRX_INLINE unsigned num_threads() const { return size(); }
    __HRX_INLINE unsigned thread_rank() const { return block_rank() * __hrx::flat_size() + __hrx::flat_item(); }

    // Every workgroup must be running, which `Grid::cooperative` sees to. The last to arrive lets the others go.
    __HRX_INLINE void sync() const {
        constexpr int scope = __MEMORY_SCOPE_DEVICE;
        __threadfence();
        __syncthreads();
        if (__hrx::flat_item() == 0) {
            unsigned passed = __scoped_atomic_load_n(&__barriers_passed, __ATOMIC_RELAXED, scope);
            __threadfence();
            if (atomicAdd(&__arrived_groups, 1) == num_blocks() - 1) {
                atomicExch(&__arrived_groups, 0);
                __threadfence();
                atomicAdd(&__barriers_passed, 1);
            }
            while (__scoped_atomic_load_n(&__barriers_passed, __ATOMIC_RELAXED, scope) == passed) __hrx::pause();
            __threadfence();
        }
        __syncthreads();
        __threadfence();
    }
};

__HRX_INLINE grid_group this_grid() { return {}; }
__HRX_INLINE void sync(grid_group grid) { grid.sync(); }

struct coalesced_group {
    unsigned long long __lanes;

    __HRX_INLINE unsigned size() const { return __popcll(__lanes); }
    __HRX_INLINE unsigned num_threads() const { return size(); }
    __HRX_INLINE unsigned thread_rank() const { return __popcll(__lanes & __lanemask_lt()); }
    __HRX_INLINE void sync() const { __syncwarp(__lanes); }
    __HRX_INLINE int any(int vote) const { return __any_sync(__lanes, vote); }
    __HRX_INLINE int all(int vote) const { return __all_sync(__lanes, vote); }

    template <class T> __HRX_INLINE T shfl(__HRX_UNSET T value, unsigned rank) const {
        unsigned long long later = __lanes;
        for (rank %= size(); rank; --rank) later &= later - 1;
        return __hrx::shuffle(__lanes, value, __builtin_ctzll(later));
    }
    template <class T> __HRX_INLINE T shfl_up(T value, unsigned by) const { return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0)); }
    template <class T> __HRX_INLINE T shfl_down(T value, unsigned by) const { return shfl(value, thread_rank() + (by < size() - thread_rank() ? by : 0)); }
};

__HRX_INLINE coalesced_group coalesced_threads() { return {__activemask()}; }
__HRX_INLINE void sync(coalesced_group group) { group.sync(); }

template <class Group> __HRX_INLINE unsigned group_size(const Group& group) { return group.size(); }
template <class Group> __HRX_INLINE unsigned thread_rank(const Group& group) { return group.thread_rank(); }

#define __HRX_OPERATION(name, ...) \
    template <class T> struct name { __HRX_INLINE T operator()(T a, T b) const { return __VA_ARGS__; } };
__HRX_OPERATION(plus, a + b) __HRX_OPERATION(less, b < a ? b : a) __HRX_OPERATION(greater, a < b ? b : a)
__HRX_OPERATION(bit_and, a & b) __HRX_OPERATION(bit_or, a | b) __HRX_OPERATION(bit_xor, a ^ b)
#undef __HRX_OPERATION

template <class Tile, class T, class Combine> __HRX_INLINE T reduce(const Tile& tile, T value, Combine combine) {
#pragma unroll
    for (unsigned bit = Tile::size() / 2; bit; bit /= 2) value = combine(value, tile.shfl_xor(value, bit));
    return value;
}

template <class Tile, class T, class Combine = plus<T>> __HRX_INLINE T inclusive_scan(const Tile& tile, T value, Combine combine = {}) {
#pragma unroll
    for (unsigned by = 1; by < Tile::size(); by *= 2) {
        T below = tile.shfl_up(value, by);
        if (tile.thread_rank() >= by) value = combine(below, value);
    }
    return value;
}

template <class Tile, class T, class Combine = plus<T>> __HRX_INLINE T exclusive_scan(const Tile& tile, T value, Combine combine = {}) {
    T below = tile.shfl_up(inclusive_scan(tile, value, combine), 1);
    return tile.thread_rank() ? below : T();
}

}  // namespace cooperative_groups
