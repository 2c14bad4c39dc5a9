use hrx_object::{CodeObject, Target};

fn target(id: &str) -> Target {
    id.parse().unwrap()
}

#[test]
fn ids_print_canonically() {
    assert_eq!(
        target("amdgcn-amd-amdhsa--gfx942:xnack-:sramecc+").to_string(),
        "gfx942:sramecc+:xnack-"
    );
    assert_eq!(target("gfx906:xnack+").processor(), "gfx906");
    assert!(target("gfx10-3-generic").is_generic() && !target("gfx1030").is_generic());
}

#[test]
fn errors_say_what_is_allowed() {
    let cases = [
        ("gfx9999", " gfx1151 "),
        ("", " gfx1151 "),
        ("gfx1151:xnack+", "no features"),
        ("gfx900:sramecc+", "one of `xnack+` and `xnack-`"),
        ("gfx90a:xnack", "with + or -"),
        ("gfx90a:xnack+:xnack-", "each once"),
    ];
    for (id, message) in cases {
        let error = id.parse::<Target>().unwrap_err().to_string();
        assert!(error.contains(message), "{id}: {error}");
    }
}

#[test]
fn compatible_targets_are_listed_best_first() {
    let listed = |id| {
        target(id)
            .compatible_targets()
            .iter()
            .map(Target::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(listed("gfx1151"), "gfx1151 gfx11-generic");
    assert_eq!(
        listed("gfx906:sramecc+:xnack-"),
        "gfx906:sramecc+:xnack- gfx906:sramecc+ gfx906:xnack- gfx906 gfx9-generic:xnack- gfx9-generic"
    );
    let device = target("gfx942:sramecc+:xnack-");
    let scores: Vec<_> = device
        .compatible_targets()
        .iter()
        .map(|code| code.compatibility(&device).unwrap())
        .collect();
    assert_eq!(scores, [7, 6, 5, 4, 3, 2, 1, 0]);
}

#[test]
fn other_code_cannot_run() {
    let cases = [
        ("gfx90c", "gfx90a"),
        ("gfx1100", "gfx1151"),
        ("gfx9-generic", "gfx90a"),
        ("gfx1151", "gfx11-generic"),
        ("gfx90a:xnack+", "gfx90a:xnack-"),
        ("gfx90a:sramecc-", "gfx90a"),
    ];
    for (code, device) in cases {
        assert_eq!(
            target(code).compatibility(&target(device)),
            None,
            "{code} on {device}"
        );
    }
}

#[test]
fn every_processor_has_the_number_that_clang_gives_it() {
    let error = "none".parse::<Target>().unwrap_err().to_string();
    // LLVM has dropped these two, which older releases of ROCm still ship.
    let known = error
        .split(' ')
        .filter(|word| word.starts_with("gfx") && !["gfx940", "gfx941"].contains(word));
    for id in known.chain(["gfx90a:sramecc-:xnack+", "gfx942:sramecc+", "gfx900:xnack-"]) {
        let Some(bytes) = crate::compile("kernel void k() {}", id, 6) else {
            return;
        };
        assert_eq!(CodeObject::parse(&bytes).unwrap().target(), &target(id));
    }
}
