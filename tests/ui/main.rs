//! What rustc says about each mistake. `TRYBUILD=overwrite cargo test --test ui` writes the expected text.

#[test]
fn each_mistake_has_its_error() {
    trybuild::TestCases::new().compile_fail("tests/ui/cases/*.rs");
}
