use std::path::Path;

use hrx_test_support::Random;

use super::Cpp;
use crate::frontend::reading::{FrontEnd, Input, Reading};
use crate::interface::inquiry::Answers;
use crate::request::Source;
use crate::request::options::Options;

/// Declarations, the parameters of a kernel after them, and those in Rust.
const CASES: [(&str, &str, &str); 27] = [
    (
        "int up(int n, int d) { const int sum = n + d, m = sum - 1; return m / d; }",
        "int (*a)[up(7, 2)]",
        "a: &mut [[i32; 4]]",
    ),
    (
        "struct B { int b; }; struct S { S() : other(B()) { return; } B other; B last; };",
        "S a",
        "a: S",
    ),
    (
        "int row() { return 1; } struct S { short row[3]; };",
        "int (*a)[sizeof(S::row)]",
        "a: &mut [[i32; 6]]",
    ),
    (
        "",
        "long unsigned int long a, char b, signed c",
        "a: u64, b: i8, c: i32",
    ),
    (
        "",
        "float const* a, float* const b, const volatile float* __restrict__ c",
        "a: &[f32], b: &mut [f32], c: &[f32]",
    ),
    (
        "",
        "const float a[], int b[4][2], short (*c)[3]",
        "a: &[f32], b: &mut [[i32; 2]], c: &mut [[i16; 3]]",
    ),
    ("", "void", ""),
    ("", "int a = 1 < 2, float", "a: i32, arg1: f32"),
    (
        "typedef const float* Input; using Output = double*;",
        "Input a, const Output b",
        "a: &[f32], b: &mut [f64]",
    ),
    (
        "namespace a::b { using T = short; } namespace c = a::b;",
        "::c::T a",
        "a: i16",
    ),
    (
        "namespace a { inline namespace v1 { typedef bool T; } } using namespace a;",
        "T a",
        "a: bool",
    ),
    (
        "#define IN(type, name) const type* name##_in\n",
        "IN(int, x)",
        "x_in: &[i32]",
    ),
    (
        "#define ALL(...) __VA_ARGS__\n",
        "ALL(int a, int b)",
        "a: i32, b: i32",
    ),
    (
        "#if defined(A) || 1 << 2 != 4\nusing T = int;\n#elif __gfx1151__ == 0\nusing T = float;\n#endif\n",
        "T a",
        "a: f32",
    ),
    (
        "struct S; typedef struct S S; struct S { int a; S() : a{1} {} int f() const { return a; } };",
        "struct S a",
        "a: S",
    ),
    (
        "template <class T> using Pointer = const T*;",
        "Pointer<unsigned> a",
        "a: &[u32]",
    ),
    (
        "template <class T> struct Traits { using Wide = T; };",
        "typename Traits<double>::Wide a",
        "a: f64",
    ),
    (
        "constexpr int twice(int n) { return 2 * n; } enum { N = twice(3) };",
        "int (*a)[N + sizeof(short)]",
        "a: &mut [[i32; 8]]",
    ),
    (
        "typedef struct Node_ Node; struct Node_ { int a; };",
        "Node* a",
        "a: &mut [Node]",
    ),
    (
        r"constexpr unsigned M = ~0u >> 29;",
        r"int (*a)[M + '\n' + '\x10' + (-1u > 0)]",
        "a: &mut [[i32; 34]]",
    ),
    (
        "constexpr int lg(int n) { return n < 2 ? 0 : 1 + lg(n / 2); } template <int N> constexpr int W = N * 2;",
        "int (*a)[lg(8) + W<2>]",
        "a: &mut [[i32; 7]]",
    ),
    (
        "struct H { short a[3]; }; constexpr int t[] = {1, 2, 3,};",
        "int (*a)[sizeof(H::a) + sizeof(t) / sizeof(t[0])]",
        "a: &mut [[i32; 9]]",
    ),
    (
        "template <class T, int N> struct V { using E = T; }; template <class U> struct V<U, 1> { using E = U*; };",
        "V<int, 2>::E a, V<short, 1>::E b",
        "a: i32, b: &mut [i16]",
    ),
    (
        "using T = std::conditional_t<(std::numeric_limits<short>::max() == 32767), float, double>;",
        "T a, std::make_unsigned<long>::type b, std::array<int, 5>* c",
        "a: f32, b: u64, c: &mut [[i32; 5]]",
    ),
    (
        "#if UINTPTR_MAX > 0xffffffff\nusing T = long;\n#endif\n",
        "T a",
        "a: i64",
    ),
    (
        "typedef struct tag { int a; } S, *P;",
        "S a, P b, struct tag c",
        "a: S, b: &mut [S], c: S",
    ),
    (
        "const char* text = R\"(}\")\"; /* __global__ void no() {} */",
        "int größe",
        "größe: i32",
    ),
];

