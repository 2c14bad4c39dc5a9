//! Holds what a front end read against what the compiler reported.

use crate::compiler::Built;
use crate::dialect::lexer::{squeeze, tokenize};
use crate::frontend::reading::Reading;
use crate::interface::inquiry::{Answer, Answers, FoundInstance, Report};
use crate::source::Problem;

/// Adds to `answers` what the compiler said. Returns whether any of that is news to the `reading`, so
/// that the source must be read again.
pub(super) fn learn(
    answers: &mut Answers,
    reading: &Reading,
    built: &Built,
) -> Result<bool, Problem> {
    let Some(report) = &built.report else {
        return Ok(false);
    };
    // Each of these rests on those before it.
    let is_news = learn_conditions(answers, reading, report)
        || learn_attributes(answers, reading, report, built.object.is_some())?
        || learn_values(answers, reading, report)
            | learn_signatures(answers, reading, report)
            | learn_instances(answers, reading, report)
        || drop_invalid_questions(answers, reading, report);
    if is_news {
        return Ok(true);
    }
    let starts_distrust = built.refused_reading && !answers.distrust_types;
    answers.distrust_types |= built.refused_reading;
    Ok(starts_distrust)
}

fn learn_conditions(answers: &mut Answers, reading: &Reading, report: &Report) -> bool {
    let mut is_news = false;
    for (at, ours) in &reading.inquiry.conditions {
        if let Some(&theirs) = report.conditions.get(at).filter(|theirs| *theirs != ours)
            && let Some(site) = reading.sources.site(*at)
        {
            answers.conditions.insert(site, theirs);
            is_news = true;
        }
    }
    is_news
}

fn learn_attributes(
    answers: &mut Answers,
    reading: &Reading,
    report: &Report,
    compiled: bool,
) -> Result<bool, Problem> {
    let mut is_news = false;
    for (at, theirs) in &report.attributes {
        let Some(site) = reading.sources.site(*at) else {
            continue;
        };
        let ours = reading
            .inquiry
            .attributes
            .get(at)
            .map_or(&[][..], Vec::as_slice);
        if ours.len() == theirs.len() {
            let squeezed = theirs.iter().map(|text| squeeze(&tokenize(text, 0)));
            if !squeezed.eq(ours.iter().cloned()) {
                answers.attributes.insert(site, theirs.clone());
                is_news = true;
            }
            continue;
        }
        // A source may define `__launch_bounds__` away, for compilers that lack it.
        let text = &reading.sources.files[at.file as usize].text;
        let is_defined_away = ours.is_empty()
            && text
                .get(at.offset as usize..)
                .is_some_and(|it| it.starts_with("__launch_bounds__"));
        if compiled && !is_defined_away {
            return Err(at.problem(format!(
                "hrx met this attribute {} time(s), and the compiler {}; write it outside macros",
                ours.len(),
                theirs.len()
            )));
        }
    }
    Ok(is_news)
}

fn learn_values(answers: &mut Answers, reading: &Reading, report: &Report) -> bool {
    let mut is_news = false;
    for (number, question) in reading.inquiry.questions().enumerate() {
        let Some(&answer) = report.answers.get(&number) else {
            continue;
        };
        let is_new = answers.values.insert(question.key.clone(), answer) != Some(answer);
        is_news |= is_new && question.belief.map(Answer::Number) != Some(answer);
    }
    is_news
}

fn learn_signatures(answers: &mut Answers, reading: &Reading, report: &Report) -> bool {
    let mut is_news = false;
    for (number, question) in reading.inquiry.signatures.iter().enumerate() {
        if let Some(spellings) = report.signatures.get(&number) {
            answers
                .signatures
                .insert(question.callee.clone(), spellings.clone());
            is_news = true;
        }
    }
    if is_news {
        answers.records.extend(report.records.clone());
    }
    is_news
}

fn learn_instances(answers: &mut Answers, reading: &Reading, report: &Report) -> bool {
    let mut is_news = false;
    for (number, arguments) in &report.instances {
        if let Some(template) = reading.inquiry.templates.get(*number) {
            let path = template.path.clone();
            is_news |= answers.instances.insert(FoundInstance {
                path,
                arguments: arguments.clone(),
            });
        }
    }
    is_news
}

/// A question that the compiler passed over was an error to it. If the front end has its own answer,
/// the next compilation goes without that question.
fn drop_invalid_questions(answers: &mut Answers, reading: &Reading, report: &Report) -> bool {
    let mut is_news = false;
    for (number, question) in reading.inquiry.questions().enumerate() {
        if question.belief.is_some() && !report.answers.contains_key(&number) {
            is_news |= answers.refused.insert(question.key.clone());
        }
    }
    is_news
}
