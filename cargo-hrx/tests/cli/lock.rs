//! A lock for blocks that choose different compilers.

use hrx_test_support::{Package, fails, run, tool};

use crate::hrx;

#[test]
fn a_block_may_choose_a_second_compiler_and_the_environment_may_not() {
    need!(tool("clang"));
    let package = Package::new("two-clangs", "[dependencies]\nhrx-kernel.path = '$HRX'");
    let blocks = r#"
        #[hrx::kernel] fn usual() { "" }
        #[hrx::kernel(compiler = "local-clang")] fn chosen() { "" }
    "#;
    package.write("src/lib.rs", blocks);
    run(&mut hrx(&package, "lock"));
    fails(
        &mut package.cargo("check"),
        &["the compiler is not the one in", "--also"],
    );
    run(&mut hrx(&package, "lock --also local-clang"));
    run(&mut hrx(&package, "lock"));
    run(&mut package.cargo("check"));
    fails(
        package.cargo("check").env("HRX_COMPILER", "local-clang"),
        &["the compiler is not the one in"],
    );
}
