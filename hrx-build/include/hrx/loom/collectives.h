// Reductions and scans over the lanes of a wave, and over a workgroup.
#pragma once

#include <hrx/lanes.h>
#include <hrx/loom/kinds.h>

namespace __hrx {

// `Size` lanes that are `Stride` apart. Zeros stand for the whole wave, and for neighbours.
template <u64 Size, u64 Stride> struct cluster {
    static constexpr u32 size = Size ? Size : wave_size, stride = Stride ? Stride : 1;
    static_assert(!(size & (size - 1)) && !(stride & (stride - 1)) && size * stride <= wave_size,
                  "a cluster's size and stride are powers of two, and it lies within a subgroup");
    // The bits of a lane's number that say where it is in its cluster.
    static constexpr u32 place = (size - 1) * stride;
};
using all_lanes = cluster<0, 0>;

// A combination of values, which may be of none.
template <class Kind, class T> struct running {
    T value = kind::seed<Kind, T>();
    bool any = false;
    __HRX_INLINE void add(T next, bool counts = true) {
        if (counts) value = any ? kind::combine<Kind>(value, next) : next, any = true;
    }
};

// Where lanes are missing, a tree has gaps. This reads `lanes` one by one, and combines those that `counts`.
template <class Kind, class Cluster, class T, class Counts> __HRX_INLINE running<Kind, T> one_by_one(u64 lanes, T value, Counts counts) {
    running<Kind, T> total;
    for (u64 left = lanes; left; left &= left - 1) {
        u32 other = __builtin_ctzll(left);
        total.add(shuffle(lanes, value, other), !((other ^ lane()) & ~Cluster::place) && counts(other));
    }
    return total;
}

template <class Kind, u32 Place, class T> __HRX_INLINE T butterfly(T value) {
    if constexpr (Place == 0) {
        return value;
    } else {
        T other = by_words(value, [](u32 word) __HRX_LAMBDA { return read_opposite<Place & -Place>(word); });
        return butterfly<Kind, Place & (Place - 1)>(kind::combine<Kind>(value, other));
    }
}

template <class Kind, class Cluster, class T> __HRX_INLINE T wave_reduce(u64 lanes, T value) {
    if (lanes == whole_wave) return butterfly<Kind, Cluster::place>(value);
    return one_by_one<Kind, Cluster>(lanes, value, [](u32) __HRX_LAMBDA { return true; }).value;
}

template <class Kind, class Cluster, bool Exclusive, bool Reverse, class T> __HRX_INLINE running<Kind, T> wave_scan(u64 lanes, T value) {
    if (lanes != whole_wave) {
        return one_by_one<Kind, Cluster>(lanes, value, [](u32 other) __HRX_LAMBDA { return other == lane() ? !Exclusive : (other > lane()) == Reverse; });
    }
    u32 behind = (Reverse ? ~lane() : lane()) & Cluster::place;
    auto earlier = [&](u32 distance) __HRX_LAMBDA { return shuffle(lanes, value, (Reverse ? lane() + distance : lane() - distance) % wave_size); };
#pragma unroll
    for (u32 distance = Cluster::stride; distance <= Cluster::place; distance *= 2) {
        T other = earlier(distance);
        if (distance <= behind) value = kind::combine<Kind>(other, value);
    }
    running<Kind, T> total;
    total.add(Exclusive ? earlier(Cluster::stride) : value, !Exclusive || behind);
    return total;
}

__HRX_INLINE u32 wave_index() { return flat_item() / wave_size; }
__HRX_INLINE u32 wave_count() { return (flat_size() + wave_size - 1) / wave_size; }
// The lanes of this wave that the workgroup has.
__HRX_INLINE u64 present_lanes() {
    u32 last = flat_size() % wave_size;
    return last && wave_index() == wave_count() - 1 ? (1ull << last) - 1 : whole_wave;
}

// Combines the totals of the waves `from..to`. Each wave passes its own, from the lane that `speaks`.
template <class Kind, class T> __HRX_INLINE running<Kind, T> across_waves(T own, bool speaks, u32 from, u32 to) {
    static __shared__ T totals[1024 / wave_size];
    if (speaks) totals[wave_index()] = own;
    barrier();
    running<Kind, T> total;
    for (u32 wave = from; wave < to; ++wave) total.add(totals[wave]);
    barrier();
    return total;
}

template <class Kind, class T> __HRX_INLINE T group_reduce(T value) {
    return across_waves<Kind>(wave_reduce<Kind, all_lanes>(present_lanes(), value), lane() == 0, 0, wave_count()).value;
}

template <class Kind, bool Exclusive, bool Reverse, class T> __HRX_INLINE T group_scan(T value) {
    u64 lanes = present_lanes();
    running<Kind, T> within = wave_scan<Kind, all_lanes, Exclusive, Reverse>(lanes, value), whole = within;
    whole.add(value, Exclusive);
    bool last = lane() == (Reverse ? 0 : 63 - __builtin_clzll(lanes));
    running<Kind, T> total = across_waves<Kind>(whole.value, last, Reverse ? wave_index() + 1 : 0, Reverse ? wave_count() : wave_index());
    total.add(within.value, within.any);
    return total.value;
}

}  // namespace __hrx
