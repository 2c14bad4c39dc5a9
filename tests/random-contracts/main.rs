//! Random contracts go through the macros, and rustc and clang say what they mean.
//!
//! Where nothing overflows, a contract must have the language's value. Elsewhere it must be at least
//! as strict. `HRX_TEST_CONTRACTS` is the number of expressions in each language.

mod cpp;
mod expression;
mod rust;
mod values;

use hrx_test_support::{Package, Random, run, tool};

use self::expression::Expression;
use self::values::{Arguments, PARAMETERS};

/// Cases in a kernel, and kernels in a build.
const PER_KERNEL: usize = 100;
const PER_BUILD: usize = 25;

struct Case {
    length: Expression,
    condition: Expression,
}

#[derive(Debug, Default)]
struct Tally {
    equal: usize,
    stricter_after_overflow: usize,
    undefined: usize,
    disagreements: Vec<String>,
}

type Formula = hrx_contract::expression::Expression<usize>;

/// What hrx made of one kernel's cases.
struct Contract {
    lengths: Vec<Formula>,
    conditions: Vec<Formula>,
}

fn formula(text: &str) -> Formula {
    let index = |name: &str| match name {
        "case_" => Some(PARAMETERS.len()),
        _ => PARAMETERS.iter().position(|(known, ..)| *known == name),
    };
    Formula::parse(text, &index).unwrap()
}

fn contracts(
    package: &Package,
    cases: &[Case],
    kernel: fn(&str, &[Case]) -> String,
) -> Vec<Contract> {
    let mut source = String::from("#![allow(warnings)]\n");
    let mut listed = String::new();
    for (index, cases) in cases.chunks(PER_KERNEL).enumerate() {
        source += &kernel(&format!("k{index}"), cases);
        listed += &format!("<K{index} as hrx::Kernel>::contract(), ");
    }
    source += &format!(
        "fn main() {{ for contract in [{listed}] {{
            let lengths = contract.parameters.iter().filter_map(|it| it.buffer.clone()?.extent);
            println!(\"{{}}#{{}}\", Vec::from_iter(lengths).join(\";\"), contract.requires.join(\";\"));
        }} }}"
    );
    package.write("src/main.rs", source);
    let printed = run(&mut package.cargo("run --quiet"));
    let contract = |line: &str| {
        let (lengths, conditions) = line.split_once('#').unwrap();
        Contract {
            lengths: lengths.split(';').map(formula).collect(),
            conditions: conditions.split(';').map(formula).collect(),
        }
    };
    printed.lines().map(contract).collect()
}

/// Compares with `verdicts`, which has a line for each expression and each set of arguments.
fn compare(
    cases: &[Case],
    contracts: &[Contract],
    arguments: &[Arguments],
    verdicts: &str,
    tally: &mut Tally,
) {
    let mut verdicts = verdicts.lines();
    for (number, case) in cases.iter().enumerate() {
        let contract = &contracts[number / PER_KERNEL];
        let index = number % PER_KERNEL;
        for (expression, is_length) in [(&case.length, true), (&case.condition, false)] {
            for values in arguments {
                let read =
                    |&parameter: &usize| Some(*values.get(parameter).unwrap_or(&(index as i128)));
                let holds =
                    |condition: &Formula| condition.evaluate(&read).is_some_and(|it| it != 0);
                let verdict = verdicts.next().unwrap();
                let Ok(expected) = verdict.trim_end_matches('~').parse::<i128>() else {
                    tally.undefined += 1;
                    continue;
                };
                let (is_equal, is_stricter) = if is_length {
                    let length = contract.lengths[index].evaluate(&read);
                    let is_refused = length.is_none_or(|length| length < 0);
                    (
                        length == Some(expected),
                        is_refused || length > Some(expected),
                    )
                } else {
                    let passes = contract.conditions.iter().all(holds);
                    (passes == (expected != 0), !passes)
                };
                if is_equal {
                    tally.equal += 1;
                } else if is_stricter && verdict.ends_with('~') {
                    tally.stricter_after_overflow += 1;
                } else {
                    let kind = if is_length { "length" } else { "condition" };
                    let text = &expression.text;
                    tally
                        .disagreements
                        .push(format!("the {kind} `{text}` is {verdict} for {values:?}"));
                }
            }
        }
    }
    assert_eq!(verdicts.next(), None);
}

fn check(
    name: &str,
    generate: fn(&mut Random, usize) -> Case,
    kernel: fn(&str, &[Case]) -> String,
    judge: impl Fn(&Package, &[&Expression], &[Arguments]) -> String,
) {
    let count: usize =
        std::env::var("HRX_TEST_CONTRACTS").map_or(600, |count| count.parse().unwrap());
    let package = Package::new(name, "[dependencies]\nhrx-kernel.path = '$HRX'");
    let mut random = Random::new(13);
    let cases: Vec<Case> = (0..count / 2)
        .map(|number| generate(&mut random, 1 + number % 4))
        .collect();
    let mut tally = Tally::default();
    for cases in cases.chunks(PER_KERNEL * PER_BUILD) {
        let arguments = values::arguments(&mut random);
        let expressions: Vec<&Expression> = cases
            .iter()
            .flat_map(|case| [&case.length, &case.condition])
            .collect();
        let verdicts = judge(&package, &expressions, &arguments);
        compare(
            cases,
            &contracts(&package, cases, kernel),
            &arguments,
            &verdicts,
            &mut tally,
        );
    }
    let mut wrong = std::mem::take(&mut tally.disagreements);
    println!(
        "{name}: {count} expressions, {} disagreements, {tally:?}",
        wrong.len()
    );
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{}",
        wrong[..wrong.len().min(20)].join("\n")
    );
    assert!(tally.equal > 5 * count && tally.stricter_after_overflow > 0);
}

#[test]
fn rustc_agrees() {
    let generate = |random: &mut Random, depth| Case {
        length: rust::length(random, depth),
        condition: rust::condition(random, depth),
    };
    check(
        "rust-contracts",
        generate,
        rust::kernel,
        |package, expressions, arguments| {
            package.write("judge.rs", rust::judge(expressions, arguments));
            run(package
                .command("rustc")
                .args(["-Coverflow-checks=off", "judge.rs"]));
            run(&mut package.command(package.root.join("judge")))
        },
    );
}

#[test]
fn clang_agrees() {
    let Some(clang) = tool("clang++") else {
        return;
    };
    let generate = |random: &mut Random, depth| Case {
        length: cpp::expression(random, depth, true),
        condition: cpp::expression(random, depth, true),
    };
    check(
        "cpp-contracts",
        generate,
        cpp::kernel,
        |package, expressions, arguments| cpp::judge(package, &clang, expressions, arguments),
    );
}
