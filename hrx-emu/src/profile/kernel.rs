//! The profile of one kernel, and the text in which a process hands it to `cargo hrx profile`.

use std::fmt::Write;

use super::counts::Counts;
use super::occupancy::Footprint;

/// The first line of the text. The program may be built with another release than the command is.
const HEADING: &str = "hrx profile 1";

/// What the launches of one kernel did, as far as they had one footprint.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelProfile {
    /// Its name in its code object.
    pub name: String,
    /// What each launch took of the device.
    pub footprint: Footprint,
    /// How many launches there were.
    pub launches: u64,
    /// The sum of all lines.
    pub total: Counts,
    /// The lines that ran, by file and number.
    pub lines: Vec<LineProfile>,
}

/// What one line of the source did. Code that was inlined counts for its own line, not for the call's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineProfile {
    /// As the compiler named it. Empty for code that has no line.
    pub file: String,
    /// From one.
    pub line: u32,
    /// What it did.
    pub counts: Counts,
}

impl KernelProfile {
    pub(super) fn add_line(&mut self, file: &str, line: u32, counts: &Counts) {
        self.total += counts;
        match self
            .lines
            .binary_search_by_key(&(file, line), |it| (&it.file, it.line))
        {
            Ok(index) => self.lines[index].counts += counts,
            Err(index) => self.lines.insert(
                index,
                LineProfile {
                    file: file.into(),
                    line,
                    counts: *counts,
                },
            ),
        }
    }

    /// Adds itself to the profile of the same kernel in `all`, or to the list. Returns where.
    #[doc(hidden)]
    pub fn merge_into(self, all: &mut Vec<Self>) -> usize {
        let Some(index) = all
            .iter()
            .position(|it| (&it.name, it.footprint) == (&self.name, self.footprint))
        else {
            all.push(self);
            return all.len() - 1;
        };
        all[index].launches = all[index].launches.saturating_add(self.launches);
        for line in &self.lines {
            all[index].add_line(&line.file, line.line, &line.counts);
        }
        index
    }

    /// `folder` is where the process runs, from which the files' names may start.
    pub(super) fn to_text(&self, folder: &str) -> String {
        let one_line = |text: &str| text.replace(['\n', '\r'], "\u{fffd}");
        let Footprint {
            workgroup_lanes,
            wave_size,
            vector_registers,
            shared_bytes,
            private_bytes,
            one_compute_unit,
        } = self.footprint;
        let mut text = format!(
            "{HEADING}\n{}\n{} {workgroup_lanes} {wave_size} {vector_registers} {shared_bytes} {private_bytes} {} {}\n",
            one_line(folder),
            self.launches,
            u8::from(one_compute_unit),
            one_line(&self.name),
        );
        for line in &self.lines {
            for (_, count) in line.counts.named() {
                let _ = write!(text, "{count} ");
            }
            let _ = writeln!(text, "{} {}", line.line, one_line(&line.file));
        }
        text
    }

    /// Reads a file of the folder that `HRX_PROFILE` names: the profile, and where its process ran.
    #[doc(hidden)]
    pub fn from_text(text: &str) -> Option<(Self, &str)> {
        fn number<T: std::str::FromStr>(rest: &mut &str) -> Option<T> {
            let (word, after) = rest.split_once(' ')?;
            *rest = after;
            word.parse().ok()
        }
        let mut lines = text.strip_prefix(HEADING)?.strip_prefix('\n')?.lines();
        let folder = lines.next()?;
        let rest = &mut lines.next()?;
        let mut profile = Self {
            launches: number(rest)?,
            ..Self::default()
        };
        profile.footprint = Footprint {
            workgroup_lanes: number(rest)?,
            wave_size: number(rest)?,
            vector_registers: number(rest)?,
            shared_bytes: number(rest)?,
            private_bytes: number(rest)?,
            one_compute_unit: number::<u8>(rest)? != 0,
        };
        profile.name = (*rest).into();
        for mut rest in lines {
            let mut counts = Counts::default();
            for count in counts.each_mut() {
                *count = number(&mut rest)?;
            }
            let line = number(&mut rest)?;
            profile.add_line(rest, line, &counts);
        }
        Some((profile, folder))
    }
}
