use std::path::PathBuf;
use std::{env, fs};

use hrx_contract::expression::Expression;
use hrx_test_support::Random;

use super::*;
use crate::interface::inquiry::Answers;
use crate::request::options::Options;

fn read_with(text: &str, configs: &[(&str, &str)]) -> Reading {
    read(
        &Source::Inline(text.into()),
        configs,
        !text.contains("buffer"),
    )
}

fn read(source: &Source, configs: &[(&str, &str)], trusted: bool) -> Reading {
    let options = Options {
        configs: configs
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect(),
        trusted,
        ..Options::default()
    };
    LoomIr.read(&Input {
        root: &hrx_test_support::checkout().join("tests/ir/kernels"),
        out_dir: None,
        source,
        options: &options,
        macros: &[],
        wave_size: 32,
        library: None,
        answers: &Answers::default(),
    })
}

/// A kernel of one thread, with the parameters `n`, `m`, `flag` and `x`, and `body`.
fn with_body(body: &str) -> String {
    format!(
        "kernel.def @k() {{
           %one = index.constant 1 : index
           kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%one, %one, %one) : index
         }} launch(%n: index, %m: i32, %flag: i1, %x: f32) {{
           %one = index.constant 1 : index
           %item = kernel.workitem.id<x> : index
           {body}
           kernel.return
         }}\n"
    )
}

#[track_caller]
fn requirements(text: &str) -> Vec<String> {
    let reading = read_with(text, &[]);
    assert!(
        reading.problems.is_empty() && reading.warnings.is_empty(),
        "{:?}",
        reading.problems
    );
    let conditions = reading.interface.kernels[0].requires.iter();
    conditions.map(Expression::to_string).collect()
}

#[track_caller]
fn refused(text: &str, configs: &[(&str, &str)], message: &str) {
    let problems = read_with(text, configs).problems;
    assert!(
        problems.iter().any(|it| it.message.contains(message)),
        "{problems:?}"
    );
}

#[test]
fn each_predicate_becomes_a_requirement() {
    for (predicates, expected) in [
        ("range(%n, -1, 0x10)", &["n >= -1", "n <= 16"][..]),
        ("mul(%n, 4), multiple_of(%n, 4)", &["n % 4 == 0"]),
        ("pow2(%n)", &["n > 0", "(n & n - 1) == 0"]),
        (
            "min(%n, 2), max(%n, %m), ne(%n, 3)",
            &["n >= 2", "n <= m", "n != 3"],
        ),
        ("ult(%m, 8)", &["u64(m) < 8"]),
        ("lt(%item, %n)", &[]),
    ] {
        let body = format!("%a = index.assume %n [{predicates}] : index");
        assert_eq!(requirements(&with_body(&body)), expected, "{predicates}");
    }
}

#[test]
fn an_assumption_is_required_of_the_launches_that_reach_it() {
    let assume = "%a = index.assume %n [ge(%n, 2)] : index";
    for (body, expected) in [
        ("scf.if %flag { $ }", &["!flag || n >= 2"][..]),
        ("%no = scalar.constant false : i1 scf.if %no { $ }", &[]),
        (
            "%first = index.cmp eq, %item, %one : index scf.if %first { $ }",
            &["n >= 2"],
        ),
        (
            "scf.for %i = [%one to %n step %one] { $ }",
            &["!(1 < n) || n >= 2"],
        ),
        ("scf.for %n = [%one to %item step %one] { $ }", &[]),
        (
            "scf.if %flag { %n = index.constant 5 : index } $",
            &["n >= 2"],
        ),
        ("kernel.exit %flag : i1 $", &["!(!flag) || n >= 2"]),
    ] {
        assert_eq!(
            requirements(&with_body(&body.replace('$', assume))),
            expected,
            "{body}"
        );
    }
}

#[test]
fn calls_and_templates_are_followed() {
    let definitions = "
        func.def @twice(%v: index) -> (index) where [le(%v, 9)] {
          %sum = index.add %v, %v : index
          func.return %sum : index
        }
        template.def<@f> @general(%mode: index, %v: index) { %a = index.assume %v [ne(%v, 1)] : index template.return }
        template.def<@f> priority(5) @special(%mode: index, %v: index) where [eq(%mode, 1)] {
          %a = index.assume %v [ne(%v, 2)] : index
          template.return
        }";
    let body = "%d = func.call @twice(%n) : (index) -> (index) template.apply<@f>(%one, %d) : (index, index)";
    assert_eq!(
        requirements(&(with_body(body) + definitions)),
        ["n <= 9", "n + n != 2"]
    );
    refused(&with_body(body), &[], "`@twice` has no definition");
}

#[test]
fn an_assumption_that_cannot_be_checked_is_a_warning() {
    for body in [
        "%a = scalar.assume %x [finite(%x)] : f32",
        "%bits = scalar.ctpopi %m : i32 %a = scalar.assume %bits [le(%bits, 3)] : i32",
        "%a = index.assume %n [prime(%n)] : index",
    ] {
        let reading = read_with(&with_body(body), &[]);
        assert!(
            reading.warnings[0].message.starts_with("hrx cannot check"),
            "{body}"
        );
        assert!(
            reading.interface.kernels[0]
                .comment
                .contains("hrx cannot check")
        );
    }
}

