// Relaxed atomics, for the device, with `_block` for the workgroup and with `_system` for the host too.
#pragma once

#include <hrx/atomics.h>
#include <hrx/lanes.h>

namespace __hrx {

template <int Scope, class T> __HRX_INLINE T increment(T* address, T limit) {
    return update<__ATOMIC_RELAXED, Scope>(address, [=](T old) __HRX_LAMBDA { return old >= limit ? 0 : old + 1; });
}

template <int Scope, class T> __HRX_INLINE T decrement(T* address, T limit) {
    return update<__ATOMIC_RELAXED, Scope>(address, [=](T old) __HRX_LAMBDA { return old == 0 || old > limit ? limit : old - 1; });
}

}  // namespace __hrx

// Templates, so a source's own `atomicMax(float*, float)` is preferred to these.
#define __HRX_ATOMIC(name, ...) \
    template <class T> __HRX_INLINE T name(T* address, __hrx::same<T> value) { return __VA_ARGS__; }
#define __HRX_ATOMICS(suffix, scope)                                                                 \
    __HRX_ATOMIC(atomicAdd##suffix, __hrx::atomic_add<scope>(address, value))                        \
    __HRX_ATOMIC(atomicSub##suffix, __hrx::atomic_add<scope, T>(address, -value))                    \
    __HRX_ATOMIC(atomicMin##suffix, __hrx::fetch_min<scope>(address, value))                         \
    __HRX_ATOMIC(atomicMax##suffix, __hrx::fetch_max<scope>(address, value))                         \
    __HRX_ATOMIC(atomicAnd##suffix, __hrx::fetch_and<scope>(address, value))                         \
    __HRX_ATOMIC(atomicOr##suffix, __hrx::fetch_or<scope>(address, value))                           \
    __HRX_ATOMIC(atomicXor##suffix, __hrx::fetch_xor<scope>(address, value))                         \
    __HRX_ATOMIC(atomicExch##suffix, __hrx::exchange<scope>(address, value))                         \
    __HRX_ATOMIC(atomicInc##suffix, __hrx::increment<scope>(address, value))                         \
    __HRX_ATOMIC(atomicDec##suffix, __hrx::decrement<scope>(address, value))                         \
    template <class T> __HRX_INLINE T atomicCAS##suffix(T* address, __hrx::same<T> expected, __hrx::same<T> desired) { \
        return __hrx::compare_and_swap<scope>(address, expected, desired);                           \
    }

__HRX_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__HRX_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__HRX_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
__HRX_ATOMIC(unsafeAtomicAdd, __hrx::atomic_add_in_device_memory(address, value))
__HRX_ATOMIC(safeAtomicAdd, atomicAdd(address, value))
#undef __HRX_ATOMICS
#undef __HRX_ATOMIC
