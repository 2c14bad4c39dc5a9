//! What clang refuses and how it says so, and the headers under every setting.

use std::fs;

use hrx_build::__private::{Options, Project, Request, Source, Variant, run};
use hrx_build::{Math, Spills};
use hrx_test_support::checkout;

/// The messages, each with its line of `source`.
fn build(source: Source, options: Options) -> String {
    let request = Request {
        source,
        options,
        item: None,
        hrx: "hrx".into(),
        bindings_only: false,
    };
    let output = run(&request, Project::load(checkout(), None), |_| {});
    output
        .diagnostics
        .iter()
        .map(|diagnostic| format!("{diagnostic}\n"))
        .collect::<String>()
}

fn options(target: &str) -> Options {
    Options {
        compiler: Some("clang".into()),
        targets: vec![target.into()],
        ..Options::default()
    }
}

#[track_caller]
fn assert_refused(options: Options, line: &str, message: &str) {
    let source = format!("#include <loomcxx/kernel.h>\n{line}\nLOOM_KERNEL void plain() {{}}");
    let messages = build(Source::Inline(source), options);
    assert!(
        messages.contains(message) && messages.contains("<kernel>:2:"),
        "`{line}` gave:\n{messages}"
    );
}

#[test]
fn what_only_libloomc_can_do_is_named() {
    for (line, message) in [
        (
            r#"[[loom::op("scalar.expf")]] float f(float);"#,
            "`loom::op` needs libloomc",
        ),
        (
            "__bf16 f(_Float16 x) { return (__bf16)x; }",
            "one through `float` gives the same",
        ),
        (
            "[[using loom: device, priority(1)]] void f() {}",
            "`loom::priority` needs libloomc",
        ),
        (
            r#"LOOM_TEMPLATE_DECL("family") void f();"#,
            "`loom::template_decl` needs libloomc",
        ),
        ("#include <loomcxx/low.h>", "<loomcxx/low.h> needs libloomc"),
        (
            "void f() { loom::kernel::async::group(); }",
            "'async' in namespace 'loom::kernel'; if its header",
        ),
        (
            "LOOM_KERNEL void f(int n) { loom::buffer::alloca<int, loom::memory_space::workgroup>(n); }",
            "no constant expression needs libloomc",
        ),
        (
            "void f() { loom::buffer::alloca<int, loom::memory_space::private_>(4); }",
            "outside workgroup memory needs libloomc",
        ),
        (
            "template <class T> using V = T __attribute__((ext_vector_type(4))); V<__float8_e5m2> f();",
            "outside an alias template; any other needs libloomc",
        ),
    ] {
        assert_refused(options("gfx1151"), line, message);
    }
    let fast = Options {
        math: Some(Math::Fast),
        ..options("gfx1151")
    };
    assert_refused(
        fast,
        r#"[[loom::fastmath("nnan")]] void f() {}"#,
        "`loom::fastmath` needs libloomc",
    );
}

#[test]
fn a_configuration_function_that_cannot_be_followed_is_explained() {
    for (body, message) in [
        (
            "if (n) n = 1; return {{n, 1, 1}, {1, 1, 1}};",
            "only declarations of integers, and then a `return`",
        ),
        (
            "unsigned m = n; m += 1; return {{m, 1, 1}, {1, 1, 1}};",
            "only declarations of integers",
        ),
        (
            "float m = 3; return {{unsigned(m / 2 * 2), 1, 1}, {1, 1, 1}};",
            "only declarations of integers",
        ),
        (
            "return {{n, 1, 1}};",
            "the workgroup count, then the workgroup size",
        ),
        ("return {{n, 0, 1}, {1, 1, 1}};", "an axis cannot be 0"),
        (
            "return {{n, 1, 1}, {64, 64, 1}};",
            "at most 1024 work-items",
        ),
    ] {
        let line = format!(
            "static loom::kernel::configuration f(unsigned n) {{ {body} }} [[loom::kernel(f)]] void k() {{}}"
        );
        assert_refused(options("gfx1151"), &line, message);
    }
}

#[test]
fn a_misuse_of_the_surface_is_explained_on_the_users_line() {
    for (line, message) in [
        (
            "int f(int x) { return loom::kernel::subgroup::reduce::addf(x); }",
            "takes floating-point values",
        ),
        (
            "int f(int x) { return loom::kernel::subgroup::reduce::addi<3>(x); }",
            "powers of two",
        ),
        (
            "int f(int* p) { return loom::view::load(loom::buffer::view<2, 2>(p, {}), 1); }",
            "one index for each axis",
        ),
        (
            "void f(int* p) { loom::buffer::view<loom::type::dynamic>(p, {}); }",
            "each dynamic extent",
        ),
    ] {
        assert_refused(options("gfx1151"), line, message);
    }
}

