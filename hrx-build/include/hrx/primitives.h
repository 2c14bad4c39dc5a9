// All that differs between AMDGCN and NVPTX, between generations, and between waves of 32 and 64 lanes.
// No other header tests the target.
#pragma once

namespace __hrx {

using u32 = unsigned;
using u64 = unsigned long long;

constexpr u32 wave_size = __HRX_WAVEFRONT_SIZE__;
constexpr u64 whole_wave = ~0ull >> (64 - wave_size);

#ifdef __AMDGCN__

#define __HIPCC__ 1
#define __HIP_PLATFORM_AMD__ 1
#define __AMDGCN_WAVEFRONT_SIZE __HRX_WAVEFRONT_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ __HRX_WAVEFRONT_SIZE__
#define __HRX_MOST_ITEMS(n) __attribute__((__amdgpu_flat_work_group_size__(1, n)))
#define __HRX_WORKGROUP(x, y, z) __attribute__((__amdgpu_flat_work_group_size__(x * y * z, x * y * z)))
#define __HRX_WAVES(...) __attribute__((__amdgpu_waves_per_eu__(__VA_ARGS__)))

#define __HRX_ITEM_ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define __HRX_GROUP_ID(axis) __builtin_amdgcn_workgroup_id_##axis()
#define __HRX_GROUP_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#if __HRX_CODE_OBJECT_VERSION__ == 4
#define __HRX_GROUP_COUNT(axis) (__builtin_amdgcn_grid_size_##axis() / __HRX_GROUP_SIZE(axis))
#else
// The hidden arguments start with the three counts.
struct hidden_counts { u32 x, y, z; };
#define __HRX_GROUP_COUNT(axis) ((const __attribute__((address_space(4))) ::__hrx::hidden_counts*)__builtin_amdgcn_implicitarg_ptr())->axis
#endif

// The builtin takes only literals.
#define __HRX_FENCE(order)                                                                  \
    if constexpr (Order != order) {}                                                        \
    else if constexpr (Scope == __MEMORY_SCOPE_SYSTEM) __builtin_amdgcn_fence(order, "");   \
    else if constexpr (Scope == __MEMORY_SCOPE_DEVICE) __builtin_amdgcn_fence(order, "agent"); \
    else if constexpr (Scope == __MEMORY_SCOPE_WRKGRP) __builtin_amdgcn_fence(order, "workgroup"); \
    else __builtin_amdgcn_fence(order, "wavefront")
template <int Order, int Scope> __HRX_INLINE void fence() {
    __HRX_FENCE(__ATOMIC_ACQUIRE);
    __HRX_FENCE(__ATOMIC_RELEASE);
    __HRX_FENCE(__ATOMIC_ACQ_REL);
    __HRX_FENCE(__ATOMIC_SEQ_CST);
}
#undef __HRX_FENCE

__HRX_INLINE void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// A wave runs in step, so the functions that take the lanes to wait for have no use for them.
__HRX_INLINE void wave_barrier(u64) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#if __HRX_WAVEFRONT_SIZE__ == 32
__HRX_INLINE u32 lane() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }
__HRX_INLINE u64 ballot(u64, bool vote) { return __builtin_amdgcn_ballot_w32(vote); }
#else
__HRX_INLINE u32 lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
__HRX_INLINE u64 ballot(u64, bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
#endif
__HRX_INLINE u64 active_lanes() { return ballot(0, true); }
__HRX_INLINE u64 arrived_lanes() { return active_lanes(); }

// `word` as lane `source` has it.
__HRX_INLINE u32 read_lane(u64, u32 word, u32 source) {
    u32 found = __builtin_amdgcn_ds_bpermute(source << 2, word);
#if __HRX_WAVEFRONT_SIZE__ == 64 && (defined(__GFX10__) || defined(__GFX11__))
    // Here the permute stays within each half of the wave.
    bool crosses = (source ^ lane()) & 32;
    u64 waiting = ballot(0, crosses);
#ifdef __GFX11__
    if (waiting && active_lanes() == whole_wave) {
        u32 across = __builtin_amdgcn_ds_bpermute(source << 2, __builtin_amdgcn_permlane64(word));
        return crosses ? across : found;
    }
#endif
    for (; waiting; waiting &= waiting - 1) {
        u32 wanted = __builtin_amdgcn_readlane(source, __builtin_ctzll(waiting));
        u32 across = __builtin_amdgcn_readlane(word, wanted & 63);
        found = source == wanted ? across : found;
    }
#endif
    return found;
}
__HRX_INLINE u32 read_first_lane(u32 word) { return __builtin_amdgcn_readfirstlane(word); }

// `word` as the lane has it whose number differs in `Bit`. The whole wave is active.
template <u32 Bit> __HRX_INLINE u32 read_opposite(u32 word) {
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
    constexpr u32 row_xmask = 0x160;
    if constexpr (Bit < 16) return __builtin_amdgcn_update_dpp(0u, word, row_xmask | Bit, 15, 15, true);
    if constexpr (Bit == 16) return __builtin_amdgcn_permlanex16(word, word, 0x76543210, 0xfedcba98, false, false);
#endif
    return read_lane(whole_wave, word, lane() ^ Bit);
}

// The hardware's approximations, good to about one ULP for normal arguments and results.
__HRX_INLINE float native_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
__HRX_INLINE float native_log2(float x) { return __builtin_amdgcn_logf(x); }
__HRX_INLINE float native_reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }
__HRX_INLINE float native_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
__HRX_INLINE float native_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
__HRX_INLINE float native_sin(float x) { return __builtin_amdgcn_sinf(__builtin_amdgcn_fractf(x * 0.15915494f)); }
__HRX_INLINE float native_cos(float x) { return __builtin_amdgcn_cosf(__builtin_amdgcn_fractf(x * 0.15915494f)); }

