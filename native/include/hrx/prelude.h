// What clang reads before the user's source. It makes every function a device function, as in Loom, and
// declares what the generated entry points are written with.
#pragma once

// A kernel is an inline function that a generated entry point calls. `overloadable` gives it a mangled
// name even under `extern "C"`, which leaves the plain name to the entry point.
#define __global__ __attribute__((overloadable, always_inline))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

// The entry point carries these, and clang refuses them on any other function.
#define __launch_bounds__(...)
#define amdgpu_flat_work_group_size(...)
#define amdgpu_waves_per_eu(...)

#define __HRX_ENTRY __attribute__((global, visibility("protected")))
#ifdef __AMDGCN__
#define __HIPCC__ 1
#define __HIP_PLATFORM_AMD__ 1
#define __HRX_MOST_ITEMS(n) __attribute__((__amdgpu_flat_work_group_size__(1, n)))
#define __HRX_WORKGROUP(x, y, z) __attribute__((__amdgpu_flat_work_group_size__(x * y * z, x * y * z)))
#define __HRX_WAVES(...) __attribute__((__amdgpu_waves_per_eu__(__VA_ARGS__)))
#else
#define __HRX_MOST_ITEMS(n) __attribute__((launch_bounds(n)))
#define __HRX_WORKGROUP(x, y, z) __HRX_MOST_ITEMS(x * y * z)
#define __HRX_WAVES(...)
#endif

#pragma clang force_cuda_host_device begin

template <class... Types> struct __hrx_list {
    static constexpr int __count = sizeof...(Types);
    template <int Index> using __at = __type_pack_element<Index, Types...>;
};
template <class... Types> __hrx_list<Types...> __hrx_parameters(void (*)(Types...));
