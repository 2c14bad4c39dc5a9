// The test cases that a file may hold beside its kernels. Only Loom's own tools run them. Here they are
// templates that nothing uses, and these declarations let them be read.
#pragma once

#include <loomcxx/kernel.h>

#define LOOM_CHECK_CASE(name) template <class = void> void __hrx_check_##name()
#define LOOM_CHECK_SCENARIO(name) LOOM_CHECK_CASE(name)
#define LOOM_CHECK_BENCHMARK(name, ...) static_assert(true)

namespace loom::check {

struct __anything {
    template <class T> operator T() const;
};
using ordinal = unsigned;
using entropy = __anything;

#define __HRX_UNRUN(name)                                                                   \
    template <auto..., class... Arguments> __anything name(const Arguments&...);            \
    template <class, auto..., class... Arguments> __anything name(const Arguments&...);     \
    template <auto, class T, class... Arguments> __anything name(const __hrx::same<T>&, const Arguments&...);  \
    template <auto, class> __anything name(...);
__HRX_UNRUN(fill) __HRX_UNRUN(iota) __HRX_UNRUN(slice) __HRX_UNRUN(launch) __HRX_UNRUN(require) __HRX_UNRUN(trial) __HRX_UNRUN(compare)
__HRX_UNRUN(expect_equal) __HRX_UNRUN(expect_bitwise) __HRX_UNRUN(expect_close) __HRX_UNRUN(expect_approximate) __HRX_UNRUN(expect_event)
#undef __HRX_UNRUN

template <auto Function, class... Arguments> auto generate(Arguments... arguments) -> decltype(Function(arguments...));

}  // namespace loom::check

namespace loom::kernel {
template <class... Values> check::__anything workload(const Values&...);
}
