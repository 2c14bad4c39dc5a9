// Where an invocation is in its launch, as objects whose fields are read from the hardware.
#pragma once

namespace __hrx {

#define __HRX_COORDINATES(name, read)                                                            \
    struct name {                                                                                \
        __declspec(property(get = __x)) unsigned x;                                              \
        __declspec(property(get = __y)) unsigned y;                                              \
        __declspec(property(get = __z)) unsigned z;                                              \
        static __HRX_INLINE unsigned __x() { return read(x); }                                   \
        static __HRX_INLINE unsigned __y() { return read(y); }                                   \
        static __HRX_INLINE unsigned __z() { return read(z); }                                   \
        template <class Triple, class T = decltype(Triple::z)> __HRX_INLINE operator Triple() const { \
            return {T(__x()), T(__y()), T(__z())};                                               \
        }                                                                                        \
    }

__HRX_COORDINATES(item_id, __HRX_ITEM_ID);
__HRX_COORDINATES(group_id, __HRX_GROUP_ID);
__HRX_COORDINATES(group_size, __HRX_GROUP_SIZE);
__HRX_COORDINATES(group_count, __HRX_GROUP_COUNT);
#undef __HRX_COORDINATES

}  // namespace __hrx