__HRX_INLINE void pause() { __builtin_amdgcn_s_sleep(1); }
__HRX_INLINE u64 cycles() { return __builtin_readcyclecounter(); }
__HRX_INLINE u64 ticks() { return __builtin_readsteadycounter(); }

// The subnormal results of a scaling round once.
__HRX_INLINE float scale(float x, int exponent) { return __builtin_amdgcn_ldexpf(x, exponent); }
__HRX_INLINE double scale(double x, int exponent) { return __builtin_amdgcn_ldexp(x, exponent); }

// The runtime waits for each launch of a module that prints, so an assertion only traps. Each keeps its own line,
// and its text in the debugging tables, which can hold no `$`.
#define __HRX_FAIL(condition, file, line, function) \
    ({ [[clang::nomerge]] __builtin_verbose_trap("assert", __builtin_strchr(condition, '$') ? "..." : condition); })

#ifndef __HRX_LINKED__
// HIP's own printing refuses some formats, overruns its heap for others, and skips graphs. So hrx's runtime
// writes the address of a buffer of its own here, before it loads the object. Zero would leave no bytes in the file.
static __device__ volatile u64 own_printf_buffer __asm__("__hrx_printf_buffer") = 1;

// clang's buffered `printf` calls this for room in the runtime's buffer, which starts with the bytes in use
// and the bytes that it has. A message that does not fit is dropped. It is not `inline`, since clang would
// not see the use; where there is none, the optimiser removes it.
extern "C" __device__ __attribute__((always_inline, nodebug)) __attribute__((address_space(1))) char* __printf_alloc(u32 bytes) {
    using Word = __attribute__((address_space(1))) u32;
    auto hidden = (Word* const __attribute__((address_space(4)))*)__builtin_amdgcn_implicitarg_ptr();
    u64 own = own_printf_buffer;
    Word* buffer = own != 1 ? (Word*)own : hidden[__HRX_CODE_OBJECT_VERSION__ == 4 ? 3 : 9];
    if (!buffer) return nullptr;
    u32 used = __scoped_atomic_load_n(buffer, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    do {
        if (8ull + used + bytes > buffer[1]) return nullptr;
    } while (!__scoped_atomic_compare_exchange_n(buffer, &used, used + bytes, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE));
    return (__attribute__((address_space(1))) char*)buffer + 8 + used;
}
#endif

#else

#define __HRX_MOST_ITEMS(n) __attribute__((launch_bounds(n)))
#define __HRX_WORKGROUP(x, y, z) __HRX_MOST_ITEMS(x * y * z)
#define __HRX_WAVES(...)

#define __HRX_ITEM_ID(axis) __nvvm_read_ptx_sreg_tid_##axis()
#define __HRX_GROUP_ID(axis) __nvvm_read_ptx_sreg_ctaid_##axis()
#define __HRX_GROUP_SIZE(axis) __nvvm_read_ptx_sreg_ntid_##axis()
#define __HRX_GROUP_COUNT(axis) __nvvm_read_ptx_sreg_nctaid_##axis()

template <int Order, int Scope> __HRX_INLINE void fence() {
    if constexpr (Order == __ATOMIC_RELAXED) return;
    else if constexpr (Scope == __MEMORY_SCOPE_SYSTEM) __nvvm_membar_sys();
    else if constexpr (Scope == __MEMORY_SCOPE_DEVICE) __nvvm_membar_gl();
    else __nvvm_membar_cta();
}

__HRX_INLINE void barrier() { __syncthreads(); }
__HRX_INLINE void wave_barrier(u64 lanes) { __nvvm_bar_warp_sync(lanes); }

__HRX_INLINE u32 lane() { return __nvvm_read_ptx_sreg_laneid(); }
__HRX_INLINE u64 ballot(u64 lanes, bool vote) { return __nvvm_vote_ballot_sync(lanes, vote); }
// Lanes that parted at a branch need not have met again after it, so this waits for all that have not ended.
__HRX_INLINE u64 active_lanes() { return ballot(whole_wave, true); }
__HRX_INLINE u64 arrived_lanes() { return __nvvm_activemask(); }
__HRX_INLINE u32 read_lane(u64 lanes, u32 word, u32 source) { return __nvvm_shfl_sync_idx_i32(lanes, word, source, 31); }
__HRX_INLINE u32 read_first_lane(u32 word) {
    u64 lanes = active_lanes();
    return read_lane(lanes, word, __builtin_ctz(lanes));
}
template <u32 Bit> __HRX_INLINE u32 read_opposite(u32 word) { return __nvvm_shfl_sync_bfly_i32(whole_wave, word, Bit, 31); }

__HRX_INLINE float native_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
__HRX_INLINE float native_log2(float x) { return __nvvm_lg2_approx_ftz_f(x); }
__HRX_INLINE float native_reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
__HRX_INLINE float native_rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
__HRX_INLINE float native_sqrt(float x) { return __nvvm_sqrt_approx_ftz_f(x); }
__HRX_INLINE float native_sin(float x) { return __nvvm_sin_approx_ftz_f(x); }
__HRX_INLINE float native_cos(float x) { return __nvvm_cos_approx_ftz_f(x); }

__HRX_INLINE void pause() { asm volatile("nanosleep.u32 32;"); }
__HRX_INLINE u64 cycles() { return __nvvm_read_ptx_sreg_clock64(); }
__HRX_INLINE u64 ticks() { return __nvvm_read_ptx_sreg_globaltimer(); }

__HRX_INLINE float scale(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
__HRX_INLINE double scale(double x, int exponent) { return __builtin_ldexp(x, exponent); }

// The driver supplies this, and the `vprintf` that clang turns `printf` into.
extern "C" __host__ __device__ void __assertfail(const char*, const char*, unsigned, const char*, unsigned long);
#define __HRX_FAIL(condition, file, line, function) ::__hrx::__assertfail(condition, file, line, function, 1)

#endif

using half_pair = _Float16 __attribute__((ext_vector_type(2)));
__HRX_INLINE float dot2(half_pair a, half_pair b, float sum) {
#if defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_fdot2(a, b, sum, false);
#else
    return __builtin_fmaf(a.x, b.x, __builtin_fmaf(a.y, b.y, sum));
#endif
}

// `sum` and the products of four pairs of bytes.
template <bool SignedA, bool SignedB> __HRX_INLINE u32 dot4(u32 a, u32 b, u32 sum) {
#if defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_sudot4(SignedA, a, SignedB, b, sum, false);
#else
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
    if (SignedA == SignedB) return SignedA ? __builtin_amdgcn_sdot4(a, b, sum, false) : __builtin_amdgcn_udot4(a, b, sum, false);
#endif
#pragma unroll
    for (int at = 0; at < 32; at += 8) {
        sum += (SignedA ? int((signed char)(a >> at)) : int(a >> at & 255)) * (SignedB ? int((signed char)(b >> at)) : int(b >> at & 255));
    }
    return sum;
#endif
}

}  // namespace __hrx
