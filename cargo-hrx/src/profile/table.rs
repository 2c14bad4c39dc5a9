//! The profile for a terminal.

use std::fmt::{self, Write};

use super::{Profile, advice};

/// Shows the `most` worst lines of each kernel, and the advice for all.
pub(crate) fn render(profile: &Profile, most: usize) -> Result<String, fmt::Error> {
    let mut text = String::new();
    for kernel in &profile.kernels {
        let [footprint, occupancy] = advice::summary(kernel);
        writeln!(text, "\n{}: {footprint}\n  {occupancy}", kernel.name)?;
        writeln!(text, "  instructions: {}\n", advice::kinds(&kernel.total))?;
        let lines = advice::worst_first(kernel);
        let mut rows = vec![("line".to_owned(), advice::COLUMNS.map(String::from))];
        rows.extend(
            lines
                .iter()
                .take(most)
                .map(|line| (advice::place(line), advice::cells(&line.counts))),
        );
        rows.push(("all lines".into(), advice::cells(&kernel.total)));
        let width = rows
            .iter()
            .map(|(place, _)| place.chars().count())
            .max()
            .unwrap_or(0);
        for (place, cells) in &rows {
            write!(text, "  {place:width$}")?;
            for (column, cell) in cells.iter().enumerate() {
                let width = rows
                    .iter()
                    .map(|(_, cells)| cells[column].len())
                    .max()
                    .unwrap_or(0);
                write!(text, "  {cell:>width$}")?;
            }
            writeln!(text)?;
        }
        for line in lines {
            let all = advice::for_line(kernel, &line.counts);
            if !all.is_empty() {
                let source = profile
                    .source_line(&line.file, line.line)
                    .unwrap_or_default();
                writeln!(text, "\n  {}: {}", advice::place(line), source.trim())?;
            }
            for advice in all {
                writeln!(text, "    {advice}")?;
            }
        }
    }
    Ok(text)
}
