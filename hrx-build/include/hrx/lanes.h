// Values of any plain type, exchanged between the lanes of a wave.
#pragma once

namespace __hrx {

template <class T> struct identity { using type = T; };
// A parameter of this type takes no part in deduction, so its argument converts.
template <class T> using same = typename identity<T>::type;

// Applies `exchange` to each word of `value`.
template <class T, class Exchange> __HRX_INLINE T by_words(T value, Exchange exchange) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (u32& word : words) word = exchange(word);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

template <class T> __HRX_INLINE T shuffle(u64 lanes, T value, u32 source) {
    return by_words(value, [=](u32 word) __HRX_LAMBDA { return read_lane(lanes, word, source); });
}

// The lane that each kind of shuffle reads, in sections of `width` lanes. Past its section, a lane reads itself.
__HRX_INLINE u32 lane_at(u32 index, u32 width) { return (lane() & -width) | (index & (width - 1)); }
__HRX_INLINE u32 lane_below(u32 offset, u32 width) { return offset <= (lane() & (width - 1)) ? lane() - offset : lane(); }
__HRX_INLINE u32 lane_above(u32 offset, u32 width) { return offset < width - (lane() & (width - 1)) ? lane() + offset : lane(); }
__HRX_INLINE u32 lane_across(u32 mask, u32 width) { return (lane() ^ mask) <= (lane() | (width - 1)) ? lane() ^ mask : lane(); }

__HRX_INLINE u32 flat_item() { return (__HRX_ITEM_ID(z) * __HRX_GROUP_SIZE(y) + __HRX_ITEM_ID(y)) * __HRX_GROUP_SIZE(x) + __HRX_ITEM_ID(x); }
__HRX_INLINE u32 flat_size() { return u32(__HRX_GROUP_SIZE(x)) * __HRX_GROUP_SIZE(y) * __HRX_GROUP_SIZE(z); }

}  // namespace __hrx
