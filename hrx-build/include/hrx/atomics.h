// The atomic operations that HIP's and Loom's are made of.
#pragma once

namespace __hrx {

// Compares bits, so a NaN can be replaced.
template <int Scope, class T> __HRX_INLINE T compare_and_swap(T* address, T expected, T desired) {
    __scoped_atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, Scope);
    return expected;
}

// Replaces the value with `change` of it, for what no instruction does.
template <int Order, int Scope, class T, class Change> __HRX_INLINE T update(T* address, Change change) {
    T old, next;
    __scoped_atomic_load(address, &old, __ATOMIC_RELAXED, Scope);
    do next = change(old);
    while (!__scoped_atomic_compare_exchange(address, &old, &next, false, Order, __ATOMIC_RELAXED, Scope));
    return old;
}

// By default clang takes memory to be coarse-grained and the GPU's own. On other memory, as `mapped` and `pinned` are,
// the instructions that it then picks for floats and for the whole system may do nothing. This draws the line
// where AMD's headers do.
#if __has_extension(clang_atomic_attributes)
#define __HRX_ANY_MEMORY [[clang::atomic(fine_grained_memory, remote_memory)]]
#else
#define __HRX_ANY_MEMORY
#endif
#define __HRX_FETCH(name)                                                                                \
    template <int Scope, class T> __HRX_INLINE T fetch_##name(T* address, T value) {                     \
        if constexpr (Scope != __MEMORY_SCOPE_SYSTEM && __is_integral(T)) {                              \
            return __scoped_atomic_fetch_##name(address, value, __ATOMIC_RELAXED, Scope);                \
        } else {                                                                                         \
            __HRX_ANY_MEMORY { return __scoped_atomic_fetch_##name(address, value, __ATOMIC_RELAXED, Scope); } \
        }                                                                                                \
    }
__HRX_FETCH(add) __HRX_FETCH(sub) __HRX_FETCH(min) __HRX_FETCH(max) __HRX_FETCH(and) __HRX_FETCH(or) __HRX_FETCH(xor)
#undef __HRX_FETCH
#undef __HRX_ANY_MEMORY

template <int Scope, class T> __HRX_INLINE T atomic_add(T* address, T value) {
    if constexpr (__is_class(T)) return update<__ATOMIC_RELAXED, Scope>(address, [=](T old) __HRX_LAMBDA { return old + value; });
    else return fetch_add<Scope>(address, value);
}

// The hardware's own addition, which is only for memory of the device.
template <class T> __HRX_INLINE T atomic_add_in_device_memory(T* address, T value) {
    if constexpr (__is_class(T)) return atomic_add<__MEMORY_SCOPE_DEVICE>(address, value);
    else return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

template <int Scope, class T> __HRX_INLINE T exchange(T* address, T value) {
    T old;
    __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, Scope);
    return old;
}

}  // namespace __hrx
