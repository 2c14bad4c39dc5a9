//! The cache never yields a wrong object.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use hrx_test_support::{Random, fails, run};

use crate::script::{bindings, build, package, script, script_into};

#[test]
fn the_key_covers_headers_options_and_targets() {
    let package = package();
    let mut seen = vec![build(&package)];
    for (file, text) in [
        ("kernels/step.h", "#ifndef STEP\n#define STEP 2\n#endif\n"),
        ("hrx.toml", "define.STEP = 3"),
        ("hrx.toml", "opt-level = 0"),
        ("hrx.toml", "wavefront-size = 64"),
        ("hrx.toml", "targets = ['gfx1100']"),
    ] {
        package.write(file, text);
        let new = build(&package);
        assert!(!seen.contains(&new), "{text} changed nothing");
        seen.push(new);
    }
    package.write("hrx.toml", "");
    assert_eq!(
        (build(&package), package.cached("objects").len()),
        (seen[1].clone(), seen.len())
    );
}

#[test]
fn a_header_that_comes_to_hide_another_is_seen() {
    let package = package();
    fs::remove_file(package.root.join("kernels/step.h")).unwrap();
    package.write("shared/step.h", "#define STEP 1");
    package.write("hrx.toml", "include = ['shared']");
    let before = build(&package);
    package.write("kernels/step.h", "#define STEP 2");
    assert_ne!(build(&package), before);
}

#[test]
fn eight_builds_at_once_agree() {
    let expected = build(&package());
    let package = package();
    thread::scope(|scope| {
        for out in 0..8 {
            let package = &package;
            let expected = &expected;
            let out = out.to_string();
            scope.spawn(move || {
                run(&mut script_into(package, &out));
                assert_eq!(bindings(package, &out), *expected);
            });
        }
    });
}

#[test]
fn a_build_may_be_killed_at_any_moment() {
    let package = package();
    let mut random = Random::new(1);
    let expected = build(&package);
    for _ in 0..12 {
        for shelf in ["objects", "bindings", "headers"] {
            fs::remove_dir_all(package.cache.join(shelf)).unwrap();
        }
        let mut child = script(&package).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(random.below(150) as u64));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(build(&package), expected);
    }
}

#[test]
fn a_damaged_entry_is_made_again() {
    let package = package();
    let expected = build(&package);
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[40] ^= 1,
    ];
    for damage in damages {
        let header = package.cached("headers")[0].join("hrx/prelude.h");
        for path in ["objects", "bindings", "stamps"]
            .iter()
            .flat_map(|shelf| package.cached(shelf))
            .chain([header])
        {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(build(&package), expected);
    }
}

#[test]
fn a_write_that_finds_no_room_leaves_nothing_wrong() {
    let expected = build(&package());
    let package = package();
    build(&package);
    for blocks in [0, 1, 4, 8] {
        for shelf in ["objects", "bindings"] {
            fs::remove_dir_all(package.cache.join(shelf)).unwrap();
        }
        // A limit on file size refuses writes as a full disk does.
        let inner = script(&package);
        let mut limited = package.command("sh");
        limited.args([
            "-c",
            &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""),
            "sh",
        ]);
        limited.arg(inner.get_program()).args(inner.get_args());
        limited.envs(
            inner
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        assert!(!fails(&mut limited, &["error"]).contains("panicked"));
        assert_eq!(build(&package), expected);
    }
}
