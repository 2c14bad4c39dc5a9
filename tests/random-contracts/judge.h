// Prints an expression's value, with `~` after it if clang's sanitiser saw any value change on the way.
// A division by zero prints `none`.
#include <setjmp.h>
#include <stdio.h>

#define UNCHECKED __attribute__((no_sanitize("integer")))

static bool overflowed;
static jmp_buf undefined;

#define NOTICE(check) extern "C" void __ubsan_handle_##check##_minimal() { overflowed = true; }
NOTICE(add_overflow) NOTICE(sub_overflow) NOTICE(mul_overflow) NOTICE(negate_overflow)
NOTICE(shift_out_of_bounds) NOTICE(implicit_conversion)
extern "C" void __ubsan_handle_divrem_overflow_minimal() { longjmp(undefined, 1); }

// C++ defines a shift into the sign, so the sanitiser lets it pass.
template <class A, class B> UNCHECKED auto shift_left(A value, B count) {
    auto shifted = value << count;
    overflowed |= count < 0 || count >= sizeof(shifted) * 8 || __int128(value) << count != shifted;
    return shifted;
}

struct exactly {
    unsigned long bits;
    template <class T> operator T() { return T(bits); }
};

struct Case {
    __int128 (*plain)(PARAMETERS);
    __int128 (*checked)(PARAMETERS);
};
#define CASE(plain, checked) \
    {[](PARAMETERS) -> __int128 { return plain; }, [](PARAMETERS) -> __int128 { return checked; }}

static void judge(Case each, PARAMETERS) {
    overflowed = false;
    if (setjmp(undefined)) {
        puts("none");
        return;
    }
    __int128 value = each.plain(a, b, c, d, e, f, g, h, i, j);
    each.checked(a, b, c, d, e, f, g, h, i, j);
    printf("%s%lu%s\n", value < 0 ? "-" : "", (unsigned long)(value < 0 ? -value : value), overflowed ? "~" : "");
}
