// HIP's names for where an invocation is in its launch.
#pragma once

#include <hrx/coordinates.h>

struct dim3 {
    unsigned x, y, z;
    __HRX_INLINE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

static constexpr __hrx::item_id threadIdx;
static constexpr __hrx::group_id blockIdx;
static constexpr __hrx::group_size blockDim;
static constexpr __hrx::group_count gridDim;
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
