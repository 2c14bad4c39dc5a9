use std::fs;
use std::path::Path;
use std::process::Command;

use hrx_object::Error;
use hrx_object::bundle::{self, Bundle};
use hrx_test_support::{run, tool};

const IDS: &str = "host-x86_64-unknown-linux-gnu-,hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-,hip-nvptx64-nvidia-cuda--sm_90";
const OBJECTS: [(&str, &[u8]); 2] = [("gfx90a:xnack-", &[7; 5000]), ("sm_90", b"ptx")];

fn bundler(folder: &Path, arguments: &str) -> Option<String> {
    let mut command = Command::new(tool("clang-offload-bundler")?);
    Some(run(command
        .args(["--type=o", &format!("--targets={IDS}")])
        .args(arguments.split(' '))
        .current_dir(folder)))
}

fn bundled_by_clang(options: &str) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [("host", &[][..]), ("a", OBJECTS[0].1), ("b", OBJECTS[1].1)] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    bundler(
        folder.path(),
        &format!("--input=host --input=a --input=b --output=out {options}"),
    )?;
    Some(fs::read(folder.path().join("out")).unwrap())
}

#[test]
fn we_lay_out_bundles_as_the_bundler_does() {
    let Some(theirs) = bundled_by_clang("--bundle-align=4096") else {
        return;
    };
    // It spells the empty environment of the last id as `unknown`; ROCm's tools need it empty.
    let ours = bundle::write(&OBJECTS);
    let last_record = 148;
    assert!(
        ours[..last_record + 16] == theirs[..last_record + 16] && ours[4096..] == theirs[4096..]
    );
    let followed = [&theirs[..], b"more"].concat();
    let bundle = Bundle::parse(&followed).unwrap();
    assert_eq!(bundle.size(), theirs.len());
    assert!(
        bundle
            .entries()
            .iter()
            .map(|entry| (entry.target(), entry.data()))
            .eq(OBJECTS)
    );
}

#[cfg(feature = "zstd")]
#[test]
fn compressed_bundles_pass_both_ways() {
    let Some(theirs) = bundled_by_clang("--bundle-align=4096 --compress") else {
        return;
    };
    let plain = bundled_by_clang("--bundle-align=4096").unwrap();
    assert!(
        bundle::is_compressed(&theirs)
            && bundle::decompress(&theirs, plain.len()).unwrap() == plain
    );
    assert!(matches!(
        bundle::decompress(&theirs, plain.len() - 1),
        Err(Error::TooLarge { .. })
    ));

    assert_eq!(
        bundle::compress(&plain)[16..24],
        theirs[24..32],
        "the hashes differ"
    );
    let mut ours = bundle::compress(&bundle::write(&OBJECTS));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), &ours).unwrap();
    bundler(
        folder.path(),
        "--unbundle --input=in --output=host --output=a --output=b",
    )
    .unwrap();
    assert!(fs::read(folder.path().join("a")).unwrap() == OBJECTS[0].1);
    assert_eq!(fs::read(folder.path().join("b")).unwrap(), OBJECTS[1].1);

    ours[12..16].copy_from_slice(&100u32.to_le_bytes());
    assert!(matches!(
        bundle::decompress(&ours, usize::MAX),
        Err(Error::Malformed { .. })
    ));
}

/// A bundle whose entries all cover its first `size` bytes.
fn with_ids(ids: &[&str], size: u64) -> Vec<u8> {
    let record = |id: &&str| {
        [
            &[0, size, id.len() as u64].map(u64::to_le_bytes).concat(),
            id.as_bytes(),
        ]
        .concat()
    };
    [
        bundle::MAGIC.to_vec(),
        (ids.len() as u64).to_le_bytes().to_vec(),
        ids.iter().flat_map(record).collect(),
    ]
    .concat()
}

#[test]
fn ids_of_every_age_give_their_target() {
    let ids = [
        "hip-amdgcn-amd-amdhsa-gfx906",
        "hipv4-amdgcn-amd-amdhsa--gfx10-3-generic",
        "hipv4-amdgcn-amd-amdhsa-unknown-gfx90a:xnack-",
        "hip-spirv64----",
    ];
    let bytes = with_ids(&ids, 0);
    let targets: Vec<_> = Bundle::parse(&bytes)
        .unwrap()
        .entries()
        .iter()
        .map(|entry| entry.target())
        .collect();
    assert_eq!(targets[..3], ["gfx906", "gfx10-3-generic", "gfx90a:xnack-"]);
    assert_eq!(targets[3], "spirv64");
}

#[test]
fn lying_headers_are_refused() {
    assert!(matches!(
        Bundle::parse(&with_ids(&["a"], u64::MAX)),
        Err(Error::Truncated(_))
    ));
    assert!(matches!(
        Bundle::parse(&with_ids(&["a", "b"], 40)),
        Err(Error::Malformed { .. })
    ));
    assert!(matches!(
        Bundle::parse(&with_ids(&["a"; 5000], 0)),
        Err(Error::TooLarge { .. })
    ));
}
