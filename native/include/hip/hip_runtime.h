// HIP's device surface.
#pragma once

#define __HRX_COORDINATES(name, read)                     \
    struct __hrx_##name {                                 \
        __declspec(property(get = __x)) unsigned x;       \
        __declspec(property(get = __y)) unsigned y;       \
        __declspec(property(get = __z)) unsigned z;       \
        static unsigned __x() { return read##_x(); }      \
        static unsigned __y() { return read##_y(); }      \
        static unsigned __z() { return read##_z(); }      \
    };                                                    \
    static constexpr __hrx_##name name {}

__HRX_COORDINATES(threadIdx, __builtin_amdgcn_workitem_id);
__HRX_COORDINATES(blockIdx, __builtin_amdgcn_workgroup_id);
__HRX_COORDINATES(blockDim, __builtin_amdgcn_workgroup_size);

inline void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
