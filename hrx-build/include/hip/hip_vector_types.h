// `float4` and its kin. They are structs, as in HIP, so a field has an address and a source can add
// operators. They convert to and from the compiler's vectors, which is what Loom makes them.
#pragma once

#include <hrx/lanes.h>

namespace __hrx {

template <class T, int N> struct fields;
template <class T> struct fields<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) fields<T, 2> { T x, y; };
template <class T> struct fields<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) fields<T, 4> { T x, y, z, w; };

template <class T, int N> struct vector : fields<T, N> {
    using value_type = T;
    using native = T __attribute__((ext_vector_type(N)));

    vector() = default;
    // One value fills every field; of several, those left out are zero.
    __HRX_INLINE constexpr vector(T all) : fields<T, N>{} {
        for (int i = 0; i < N; ++i) (*this)[i] = all;
    }
    template <class... Rest> __HRX_INLINE constexpr vector(T x, T y, Rest... rest) : fields<T, N>{x, y, T(rest)...} {}
    template <class V, class = decltype(__builtin_vectorelements(V))> __HRX_INLINE constexpr vector(V lanes) : fields<T, N>{} {
        for (int i = 0; i < N; ++i) (*this)[i] = native(lanes)[i];
    }
    __HRX_INLINE constexpr operator native() const {
        native lanes{};
        for (int i = 0; i < N; ++i) lanes[i] = (*this)[i];
        return lanes;
    }

    __HRX_INLINE constexpr T& operator[](int i) {
        if constexpr (N > 3) if (i == 3) return this->w;
        if constexpr (N > 2) if (i == 2) return this->z;
        if constexpr (N > 1) if (i == 1) return this->y;
        return this->x;
    }
    __HRX_INLINE constexpr const T& operator[](int i) const { return const_cast<vector&>(*this)[i]; }
};

// Templates, so a source's own operators are preferred to these.
#define __HRX_OPERATOR(op)                                                                                           \
    template <class T, int N> __HRX_INLINE constexpr vector<T, N>& operator op##=(vector<T, N>& a, same<vector<T, N>> b) { \
        for (int i = 0; i < N; ++i) a[i] op## = b[i];                                                                \
        return a;                                                                                                    \
    }                                                                                                                \
    template <class T, int N> __HRX_INLINE constexpr vector<T, N> operator op(vector<T, N> a, same<vector<T, N>> b) { return a op## = b; } \
    template <class T, int N> __HRX_INLINE constexpr vector<T, N> operator op(same<T> a, vector<T, N> b) { return vector<T, N>(a) op b; }
__HRX_OPERATOR(+)
__HRX_OPERATOR(-)
__HRX_OPERATOR(*)
__HRX_OPERATOR(/)
__HRX_OPERATOR(%)
__HRX_OPERATOR(&)
__HRX_OPERATOR(|)
__HRX_OPERATOR(^)
__HRX_OPERATOR(<<)
__HRX_OPERATOR(>>)
#undef __HRX_OPERATOR

template <class T, int N> __HRX_INLINE constexpr vector<T, N> operator-(vector<T, N> a) {
    for (int i = 0; i < N; ++i) a[i] = -a[i];
    return a;
}
template <class T, int N> __HRX_INLINE constexpr vector<T, N> operator~(vector<T, N> a) { return a ^ T(-1); }
template <class T, int N> __HRX_INLINE constexpr bool operator==(vector<T, N> a, vector<T, N> b) {
    bool equal = true;
    for (int i = 0; i < N; ++i) equal &= a[i] == b[i];
    return equal;
}
template <class T, int N> __HRX_INLINE constexpr bool operator!=(vector<T, N> a, vector<T, N> b) { return !(a == b); }

}  // namespace __hrx

// The makers are templates so that no type is instantiated before its use.
#define __HRX_VECTORS(name, E)                                                                                                  \
    using name##1 = __hrx::vector<E, 1>;                                                                                        \
    using name##2 = __hrx::vector<E, 2>;                                                                                        \
    using name##3 = __hrx::vector<E, 3>;                                                                                        \
    using name##4 = __hrx::vector<E, 4>;                                                                                        \
    template <int N = 1> __HRX_INLINE constexpr __hrx::vector<E, N> make_##name##1(E x) { return {x}; }                         \
    template <int N = 2> __HRX_INLINE constexpr __hrx::vector<E, N> make_##name##2(E x, E y) { return {x, y}; }                 \
    template <int N = 3> __HRX_INLINE constexpr __hrx::vector<E, N> make_##name##3(E x, E y, E z) { return {x, y, z}; }         \
    template <int N = 4> __HRX_INLINE constexpr __hrx::vector<E, N> make_##name##4(E x, E y, E z, E w) { return {x, y, z, w}; }
__HRX_VECTORS(char, signed char)
__HRX_VECTORS(uchar, unsigned char)
__HRX_VECTORS(short, short)
__HRX_VECTORS(ushort, unsigned short)
__HRX_VECTORS(int, int)
__HRX_VECTORS(uint, unsigned)
__HRX_VECTORS(long, long)
__HRX_VECTORS(ulong, unsigned long)
__HRX_VECTORS(longlong, long long)
__HRX_VECTORS(ulonglong, unsigned long long)
__HRX_VECTORS(float, float)
__HRX_VECTORS(double, double)
#undef __HRX_VECTORS
