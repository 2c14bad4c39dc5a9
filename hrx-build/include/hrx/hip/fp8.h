// The four 8-bit floats of HIP, of which CUDA has the first two, and their conversions.
#pragma once

#include <hrx/hip/raw.h>

namespace __hrx {

// `format` is E4M3, E5M2, or the FNUZ form of either: one whose bias is greater by 1, and whose only NaN is the code of -0.
struct fp8_format {
    int format;

    __HRX_INLINE constexpr int fraction() const { return format & 1 ? 2 : 3; }
    __HRX_INLINE constexpr bool is_fnuz() const { return format & 2; }
    __HRX_INLINE constexpr int bias() const { return (64 >> fraction()) - !is_fnuz(); }
    __HRX_INLINE constexpr u32 greatest() const { return is_fnuz() ? 0x7f : format & 1 ? 0x7b : 0x7e; }

    __HRX_INLINE float decode(unsigned char code) const {
        u32 size = code & 0x7f, exponent = size >> fraction(), digits = size & ((1 << fraction()) - 1);
        if (is_fnuz() ? code == 0x80 : size > greatest() + (format & 1)) return __builtin_nanf("");
        float value = size > greatest() ? __builtin_inff()
                                        : scale(float(digits + (exponent ? 1 << fraction() : 0)), int(exponent + !exponent) - bias() - fraction());
        return code & 0x80 ? -value : value;
    }

    // To nearest, and ties to even. `T` is `float` or `double`.
    template <class T> __HRX_INLINE unsigned char encode(T value, bool saturate) const {
        u32 sign = __builtin_signbit(value) ? 0x80 : 0, nan = is_fnuz() ? 0x80 : sign | 0x7f;
        T size = __builtin_elementwise_abs(value);
        if (value != value || (__builtin_isinf(value) && format != 1)) return nan;
        if (__builtin_isinf(value)) return sign | 0x7c;
        int exponent;
        __builtin_frexpf(float(size), &exponent);
        exponent = size == 0 || exponent < 2 - bias() ? 2 - bias() : exponent;
        u32 digits = size > 1e6f ? 0x100 : u32(__builtin_elementwise_roundeven(scale(size, fraction() + 1 - exponent)));
        u32 code = size > 1e6f ? 0x100 : digits + ((exponent + bias() - 2) << fraction());
        if (code > greatest()) return saturate ? sign | greatest() : format == 1 ? sign | 0x7c : nan;
        return code == 0 && is_fnuz() ? 0 : sign | code;
    }
};

template <int Format> struct fp8 {
    unsigned char __x;

    fp8() = default;
    template <class T, class = decltype(float(T()))> __HRX_INLINE fp8(T value) {
        __x = fp8_format{Format}.encode(__type_pack_element<__is_same(T, double), float, double>(value), true);
    }
    __HRX_INLINE operator float() const { return fp8_format{Format}.decode(__x); }
};

// Two or four in a word, the first in its lowest byte.
template <int Format, int Count> struct fp8_vector {
    __type_pack_element<Count == 4, unsigned short, unsigned> __x;

    fp8_vector() = default;
    template <class T> __HRX_INLINE fp8_vector(vector<T, Count> values) : __x() {
        for (int i = 0; i < Count; ++i) __x |= u32(fp8<Format>(values[i]).__x) << 8 * i;
    }
    template <class T> __HRX_INLINE fp8_vector(vector<T, 2> low, vector<T, 2> high) : fp8_vector(vector<T, 4>(low.x, low.y, high.x, high.y)) {}
    template <class T> __HRX_INLINE operator vector<T, Count>() const {
        vector<T, Count> values;
        for (int i = 0; i < Count; ++i) values[i] = T(fp8_format{Format}.decode(__x >> 8 * i));
        return values;
    }
};

}  // namespace __hrx

#define __HRX_TO_FP8(vendor, name, name2, One, Two, T, Working)                                                                      \
    __HRX_INLINE unsigned char __##vendor##_cvt_##name##_to_fp8(One value, __##vendor##_saturation_t saturation, __##vendor##_fp8_interpretation_t format) { \
        return __hrx::fp8_format{format}.encode(Working(T(value)), saturation);                                                      \
    }                                                                                                                                \
    __HRX_INLINE unsigned short __##vendor##_cvt_##name2##_to_fp8x2(Two pair, __##vendor##_saturation_t saturation, __##vendor##_fp8_interpretation_t format) { \
        __hrx::vector<T, 2> values = pair;                                                                                           \
        return __##vendor##_cvt_##name##_to_fp8(values.x, saturation, format) | __##vendor##_cvt_##name##_to_fp8(values.y, saturation, format) << 8; \
    }

#define __HRX_FP8(vendor)                                                                                                            \
    using __##vendor##_fp8_storage_t = unsigned char;                                                                                \
    using __##vendor##_fp8x2_storage_t = unsigned short;                                                                             \
    using __##vendor##_fp8x4_storage_t = unsigned;                                                                                   \
    __HRX_TO_FP8(vendor, float, float2, float, float2, float, float)                                                                 \
    __HRX_TO_FP8(vendor, double, double2, double, double2, double, double)                                                           \
    __HRX_TO_FP8(vendor, halfraw, halfraw2, __hrx::raw<_Float16>, __hrx::raw2<_Float16>, _Float16, float)                            \
    __HRX_TO_FP8(vendor, bfloat16raw, bfloat16raw2, __hrx::raw<__bf16>, __hrx::raw2<__bf16>, __bf16, float)                          \
    __HRX_INLINE __hrx::raw<_Float16> __##vendor##_cvt_fp8_to_halfraw(unsigned char code, __##vendor##_fp8_interpretation_t format) { \
        return _Float16(__hrx::fp8_format{format}.decode(code));                                                                     \
    }                                                                                                                                \
    __HRX_INLINE __hrx::raw2<_Float16> __##vendor##_cvt_fp8x2_to_halfraw2(unsigned short codes, __##vendor##_fp8_interpretation_t format) { \
        return {__##vendor##_cvt_fp8_to_halfraw(codes, format).x, __##vendor##_cvt_fp8_to_halfraw(codes >> 8, format).x};            \
    }
