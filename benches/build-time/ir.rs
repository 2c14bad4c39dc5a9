//! The same figures for a file of IR, on the compiler that `.ci/install` leaves.

#[path = "../../hrx-build/src/compiler/loom/protocol.rs"]
mod protocol;

use std::path::Path;
use std::{env, fs};

use hrx_test_support::{Package, checkout, missing};

use self::protocol::{Answer, Request, Wire};
use crate::{ROUNDS, expansions, median, milliseconds};

/// The library's own time: the process that hrx starts for it, with its request made ready.
fn bare(package: &Package, library: &Path, text: &str, configs: &[(String, String)]) -> f64 {
    let symbols = text.split("\nkernel.def").skip(1).map(|rest| {
        let header = rest.split('{').next().unwrap();
        header
            .rsplit('@')
            .next()
            .unwrap()
            .split('(')
            .next()
            .unwrap()
            .to_owned()
    });
    let request = Request {
        import: None,
        files: vec![("kernel.loom".into(), text.into())],
        kernels: symbols.collect(),
        configs: configs.into(),
        target: "gfx1151".into(),
        seconds: 300,
    };
    let mut bytes = Vec::new();
    request.write(&mut bytes);
    package.write("exchange", bytes);
    let workers = package.cached("workers").into_iter();
    let worker = workers
        .max_by_key(|path| path.metadata().unwrap().len())
        .unwrap();
    let time = milliseconds(package.command(worker).arg(library).arg("exchange"));
    let answer = fs::read(package.root.join("exchange")).unwrap();
    assert!(Answer::read(&mut &answer[..]).unwrap().object.is_some());
    time
}

/// `HRX_BENCH_IR` gives another file and its configs, as in `scan.loom rows=4 width=2`.
pub(crate) fn one_file(package: &Package) {
    let library = checkout().join("target/tools/loom/libloomc.so");
    if !library.exists() {
        return missing("AMD's Loom compiler, from .ci/install");
    }
    let chosen = env::var("HRX_BENCH_IR")
        .unwrap_or("examples/softmax-ir/kernels/softmax.loom softmax.columns=96".into());
    let mut words = chosen.split(' ');
    let text = fs::read_to_string(checkout().join(words.next().unwrap())).unwrap();
    let pairs = words.filter_map(|word| word.split_once('='));
    let configs: Vec<_> = pairs
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    let mut options = format!("#![compiler({library:?})]");
    for (name, value) in &configs {
        options += &format!("#![config({name:?} = {value})]");
    }
    // The first block takes the time in which rustc loads the macros.
    let blocks = [
        crate::block(&crate::kernel(0)),
        format!("hrx::prelude::kernel! {{ {options} file = \"kernel.loom\" }}"),
    ];

    let [mut edited, mut alone, mut unchanged] = [const { Vec::new() }; 3];
    for round in 0..ROUNDS {
        let text = format!("// {round}\n{text}");
        package.write("kernel.loom", &text);
        let cold = expansions(package, &blocks)[1].0;
        alone.push(bare(package, &library, &text, &configs));
        let warm = expansions(package, &blocks)[1].0;
        edited.push(cold - warm);
        unchanged.push(warm);
    }
    let [edited, alone, unchanged] = [edited, alone, unchanged].map(median);
    println!(
        "an edit to {} bytes of IR adds {edited:.1} ms; libloomc alone: {alone:.1} ms; {:.2}x; unchanged: {unchanged:.2} ms",
        text.len(),
        edited / alone
    );
}
