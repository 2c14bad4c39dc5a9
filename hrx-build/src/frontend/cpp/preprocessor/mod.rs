//! Makes one `unit` of tokens from a source and its headers. `directives` reads each file, with its
//! `macros`, `conditions` and `includes`. `echoes` then takes the compiler's word on each attribute.
//!
//! A compiler is later given the files found here and no others, so the cache key covers every header
//! that it reads.

mod conditions;
mod directives;
mod echoes;
mod includes;
mod macros;
mod state;
pub(super) mod unit;

use self::state::Preprocessor;
use self::unit::Unit;
use crate::dialect::lexer::Arena;
use crate::frontend::reading::Input;
use crate::request::Source;
use crate::source::{INLINE_NAME, Origin, Place, Problem};

pub(super) fn run<'a>(input: &Input<'_>, arena: &'a Arena) -> Unit<'a> {
    let mut preprocessor = Preprocessor::new(input, arena);
    if let Err(problem) = preprocessor.read_all() {
        preprocessor.unit.problems.push(problem);
    }
    preprocessor.unit
}

impl Preprocessor<'_, '_> {
    fn read_all(&mut self) -> Result<(), Problem> {
        let Input {
            source,
            options,
            macros,
            root,
            ..
        } = *self.input;
        let definitions = macros
            .iter()
            .map(|(name, value)| format!("#define {name} {value}\n"));
        let definitions = self.add(Origin::Options, None, definitions.collect());
        self.read(definitions)?;

        let first = self.add(
            Origin::Options,
            Some("hrx-options.h".into()),
            self.preamble(),
        );
        self.unit.sources.root = first;
        self.is_leading = true;
        self.read(first)?;

        let main = match source {
            Source::Inline(text) => self.add(
                Origin::Inline,
                Some(INLINE_NAME.into()),
                format!("{text}\n"),
            ),
            Source::File { path, .. } => self.load(&root.join(path), Place::default())?,
        };
        let files = &mut self.unit.sources.files;
        let include = format!(
            "#include <{}>\n",
            files[main].staged.as_deref().unwrap_or_default()
        );
        files[first].text += &include;
        self.read(main)?;
        self.finish_conditions();

        let tokens = std::mem::take(&mut self.unit.tokens);
        self.unit.tokens = self.take_echoes(tokens);
        for (_, text) in &options.instances {
            let tokens = self.expand_text(Origin::Options, text)?;
            self.unit.instances.push(tokens);
        }
        for (_, text) in &options.exports {
            let tokens = self.expand_text(Origin::Options, text)?;
            self.unit.exports.push(tokens);
        }
        if let Source::File {
            declaration: Some(text),
            ..
        } = source
        {
            let tokens = self.expand_text(Origin::Inline, text)?;
            self.unit.declaration = Some(self.take_echoes(tokens));
        }
        Ok(())
    }

    /// What the options put before the source: constants from Rust, and headers.
    fn preamble(&self) -> String {
        let Input {
            source, options, ..
        } = self.input;
        let mut text = String::new();
        for (name, number) in &options.constants {
            text += &format!("{}\n", number.0.cpp_declaration(name));
        }
        // As with nvcc, such a file need not include the runtime's header.
        if let Source::File { path, .. } = source
            && path.extension().is_some_and(|it| it == "cu" || it == "hip")
        {
            text += "#include \"hip/hip_runtime.h\"\n";
        }
        for header in &options.headers {
            text += &format!("#include \"{header}\"\n");
        }
        text
    }
}
