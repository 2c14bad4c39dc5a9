// Barriers and fences.
#pragma once

#include <hrx/lanes.h>

// The name is a builtin of one vendor, and cannot be defined again.
#define __syncthreads __hrx_syncthreads
__HRX_INLINE void __syncthreads() { __hrx::barrier(); }
__HRX_INLINE void __syncwarp(unsigned long long lanes = __hrx::whole_wave) { __hrx::wave_barrier(lanes); }

#define __threadfence_block() ::__hrx::fence<__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP>()
#define __threadfence() ::__hrx::fence<__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE>()
#define __threadfence_system() ::__hrx::fence<__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM>()

template <class T> __HRX_INLINE int __syncthreads_count(T vote) {
    static __shared__ int total;
    if (__hrx::flat_item() == 0) total = 0;
    __hrx::barrier();
    if (vote) __scoped_atomic_fetch_add(&total, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    __hrx::barrier();
    int count = total;
    __hrx::barrier();
    return count;
}
template <class T> __HRX_INLINE int __syncthreads_or(T vote) { return __syncthreads_count(vote) != 0; }
template <class T> __HRX_INLINE int __syncthreads_and(T vote) { return __syncthreads_count(!vote) == 0; }

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
