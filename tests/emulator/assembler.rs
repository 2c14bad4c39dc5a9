//! Code objects made from assembly text by LLVM, and a way to run them with no runtime in between.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use hrx_emu::{Dispatch, Fault, Kernel, Options, Promise, Region};
use hrx_test_support::{run, tool};

pub(crate) struct Assembler {
    assembler: PathBuf,
    linker: PathBuf,
    pub wave: u32,
}

impl Assembler {
    pub(crate) fn find(wave: u32) -> Option<Self> {
        Some(Self {
            assembler: tool("llvm-mc")?,
            linker: tool("ld.lld")?,
            wave,
        })
    }

    pub(crate) fn features(&self) -> String {
        format!("--mattr=+real-true16,+wavefrontsize{}", self.wave)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.assembler);
        command.args([
            "-triple=amdgcn-amd-amdhsa",
            "-mcpu=gfx1151",
            &self.features(),
        ]);
        command
    }

    /// An object whose kernel `test` is `code`, with `s[0:1]` pointing to one pointer. `directives` go in
    /// its descriptor.
    pub(crate) fn object(&self, code: &str, directives: &str) -> Vec<u8> {
        let wave = self.wave;
        let is_wave32 = u8::from(self.wave == 32);
        let text = format!(
            ".text
             .globl test
             .p2align 8
             .type test,@function
             test:
             {code}
             .rodata
             .p2align 6
             .amdhsa_kernel test
             .amdhsa_next_free_vgpr 256
             .amdhsa_next_free_sgpr 100
             .amdhsa_wavefront_size32 {is_wave32}
             .amdhsa_user_sgpr_kernarg_segment_ptr 1
             .amdhsa_group_segment_fixed_size 1024
             .amdhsa_private_segment_fixed_size 256
             {directives}
             .end_amdhsa_kernel
             .amdgpu_metadata
             {{amdhsa.version: [1, 2], amdhsa.target: amdgcn-amd-amdhsa--gfx1151, amdhsa.kernels: [{{
               .name: test, .symbol: test.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
               .group_segment_fixed_size: 1024, .private_segment_fixed_size: 256, .wavefront_size: {wave},
               .sgpr_count: 100, .vgpr_count: 256, .max_flat_workgroup_size: 1024}}]}}
             .end_amdgpu_metadata\n"
        );
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("text.s"), text).unwrap();
        run(self.command().current_dir(&folder).args([
            "-filetype=obj",
            "text.s",
            "-o",
            "unlinked",
        ]));
        run(Command::new(&self.linker)
            .current_dir(&folder)
            .args(["-shared", "unlinked", "-o", "linked"]));
        fs::read(folder.path().join("linked")).unwrap()
    }
}

/// Runs one workgroup of `lanes` with `words` as its only argument.
pub(crate) fn run_on(
    kernel: &Kernel,
    lanes: u32,
    words: &mut [u32],
    options: &Options,
) -> Result<(), Fault> {
    let address = words.as_mut_ptr().cast::<u8>();
    let bytes = size_of_val(words);
    let dispatch = Dispatch {
        groups: [1; 3],
        workgroup: [lanes, 1, 1],
        dynamic_shared_bytes: 0,
        arguments: &(address as u64).to_le_bytes(),
        regions: &[Region {
            name: "words",
            address,
            bytes,
            element_size: 4,
            writable: true,
            promise: Promise::default(),
            argument_offset: Some(0),
        }],
        options: options.clone(),
    };
    // SAFETY: the one region is borrowed for the call.
    unsafe { kernel.run(&dispatch) }
}
