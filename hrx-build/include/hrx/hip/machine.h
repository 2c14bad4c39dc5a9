// Clocks, traps, and the loads and stores that name a cache policy.
#pragma once

#include <hrx/lanes.h>

// Templates, so a source's own functions of these names are preferred.
template <class T = long long> __HRX_INLINE T clock64() { return __hrx::cycles(); }
template <class T = long long> __HRX_INLINE T clock() { return __hrx::cycles(); }
template <class T = long long> __HRX_INLINE T wall_clock64() { return __hrx::ticks(); }
template <class T = void> [[noreturn]] __HRX_INLINE T __trap() { __builtin_trap(); }

// These two pass the caches that may be stale, as a volatile load does.
template <class T> __HRX_INLINE T __ldcv(const T* address) {
    typedef __type_pack_element<alignof(T) >= 4, unsigned char, unsigned> __attribute__((may_alias)) Part;
    struct { Part parts[sizeof(T) / sizeof(Part)]; } value;
    auto from = (const volatile Part*)address;
    for (Part& part : value.parts) part = *from++;
    return __builtin_bit_cast(T, value);
}
template <class T> __HRX_INLINE T __ldcg(const T* address) { return __ldcv(address); }

// The other policies change no result, and are dropped.
#define __HRX_LOAD(name) template <class T> __HRX_INLINE T name(const T* address) { return *address; }
#define __HRX_STORE(name) template <class T> __HRX_INLINE void name(T* address, __hrx::same<T> value) { *address = value; }
__HRX_LOAD(__ldg) __HRX_LOAD(__ldca) __HRX_LOAD(__ldcs) __HRX_LOAD(__ldlu)
__HRX_STORE(__stwb) __HRX_STORE(__stcg) __HRX_STORE(__stcs)
#undef __HRX_LOAD
#undef __HRX_STORE
