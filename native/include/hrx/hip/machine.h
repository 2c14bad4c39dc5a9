// Clocks, traps, and the loads and stores that give a cache a hint. The hints change no result, and are dropped.
#pragma once

#include <hrx/lanes.h>

// Templates, so a source's own functions of these names are preferred.
template <class T = long long> __HRX_INLINE T clock64() { return __hrx::cycles(); }
template <class T = long long> __HRX_INLINE T clock() { return __hrx::cycles(); }
template <class T = long long> __HRX_INLINE T wall_clock64() { return __hrx::ticks(); }
template <class T = void> [[noreturn]] __HRX_INLINE T __trap() { __builtin_trap(); }

#define __HRX_LOAD(name) template <class T> __HRX_INLINE T name(const T* address) { return *address; }
#define __HRX_STORE(name) template <class T> __HRX_INLINE void name(T* address, __hrx::same<T> value) { *address = value; }
__HRX_LOAD(__ldg) __HRX_LOAD(__ldca) __HRX_LOAD(__ldcs) __HRX_LOAD(__ldlu)
__HRX_STORE(__stwb) __HRX_STORE(__stcg) __HRX_STORE(__stcs)
#undef __HRX_LOAD
#undef __HRX_STORE
