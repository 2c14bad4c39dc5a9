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

template <int Scope, class T> __HRX_INLINE T atomic_add(T* address, T value) {
    if constexpr (__is_class(T)) return update<__ATOMIC_RELAXED, Scope>(address, [=](T old) __HRX_LAMBDA { return old + value; });
    else return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, Scope);
}

template <int Scope, class T> __HRX_INLINE T exchange(T* address, T value) {
    T old;
    __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, Scope);
    return old;
}

}  // namespace __hrx
