// For a source with host code: the standard library's settings, the parts of it that kernels can call, and launches.
#pragma once

#define _LIBCPP_ABI_VERSION 1
#define _LIBCPP_ABI_NAMESPACE __1
#define _LIBCPP_HAS_MUSL_LIBC 1
#define _LIBCPP_HAS_THREADS 1
#define _LIBCPP_HAS_THREAD_API_PTHREAD 1
#define _LIBCPP_HAS_MONOTONIC_CLOCK 1
#define _LIBCPP_HAS_TERMINAL 1
#define _LIBCPP_HAS_FILESYSTEM 1
#define _LIBCPP_HAS_RANDOM_DEVICE 1
#define _LIBCPP_HAS_LOCALIZATION 1
#define _LIBCPP_HAS_UNICODE 1
#define _LIBCPP_HAS_WIDE_CHARACTERS 1
#define _LIBCPP_HAS_TIME_ZONE_DATABASE 0
#define _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS 0
#define _LIBCPP_PSTL_BACKEND_SERIAL
#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_NONE
#define _LIBCPP_ASSERTION_SEMANTIC_DEFAULT _LIBCPP_ASSERTION_SEMANTIC_HARDENING_DEPENDENT
#define _LIBCPP_VERBOSE_ABORT(...) __builtin_trap()
// Most such sources were written for C++17.
#define _LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS
#define _LIBCPP_ENABLE_CXX26_REMOVED_CODECVT

// Around a function or a struct that has no `__device__`, and that a kernel uses.
#define __HRX_ANYWHERE _Pragma("clang force_cuda_host_device begin")
#define __HRX_ANYWHERE_END _Pragma("clang force_cuda_host_device end")

// What is left of `<<<...>>>`. It is for the host, so a kernel cannot call it.
struct __hrx_extent {
    template <class T> __hrx_extent(const T&);
    __hrx_extent(unsigned, unsigned, unsigned = 1);
};
void __hrx_launch(__hrx_extent groups, __hrx_extent workgroup, ...);
#define __HRX_LAUNCH(kernel, groups, workgroup, shared_bytes, stream, ...) \
    ((kernel)(__VA_ARGS__), ::__hrx_launch(groups, workgroup, shared_bytes, stream))

#ifdef __HRX_ROCM__
// HIP 7 has these without asking.
#define HIP_ENABLE_WARP_SYNC_BUILTINS 1
#include <__clang_hip_runtime_wrapper.h>
// HIP 6 specialises this, which libc++ no longer has.
namespace std {
template <class> struct __numeric_type;
}

#else

#include <cstdio>

#include <cstdlib>
#include <cstring>
#include <ctime>


#define __HRX_ON_DEVICE __device__ inline __attribute__((always_inline, nodebug))
extern "C" __device__ int printf(const char* format, ...) __attribute__((format(printf, 1, 2)));
__HRX_ON_DEVICE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__HRX_ON_DEVICE void* memmove(void* to, const void* from, size_t bytes) { return __builtin_memmove(to, from, bytes); }
__HRX_ON_DEVICE void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
[[noreturn]] __HRX_ON_DEVICE void abort() { __builtin_trap(); }
__HRX_ON_DEVICE void* operator new(size_t, void* place) noexcept { return place; }
#undef __HRX_ON_DEVICE

namespace std {
using ::abort, ::memcpy, ::memmove, ::memset, ::printf;
}

#endif

// libc++ would give 0 for each of these limits.
#include <hrx/float_limits.h>
#include <limits>
template <> class std::numeric_limits<_Float16> : public __hrx::float_limits<_Float16, 11, 16> {};
template <> class std::numeric_limits<__bf16> : public __hrx::float_limits<__bf16, 8, 128> {};
