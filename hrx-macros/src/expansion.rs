//! Runs the build, and turns its output into tokens.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use hrx_build::__private::{
    Diagnostic, Embedding, Item, Options, Project, Request, Severity, Source, crate_path, run,
};
use proc_macro::{Literal, Span, TokenStream};

use crate::sharing;
use crate::text::Text;
use crate::tokens::{Error, Reader, Result, flatten, rust, spanned};

pub(crate) struct Expansion {
    pub(crate) source: Source,
    pub(crate) options: Options,
    pub(crate) item: Option<Item>,
    /// The C++ that the macro's input makes.
    pub(crate) text: Text,
    /// Where a message goes whose place is not in `text`.
    pub(crate) subject: Span,
    /// Those found so far. The structs are still made, so that no other error follows.
    pub(crate) errors: Vec<Error>,
}

pub(crate) fn package_root() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR")
        .map(PathBuf::from)
        .or(env::current_dir().ok())
        .unwrap_or_default()
}

/// An editor expands macros at each keystroke, and needs no code.
fn is_editor() -> bool {
    env::current_exe().is_ok_and(|host| {
        host.file_name()
            .is_some_and(|name| name.to_string_lossy().contains("rust-analyzer"))
    })
}

/// The invocation's file, by a name that is the same in every checkout.
fn rust_file(root: &Path) -> String {
    let path = Span::call_site()
        .local_file()
        .and_then(|path| std::path::absolute(path).ok())
        .unwrap_or_default();
    let name = path
        .strip_prefix(root)
        .map(Path::as_os_str)
        .ok()
        .or(path.file_name());
    name.unwrap_or_default()
        .to_string_lossy()
        .replace('\\', "/")
}

/// Makes cargo build again when the file changes.
fn watch(path: &Path) -> String {
    format!(
        "const _: &[u8] = ::core::include_bytes!({:?});",
        path.to_string_lossy()
    )
}

impl Expansion {
    /// The path to the `hrx` library.
    pub(crate) fn hrx(&self) -> String {
        self.options
            .crate_path
            .clone()
            .unwrap_or_else(|| crate_path(&package_root()))
    }

    pub(crate) fn run(self) -> TokenStream {
        let (hrx, root) = (self.hrx(), package_root());
        let Self {
            source,
            options,
            item,
            text,
            subject,
            errors,
        } = self;
        let out_dir = env::args_os()
            .skip_while(|argument| argument != "--out-dir")
            .nth(1)
            .map(PathBuf::from);
        let request = Request {
            source,
            options,
            item,
            hrx,
            bindings_only: is_editor() || !errors.is_empty(),
        };
        let mut output = run(
            &request,
            Project::load(&root, out_dir.as_deref()),
            |message| eprintln!("hrx: {message}"),
        );

        output.arrange_types(request.item.as_ref(), sharing::drop_defined);
        if request.item.is_some() {
            output.diagnostics.iter_mut().for_each(explain_rust_name);
        }

        let file = rust_file(&root);
        let code = output.rust(&request.hrx, (&file, text.line), |bundle| {
            Ok(match bundle {
                Embedding::Bytes(bytes) => Literal::byte_string(bytes).to_string(),
                Embedding::File(path, _) => {
                    format!("::core::include_bytes!({:?})", path.to_string_lossy())
                }
            })
        });
        let mut code = code.unwrap_or_default();
        code.extend(output.files.iter().map(|path| watch(path)));
        for name in &output.variables {
            _ = write!(
                code,
                "const _: ::core::option::Option<&str> = ::core::option_env!({name:?});"
            );
        }
        let mut tokens = rust(&code);
        if errors.is_empty() {
            let groups = output
                .diagnostics
                .chunk_by(|_, next| next.severity == Severity::Note);
            tokens.extend(groups.map(|group| report(group, &text, subject, &file)));
        }
        tokens.extend(errors.into_iter().map(Error::into_tokens));
        tokens
    }
}

/// In a Rust signature, it is natural to use a name that only Rust knows.
fn explain_rust_name(diagnostic: &mut Diagnostic) {
    let is_unknown = ["unknown type name", "hrx cannot find"]
        .iter()
        .any(|it| diagnostic.message.starts_with(it));
    if is_unknown
        && diagnostic
            .location
            .as_ref()
            .is_some_and(|at| at.file.is_none())
    {
        diagnostic.message +=
            "; C++ sees no Rust item, so declare it with the option `header` or `define`";
    }
}

/// One error or warning, with its notes.
fn report(group: &[Diagnostic], text: &Text, subject: Span, file: &str) -> TokenStream {
    let locate = |diagnostic: &Diagnostic| match &diagnostic.location {
        Some(location) if location.file.is_none() => text.locate(location, file),
        other => (subject, other.clone()),
    };
    let (span, location) = locate(&group[0]);
    let mut message = Diagnostic {
        location,
        ..group[0].clone()
    }
    .to_string();
    for note in &group[1..] {
        match locate(note) {
            (_, Some(location)) => _ = write!(message, "\nnote: {}\n{location}", note.message),
            (span, None) => _ = write!(message, "\nnote: line {}: {}", span.line(), note.message),
        }
    }
    if group[0].severity == Severity::Error {
        return Error(span, message).into_tokens();
    }
    // A stable macro has no other way to warn.
    let constant = format!(
        "#[deprecated = {}] const CPP_WARNING: () = ();",
        Literal::string(&message)
    );
    spanned(
        &format!("const _: () = {{ {constant} CPP_WARNING }};"),
        span,
    )
}

/// `include_kernels!`. Lints pass over what a macro writes, as they would not over an `include!`.
pub(crate) fn include(input: TokenStream) -> Result<TokenStream> {
    let mut reader = Reader::new(flatten(input), Span::call_site());
    let (span, name) = (reader.span(), reader.string()?);
    reader.eat(",");
    reader.finish()?;
    let path = env::var_os("OUT_DIR")
        .map(|folder| Path::new(&folder).join("hrx").join(format!("{name}.rs")));
    let code = path.and_then(|path| Some(fs::read_to_string(&path).ok()? + &watch(&path)));
    let advice = format!(
        "there are no kernels called {name:?}; call `hrx_build::Build::compile({name:?})` in build.rs"
    );
    code.map(|code| rust(&code)).ok_or(Error(span, advice))
}
