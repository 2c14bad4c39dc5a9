// Conditions for `loom::assume`, and for the `loom::where` of a config.
#pragma once

#include <hrx/lanes.h>

namespace loom {
__HRX_INLINE void assume(bool condition) { __builtin_assume(condition); }
}

namespace loom::predicate {

// With its first operand left out, a predicate is a test of the config's value.
#define __HRX_PREDICATE(name, count, parameters, ...)                                                   \
    template <class T> __HRX_INLINE constexpr bool name parameters { return __VA_ARGS__; }              \
    template <class... Rest, class = char[sizeof...(Rest) + 1 == count ? 1 : -1]> constexpr auto name(Rest... rest) { \
        return [=](auto value) { return name<decltype(value)>(value, rest...); };                       \
    }
#define __HRX_LIKE __hrx::same<T>
#define __HRX_COMPARISON(name, op, As) __HRX_PREDICATE(name, 2, (T a, __HRX_LIKE b), static_cast<As>(a) op static_cast<As>(b))
#define __HRX_ORDER(name, op) __HRX_COMPARISON(name, op, T) __HRX_COMPARISON(u##name, op, __make_unsigned(T))
__HRX_COMPARISON(eq, ==, T) __HRX_COMPARISON(ne, !=, T)
__HRX_ORDER(lt, <) __HRX_ORDER(le, <=) __HRX_ORDER(gt, >) __HRX_ORDER(ge, >=)
__HRX_PREDICATE(range, 3, (T a, __HRX_LIKE least, __HRX_LIKE most), least <= a && a <= most)
__HRX_PREDICATE(multiple_of, 2, (T a, __HRX_LIKE divisor), a % divisor == 0)
__HRX_PREDICATE(power_of_two, 1, (T a), a > 0 && !(a & (a - 1)))
__HRX_PREDICATE(not_nan, 1, (T a), a == a)
__HRX_PREDICATE(not_inf, 1, (T a), !__builtin_isinf(a))
__HRX_PREDICATE(finite, 1, (T a), __builtin_isfinite(a))
#undef __HRX_ORDER
#undef __HRX_COMPARISON
#undef __HRX_LIKE
#undef __HRX_PREDICATE

template <class T, class... Tests> constexpr bool __holds(T value, Tests... tests) { return (tests(value) && ...); }

}  // namespace loom::predicate
