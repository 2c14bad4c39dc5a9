// The source's macros are in force here, so every name is a reserved one.
template <int _Index_, class... _Types_> struct __hrx_at;
template <int _Index_, class _First_, class... _Rest_> struct __hrx_at<_Index_, _First_, _Rest_...> : __hrx_at<_Index_ - 1, _Rest_...> {};
template <class _First_, class... _Rest_> struct __hrx_at<0, _First_, _Rest_...> { using __type = _First_; };
template <class... _Types_> struct __hrx_list {
    static constexpr int __count = sizeof...(_Types_);
    template <int _Index_> using __at = typename __hrx_at<_Index_, _Types_...>::__type;
};
template <class... _Types_> __hrx_list<_Types_...> __hrx_parameters(void (*)(_Types_...));

template <class _T_> struct __hrx_plain { using __type = _T_; };
template <class _T_> struct __hrx_plain<const _T_> { using __type = _T_; };
template <class _T_> struct __hrx_plain<volatile _T_> { using __type = _T_; };
template <class _T_> struct __hrx_plain<const volatile _T_> { using __type = _T_; };
template <class _T_> struct __hrx_inner { using __type = _T_; };
template <class _T_> struct __hrx_inner<_T_*> { using __type = _T_; };
template <class _T_, decltype(sizeof(0)) _Count_> struct __hrx_inner<_T_[_Count_]> { using __type = _T_; };
namespace loom::type {
template <class _T_> class buffer;
class index;
}
template <class _T_> struct __hrx_inner<loom::type::buffer<_T_>> { using __type = _T_; };
#define __is_pointer(_T_) (__is_pointer(_T_) || __is_same(_T_, loom::type::buffer<__hrx_inner<_T_>::__type>))
#define __is_integral(_T_) (__is_integral(_T_) || __is_same(_T_, loom::type::index))
#define __is_signed(_T_) (__is_signed(_T_) || __is_same(_T_, loom::type::index))
#define __remove_cv(_T_) __hrx_plain<_T_>::__type
#define __remove_pointer(_T_) __hrx_inner<_T_>::__type
#define __remove_extent(_T_) __hrx_inner<_T_>::__type
#define __array_extent(_T_, __axis) (sizeof(_T_) / sizeof(__remove_extent(_T_)))
