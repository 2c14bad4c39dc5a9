//! A macro that notes when rustc reaches it, so that two of them time the macro in between.

use std::io::Write;
use std::{env, fs, time};

/// Appends the time, and the page faults of all processes that rustc has started and waited for.
#[proc_macro]
pub fn tick(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let now = || time::UNIX_EPOCH.elapsed().unwrap().as_micros();
    let entered = now();
    let status = fs::read_to_string("/proc/self/stat").unwrap();
    let faults = status
        .rsplit_once(") ")
        .unwrap()
        .1
        .split(' ')
        .nth(8)
        .unwrap();
    let mut log = fs::File::options()
        .create(true)
        .append(true)
        .open(env::var("TICKS").unwrap())
        .unwrap();
    log.write_all(format!("{entered} {faults} {}\n", now()).as_bytes())
        .unwrap();
    proc_macro::TokenStream::new()
}
