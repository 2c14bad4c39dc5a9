//! `cargo hrx verify`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::printable;
use crate::artifact::verify::{self, Verdict};
use crate::device::expand::Limit;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder that holds the artifacts
    #[arg(long, value_name = "DIR")]
    artifacts_dir: PathBuf,
    /// List what passed too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    limit: Limit,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (mut passed, mut failed) = (0, 0);
    let mut out = io::stdout().lock();
    verify::verify(
        &arguments.artifacts_dir,
        arguments.limit,
        &mut |path, verdict| {
            *(if matches!(verdict, Verdict::Failed(_)) {
                &mut failed
            } else {
                &mut passed
            }) += 1;
            let (label, detail) = match verdict {
                Verdict::Failed(error) => ("FAILED", format!("{error:#}")),
                Verdict::HostOnly => ("ok", "host-only".to_owned()),
                Verdict::Passed(detail) if arguments.verbose => ("ok", detail),
                Verdict::Passed(_) => return Ok(()),
            };
            Ok(writeln!(
                out,
                "{label:7}{}",
                printable(&format!("{}: {detail}", path.display()))
            )?)
        },
    )?;
    writeln!(out, "{passed} passed, {failed} failed")?;
    Ok(super::verdict(failed == 0))
}
