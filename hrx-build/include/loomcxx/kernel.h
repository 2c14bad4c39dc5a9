// Loom's coordinates, barriers and collectives.
#pragma once

#include <hrx/coordinates.h>
#include <hrx/loom/collectives.h>
#include <loomcxx/atomic.h>
#include <loomcxx/predicate.h>
#include <loomcxx/target.h>

#define LOOM_KERNEL __global__
#define LOOM_DEVICE
#define LOOM_WORKGROUP __shared__
#define LOOM_INLINE __forceinline__
#define LOOM_FORCE_INLINE __forceinline__
// These are errors that name the feature.
#define LOOM_TEMPLATE_DECL(...) [[loom::template_decl]]
#define LOOM_TEMPLATE_DEF(...) [[loom::template_def]]

namespace loom::kernel {

struct uint3 { unsigned x, y, z; };
struct configuration { uint3 workgroup_count, workgroup_size; };

enum class scan_mode : unsigned char { inclusive, exclusive };
enum class scan_direction : unsigned char { forward, reverse };
// Under clang both round each step in the source's format.
enum class collective_math : unsigned char { native, preserve };

namespace workitem {
static constexpr __hrx::item_id id;
}

namespace workgroup {
static constexpr __hrx::group_id id;
static constexpr __hrx::group_size size;
static constexpr __hrx::group_count count;
__HRX_INLINE void barrier() { __hrx::barrier(); }
}  // namespace workgroup

// It orders every memory space, and both ways.
template <memory_space, atomic::scope Scope, atomic::ordering> __HRX_INLINE void barrier() {
    static_assert(Scope == atomic::scope::subgroup || Scope == atomic::scope::workgroup, "a barrier is for a subgroup or a workgroup");
    if constexpr (Scope == atomic::scope::workgroup) __hrx::barrier();
    else __hrx::wave_barrier(__hrx::present_lanes());
}

namespace subgroup {

__HRX_INLINE unsigned id() { return __hrx::wave_index(); }
__HRX_INLINE unsigned count() { return __hrx::wave_count(); }
__HRX_INLINE unsigned lane_id() { return __hrx::lane(); }
__HRX_INLINE unsigned size() { return __hrx::wave_size; }

namespace vote {
template <class Mask = unsigned long long> __HRX_INLINE Mask ballot(bool predicate) {
    static_assert(8 * sizeof(Mask) >= __hrx::wave_size, "the mask needs a bit for each lane of the subgroup");
    return __hrx::ballot(__hrx::active_lanes(), predicate);
}
__HRX_INLINE bool any(bool predicate) { return ballot(predicate) != 0; }
__HRX_INLINE bool all(bool predicate) { return ballot(!predicate) == 0; }
}  // namespace vote

template <class Mask = unsigned long long> __HRX_INLINE Mask active_mask() {
    static_assert(8 * sizeof(Mask) >= __hrx::wave_size, "the mask needs a bit for each lane of the subgroup");
    return __hrx::arrived_lanes();
}

template <class T> __HRX_INLINE T broadcast(T value, unsigned lane) { return __hrx::shuffle(__hrx::active_lanes(), value, lane); }
template <class T> __HRX_INLINE T broadcast_first(T value) {
    return __hrx::by_words(value, [](unsigned word) __HRX_LAMBDA { return __hrx::read_first_lane(word); });
}

// Where the source is outside its section of `width` lanes, or is not active, `value` is the lane's own.
template <class T> struct shuffle_result { T value; bool valid; };

template <class T> __HRX_INLINE shuffle_result<T> shuffle_index(T value, unsigned lane, unsigned width) {
    __hrx::u64 lanes = __hrx::active_lanes();
    unsigned source = (lane_id() & -width) + lane;
    bool valid = lane < width && source < size() && lanes >> source & 1;
    return {__hrx::shuffle(lanes, value, valid ? source : lane_id()), valid};
}
template <class T> __HRX_INLINE shuffle_result<T> shuffle_xor(T value, unsigned mask, unsigned width) {
    return shuffle_index(value, (lane_id() & (width - 1)) ^ mask, width);
}
template <class T> __HRX_INLINE shuffle_result<T> shuffle_up(T value, unsigned offset, unsigned width) {
    return shuffle_index(value, offset < width ? (lane_id() & (width - 1)) - offset : width, width);
}
template <class T> __HRX_INLINE shuffle_result<T> shuffle_down(T value, unsigned offset, unsigned width) {
    return shuffle_index(value, offset < width ? (lane_id() & (width - 1)) + offset : width, width);
}

}  // namespace subgroup

#define __HRX_CLUSTER unsigned long long Size = 0, unsigned long long Stride = 0
#define __HRX_ORDER scan_mode Mode = scan_mode::inclusive, scan_direction Direction = scan_direction::forward
#define __HRX_VALUE collective_math = collective_math::native, class T
#define __HRX_FLAGS Mode == scan_mode::exclusive, Direction == scan_direction::reverse
#define __HRX_COLLECTIVES(name, floating)                                                                                  \
    namespace subgroup::reduce {                                                                                           \
    template <__HRX_CLUSTER, __HRX_VALUE> __HRX_INLINE T name(T value) {                                                   \
        return __hrx::wave_reduce<__hrx::kind::name, __hrx::cluster<Size, Stride>>(__hrx::active_lanes(), __hrx::kind::checked<floating>(value)); \
    }                                                                                                                      \
    }                                                                                                                      \
    namespace subgroup::scan {                                                                                             \
    template <__HRX_ORDER, __HRX_CLUSTER, __HRX_VALUE> __HRX_INLINE T name(T value) {                                      \
        return __hrx::wave_scan<__hrx::kind::name, __hrx::cluster<Size, Stride>, __HRX_FLAGS>(__hrx::active_lanes(), __hrx::kind::checked<floating>(value)).value; \
    }                                                                                                                      \
    }                                                                                                                      \
    namespace workgroup::reduce {                                                                                          \
    template <__HRX_VALUE> __HRX_INLINE T name(T value) { return __hrx::group_reduce<__hrx::kind::name>(__hrx::kind::checked<floating>(value)); } \
    }                                                                                                                      \
    namespace workgroup::scan {                                                                                            \
    template <__HRX_ORDER, __HRX_VALUE> __HRX_INLINE T name(T value) {                                                     \
        return __hrx::group_scan<__hrx::kind::name, __HRX_FLAGS>(__hrx::kind::checked<floating>(value));                   \
    }                                                                                                                      \
    }
__HRX_KINDS(__HRX_COLLECTIVES)
#undef __HRX_COLLECTIVES
#undef __HRX_FLAGS
#undef __HRX_VALUE
#undef __HRX_ORDER
#undef __HRX_CLUSTER

}  // namespace loom::kernel

