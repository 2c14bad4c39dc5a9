// The less common functions of `hip_runtime.h`.
#pragma once

__HRX_INLINE unsigned long long __bitextract_u64(unsigned long long word, unsigned offset, unsigned width) {
    return word >> (offset & 63) & ~(~0ull << (width & 63));
}
__HRX_INLINE unsigned long long __bitinsert_u64(unsigned long long word, unsigned long long field, unsigned offset, unsigned width) {
    unsigned long long mask = ~(~0ull << (width & 63)) << (offset & 63);
    return (word & ~mask) | (field << (offset & 63) & mask);
}
__HRX_INLINE unsigned __lastbit_u32_u64(unsigned long long x) { return x ? __builtin_ctzll(x) : -1; }

// The `offset`th set bit of `mask` from `base` on, downwards if that is negative, or -1.
__HRX_INLINE int __fns64(unsigned long long mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : -1;
    int step = offset < 0 ? -1 : 1;
    for (int bit = base; bit >= 0 && bit < 64; bit += step) {
        if (mask >> bit & 1 && (offset -= step) == 0) return bit;
    }
    return -1;
}
__HRX_INLINE int __fns32(unsigned long long mask, unsigned base, int offset) { return __fns64(unsigned(mask), base, offset); }

template <class T> __HRX_INLINE unsigned long long __match_all_sync(unsigned long long lanes, T value, int* all_equal) {
    unsigned long long matching = __match_any_sync(lanes, value);
    *all_equal = matching == __ballot_sync(lanes, true);
    return *all_equal ? matching : 0;
}
template <class T> __HRX_INLINE unsigned long long __match_all(T value, int* all_equal) { return __match_all_sync(__hrx::active_lanes(), value, all_equal); }

template <class T> __HRX_INLINE void atomicAddNoRet(T* address, __hrx::same<T> value) { unsafeAtomicAdd(address, value); }
#define __HRX_ATOMIC(name, plain) template <class T> __HRX_INLINE T name(T* address, __hrx::same<T> value) { return plain(address, value); }
__HRX_ATOMIC(safeAtomicMin, atomicMin) __HRX_ATOMIC(unsafeAtomicMin, atomicMin)
__HRX_ATOMIC(safeAtomicMax, atomicMax) __HRX_ATOMIC(unsafeAtomicMax, atomicMax)
#undef __HRX_ATOMIC

namespace __hrx {
// `sum` and the products of the parts of `a` and `b`, which have `Bits` bits each.
template <int Bits, class Sum> __HRX_INLINE Sum mixed_dot(u32 a, u32 b, Sum sum, bool saturate) {
    if (Bits == 8 && !saturate) return dot4<__is_signed(Sum), __is_signed(Sum)>(a, b, sum);
    long long total = sum;
#pragma unroll
    for (int at = 32 - Bits; at >= 0; at -= Bits) total += (long long)(Sum(a << at) >> (32 - Bits)) * (Sum(b << at) >> (32 - Bits));
    constexpr long long least = std::numeric_limits<Sum>::min(), most = std::numeric_limits<Sum>::max();
    return saturate && total < least ? least : saturate && total > most ? most : total;
}
}  // namespace __hrx

#define __HRX_DOT(Sum, Parts, bits)                                                                                            \
    __HRX_INLINE Sum amd_mixed_dot(Parts a, Parts b, Sum sum, bool saturate) {                                                 \
        return __hrx::mixed_dot<bits>(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), sum, saturate);        \
    }
__HRX_DOT(int, short2, 16) __HRX_DOT(int, char4, 8) __HRX_DOT(int, int, 4)
__HRX_DOT(unsigned, ushort2, 16) __HRX_DOT(unsigned, uchar4, 8) __HRX_DOT(unsigned, unsigned, 4)
#undef __HRX_DOT

__HRX_INLINE float amd_mixed_dot(__hrx::vector<_Float16, 2> a, __hrx::vector<_Float16, 2> b, float sum, bool saturate) {
    sum = __hrx::dot2(a, b, sum);
    return saturate ? __saturatef(sum) : sum;
}

#ifdef __AMDGCN__
__HRX_INLINE unsigned __mbcnt_lo(unsigned mask, unsigned sum) { return __builtin_amdgcn_mbcnt_lo(mask, sum); }
__HRX_INLINE unsigned __mbcnt_hi(unsigned mask, unsigned sum) { return __builtin_amdgcn_mbcnt_hi(mask, sum); }
__HRX_INLINE unsigned __hip_ds_bpermute(int address, unsigned word) { return __builtin_amdgcn_ds_bpermute(address, word); }
__HRX_INLINE unsigned __hip_ds_permute(int address, unsigned word) { return __builtin_amdgcn_ds_permute(address, word); }
__HRX_INLINE float __hip_ds_bpermutef(int address, float x) { return __uint_as_float(__hip_ds_bpermute(address, __float_as_uint(x))); }
__HRX_INLINE float __hip_ds_permutef(int address, float x) { return __uint_as_float(__hip_ds_permute(address, __float_as_uint(x))); }
#define __hip_ds_swizzle(word, pattern) unsigned(__builtin_amdgcn_ds_swizzle(word, pattern))
#define __hip_ds_swizzlef(x, pattern) __uint_as_float(__hip_ds_swizzle(__float_as_uint(x), pattern))
#define __hip_move_dpp(word, control, rows, banks, bound) __builtin_amdgcn_mov_dpp(int(word), control, rows, banks, bound)
#endif