fn source((declarations, parameters, _): &(&str, &str, &str)) -> String {
    format!("{declarations} [[loom::kernel]] void k({parameters}) {{ if (1) {{ }} }}")
}

fn read(text: String) -> Reading {
    Cpp.read(&Input {
        root: Path::new(""),
        out_dir: None,
        source: &Source::Inline(text),
        options: &Options::default(),
        macros: &[],
        wave_size: 32,
        library: None,
        answers: &Answers::default(),
    })
}

#[test]
fn signatures_are_read_through_cpps_spellings() {
    let wrong = CASES.iter().filter_map(|case| {
        let Reading {
            interface,
            problems,
            ..
        } = read(source(case));
        let found: String = interface.kernels.iter().map(ToString::to_string).collect();
        (found != format!("fn k({})", case.2) || !problems.is_empty())
            .then(|| format!("{case:?}: {found} {problems:?}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

#[test]
fn a_call_that_could_be_misread_is_an_error() {
    for declarations in [
        "constexpr int f(float x) { return x / 2 * 2; }",
        "constexpr int N = 1; template <int N = 2> constexpr int f(int x) { return N; }",
        "int f(int x) { x++; return x; }",
    ] {
        let reading = read(source(&(declarations, "[[hrx::len(f(3))]] int* a", "")));
        assert_eq!(reading.problems.len(), 1, "{declarations}");
    }
}

#[test]
fn damaged_source_gives_errors_that_lie_within_it() {
    let words = "( ) [ ] [[ ]] { } < > , ; :: * & = # \n \" ' \\ /* struct enum using template typedef alignas ... ## 0 -1 \
                 4294967296 [[hrx::len(a)]] __global__ operator namespace sizeof é";
    let words: Vec<_> = words.split(' ').collect();
    let mut random = Random::new(7);
    let mut errors = 0;
    for _ in 0..20_000 {
        let mut letters: Vec<_> = source(random.pick(&CASES)).chars().collect();
        for _ in 0..1 + random.below(4) {
            let start = random.below(letters.len());
            let end = letters.len().min(start + random.below(6));
            letters.splice(start..end, format!(" {} ", random.pick(&words)).chars());
        }
        let text: String = letters.iter().collect();
        let reading = std::panic::catch_unwind(|| read(text.clone()))
            .unwrap_or_else(|_| panic!("on {text:?}"));
        for problem in &reading.problems {
            let file = &reading.sources.files[problem.at.file as usize];
            assert!(
                problem.at.offset as usize <= file.text.len(),
                "{problem:?} in {text:?}"
            );
            errors += 1;
        }
    }
    assert!(errors > 1000, "the damage should be noticed");
}

#[test]
fn deep_nesting_is_refused_without_a_stack_overflow() {
    let deep = |open: &str, inside: &str, close: &str| {
        format!("{}{inside}{}", open.repeat(50_000), close.repeat(50_000))
    };
    for (declarations, parameters) in [
        (
            String::new(),
            format!("[[hrx::len({})]] int* a", deep("(", "1", ")")),
        ),
        (
            String::new(),
            format!("[[hrx::len({})]] int* a", deep("- ", "1", "")),
        ),
        (
            String::new(),
            format!("[[hrx::len({})]] int* a, int n", deep("n + ", "1", "")),
        ),
        (String::new(), format!("int {}", deep("(*", "a", ")"))),
        (String::new(), format!("int {}", deep("*", "a", ""))),
        (String::new(), format!("int a{}", deep("[1]", "", ""))),
        (
            "template <class T> struct S { T t; };".into(),
            deep("S<", "int", ">"),
        ),
        (
            format!("struct S {{ {} }};", deep("struct { ", "int a;", "} a;")),
            "S s".into(),
        ),
        (
            format!("#if {}\nusing T = int;\n#endif\n", deep("(", "1", ")")),
            "T a".into(),
        ),
        ("#define F(x) x\n".into(), deep("F(", "int", ")")),
        (
            "int f(int n) { int m = f(n); return m; }".into(),
            "int (*a)[f(0)]".into(),
        ),
        (
            "constexpr int f(int n) { return f(n + 1); }".into(),
            "int (*a)[f(0)]".into(),
        ),
    ] {
        let reading = read(source(&(&declarations, &parameters, "")));
        assert!(
            !reading.problems.is_empty(),
            "{declarations:.40} {parameters:.40}"
        );
    }
}