#[test]
fn a_wrong_config_is_named() {
    let text =
        with_body("%t = config.get @a.tile : index %u = index.assume %t [le(%t, 8)] : index")
            + "config.decl @a.tile : %v: index where [range(%v, 4, 16), mul(%v, 4)]";
    refused(&text, &[], "the config `a.tile` has no value");
    refused(
        &text,
        &[("a.tile", "20")],
        "`a.tile` is 20, which breaks `range(%v, 4, 16)`",
    );
    refused(&text, &[("a.tile", "6")], "breaks `mul(%v, 4)`");
    refused(&text, &[("a.tile", "big")], "takes an integer, not `big`");
    refused(&text, &[("a.tile", "12")], "`le(%t, 8)` does not hold");
    assert!(requirements(&(text + " config.def @a.tile = 8 : index")).is_empty());
}

#[test]
fn kernels_that_share_an_export_keep_their_own_names() {
    let kernel = |symbol| with_body("").replace("@k()", &format!("export(\"same\") @{symbol}()"));
    let reading = read_with(&(kernel("same") + &kernel("other")), &[]);
    let symbols = reading.interface.kernels.iter().map(|it| &it.symbol);
    assert!(symbols.eq(["same", "other"]));
    assert_eq!(reading.sources.files[0].edits[0].text, "other");
}

#[test]
fn a_signature_is_held_against_the_source() {
    let saxpy = |declaration: Option<String>| {
        let path = "saxpy.loom".into();
        read(&Source::File { path, declaration }, &[], true).problems
    };
    let signature = "__global__ void saxpy(int n, float a, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y)";
    assert!(saxpy(Some(signature.replace("float a", "float scale"))).is_empty());
    assert!(saxpy(None)[0].message.contains("needs a length for `x`"));
    for (old, new, message) in [
        (
            "saxpy",
            "other",
            "no kernel `other`; its kernels are: saxpy",
        ),
        ("float a", "double a", "`a: f64` does not match `%a: f32`"),
        ("int n", "short n", "`n: i16` does not match `%n: index`"),
        (
            "float a",
            "[[hrx::len(n)]] float* a",
            "does not match `%a: f32`",
        ),
        (
            "int n, float a",
            "float a, int n",
            "`a` is in another place",
        ),
        (", [[hrx::len(n)]] float* y", "", "lacks `%y: buffer`"),
        ("float* y", "float* y, int z", "no argument for `z`"),
        (
            "void",
            "[[loom::workgroup_size(32)]] void",
            "size on x is 32 here, and 64 in",
        ),
        (
            "void",
            "[[hrx::items(n, 2)]] void",
            "count on y is 2 here, and 1 in",
        ),
    ] {
        let problems = saxpy(Some(signature.replace(old, new)));
        assert!(
            problems.iter().any(|it| it.message.contains(message)),
            "{new}: {problems:?}"
        );
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    refused(&"{".repeat(100_000), &[], "nest more than 128");
    let call = |callee| format!("func.call @f{callee}(%n) : (index) ");
    let function =
        |number, body| format!("func.def @f{number}(%n: index) {{ {body} func.return }}\n");
    refused(
        &(with_body(&call(0)) + &function(0, call(0))),
        &[],
        "nest more than 128",
    );
    let doubling: String = (0..60)
        .map(|number| function(number, call(number + 1).repeat(2)))
        .collect();
    refused(&(with_body(&call(0)) + &doubling), &[], "grow too large");

    let squares =
        "%n = index.mul %n, %n : index\n".repeat(100) + "%a = index.assume %n [ge(%n, 1)] : index";
    assert_eq!(read_with(&with_body(&squares), &[]).warnings.len(), 1);
}

fn mutate(text: &str, random: &mut Random) -> String {
    const PIECES: [&str; 20] = [
        "",
        "{",
        "}",
        "(",
        ")",
        "<",
        ">",
        ",",
        "=",
        ":",
        "%",
        "@",
        "\"",
        "\\",
        "é",
        "-1",
        "0",
        "18446744073709551615",
        "index.div",
        "scf.if",
    ];
    let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ')', ',']).collect();
    for _ in 0..=random.below(4) {
        let [at, from] = [(); 2].map(|()| random.below(words.len()));
        words[at] = if random.below(2) == 0 {
            words[from]
        } else {
            PIECES[random.below(PIECES.len())]
        };
    }
    words.concat()
}

/// `HRX_FUZZ_IR` names another folder of files to mutate, and `HRX_FUZZ_CASES` how often.
#[test]
fn damaged_files_never_panic_and_give_contracts_that_parse() {
    let own = hrx_test_support::checkout().join("tests/ir/kernels");
    let folder = env::var_os("HRX_FUZZ_IR").map_or(own, PathBuf::from);
    let files = fs::read_dir(folder).unwrap();
    let texts: Vec<String> = files
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    let rounds = env::var("HRX_FUZZ_CASES").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut random = Random::new(15);
    let mut kernels = 0;
    for _ in 0..rounds {
        let text = mutate(random.pick(&texts).as_str(), &mut random);
        let reading = read_with(&text, &[("reverse.tile", "64"), ("combine.mode", "1")]);
        for problem in &reading.problems {
            reading.sources.error(problem);
        }
        for kernel in &reading.interface.kernels {
            kernels += 1;
            let find = |name: &str| kernel.parameters.iter().position(|it| it.name == name);
            for expression in kernel.expressions() {
                assert!(
                    Expression::parse(&expression.to_string(), &find).is_ok(),
                    "{expression} in:\n{text}"
                );
            }
        }
    }
    assert!(kernels > rounds / 10);
}
