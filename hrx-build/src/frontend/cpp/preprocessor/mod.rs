//! Makes one `unit` of tokens from a source and its headers. `directives` reads each file, with its
//! `macros`, `conditions` and `includes`. `echoes` then takes the compiler's word on each attribute.
//!
//! A compiler is later given the files found here and no others, so the cache key covers every header
//! that it reads.

mod conditions;
mod directives;
mod echoes;
mod embeds;
mod includes;
mod macros;
mod state;
pub(super) mod unit;

use std::path::Path;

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
            root,
            answers,
            ..
        } = *self.input;
        self.unit.sources.library = self.input.library.unwrap_or_default();
        self.is_leading = true;
        let path = match source {
            Source::Inline(_) => None,
            Source::File { path, .. } => Some(root.join(path)),
        };
        let first = self.start("hrx-options.h", path.as_deref())?;
        self.read_main(first, path.as_deref())?;
        self.finish_conditions();

        let tokens = std::mem::take(&mut self.unit.tokens);
        self.unit.tokens = self.take_echoes(tokens);
        for (_, text) in &options.instances {
            let tokens = self.expand_text(Origin::Options, text)?;
            self.unit.instances.push(tokens);
        }
        for instance in &answers.instances {
            let tokens = self.expand_text(Origin::Options, &instance.arguments.join(", "))?;
            self.unit.found_instances.push(tokens);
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
        for link in &options.links {
            self.read_linked(&root.join(link))?;
        }
        Ok(())
    }

    /// Defines the first macros, and reads a new root for the file at `path`.
    fn start(&mut self, name: &str, path: Option<&Path>) -> Result<usize, Problem> {
        let definitions = self
            .input
            .macros
            .iter()
            .map(|(name, value)| format!("#define {name} {value}\n"));
        let definitions = self.add(Origin::Options, None, definitions.collect());
        let was_leading = self.is_leading;
        self.read(definitions)?;
        self.is_leading = was_leading;
        let root = self.add(Origin::Options, Some(name.into()), self.preamble(path));
        if self.unit.sources.root == 0 {
            self.unit.sources.root = root;
        }
        self.read(root)?;
        Ok(root)
    }

    /// Makes `root` include the file at `path`, or else the inline source, and reads that.
    fn read_main(&mut self, root: usize, path: Option<&Path>) -> Result<(), Problem> {
        let main = match (path, self.input.source) {
            (None, Source::Inline(text)) => self.add(
                Origin::Inline,
                Some(INLINE_NAME.into()),
                format!("{text}\n"),
            ),
            (path, _) => self.load(path.unwrap_or(self.input.root), Place::default())?,
        };
        let files = &mut self.unit.sources.files;
        let include = format!(
            "#include <{}>\n",
            files[main].staged.as_deref().unwrap_or_default()
        );
        files[root].text += &include;
        self.read(main)
    }

    /// A linked file is compiled by itself, and read only to find its headers.
    fn read_linked(&mut self, path: &Path) -> Result<(), Problem> {
        self.macros.clear();
        self.once.clear();
        self.is_leading = false;
        let tokens = std::mem::take(&mut self.unit.tokens);
        let conditions = std::mem::take(&mut self.unit.conditions);
        let guesses = std::mem::take(&mut self.unit.guesses);

        let name = format!("hrx-options-{}.h", self.unit.sources.linked_roots.len());
        let root = self.start(&name, Some(path))?;
        self.unit.sources.linked_roots.push(root);
        self.read_main(root, Some(path))?;

        self.unit.tokens = tokens;
        self.unit.conditions = conditions;
        self.unit.guesses = guesses;
        Ok(())
    }

    /// What the options put before a source: constants from Rust, and headers.
    fn preamble(&self, path: Option<&Path>) -> String {
        let options = self.input.options;
        let mut text = String::new();
        for (name, number) in &options.constants {
            text += &format!("{}\n", number.0.cpp_declaration(name));
        }
        // As with nvcc, such a file need not include the runtime's header.
        let extension = path.and_then(Path::extension).unwrap_or_default();
        if extension == "cu" || extension == "hip" {
            text += "#include \"hip/hip_runtime.h\"\n";
        }
        if extension == "cu" {
            text += "#include <hrx/host/cuda.h>\n";
        }
        for header in &options.headers {
            text += &format!("#include \"{header}\"\n");
        }
        text
    }
}
