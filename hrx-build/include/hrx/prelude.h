// What clang reads before the user's source. It declares what the generated entry points are written with. Unless the
// source has host code, it makes every function a device function, as in Loom.
#pragma once

// A kernel is an inline function that a generated entry point calls. `overloadable` gives it a mangled
// name even under `extern "C"`, which leaves the plain name to the entry point.
#define __HRX_KERNEL __attribute__((overloadable, always_inline, host, device))
#ifndef __HRX_ROCM__
#define __global__ __HRX_KERNEL
#endif
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// The entry point carries these, and clang refuses them on any other function.
#define __launch_bounds__(...)
#define amdgpu_flat_work_group_size(...)
#define amdgpu_waves_per_eu(...)
#define reqd_work_group_size(...)

#define __HRX_ENTRY __attribute__((global, visibility("protected")))

// `loom::unroll`, whose factor need not be a constant.
#define __HRX_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define __HRX_UNROLL(...) __HRX_PRAGMA(unroll __builtin_constant_p(__VA_ARGS__) ? (__VA_ARGS__) : 1)

// Without line tables of its own, a header's function faults on the line of the user's call.
#define __HRX_INLINE inline __attribute__((always_inline, nodebug, host, device))
#define __HRX_LAMBDA __attribute__((always_inline, nodebug))

#ifdef __HRX_STANDARD__
#include <hrx/host/library.h>
#else
#pragma clang force_cuda_host_device begin
#endif

#include <hrx/primitives.h>
#include <hrx/questions.h>
#ifdef __HRX_INDIRECT__
#include <hrx/indirect.h>
#endif
#ifndef __HRX_ROCM__
#include <hrx/complex_runtime.h>
#endif

template <class... Types> struct __hrx_list {
    static constexpr int __count = sizeof...(Types);
    template <int Index> using __at = __type_pack_element<Index, Types...>;
    template <int Question> using __described = __hrx_parameter<Question, 0, Types...>;
};
template <class... Types> __hrx_list<Types...> __hrx_parameters(void (*)(Types...));
