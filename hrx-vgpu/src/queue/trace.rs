//! `HRX_VGPU_TRACE=FILE` lists each dispatch as the GPU gets it, to compare what two runtimes send.

use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

use super::packet::Dispatch;
use crate::hardware::Memory;
use crate::report::say;

/// Where a kernel descriptor has the size of the arguments.
const ARGUMENT_BYTES: u64 = 8;

static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = env::var_os("HRX_VGPU_TRACE").filter(|path| !path.is_empty())?;
    let file = File::options().create(true).append(true).open(&path);
    file.inspect_err(|error| say(format_args!("cannot write {}: {error}", path.display())))
        .ok()
});

pub(super) fn note(memory: &Memory, kernel: &str, packet: &Dispatch) {
    let Some(mut file) = FILE.as_ref() else {
        return;
    };
    let mut bytes = [0; 4];
    if let Some(field) = memory.span(packet.kernel + ARGUMENT_BYTES, 4) {
        field.read(0, &mut bytes);
    }
    let mut arguments = Vec::new();
    if let Some(block) = memory.span(packet.arguments, u32::from_le_bytes(bytes).into()) {
        arguments.resize(u32::from_le_bytes(bytes) as usize, 0);
        block.read(0, &mut arguments);
    }
    let arguments: String = arguments.iter().map(|byte| format!("{byte:02x}")).collect();
    let Dispatch {
        header,
        dimensions,
        workgroup,
        grid,
        private_bytes,
        shared_bytes,
        ..
    } = packet;
    let barrier = header >> 8 & 1;
    let acquire = header >> 9 & 3;
    let release = header >> 11 & 3;
    let line = format!(
        "{kernel}\tbarrier={barrier}\tacquire={acquire}\trelease={release}\tdimensions={dimensions}\t\
         workgroup={workgroup:?}\tgrid={grid:?}\tprivate={private_bytes}\tshared={shared_bytes}\targuments={arguments}\n"
    );
    let _ = file.write_all(line.as_bytes());
}
