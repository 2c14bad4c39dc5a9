//! The profile as one page of annotated source. It has no scripts, and loads nothing.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use hrx_emu::{Counts, KernelProfile, LineProfile};

use super::{Profile, advice};

/// How many lines are shown on each side of one that ran.
const CONTEXT: u32 = 2;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub(crate) fn render(profile: &Profile) -> Result<String, fmt::Error> {
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>hrx profile</title>\n<style>\n{}</style>\n\
         <h1>hrx profile</h1>\n<p class=\"note\">Counted on the emulator for gfx1151. These are not times. The darker \
         a line, the larger its share of the work. Point at a line for its instructions by kind.</p>\n",
        include_str!("page.css")
    );
    start_table(&mut page, "", "kernel")?;
    for (index, kernel) in profile.kernels.iter().enumerate() {
        write!(
            page,
            "<tr><td></td><td class=\"text\"><a href=\"#kernel-{index}\">{}</a></td>",
            escape(&kernel.name)
        )?;
        end_row(&mut page, &kernel.total)?;
    }
    page += "</table></div>\n";
    for (index, kernel) in profile.kernels.iter().enumerate() {
        let [footprint, occupancy] = advice::summary(kernel);
        writeln!(
            page,
            "<h2 id=\"kernel-{index}\">{}</h2>\n<p>{footprint}</p>\n<p>{occupancy}</p>",
            escape(&kernel.name)
        )?;
        writeln!(
            page,
            "<p>instructions: {}</p>",
            advice::kinds(&kernel.total)
        )?;
        let mut files: Vec<_> = kernel.lines.chunk_by(|a, b| a.file == b.file).collect();
        files.sort_by_key(|lines| lines[0].file.is_empty());
        for lines in files {
            write_file(&mut page, profile, kernel, lines)?;
        }
    }
    Ok(page + "</html>\n")
}

fn start_table(page: &mut String, first: &str, second: &str) -> fmt::Result {
    write!(
        page,
        "<div class=\"scroll\"><table>\n<tr><th>{first}</th><th class=\"text\">{second}</th>"
    )?;
    advice::COLUMNS
        .iter()
        .try_for_each(|column| write!(page, "<th>{column}</th>"))?;
    writeln!(page, "</tr>")
}

fn end_row(page: &mut String, counts: &Counts) -> fmt::Result {
    advice::cells(counts)
        .iter()
        .try_for_each(|cell| write!(page, "<td>{cell}</td>"))?;
    writeln!(page, "</tr>")
}

/// `lines` are those of one file that ran.
fn write_file(
    page: &mut String,
    profile: &Profile,
    kernel: &KernelProfile,
    lines: &[LineProfile],
) -> fmt::Result {
    let file = &lines[0].file;
    writeln!(
        page,
        "<h3>{}</h3>",
        escape(if file.is_empty() { "(no line)" } else { file })
    )?;
    start_table(page, "line", "source")?;
    let around =
        |line: &LineProfile| line.line.saturating_sub(CONTEXT)..=line.line.saturating_add(CONTEXT);
    let shown: BTreeSet<_> = lines.iter().flat_map(around).collect();
    let heaviest = kernel
        .lines
        .iter()
        .map(|line| advice::weight(&line.counts))
        .max()
        .unwrap_or(0);
    let rest = format!("<td colspan=\"{}\"></td></tr>", advice::COLUMNS.len());
    for number in shown {
        let source = profile.source_line(file, number);
        let start = format!(
            "<td class=\"number\">{number}</td><td class=\"text\">{}</td>",
            escape(source.unwrap_or_default())
        );
        let Ok(index) = lines.binary_search_by_key(&number, |line| line.line) else {
            if source.is_some() {
                writeln!(page, "<tr class=\"note\">{start}{rest}")?;
            }
            continue;
        };
        let counts = &lines[index].counts;
        let shade = 0.35 * advice::weight(counts) as f64 / heaviest.max(1) as f64;
        write!(
            page,
            "<tr style=\"background: rgb(232 89 12 / {shade:.2})\" title=\"{}\">{start}",
            advice::kinds(counts)
        )?;
        end_row(page, counts)?;
        for advice in advice::for_line(kernel, counts) {
            writeln!(
                page,
                "<tr class=\"advice\"><td></td><td class=\"text\">{}</td>{rest}",
                escape(&advice)
            )?;
        }
    }
    writeln!(page, "</table></div>")
}
