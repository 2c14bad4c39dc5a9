//! One invocation of a macro, from its C++ to its items.

use hrx_build::__private::{
    Embedding, InlineOrigin, Item, Project, Request, Source, run, with_notes,
};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};

use super::{report, sharing};
use crate::cpp::text::Text;
use crate::host;
use crate::options::apply::Settings;
use crate::tokens::file_of;

pub(crate) struct Expansion {
    pub(crate) settings: Settings,
    /// The C++ that the macro's input makes.
    pub(crate) text: Text,
    /// Where a message goes whose place is not in `text`.
    pub(crate) subject: Span,
    pub(crate) item: Option<Item>,
    /// The macro's input, if another macro may have substituted some of it.
    pub(crate) input: TokenStream,
}

impl Expansion {
    pub(crate) fn new(settings: Settings, subject: Span) -> Self {
        Self {
            settings,
            text: Text::default(),
            subject,
            item: None,
            input: TokenStream::new(),
        }
    }

    pub(crate) fn run(self, source: Source) -> TokenStream {
        let Self {
            settings,
            text,
            subject,
            item,
            input,
        } = self;
        let request = Request {
            source,
            hrx: settings.hrx_path(),
            options: settings.options,
            item,
            bindings_only: host::is_editor() || !settings.errors.is_empty(),
        };
        let project = Project::load(&host::package_root(), host::output_folder().as_deref());
        let mut output = run(&request, project, |message| eprintln!("hrx: {message}"));

        let rust_path = file_of(Span::call_site()).and_then(|path| std::path::absolute(path).ok());
        let included = text
            .file
            .as_ref()
            .map(|name| host::package_root().join(name));
        for path in rust_path.iter().chain(&included) {
            output.bindings.sources.add_surrounding(path);
        }
        let rust_file = rust_path
            .map(|path| host::portable_name(&path))
            .unwrap_or_default();
        let origin = InlineOrigin {
            file: text.file.as_ref().unwrap_or(&rust_file),
            line: text.line as u32,
        };
        let mut tokens = sharing::arrange(&mut output.bindings, request.item.as_ref(), &input);
        let bundles = output
            .bundles
            .iter()
            .map(|bundle| (bundle, bytes_of(bundle)));
        tokens.extend(output.bindings.assemble(&request.hrx, origin, bundles));
        tokens.extend(output.files.iter().map(|path| host::watch_file(path)));
        tokens.extend(
            output
                .variables
                .iter()
                .map(|name| host::watch_variable(name)),
        );
        tokens.extend([settings.strings.watched, settings.assertions]);
        // After an error in the options, the build's own would only follow from that.
        if settings.errors.is_empty() {
            let groups = with_notes(&output.diagnostics);
            tokens.extend(groups.map(|group| report::tokens(group, &text, subject, &rust_file)));
        }
        tokens.extend(
            settings
                .errors
                .into_iter()
                .map(syn::Error::into_compile_error),
        );
        tokens
    }
}

fn bytes_of(bundle: &Embedding) -> TokenStream {
    match bundle {
        Embedding::Bytes(bytes) => Literal::byte_string(bytes).into_token_stream(),
        Embedding::File(path, _) => {
            let path = path.to_string_lossy();
            quote!(::core::include_bytes!(#path))
        }
    }
}
