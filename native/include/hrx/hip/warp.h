// Votes and shuffles. Masks have 64 bits on every target, as in HIP.
#pragma once

#include <hrx/lanes.h>

__HRX_INLINE unsigned __lane_id() { return __hrx::lane(); }
__HRX_INLINE unsigned long long __activemask() { return __hrx::active_lanes(); }
__HRX_INLINE unsigned long long __lanemask_lt() { return (1ull << __hrx::lane()) - 1; }
__HRX_INLINE unsigned long long __lanemask_eq() { return 1ull << __hrx::lane(); }
__HRX_INLINE unsigned long long __lanemask_gt() { return __hrx::whole_wave & ~1ull << __hrx::lane(); }

__HRX_INLINE unsigned long long __ballot_sync(unsigned long long lanes, int vote) { return __hrx::ballot(lanes, vote) & lanes; }
__HRX_INLINE int __any_sync(unsigned long long lanes, int vote) { return __ballot_sync(lanes, vote) != 0; }
__HRX_INLINE int __all_sync(unsigned long long lanes, int vote) { return __ballot_sync(lanes, !vote) == 0; }
__HRX_INLINE unsigned long long __ballot(int vote) { return __hrx::ballot(__activemask(), vote); }
__HRX_INLINE unsigned long long __ballot64(int vote) { return __ballot(vote); }
__HRX_INLINE int __any(int vote) { return __ballot(vote) != 0; }
__HRX_INLINE int __all(int vote) { return __ballot(!vote) == 0; }

#define __HRX_SHUFFLE(name, source)                                                                              \
    template <class T> __HRX_INLINE T name##_sync(unsigned long long lanes, T value, unsigned operand, int width = __hrx::wave_size) { \
        return __hrx::shuffle(lanes, value, __hrx::source(operand, width));                                      \
    }                                                                                                            \
    template <class T> __HRX_INLINE T name(T value, unsigned operand, int width = __hrx::wave_size) {            \
        return name##_sync(__activemask(), value, operand, width);                                               \
    }
__HRX_SHUFFLE(__shfl, lane_at)
__HRX_SHUFFLE(__shfl_up, lane_below)
__HRX_SHUFFLE(__shfl_down, lane_above)
__HRX_SHUFFLE(__shfl_xor, lane_across)
#undef __HRX_SHUFFLE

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
template <class T> __HRX_INLINE unsigned long long __match_any(T value) { return __match_any_sync(__activemask(), value); }
