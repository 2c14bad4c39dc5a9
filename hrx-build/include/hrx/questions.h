// How the compiler tells hrx what it made of a source. Tokens come back as messages. Values and types
// come back as the names and fields of structs, whose layouts the compiler is asked to print.
#pragma once

#define __HRX_STRING(...) #__VA_ARGS__

// Says its arguments, whatever warnings the source has turned off.
#define __HRX_SAY(...)                                                                         \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic warning \"-W#pragma-messages\"") \
    __HRX_PRAGMA(message(__HRX_STRING(__hrx_says __VA_ARGS__))) _Pragma("clang diagnostic pop")

// Stands where an attribute of a contract stood, and says what its arguments expand to.
#define __HRX_ECHO(file, offset, ...) __HRX_SAY(__attribute file offset __VA_ARGS__)

#define __HRX_QUIET _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#define __HRX_QUIET_END _Pragma("clang diagnostic pop")

// The type as which a `T` counts in arithmetic.
template <class T, int = __is_scoped_enum(T) ? 2 : __is_enum(T) ? 1 : 0> struct __hrx_number { using __type = T; };
template <class T> struct __hrx_number<T, 1> { using __type = decltype(+T()); };
template <class T> struct __hrx_number<T, 2> { using __type = __underlying_type(T); };

template <class T> __attribute__((nodebug)) constexpr unsigned long long __hrx_bits(T value) {
    if constexpr (__is_floating_point(T)) return __builtin_bit_cast(unsigned long long, double(value));
    else if constexpr (__is_integral(T) || __is_enum(T)) return static_cast<unsigned long long>(value);
    else return 0;
}

template <int Question, bool IsConstant, unsigned long long Bits, class T> struct __hrx_answer {};

#define __HRX_ASK(question, ...)                                                                     \
    static_assert(sizeof(::__hrx_answer<question, __builtin_constant_p((__VA_ARGS__)),               \
        (__builtin_constant_p((__VA_ARGS__)) ? ::__hrx_bits((__VA_ARGS__)) : 0),                     \
        typename ::__hrx_number<__remove_cvref(decltype((__VA_ARGS__)))>::__type>));

template <class T, int = sizeof(T)> constexpr bool __hrx_lay_out(T*) { return true; }
constexpr bool __hrx_lay_out(const volatile void*) { return true; }

// One for each parameter of a kernel, and then an empty one.
template <int Question, int Index, class... Types> struct __hrx_parameter {};
template <int Question, int Index, class First, class... Rest> struct __hrx_parameter<Question, Index, First, Rest...> {
    First __value;
    static_assert(__hrx_lay_out(static_cast<__add_pointer(__remove_pointer(__remove_reference_t(First)))>(nullptr)));
    static_assert(sizeof(__hrx_parameter<Question, Index + 1, Rest...>));
};

// One is laid out for each instance of a kernel template, with its arguments.
template <class T> struct __hrx_type;
template <auto Value> struct __hrx_value;
template <class T> __host__ __device__ __hrx_type<T> __hrx_argument();
template <auto Value> __host__ __device__ __hrx_value<Value> __hrx_argument();
template <int Template, class... Arguments> struct __hrx_instance {};
