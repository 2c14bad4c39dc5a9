// Votes and shuffles. Masks have 64 bits on every target, as in HIP.
#pragma once

#include <hrx/lanes.h>

__HRX_INLINE unsigned __lane_id() { return __hrx::lane(); }
__HRX_INLINE unsigned long long __activemask() { return __hrx::arrived_lanes(); }
__HRX_INLINE unsigned long long __lanemask_lt() { return (1ull << __hrx::lane()) - 1; }
__HRX_INLINE unsigned long long __lanemask_eq() { return 1ull << __hrx::lane(); }
__HRX_INLINE unsigned long long __lanemask_gt() { return __hrx::whole_wave & ~1ull << __hrx::lane(); }

__HRX_INLINE unsigned long long __ballot_sync(unsigned long long lanes, int vote) { return __hrx::ballot(lanes, vote) & lanes; }
__HRX_INLINE int __any_sync(unsigned long long lanes, int vote) { return __ballot_sync(lanes, vote) != 0; }
__HRX_INLINE int __all_sync(unsigned long long lanes, int vote) { return __ballot_sync(lanes, !vote) == 0; }
__HRX_INLINE unsigned long long __ballot(int vote) { return __hrx::ballot(__hrx::active_lanes(), vote); }
__HRX_INLINE unsigned long long __ballot64(int vote) { return __ballot(vote); }
__HRX_INLINE int __any(int vote) { return __ballot(vote) != 0; }
__HRX_INLINE int __all(int vote) { return __ballot(!vote) == 0; }

// As in HIP, a lane that is not read may pass a variable that it never set.
#define __HRX_UNSET __attribute__((maybe_undef))
#define __HRX_SHUFFLE(name, source)                                                                              \
    template <class T> __HRX_INLINE T name##_sync(unsigned long long lanes, __HRX_UNSET T value, unsigned operand, int width = __hrx::wave_size) { \
        return __hrx::shuffle(lanes, value, __hrx::source(operand, width));                                      \
    }                                                                                                            \
    template <class T> __HRX_INLINE T name(__HRX_UNSET T value, unsigned operand, int width = __hrx::wave_size) { \
        return name##_sync(__hrx::active_lanes(), value, operand, width);                                        \
    }
__HRX_SHUFFLE(__shfl, lane_at)
__HRX_SHUFFLE(__shfl_up, lane_below)
__HRX_SHUFFLE(__shfl_down, lane_above)
__HRX_SHUFFLE(__shfl_xor, lane_across)
#undef __HRX_SHUFFLE

template <class T, class Combine> __HRX_INLINE T __hrx_reduce(unsigned long long lanes, T value, Combine combine) {
    if (lanes &= __hrx::whole_wave; lanes == __hrx::whole_wave) {
#pragma unroll
        for (unsigned bit = 1; bit < __hrx::wave_size; bit *= 2) value = combine(value, __shfl_xor_sync(lanes, value, bit));
        return value;
    }
    T total = __hrx::shuffle(lanes, value, __builtin_ctzll(lanes));
    for (auto left = lanes; left &= left - 1;) total = combine(total, __hrx::shuffle(lanes, value, __builtin_ctzll(left)));
    return total;
}
#define __HRX_REDUCE(name, ...)                                                                    \
    template <class T> __HRX_INLINE T __reduce_##name##_sync(unsigned long long lanes, T value) {  \
        return __hrx_reduce(lanes, value, [](T a, T b) __HRX_LAMBDA { return T(__VA_ARGS__); });   \
    }
__HRX_REDUCE(add, a + b) __HRX_REDUCE(min, b < a ? b : a) __HRX_REDUCE(max, a < b ? b : a)
__HRX_REDUCE(and, a & b) __HRX_REDUCE(or, a | b) __HRX_REDUCE(xor, a ^ b)
#undef __HRX_REDUCE

// The lanes whose value has the same bits.
template <class T> __HRX_INLINE unsigned long long __match_any_sync(unsigned long long lanes, T value) {
    unsigned long long matching = 0;
    for (unsigned long long left = __ballot_sync(lanes, true); left;) {
        bool equal = true;
        __hrx::by_words(value, [&](unsigned word) __HRX_LAMBDA {
            equal &= word == __hrx::read_lane(lanes, word, __builtin_ctzll(left));
            return word;
        });
        unsigned long long found = __ballot_sync(lanes, equal);
        matching = equal ? found : matching;
        left &= ~found;
    }
    return matching;
}
template <class T> __HRX_INLINE unsigned long long __match_any(T value) { return __match_any_sync(__hrx::active_lanes(), value); }
