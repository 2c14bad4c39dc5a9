//! Where a source has host code, a function is for the host unless it says otherwise, as under hipcc. hrx has
//! always let kernels call any function. So each one that device code names is made fit for both.

use std::collections::{HashMap, HashSet};

use super::head::{Head, next_statement};
use super::state::Parser;
use crate::dialect::attribute;
use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::Kind;
use crate::source::{Edit, Place};

/// Stands for the name of every operator, which device code uses without naming.
const OPERATOR: &str = "operator";

impl Parser<'_> {
    pub(super) fn mark_device_functions(&mut self) {
        let mut waiting: Vec<Tokens<'_>> = Vec::new();
        let mut unmarked: HashMap<&str, Vec<Tokens<'_>>> = HashMap::new();
        let mut marked = HashSet::from(["main"]);
        for &statement in &self.outermost {
            let name = declared_name(statement);
            if is_device_code(statement) {
                waiting.push(statement);
                marked.extend(name.filter(|name| *name != OPERATOR));
            } else if let Some(name) = name.filter(|_| may_be_marked(statement)) {
                unmarked.entry(name).or_default().push(statement);
            }
        }
        // A function that has a twin for the device is the host's own.
        unmarked.retain(|name, _| !marked.contains(name));

        let mut reached = unmarked.remove(OPERATOR).unwrap_or_default();
        waiting.extend(&reached);
        while let Some(statement) = waiting.pop() {
            for token in statement.iter().filter(|token| token.kind == Kind::Name) {
                let found = unmarked.remove(token.text).unwrap_or_default();
                waiting.extend(&found);
                reached.extend(found);
            }
        }
        self.edits.extend(reached.into_iter().flat_map(marks));
    }
}

fn is_device_code(statement: Tokens<'_>) -> bool {
    let attributes = attribute::all(Cursor::new(statement, Place::default()));
    let has_word = statement
        .iter()
        .any(|token| matches!(token.text, "__device__" | "__constant__"));
    has_word
        || attributes
            .iter()
            .any(|it| it.marks_kernel() || it.is("", "device"))
}

fn may_be_marked(statement: Tokens<'_>) -> bool {
    let is_written_here = matches!(statement, [first, .., last] if !last.expanded && first.at.file == last.at.file && !first.expanded);
    // A table of virtual functions would bring them all to the device.
    is_written_here
        && !statement
            .iter()
            .any(|token| matches!(token.text, "__host__" | "virtual" | "override"))
}

fn past_template(statement: Tokens<'_>) -> Cursor<'_> {
    let mut cursor = Cursor::new(statement, Place::default());
    while cursor.eat("template") {
        cursor.group("<");
    }
    cursor
}

fn is_record(cursor: Cursor<'_>) -> bool {
    matches!(cursor.peek(), "struct" | "class" | "union")
        && cursor.rest.last().is_some_and(|last| last.text == ";")
}

/// The name of the function or the struct that `statement` declares.
fn declared_name<'a>(statement: Tokens<'a>) -> Option<&'a str> {
    let mut cursor = past_template(statement);
    if is_record(cursor) {
        cursor.skip(1);
        attribute::read(&mut cursor, &mut Vec::new());
        return Some(cursor.name()?.text);
    }
    let head = next_statement(&mut cursor).head;
    if head.rest.iter().any(|token| token.text == OPERATOR) {
        return Some(OPERATOR);
    }
    let before_list = head.rest.iter().take_while(|token| token.text != "(");
    let is_function = !before_list
        .into_iter()
        .any(|token| matches!(token.text, "=" | "typedef" | "using"));
    Some(Head::read(head).filter(|_| is_function)?.name.text)
}

/// `inline` keeps clang from compiling a function for the device unless a kernel does call it.
fn marks(statement: Tokens<'_>) -> Vec<(u32, Edit)> {
    let first = &statement[0];
    let last = &statement[statement.len() - 1];
    let mut edits = vec![
        Edit::insert(first.start(), " __HRX_ANYWHERE "),
        Edit::insert(last.end(), " __HRX_ANYWHERE_END "),
    ];
    let mut cursor = past_template(statement);
    let is_definition = last.text == "}" && !is_record(cursor);
    let head = next_statement(&mut { cursor }).head.rest;
    let is_inline = head.iter().any(|token| {
        matches!(
            token.text,
            "inline" | "__inline__" | "__forceinline__" | "static"
        )
    });
    if cursor.peek() == "extern" && cursor.look(1).starts_with('"') {
        cursor.skip(2);
    }
    while attribute::standard(&mut cursor).is_some() {}
    if let Some(start) = cursor
        .rest
        .first()
        .filter(|start| is_definition && !is_inline && !start.expanded)
    {
        edits.push(Edit::insert(start.start(), " inline "));
    }
    edits
        .into_iter()
        .map(|edit| (first.at.file, edit))
        .collect()
}
