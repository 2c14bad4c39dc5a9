//! The machine that ROCr is shown: a CPU and a Strix Halo's GPU, in the shape of KFD's folder in sysfs.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

pub(crate) const GPU_ID: u32 = 1151;
/// The size of the GPU's memory, and of the host's as ROCr sees it. Only pages in use take real memory.
pub(crate) const MEMORY_BYTES: u64 = 64 << 30;

const CPU: &str = "cpu_cores_count 16
simd_count 0
mem_banks_count 1
caches_count 0
io_links_count 1
p2p_links_count 0
cpu_core_id_base 0
max_engine_clk_ccompute 3000
";

/// A real one has two more bits of `capability`. Without 27, for shared virtual memory, ROCr maps host memory
/// range by range, so we know which of it a kernel may touch. Without 29, for a debugger, it takes exceptions
/// from each queue's own signal.
const GPU: &str = "cpu_cores_count 0
simd_count 80
mem_banks_count 1
caches_count 2
io_links_count 1
p2p_links_count 0
simd_id_base 2147487744
max_waves_per_simd 16
lds_size_in_kb 64
gds_size_in_kb 0
num_gws 0
wave_front_size 32
array_count 4
simd_arrays_per_engine 2
cu_per_simd_array 10
simd_per_cu 2
max_slots_scratch_cu 32
gfx_target_version 110501
vendor_id 4098
device_id 5510
location_id 256
domain 0
drm_render_minor 128
num_sdma_engines 1
num_sdma_xgmi_engines 0
num_sdma_queues_per_engine 6
num_cp_queues 8
max_engine_clk_fcompute 2900
local_mem_size 0
fw_version 32
capability 238208
sdma_fw_version 17
num_xcc 1
max_engine_clk_ccompute 3000
";

fn memory_bank(heap_type: u32) -> String {
    format!(
        "heap_type {heap_type}\nsize_in_bytes {MEMORY_BYTES}\nflags 0\nwidth 256\nmem_clk_max 1000\n"
    )
}

fn cache(level: u32, kilobytes: u32) -> String {
    // The type is that of a compute unit's data cache.
    format!(
        "processor_id_low 2147487744\nlevel {level}\nsize {kilobytes}\ncache_line_size 128\ntype 9\nsibling_map 1\n"
    )
}

fn link(from: u32, to: u32) -> String {
    // PCI Express, with atomic operations, which hostcalls need.
    format!("type 2\nnode_from {from}\nnode_to {to}\nweight 20\nflags 1\n")
}

/// Writes the description of the machine into `folder`.
///
/// # Errors
/// If a file cannot be written.
pub fn write_topology(folder: &Path) -> io::Result<()> {
    let files: [(&str, String); 13] = [
        ("generation_id", "1\n".into()),
        (
            "system_properties",
            "platform_oem 0\nplatform_id 0\nplatform_rev 0\n".into(),
        ),
        ("nodes/0/gpu_id", "0\n".into()),
        ("nodes/0/properties", CPU.into()),
        ("nodes/0/mem_banks/0/properties", memory_bank(0)),
        ("nodes/0/io_links/0/properties", link(0, 1)),
        ("nodes/1/gpu_id", format!("{GPU_ID}\n")),
        ("nodes/1/name", "hrx virtual gfx1151\n".into()),
        ("nodes/1/properties", GPU.into()),
        ("nodes/1/mem_banks/0/properties", memory_bank(1)),
        ("nodes/1/io_links/0/properties", link(1, 0)),
        ("nodes/1/caches/0/properties", cache(1, 32)),
        ("nodes/1/caches/1/properties", cache(2, 2048)),
    ];
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// The variables that make ROCr use the virtual GPU, given this crate built as a shared `library` and the
/// folder of [`write_topology`].
pub fn environment(library: &Path, topology: &Path) -> Vec<(&'static str, OsString)> {
    // ROCr splits the list of tools at spaces, but for those within quotes.
    let tool = OsString::from_iter(["\"".as_ref(), library.as_os_str(), "\"".as_ref()]);
    vec![
        ("HSA_MODEL_LIB", library.into()),
        ("HSA_MODEL_TOPOLOGY", topology.into()),
        ("HSA_TOOLS_LIB", tool),
        // There are no image instructions and no copy engine. ROCr then copies with kernels.
        ("HSA_DISABLE_IMAGE", "1".into()),
        ("HSA_ENABLE_SDMA", "0".into()),
        // Under a model, ROCr would copy on the host, and from addresses that only the GPU has.
        ("HSA_ENABLE_DTIF_FAST_COPY", "0".into()),
        // Each allocation then comes to the driver, with an unmapped page after it.
        ("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1".into()),
    ]
}
