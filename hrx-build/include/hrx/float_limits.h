// `std::numeric_limits` of a binary float.
#pragma once

namespace __hrx {

constexpr double power_of_two(int n) { return n == 0 ? 1 : n == 1 ? 2 : n == -1 ? 0.5 : power_of_two(n / 2) * power_of_two(n - n / 2); }

template <class T, int Digits, int MaxExponent> struct float_limits {
    static constexpr bool is_specialized = true, is_integer = false, is_signed = true, has_infinity = true, has_quiet_NaN = true;
    static constexpr int digits = Digits, max_exponent = MaxExponent, min_exponent = 3 - MaxExponent;
    static constexpr T __epsilon = power_of_two(1 - Digits), __least = power_of_two(2 - MaxExponent);
    static constexpr T __greatest = (2 - double(__epsilon)) * power_of_two(MaxExponent - 1);
    static constexpr T max() { return __greatest; }
    static constexpr T min() { return __least; }
    static constexpr T lowest() { return -__greatest; }
    static constexpr T epsilon() { return __epsilon; }
    static constexpr T denorm_min() { return __least * __epsilon; }
    static constexpr T infinity() { return T(__builtin_inff()); }
    static constexpr T quiet_NaN() { return T(__builtin_nanf("")); }
};

}  // namespace __hrx
