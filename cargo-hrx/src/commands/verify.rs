//! `cargo hrx verify`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::say;
use crate::artifact::loading::Served;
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
    let mut tally = Tally::default();
    verify::verify(
        &arguments.artifacts_dir,
        arguments.limit,
        &mut |path, verdict| {
            tally.count(&verdict);
            let (label, detail) = match verdict {
                Verdict::Failed(error) => ("FAILED", format!("{error:#}")),
                Verdict::HostOnly => ("ok", "host-only".to_owned()),
                Verdict::Serves(targets) => ("ok", format!("serves {}", describe(&targets))),
                Verdict::Passed(detail) if arguments.verbose => ("ok", detail),
                Verdict::Passed(_) => return Ok(()),
            };
            say(format_args!("{label:7}{}: {detail}", path.display()))
        },
    )?;
    if tally.failed == 0 {
        say(tally.targets_served())?;
    }
    say(format_args!(
        "{} passed, {} failed",
        tally.passed, tally.failed
    ))?;
    Ok(super::verdict(tally.failed == 0))
}

fn describe(targets: &[Served]) -> String {
    let one = |Served {
                   target,
                   bundles_without,
                   bundles,
               }: &Served| match bundles_without {
        0 => target.clone(),
        _ => format!("{target} (but for {bundles_without} of its {bundles} bundles)"),
    };
    targets.iter().map(one).collect::<Vec<_>>().join(", ")
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    split_binaries: usize,
    /// For each target, how many binaries have all their code there.
    served_in_full: BTreeMap<String, usize>,
}

impl Tally {
    fn count(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Failed(_) => self.failed += 1,
            _ => self.passed += 1,
        }
        if let Verdict::Serves(targets) = verdict {
            self.split_binaries += 1;
            for served in targets {
                let count = self
                    .served_in_full
                    .entry(served.target.clone())
                    .or_default();
                *count += usize::from(served.bundles_without == 0);
            }
        }
    }

    fn targets_served(&self) -> String {
        if self.split_binaries == 0 {
            return "the tree has no split binary, so it serves no target by itself".to_owned();
        }
        let one = |(target, &count): (&String, &usize)| {
            let part = if count == self.split_binaries {
                ""
            } else {
                " (in part)"
            };
            format!("{target}{part}")
        };
        let targets: Vec<_> = self.served_in_full.iter().map(one).collect();
        format!("the tree serves {}", targets.join(", "))
    }
}
