// Loom's buffers, which under clang are pointers, and the order of accesses to them.
#pragma once

#include <loomcxx/index.h>

namespace loom {

namespace type {
template <class T> using buffer = T*;
}

namespace atomic {
enum class ordering { relaxed, acquire, release, acq_rel, seq_cst };
enum class scope { thread, subgroup, workgroup, device, system };
}  // namespace atomic

enum class memory_space { global = 1, workgroup, private_, constant, host, descriptor, generic };
// A promise that clang has no use for.
enum class memory_access { none, inferred, root_in_bounds = 8 };

}  // namespace loom

namespace __hrx {

constexpr int memory_scopes[] = {__MEMORY_SCOPE_SINGLE, __MEMORY_SCOPE_WVFRNT, __MEMORY_SCOPE_WRKGRP, __MEMORY_SCOPE_DEVICE, __MEMORY_SCOPE_SYSTEM};
constexpr int memory_orders[] = {__ATOMIC_RELAXED, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL, __ATOMIC_SEQ_CST};
template <loom::atomic::scope Scope> constexpr int memory_scope = memory_scopes[int(Scope)];

// hrx wraps the argument of `alloca` in this, which makes it a constant and gives each call a type of its own.
template <u64 Count, class> struct site {};
template <u64 Count, class Unique> __HRX_INLINE site<Count, Unique> site_of(Unique) { return {}; }
#define __HRX_SITE(...) ::__hrx::site_of<(__VA_ARGS__)>([] {})

}  // namespace __hrx

namespace loom::buffer {

template <atomic::ordering Ordering, atomic::scope Scope> __HRX_INLINE void fence() {
    __hrx::fence<__hrx::memory_orders[int(Ordering)], __hrx::memory_scope<Scope>>();
}

template <class To, class From> __HRX_INLINE To* cast(From* buffer) { return reinterpret_cast<To*>(buffer); }

template <class T, memory_space Space, type::size_type Alignment = alignof(T), __hrx::u64 Count, class Unique>
__HRX_INLINE T* alloca(__hrx::site<Count, Unique>) {
    static_assert(Space == memory_space::workgroup, "`alloca` outside workgroup memory needs libloomc; declare an array");
    alignas(T) alignas(Alignment) static __shared__ unsigned char storage[Count * sizeof(T)];
    return reinterpret_cast<T*>(storage);
}

namespace assume {
template <class T> __HRX_INLINE T* noalias(T* buffer) { return buffer; }
template <loom::memory_space, class T> __HRX_INLINE T* memory_space(T* buffer) { return buffer; }
template <type::size_type Alignment, class T> __HRX_INLINE T* alignment(T* buffer) {
    return (T*)__builtin_assume_aligned((const void*)buffer, Alignment);
}
}  // namespace assume

}  // namespace loom::buffer
