// Loom's atomics, on a pointer or on an element of a view.
#pragma once

#include <hrx/atomics.h>
#include <hrx/loom/kinds.h>
#include <loomcxx/view.h>

namespace loom::atomic {
enum class kind { xchgi, xchgf, addi, addf, subi, andi, ori, xori, minsi, maxsi, minui, maxui, minimumf, maximumf, minnumf, maxnumf };
}

namespace __hrx {

template <class Storage, class... Indices> __HRX_INLINE auto plain_address(Storage storage, Indices... place) {
    auto* found = address(storage, place...);
    return const_cast<__remove_volatile(__remove_pointer(decltype(found)))*>(found);
}

// A relaxed `access` between the fences that its ordering needs, which is right for both vendors.
template <loom::atomic::ordering Ordering, loom::atomic::scope Scope, class Access> __HRX_INLINE auto ordered(Access access) {
    constexpr int order = memory_orders[int(Ordering)];
    fence<order == __ATOMIC_ACQUIRE ? __ATOMIC_RELAXED : order == __ATOMIC_ACQ_REL ? __ATOMIC_RELEASE : order, memory_scope<Scope>>();
    auto result = access();
    fence<order == __ATOMIC_RELEASE ? __ATOMIC_RELAXED : order == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE : order, memory_scope<Scope>>();
    return result;
}

template <loom::atomic::kind Kind, int Scope, class T> __HRX_INLINE T modify(T* at, T value) {
    using K = loom::atomic::kind;
    kind::checked<Kind == K::xchgf || Kind == K::addf || Kind >= K::minimumf>(value);
    if constexpr (Kind == K::xchgi || Kind == K::xchgf) return exchange<Scope>(at, value);
    else if constexpr (Kind == K::addi || Kind == K::addf) return atomic_add<Scope>(at, value);
    else if constexpr (Kind == K::subi) return fetch_sub<Scope>(at, value);
    else if constexpr (Kind == K::andi) return fetch_and<Scope>(at, value);
    else if constexpr (Kind == K::ori) return fetch_or<Scope>(at, value);
    else if constexpr (Kind == K::xori) return fetch_xor<Scope>(at, value);
    else if constexpr (Kind <= K::maxui) {
        static_assert(__is_signed(T) == (Kind <= K::maxsi), "the kind's signedness must be that of the value");
        if constexpr (Kind == K::minsi || Kind == K::minui) return fetch_min<Scope>(at, value);
        else return fetch_max<Scope>(at, value);
    } else {
        using Extreme = __type_pack_element<int(Kind) - int(K::minimumf), kind::minimumf, kind::maximumf, kind::minnumf, kind::maxnumf>;
        return update<__ATOMIC_RELAXED, Scope>(at, [=](T old) __HRX_LAMBDA { return Extreme::apply(old, value); });
    }
}

}  // namespace __hrx

namespace loom::view::atomic {

#define __HRX_ORDER loom::atomic::ordering Ordering, loom::atomic::scope Scope, memory_access = memory_access::none

template <__HRX_ORDER, class Storage, class... Indices> __HRX_INLINE auto load(Storage source, Indices... place) {
    return __hrx::ordered<Ordering, Scope>([=]() __HRX_LAMBDA {
        __remove_cvref(decltype(*__hrx::address(source, place...))) value;
        __scoped_atomic_load(__hrx::plain_address(source, place...), &value, __ATOMIC_RELAXED, __hrx::memory_scope<Scope>);
        return value;
    });
}

template <__HRX_ORDER, class T, class Storage, class... Indices> __HRX_INLINE void store(T value, Storage destination, Indices... place) {
    T* at = __hrx::plain_address(destination, place...);
    __hrx::ordered<Ordering, Scope>([&]() __HRX_LAMBDA { return __scoped_atomic_store(at, &value, __ATOMIC_RELAXED, __hrx::memory_scope<Scope>), 0; });
}

template <loom::atomic::kind Kind, __HRX_ORDER, class T, class Storage, class... Indices> __HRX_INLINE T rmw(T value, Storage destination, Indices... place) {
    T* at = __hrx::plain_address(destination, place...);
    return __hrx::ordered<Ordering, Scope>([=]() __HRX_LAMBDA { return __hrx::modify<Kind, __hrx::memory_scope<Scope>>(at, value); });
}

template <loom::atomic::kind Kind, __HRX_ORDER, class T, class Storage, class... Indices> __HRX_INLINE void reduce(T value, Storage destination, Indices... place) {
    rmw<Kind, Ordering, Scope>(value, destination, place...);
}

// A failure is ordered as a success is, which is at least as strongly.
template <loom::atomic::ordering Success, __HRX_ORDER, class T, class Storage, class... Indices>
__HRX_INLINE T cmpxchg(T expected, T replacement, Storage destination, Indices... place) {
    T* at = __hrx::plain_address(destination, place...);
    return __hrx::ordered<Success, Scope>([=]() __HRX_LAMBDA { return __hrx::compare_and_swap<__hrx::memory_scope<Scope>>(at, expected, replacement); });
}

#undef __HRX_ORDER

}  // namespace loom::view::atomic
