//! The readers and writers, judged by LLVM's tools and fed damaged input.

mod bundle;
mod code_object;
mod fuzz;
mod kpack;
mod target;

use std::fs;
use std::process::Command;

use hrx_test_support::{run, tool};

/// One kernel of each shape that the metadata can describe.
const SOURCE: &str = r#"
    __attribute__((reqd_work_group_size(64, 2, 1)))
    kernel void tiled(float factor, global float* values, long count) {
        local float tile[64];
        unsigned i = __builtin_amdgcn_workitem_id_x();
        tile[i] = values[i] * factor;
        __builtin_amdgcn_s_barrier();
        values[i] = tile[count];
    }
    int printf(constant const char*, ...);
    global char* __printf_alloc(unsigned size) { return 0; }
    kernel void talks(int index, local int* shared) {
        volatile int stack[100];
        stack[index] = *shared + *(constant int*)__builtin_amdgcn_implicitarg_ptr();
        printf("value %d", stack[1]);
    }
"#;

/// Compiles OpenCL C to a code object.
fn compile(source: &str, target: &str, version: u8) -> Option<Vec<u8>> {
    let clang = tool("clang")?;
    let _linker = tool("ld.lld")?;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.cl"), source).unwrap();
    run(Command::new(clang)
        .args(
            "--target=amdgcn-amd-amdhsa -nogpulib -cl-no-stdinc -cl-kernel-arg-info -O1 in.cl -o out"
                .split(' '),
        )
        .args([format!("-mcpu={target}"), format!("-mcode-object-version={version}")])
        .current_dir(&folder));
    Some(fs::read(folder.path().join("out")).unwrap())
}
