template <int Index, class First, class... Rest> struct __hrx_at : __hrx_at<Index - 1, Rest...> {};
template <class First, class... Rest> struct __hrx_at<0, First, Rest...> { using type = First; };
template <class... Types> struct __hrx_list {
    static constexpr int __count = sizeof...(Types);
    template <int Index> using __at = typename __hrx_at<Index, Types...>::type;
};
template <class... Types> __hrx_list<Types...> __hrx_parameters(void (*)(Types...));

template <class T> struct __hrx_plain { using type = T; };
template <class T> struct __hrx_plain<const T> { using type = T; };
template <class T> struct __hrx_plain<volatile T> { using type = T; };
template <class T> struct __hrx_plain<const volatile T> { using type = T; };
template <class T> struct __hrx_inner { using type = T; };
template <class T> struct __hrx_inner<T*> { using type = T; };
template <class T, decltype(sizeof(0)) Count> struct __hrx_inner<T[Count]> { using type = T; };
namespace loom::type {
template <class T> class buffer;
class index;
}
template <class T> struct __hrx_inner<loom::type::buffer<T>> { using type = T; };
#define __is_pointer(T) (__is_pointer(T) || __is_same(T, loom::type::buffer<__hrx_inner<T>::type>))
#define __is_integral(T) (__is_integral(T) || __is_same(T, loom::type::index))
#define __is_signed(T) (__is_signed(T) || __is_same(T, loom::type::index))
#define __remove_cv(T) __hrx_plain<T>::type
#define __remove_pointer(T) __hrx_inner<T>::type
#define __remove_extent(T) __hrx_inner<T>::type
#define __array_extent(T, axis) (sizeof(T) / sizeof(__remove_extent(T)))