// The names of earlier revisions, which upstream's manual still has.
namespace loom {
using kernel::barrier, kernel::uint3;
static constexpr __hrx::item_id workitem_id;
static constexpr __hrx::group_id workgroup_id;
static constexpr __hrx::group_size workgroup_size;
static constexpr __hrx::group_count workgroup_count;
__HRX_INLINE void workgroup_barrier() { __hrx::barrier(); }
__HRX_INLINE unsigned subgroup_id() { return kernel::subgroup::id(); }
__HRX_INLINE unsigned subgroup_count() { return kernel::subgroup::count(); }
__HRX_INLINE unsigned subgroup_lane_id() { return kernel::subgroup::lane_id(); }
__HRX_INLINE unsigned subgroup_size() { return kernel::subgroup::size(); }
__HRX_INLINE bool subgroup_any(bool predicate) { return kernel::subgroup::vote::any(predicate); }
__HRX_INLINE bool subgroup_all(bool predicate) { return kernel::subgroup::vote::all(predicate); }
template <class Mask = unsigned long long> __HRX_INLINE Mask subgroup_ballot(bool predicate) { return kernel::subgroup::vote::ballot<Mask>(predicate); }
template <class Mask = unsigned long long> __HRX_INLINE Mask subgroup_active_mask() { return kernel::subgroup::active_mask<Mask>(); }
template <class T> __HRX_INLINE T subgroup_broadcast(T value, unsigned lane) { return kernel::subgroup::broadcast(value, lane); }
template <class T> __HRX_INLINE T subgroup_broadcast_first(T value) { return kernel::subgroup::broadcast_first(value); }
template <class T> __HRX_INLINE T shuffle_xor(T value, int mask, int width) { return kernel::subgroup::shuffle_xor(value, mask, width).value; }
}  // namespace loom
