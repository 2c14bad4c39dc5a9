//! The front end's questions as C++. Each probe is a function that is never emitted, and lies just
//! after the declaration whose attributes it asks about, so that every name means what it does there.

use crate::compiler::confirmation::{Writer, emit, reopen};
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::{spell_apart, tokenize};
use crate::interface::inquiry::{Inquiry, Probe, TemplateParameter};
use crate::source::{Edit, Origin, Place, Sources};

/// Part of a probe's text.
struct Piece {
    text: String,
    /// Where an error in it is reported.
    blame: Place,
}

/// Each probe with its number, and that of its first question.
fn numbered(inquiry: &Inquiry) -> impl Iterator<Item = (usize, usize, &Probe)> {
    inquiry
        .probes
        .iter()
        .enumerate()
        .scan(0, |asked, (index, probe)| {
            let first = *asked;
            *asked += probe.questions.len();
            Some((index, first, probe))
        })
}

/// All on one line.
fn pieces(index: usize, first: usize, probe: &Probe) -> Vec<Piece> {
    let blame = probe.questions[0].at;
    let template = match &probe.template {
        Some(template) => format!("template <{}>", template.parameters),
        None => String::new(),
    };
    let parameters = if probe.needs_parameters {
        &probe.parameters
    } else {
        ""
    };
    let mut pieces = vec![Piece {
        text: format!(
            " __HRX_QUIET {template} __host__ __device__ inline auto __hrx_probe{index}({parameters}) {{"
        ),
        blame,
    }];
    for (question, number) in probe.questions.iter().zip(first..) {
        pieces.push(Piece {
            text: format!(" __HRX_ASK({number}, {})", question.expression),
            blame: question.at,
        });
    }
    pieces.push(Piece {
        text: " } __HRX_QUIET_END ".into(),
        blame,
    });
    pieces
}

/// The probes that lie in the user's file number `file`, and the `constexpr` that they need there.
pub(super) fn within(inquiry: &Inquiry, file: u32) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, first, probe) in numbered(inquiry) {
        let Some(after) = probe.after.filter(|after| after.file == file) else {
            continue;
        };
        for Piece { text, blame } in pieces(index, first, probe) {
            edits.push(Edit {
                blame: Some(blame),
                ..Edit::insert(after.offset as usize, text)
            });
        }
    }
    for (number, template) in inquiry
        .templates
        .iter()
        .enumerate()
        .filter(|(_, it)| it.body.file == file)
    {
        let mut arguments = number.to_string();
        for TemplateParameter { name, is_pack } in &template.parameters {
            let dots = if *is_pack { "..." } else { "" };
            arguments += &format!(", decltype(::__hrx_argument<{name}>()){dots}");
        }
        edits.push(Edit::insert(
            template.body.offset as usize,
            format!(" static_assert(sizeof(::__hrx_instance<{arguments}>)); "),
        ));
    }
    for name in inquiry
        .followed_functions
        .iter()
        .filter(|name| name.file == file)
    {
        edits.push(Edit::insert(name.offset as usize, " constexpr "));
    }
    edits
}

/// What follows the source: the other probes, the instances of all, and the questions about types.
pub(super) fn at_end(inquiry: &Inquiry, writer: &mut Writer) {
    for (index, first, probe) in numbered(inquiry) {
        if probe.after.is_none() {
            let (open, close) = reopen(&probe.namespace);
            emit!(writer, "{open}");
            for Piece { text, blame } in pieces(index, first, probe) {
                writer.file.blame(blame);
                emit!(writer, "{text}");
            }
            emit!(writer, "{close}");
        }
        if let Some(template) = &probe.template {
            writer.file.blame(probe.questions[0].at);
            let instance = format!(
                "{}::__hrx_probe{index}<{}>",
                probe.namespace, template.arguments
            );
            emit!(
                writer,
                "using __hrx_instance{index} = decltype(&{instance});"
            );
        }
    }
    for (number, question) in inquiry.signatures.iter().enumerate() {
        writer.file.blame(question.at);
        let list = writer.parameter_list(&question.callee, question.overload.as_deref());
        emit!(
            writer,
            "static_assert(sizeof({list}::__described<{number}>));"
        );
    }
}

/// The start of a call that echoes the arguments of the attribute at `at`.
pub(super) fn echo(at: Place) -> String {
    format!("__HRX_ECHO({}, {},", at.file, at.offset)
}

/// Echoes the attributes of `#[hrx::kernel(file = ...)]`, whose declaration clang does not see.
pub(super) fn echo_declaration(sources: &Sources, writer: &mut Writer) {
    for (file, index) in sources.files.iter().zip(0..) {
        if file.staged.is_some() || file.origin != Origin::Inline {
            continue;
        }
        let tokens = tokenize(&file.text, index);
        let attributes = attribute::all(Cursor::new(&tokens, Place::default()));
        for Attribute { at, arguments, .. } in
            attributes.into_iter().filter(Attribute::has_contract)
        {
            writer.file.blame(at);
            emit!(writer, "{} {})", echo(at), spell_apart(arguments));
        }
    }
}
