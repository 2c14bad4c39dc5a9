//! Decoding, judged by LLVM. Wherever LLVM's text for some machine code assembles back to that code, the
//! emulator's text must too.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::process::Command;

use hrx_test_support::{run, tool};

use crate::assembler::Assembler;
use crate::encodings::candidates;

/// The opcodes that the emulator leaves out, by a part of their name.
#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    // Graphics and video.
    "_format_", "ds_bvh_", "ds_ordered_count", "s_endpgm_ordered_ps_done", "v_mqsad_u32_u8",
    // The global data share, and counters in the local one.
    " gds", "ds_append", "ds_consume", "ds_condxchg32",
    // Trap handlers, debuggers, tracing and address translation.
    "s_rfe_", "s_endpgm_saved", "s_setkill", "s_sendmsghalt", "s_cbranch_cdbg", "s_ttracedata", "s_atc_probe", "v_illegal",
    // Forms that no compiler uses.
    "s_subvector_", "movrelsd_2", "v_swaprel_",
    "v_movreld_b32_dpp", "v_movrels_b32_dpp", "v_movrelsd_b32_dpp",
    "v_movreld_b32_e64_dpp", "v_movrels_b32_e64_dpp", "v_movrelsd_b32_e64_dpp",
];

/// The first instruction of each function `c<number>` in a listing.
fn first_instructions(listing: &str) -> BTreeMap<usize, &str> {
    let pairs = listing
        .lines()
        .zip(listing.lines().skip(1))
        .filter_map(|(label, line)| {
            let number = label
                .strip_suffix(':')?
                .trim_end_matches('>')
                .rsplit_once('c')?
                .1
                .parse()
                .ok()?;
            Some((number, line.split("//").next()?.trim()))
        });
    pairs
        .filter(|(_, text)| !text.starts_with('.') && !text.contains("/*"))
        .collect()
}

/// The bytes of each text that assembles.
fn assemble(assembler: &Assembler, texts: &BTreeMap<usize, &str>) -> BTreeMap<usize, Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        texts
            .iter()
            .map(|(number, text)| format!("c{number}:\n{text}\n"))
            .collect::<String>(),
    )
    .unwrap();
    let listing = assembler
        .command()
        .arg("-show-encoding")
        .arg(file.path())
        .output()
        .unwrap()
        .stdout;
    let listing = String::from_utf8(listing).unwrap();
    let encodings = first_instructions(&listing)
        .into_iter()
        .filter_map(|(number, line)| {
            let bytes = line
                .split_once("encoding: [")?
                .1
                .trim_end_matches(']')
                .split(',');
            Some((
                number,
                bytes
                    .map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap())
                    .collect(),
            ))
        });
    encodings.collect()
}

/// The opcodes' names, which for dual issue are two.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let suffixes = ["_dpp", "_e32", "_e64"];
    let mnemonics = text.split(":: ").filter_map(|half| half.split(' ').next());
    mnemonics.map(move |name| {
        suffixes
            .iter()
            .fold(name, |name, suffix| name.trim_end_matches(suffix))
    })
}

fn judge(wave: u32, variants: usize) -> Option<[BTreeSet<String>; 3]> {
    let assembler = Assembler::find(wave)?;
    let disassembler = tool("llvm-objdump")?;
    let candidates = candidates(wave.into(), variants);
    let mut code = String::from("s_endpgm\n");
    for (number, [a, b, c]) in candidates.iter().enumerate() {
        _ = writeln!(
            code,
            ".type c{number},@function\nc{number}: .long {a}, {b}, {c}"
        );
    }
    let object = assembler.object(&code, "");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &object).unwrap();
    let theirs = run(Command::new(disassembler)
        .args(["-d", "-z", &assembler.features()])
        .arg(file.path()));
    let ours = hrx_emu::disassemble(&object).unwrap();
    let mut theirs = first_instructions(&theirs);
    let mut ours = first_instructions(&ours);
    let all_names = |texts: &BTreeMap<_, &str>| {
        texts
            .values()
            .flat_map(|text| names(text))
            .map(String::from)
            .collect()
    };
    let decoded = all_names(&ours);

    let mut exact = assemble(&assembler, &theirs);
    exact.retain(|&number, bytes| {
        candidates[number]
            .map(u32::to_le_bytes)
            .as_flattened()
            .starts_with(bytes)
    });
    theirs.retain(|number, _| exact.contains_key(number));
    ours.retain(|number, _| exact.contains_key(number));
    let reassembled = assemble(&assembler, &ours);
    let wrong = theirs.iter().filter(|(number, text)| {
        let left_out =
            || !ours.contains_key(number) && LEFT_OUT.iter().any(|part| text.contains(part));
        reassembled.get(number) != exact.get(number) && !left_out()
    });
    let wrong: Vec<_> = wrong
        .map(|(number, text)| format!("{text}\n    as {:?}", ours.get(number)))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} are decoded wrongly:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    println!("wave{wave}: {} instructions agree", ours.len());
    Some([all_names(&theirs), all_names(&ours), decoded])
}

#[test]
fn every_opcode_decodes_as_llvm_says() {
    let Some([known, confirmed, decoded]) = judge(32, 32) else {
        return;
    };
    let left_out: Vec<_> = known.difference(&confirmed).collect();
    println!(
        "{} of {} opcodes; left out: {left_out:?}",
        confirmed.len(),
        known.len()
    );
    let unconfirmed: Vec<_> = decoded.difference(&confirmed).collect();
    assert!(
        unconfirmed.is_empty(),
        "LLVM never confirmed {unconfirmed:?}"
    );
}

#[test]
fn waves_of_64_decode_as_llvm_says() {
    assert!(judge(64, 6).is_none_or(|[_, confirmed, _]| confirmed.contains("v_cndmask_b32")));
}
