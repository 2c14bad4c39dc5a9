// Views: a pointer with a shape, and a dense or strided layout.
#pragma once

#include <hrx/lanes.h>
#include <loomcxx/buffer.h>

namespace loom::encoding {
enum class role { layout };
}

namespace loom::type {

inline constexpr size_type dynamic = ~size_type{0};
template <size_type Rank> using coordinates = indices<Rank>;

template <size_type... Extents> struct shape {
    static constexpr size_type rank = sizeof...(Extents), dynamic_count = (0 + ... + (Extents == dynamic));

    static __HRX_INLINE indices<rank> __extents(indices<dynamic_count> given) {
        indices<rank> all = nullptr;
        int axis = 0, next = 0;
        ((all.values[axis++] = Extents == dynamic ? given.values[next++] : index(Extents)), ...);
        return all;
    }
};

template <loom::encoding::role, size_type Rank = 2> struct encoding {
    bool __dense;
    indices<Rank> __strides;
};

template <class Shape, class T, class Encoding = void> struct view {
    using shape_type = Shape;
    T* __data;
    indices<Shape::rank> __extents, __strides;

    __HRX_INLINE T* __at(indices<Shape::rank> place) const {
        index distance = 0;
#pragma unroll
        for (size_type axis = 0; axis != Shape::rank; ++axis) distance += place.values[axis] * __strides.values[axis];
        return __data + distance;
    }
#if __cplusplus >= 202302L
    template <class... Indices> __HRX_INLINE T& operator[](Indices... place) const { return *__at({place...}); }
#endif
};

}  // namespace loom::type

namespace loom::encoding::layout {
template <type::size_type Rank = 2> __HRX_INLINE type::encoding<role::layout, Rank> dense() { return {true, nullptr}; }
template <class... Strides> __HRX_INLINE type::encoding<role::layout, sizeof...(Strides)> strided(Strides... strides) { return {false, {strides...}}; }
}  // namespace loom::encoding::layout

namespace __hrx {

template <loom::type::size_type... Extents> using dynamic_extents = loom::type::indices<loom::type::shape<Extents...>::dynamic_count>;

template <class Shape, class Encoding, class T>
__HRX_INLINE loom::type::view<Shape, T, Encoding> make_view(T* data, loom::type::indices<Shape::dynamic_count> given,
                                                            loom::type::encoding<loom::encoding::role::layout, Shape::rank> layout) {
    loom::type::view<Shape, T, Encoding> view = {data, Shape::__extents(given), layout.__strides};
    long stride = 1;
#pragma unroll
    for (int axis = Shape::rank; layout.__dense && axis--; stride *= view.__extents.values[axis]) view.__strides.values[axis] = stride;
    return view;
}

// The address of what a pointer or a view holds at `place`.
template <class T> __HRX_INLINE T* address(T* pointer) { return pointer; }
template <class Shape, class T, class Encoding, class... Indices> __HRX_INLINE T* address(loom::type::view<Shape, T, Encoding> view, Indices... place) {
    static_assert(sizeof...(Indices) == Shape::rank, "this takes one index for each axis of the view");
    return view.__at({place...});
}

}  // namespace __hrx

namespace loom::buffer {

template <type::size_type... Extents, class T> __HRX_INLINE auto view(T* data, __hrx::dynamic_extents<Extents...> extents) {
    return __hrx::make_view<type::shape<Extents...>, void>(data, extents, {true, nullptr});
}
template <type::size_type... Extents, class T, encoding::role Role>
__HRX_INLINE auto view(T* data, __hrx::dynamic_extents<Extents...> extents, type::encoding<Role, sizeof...(Extents)> layout) {
    return __hrx::make_view<type::shape<Extents...>, decltype(layout)>(data, extents, layout);
}

// These start `bytes` into the buffer.
template <type::size_type... Extents, class T, class Bytes, class = decltype(Bytes() & 1)>
__HRX_INLINE auto view(T* data, Bytes bytes, __hrx::dynamic_extents<Extents...> extents) {
    return view<Extents...>((T*)((char*)data + bytes), extents);
}
template <type::size_type... Extents, class T, encoding::role Role>
__HRX_INLINE auto view(T* data, type::index bytes, __hrx::dynamic_extents<Extents...> extents, type::encoding<Role, sizeof...(Extents)> layout) {
    return view<Extents...>((T*)((char*)data + bytes), extents, layout);
}

}  // namespace loom::buffer

namespace loom::view {

template <memory_access = memory_access::none, class Shape, class T, class Encoding, class... Indices>
__HRX_INLINE __remove_cv(T) load(type::view<Shape, T, Encoding> source, Indices... place) { return *__hrx::address(source, place...); }

template <memory_access = memory_access::none, class Shape, class T, class Encoding, class... Indices>
__HRX_INLINE void store(__hrx::same<__remove_cv(T)> value, type::view<Shape, T, Encoding> destination, Indices... place) {
    *__hrx::address(destination, place...) = value;
}

template <type::size_type Axis, class Shape, class T, class Encoding> __HRX_INLINE type::index dim(type::view<Shape, T, Encoding> source) {
    static_assert(Axis < Shape::rank, "the view has no such axis");
    return source.__extents.values[Axis];
}

template <class Shape, class T, class Encoding> __HRX_INLINE type::view<Shape, const T, Encoding> as_const(type::view<Shape, T, Encoding> source) {
    return {source.__data, source.__extents, source.__strides};
}

// With no extents named, it has those of the source.
template <type::size_type... Extents, class Shape, class T, class Encoding,
          class Result = __type_pack_element<sizeof...(Extents) != 0, Shape, type::shape<Extents...>>>
__HRX_INLINE type::view<Result, T, Encoding> subview(type::view<Shape, T, Encoding> source, type::indices<Shape::rank> origin,
                                                     type::indices<Result::dynamic_count> extents) {
    return {source.__at(origin), Result::__extents(extents), source.__strides};
}

}  // namespace loom::view
