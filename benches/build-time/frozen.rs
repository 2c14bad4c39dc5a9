//! A frozen library of 100 kernels, against as many empty structs.

use std::fs;

use hrx_build::__private::{FROZEN_FOLDER, collecting_folder};
use hrx_test_support::{Package, run};

use crate::{block, build, kernel, median, milliseconds};

pub(crate) fn library(package: &Package) {
    let kernels: Vec<String> = (3000..3100).map(kernel).collect();
    let empty: String = (0..100)
        .map(|number| format!("pub struct Empty{number};"))
        .collect();
    let forms = [
        ("in one block", block(&kernels.concat())),
        (
            "in a block each",
            kernels.iter().map(|it| block(it)).collect(),
        ),
    ];
    for (form, source) in forms {
        let collected = package.root.join(collecting_folder(&package.root));
        let frozen = package.root.join(FROZEN_FOLDER);
        fs::create_dir(&collected).unwrap();
        run(build(package, &source).env("HRX_FROZEN", format!("write={}", package.root.display())));
        fs::rename(collected, &frozen).unwrap();
        let time = |source: &str| milliseconds(build(package, source).env("HRX_FROZEN", "only"));
        // In turns, so that rustc can keep nothing from the build before.
        let (without, with): (Vec<f64>, Vec<f64>) =
            (0..7).map(|_| (time(&empty), time(&source))).unzip();
        let without = median(without);
        let with = median(with);
        println!(
            "100 frozen kernels {form}: {with:.0} ms; empty structs: {without:.0} ms; {:.0} ms more",
            with - without
        );
        fs::remove_dir_all(frozen).unwrap();
    }
}
