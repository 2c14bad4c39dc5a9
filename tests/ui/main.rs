//! What rustc says about each mistake. `TRYBUILD=overwrite cargo test --test ui` writes the expected text.

#[test]
fn each_mistake_has_its_error() {
    // SAFETY: this is the only test of its process. The expected text is the pinned clang's.
    unsafe { std::env::set_var("HRX_COMPILER", "clang") };
    trybuild::TestCases::new().compile_fail("tests/ui/cases/*.rs");
}
