// Where an invocation is in its launch.
#pragma once

#include <hip/hip_vector_types.h>

struct dim3 {
    unsigned x, y, z;
    __HRX_INLINE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#define __HRX_COORDINATES(name, read)                                                  \
    struct __hrx_##name {                                                              \
        __declspec(property(get = __x)) unsigned x;                                    \
        __declspec(property(get = __y)) unsigned y;                                    \
        __declspec(property(get = __z)) unsigned z;                                    \
        static __HRX_INLINE unsigned __x() { return read(x); }                         \
        static __HRX_INLINE unsigned __y() { return read(y); }                         \
        static __HRX_INLINE unsigned __z() { return read(z); }                         \
        __HRX_INLINE operator dim3() const { return {__x(), __y(), __z()}; }           \
        template <class T> __HRX_INLINE operator __hrx::vector<T, 3>() const {         \
            return {T(__x()), T(__y()), T(__z())};                                     \
        }                                                                              \
    };                                                                                 \
    static constexpr __hrx_##name name {}

__HRX_COORDINATES(threadIdx, __HRX_ITEM_ID);
__HRX_COORDINATES(blockIdx, __HRX_GROUP_ID);
__HRX_COORDINATES(blockDim, __HRX_GROUP_SIZE);
__HRX_COORDINATES(gridDim, __HRX_GROUP_COUNT);
#undef __HRX_COORDINATES

static constexpr int warpSize = __hrx::wave_size;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