#[test]
fn a_builtin_with_no_instruction_points_to_the_header() {
    let source = Source::Inline("__global__ void k(double* p) { *p = __builtin_exp(*p); }".into());
    assert!(build(source, options("gfx1151")).contains("call the function of <cmath>"));
}

#[test]
fn a_sources_macros_do_not_reach_the_headers() {
    let source = "#define N 4
        #define min(a, b) 7
        #ifdef NEVER
        #define M_PI 3
        #endif
        #include <hip/hip_runtime.h>
        #define value 1
        #include \"hip/hip_fp16.h\"
        #include <loomcxx/vector.h>
        static_assert(N == 4 && min(1, 2) == 7 && value == 1 && M_PI > 3.1);
        __global__ void k(T* p) { *p = expf(*p); assert(undeclared); }";
    let defines = [("T", "float"), ("Scope", "1"), ("NDEBUG", "1")]
        .map(|(name, value)| (name.into(), value.into()));
    assert_eq!(
        build(
            Source::Inline(source.into()),
            Options {
                defines: defines.into(),
                ..options("gfx1151")
            }
        ),
        ""
    );
}

#[test]
fn a_config_needs_one_value_that_keeps_its_condition() {
    let declared = r#"[[loom::config("depth"), loom::where(loom::predicate::power_of_two())]] extern const int depth;"#;
    let with = |value: &str| Options {
        configs: vec![("depth".into(), value.into())],
        ..options("gfx1151")
    };
    assert_refused(options("gfx1151"), declared, "this config has no value");
    assert_refused(with("3"), declared, "the config breaks its `loom::where`");
    let messages = |line, value| {
        build(
            Source::Inline(format!(
                "#include <loomcxx/kernel.h>\n{line}\nLOOM_KERNEL void k(int* p) {{ *p = depth; }}"
            )),
            with(value),
        )
    };
    assert_eq!(messages(declared, "4"), "");
    assert!(messages(declared, "1); int x = (2").contains("it takes a number"));
    assert!(
        messages(r#"[[loom::config("depth")]] const int depth = 2;"#, "4")
            .contains("the source defines")
    );
}

#[test]
#[cfg(feature = "cuda")]
fn what_nvidia_lacks_is_named() {
    let line = "int f(int x) { return __builtin_amdgcn_readfirstlane(x); }";
    assert_refused(
        options("sm_90"),
        line,
        "`__builtin_amdgcn_readfirstlane` is a builtin of AMD GPUs",
    );
    assert_refused(
        options("sm_80"),
        r#"[[loom::symbol("a.b")]] LOOM_KERNEL void k() {}"#,
        "PTX cannot spell",
    );
}

#[test]
fn the_headers_build_for_each_family_standard_and_level() {
    let folder = checkout().join("hrx-build/include");
    let names = ["", "minimal/", "hip/", "loomcxx/"]
        .into_iter()
        .flat_map(|inner| {
            let files = fs::read_dir(folder.join(inner))
                .unwrap()
                .map(Result::unwrap)
                .filter(|entry| entry.path().is_file());
            let inner = inner.trim_start_matches("minimal/");
            files.map(move |entry| format!("#include <{inner}{}>\n", entry.file_name().display()))
        });
    let source = names.collect::<String>()
        + "__global__ void k(float* p, half* h, int* n) {
            p[threadIdx.x] = loom::kernel::workgroup::scan::addf(powf(p[0], sinf(p[1]))) + __shfl_xor(hexp(*h), 1);
            atomicAdd(n, __dp4a(n[1], n[2], loom::kernel::subgroup::reduce::maxsi(gridDim.x + 0 * *n)));
            assert(printf(\"%d\\n\", *n) >= 0);
            n[3] = clock64() + wall_clock64();
        }";
    for (target, standard, level, version) in [
        ("gfx1151", "c++17", 0, 4),
        ("gfx90a", "c++20", 1, 5),
        ("gfx1030", "c++23", 2, 5),
        ("gfx1201", "c++26", 3, 6),
    ] {
        let options = Options {
            std: Some(standard.into()),
            opt_level: Some(level),
            code_object_version: Some(version),
            ..options(target)
        };
        assert_eq!(
            build(Source::Inline(source.clone()), options),
            "",
            "{target}"
        );
    }
}

#[test]
fn what_is_missing_is_explained_on_its_line() {
    for (line, message) in [
        (
            "int f() { return threadIdx.x; }",
            "needs `#include <hip/hip_runtime.h>`",
        ),
        (
            "extern const int table[2]; LOOM_KERNEL void f(int* i) { *i = table[*i]; }",
            "define it in this source",
        ),
        ("#include <cublas_v2.h>", "cublas_v2.h"),
        (
            "void absent(); LOOM_KERNEL void k() { absent(); }",
            "absent",
        ),
        (
            "LOOM_KERNEL void k() { __builtin_amdgcn_buffer_wbinvl1(); }",
            "__builtin_amdgcn_buffer_wbinvl1",
        ),
        (
            "LOOM_KERNEL void k(int* p) { *p = __builtin_amdgcn_sdot4(*p, 1, 1, false); }",
            "__builtin_amdgcn_sdot4",
        ),
    ] {
        assert_refused(options("gfx1151"), line, message);
    }
}

#[test]
fn an_error_names_the_variant_and_target_that_caused_it() {
    let variant = |name: &str, width: &str| Variant {
        name: name.into(),
        defines: vec![("WIDTH".into(), width.into())],
        ..Variant::default()
    };
    let options = Options {
        targets: vec!["gfx1151".into(), "gfx90a".into()],
        variants: vec![variant("narrow", "32"), variant("wide", "64")],
        ..options("")
    };
    let source =
        "#ifdef __gfx90a__\nstatic_assert(WIDTH < 64);\n#endif\n[[loom::kernel]] void k() {}";
    let messages = build(Source::Inline(source.into()), options);
    assert!(
        messages.contains("`wide`") && messages.contains("gfx90a"),
        "{messages}"
    );
    assert!(
        !messages.contains("narrow") && !messages.contains("gfx1151"),
        "{messages}"
    );
}

#[test]
fn two_targets_signatures_are_both_shown() {
    let options = Options {
        targets: vec!["gfx1151".into(), "gfx90a".into()],
        ..options("")
    };
    let source = "#ifdef __gfx90a__\nusing T = long;\n#else\nusing T = int;\n#endif\n[[loom::kernel]] void k(T n) {}";
    let messages = build(Source::Inline(source.into()), options);
    assert!(
        messages.contains("gfx1151: fn k(n: i32)\n  gfx90a: fn k(n: i64)"),
        "{messages}"
    );
}

#[test]
fn a_bind_that_matches_nothing_is_an_error() {
    let options = Options {
        binds: vec![("Pont".into(), "Point".into())],
        ..options("gfx1151")
    };
    let source = "struct Point { int x; }; [[loom::kernel]] void k(Point p) {}";
    let messages = build(Source::Inline(source.into()), options);
    assert!(
        messages.contains("no struct, enum or vector called `Pont`"),
        "{messages}"
    );
}

#[test]
fn a_flag_that_could_name_a_file_or_has_an_option_is_refused() {
    for (flag, message) in [
        ("-fplugin=a.so", "does not take the flag"),
        ("-mllvm -load=/a.so", "does not take the flag"),
        ("-Wl,-rpath", "does not take the flag"),
        ("-DA=1", "use the option `define`"),
    ] {
        let options = Options {
            flags: vec![flag.into()],
            ..options("gfx1151")
        };
        let messages = build(
            Source::Inline("[[loom::kernel]] void k() {}".into()),
            options,
        );
        assert!(messages.contains(message), "{flag}: {messages}");
    }
}

#[test]
fn every_flag_that_is_listed_is_one_that_clang_takes() {
    let with = |flags: Vec<String>| {
        let options = Options {
            flags,
            ..options("gfx1151")
        };
        let source =
            "#include <hip/hip_runtime.h>\n__global__ void k(float* x) { *x = sinf(*x) / 3; }";
        build(Source::Inline(source.into()), options)
    };
    let message = with(vec!["-unknown".into()]);
    let (_, listed) = message.trim_end().split_once("number`, ").unwrap();
    let flags = listed.split(", ").map(|flag| match flag {
        "-ffp-contract=" => "-ffp-contract=off".into(),
        _ if flag.ends_with('=') => format!("{flag}100000"),
        _ => flag.into(),
    });
    assert_eq!(with(flags.collect()), "");
}

#[test]
fn an_option_that_names_no_kernel_or_pointer_is_an_error() {
    let refusal = |kernels: &[&str], pointer: &str| {
        let options = Options {
            kernels: kernels.iter().map(|&name| name.into()).collect(),
            optionals: vec![("k".into(), pointer.into())],
            ..options("gfx1151")
        };
        build(
            Source::Inline("[[loom::kernel]] void k(int* p, int n) {}".into()),
            options,
        )
    };
    assert!(refusal(&["j"], "p").contains("names the kernel `j`, but the kernels are: k"));
    assert!(refusal(&["k"], "n").contains("`n`, which is no pointer of `k`"));
}

#[test]
fn a_spill_is_reported_unless_it_is_allowed() {
    let source = "[[loom::kernel]] void k(volatile float* p) {
        float kept[300];
        _Pragma(\"unroll\") for (int i = 0; i < 300; ++i) kept[i] = p[i];
        _Pragma(\"unroll\") for (int i = 0; i < 300; ++i) p[i] = kept[299 - i];
    }";
    let with = |spills| {
        build(
            Source::Inline(source.into()),
            Options {
                spills,
                ..options("gfx1151")
            },
        )
    };
    let warning = with(None);
    assert!(warning.contains("`k` spills"), "{warning}");

    assert_eq!(with(Some(Spills::Allow)), "");
}
