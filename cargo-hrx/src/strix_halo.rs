//! The ways in which a Strix Halo is often set up badly, from ROCm's page "AMD Strix Halo system optimization".

use std::fs;
use std::path::{Path, PathBuf};

const GIB: u64 = 1 << 30;
const PAGE_BYTES: u64 = 4096;

/// What to change on the machine whose `/sys` and `/proc` are under `root`. Nothing, unless it has a gfx1151.
pub(crate) fn traps(root: &Path, rocm_folders: &[PathBuf]) -> Vec<String> {
    if !is_present(root) {
        return Vec::new();
    }
    let rocm = rocm_folders
        .iter()
        .find_map(|folder| read(folder.parent()?, ".info/version"));
    let kernel = read(root, "proc/sys/kernel/osrelease");
    let mismatch = kernel.and_then(|kernel| mismatch(&kernel, rocm.as_deref()));
    small_memory_limit(root)
        .into_iter()
        .chain(mismatch)
        .collect()
}

fn read(root: &Path, file: &str) -> Option<String> {
    Some(fs::read_to_string(root.join(file)).ok()?.trim().into())
}

/// The whole numbers in `text`, in order.
fn numbers(text: &str) -> Vec<u64> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

fn is_present(root: &Path) -> bool {
    let nodes = fs::read_dir(root.join("sys/class/kfd/kfd/topology/nodes"));
    (nodes.into_iter().flatten().flatten())
        .filter_map(|node| read(&node.path(), "properties"))
        .any(|properties| properties.contains("gfx_target_version 110501"))
}

fn small_memory_limit(root: &Path) -> Option<String> {
    let first_number = |file| numbers(&read(root, file)?).first().copied();
    let limit = first_number("sys/module/ttm/parameters/pages_limit")? * PAGE_BYTES;
    let memory = first_number("proc/meminfo")? * 1024;
    // The kernel's default is half.
    (limit < memory * 3 / 5).then(|| {
        format!(
            "the GPU may use only {} of this machine's {} GiB; raise that with `amd-ttm --set GIB`, \
             and keep the BIOS's reservation for it small",
            limit / GIB,
            memory / GIB
        )
    })
}

/// The kernel's fixes for gfx1151 and ROCm 7.2 need each other.
fn mismatch(kernel: &str, rocm: Option<&str>) -> Option<String> {
    let first_fixed = if kernel.ends_with("-oem") {
        vec![6, 14, 0, 1018]
    } else {
        vec![6, 18, 4]
    };
    let is_fixed = numbers(kernel) >= first_fixed;
    match rocm {
        Some(rocm) if is_fixed && numbers(rocm) < vec![7, 2] => Some(format!(
            "AMD does not support ROCm {rocm} on Linux {kernel} for gfx1151; install ROCm 7.2 or later"
        )),
        _ if !is_fixed => Some(format!(
            "Linux {kernel} may lack fixes for gfx1151 that ROCm 7.2 and later need; they are in 6.18.4, \
             and in Ubuntu's 6.14.0-1018-oem"
        )),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traps_of(target: u32, limit_gib: u64, kernel: &str, rocm: &str) -> String {
        let root = tempfile::tempdir().unwrap();
        let pages = limit_gib * GIB / PAGE_BYTES;
        for (file, text) in [
            (
                "sys/class/kfd/kfd/topology/nodes/1/properties",
                format!("gfx_target_version {target}"),
            ),
            ("sys/module/ttm/parameters/pages_limit", pages.to_string()),
            ("proc/meminfo", "MemTotal: 134217728 kB".into()),
            ("proc/sys/kernel/osrelease", kernel.into()),
            ("rocm/.info/version", rocm.into()),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text + "\n").unwrap();
        }
        traps(root.path(), &[PathBuf::new(), root.path().join("rocm/lib")]).join("\n")
    }

    #[test]
    fn each_trap_is_named() {
        assert!(
            traps_of(110501, 64, "6.18.4", "7.2.0").contains("only 64 of this machine's 128 GiB")
        );
        assert!(traps_of(110501, 100, "6.19.0-arch1", "7.1.1").contains("install ROCm 7.2"));
        assert!(traps_of(110501, 100, "6.14.0-1017-oem", "7.2.0").contains("may lack fixes"));
    }

    #[test]
    fn a_good_setup_and_another_gpu_get_no_advice() {
        assert_eq!(traps_of(110501, 100, "6.14.0-1018-oem", "7.2.0"), "");
        assert_eq!(traps_of(110000, 64, "6.8.0", "7.2.0"), "");
    }
}
