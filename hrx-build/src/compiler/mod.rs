//! The interface that both compilers have, and the cached run of one job through it.
//!
//! A compiler first stages the job: it rewrites the sources into the files that it will read. Those
//! files, the options and the bundle's hash are the key of the object in the cache.

mod clang;
mod confirmation;
pub(crate) mod headers;
mod loom;
mod placement;
mod process;
mod staging;

pub(crate) use self::placement::{Placed, place_all};
use self::staging::Staged;
use crate::cache::{Cache, Fields, Reader};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::options::Options;
use crate::signature::Interface;
use crate::source::Sources;
use crate::target::Target;
use crate::toolchain::{Bundle, Kind, Toolchains};

/// Changes with this crate's code and headers.
pub(crate) const FINGERPRINT: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    env!("HRX_SOURCES"),
    env!("HRX_HEADERS")
);

/// One source for one target.
pub(crate) struct Job<'a> {
    pub(crate) sources: &'a Sources,
    /// Empty if the signatures could not be read, and only the compiler's messages are wanted.
    pub(crate) interface: &'a Interface,
    pub(crate) options: &'a Options,
    /// The options' and the variant's.
    pub(crate) defines: &'a [(String, String)],
    pub(crate) target: &'a Target,
}

/// A compiler's message, about a staged file.
pub(crate) struct Message {
    pub(crate) severity: Severity,
    pub(crate) text: String,
    /// Empty if it has no place.
    pub(crate) file: String,
    /// From 1.
    pub(crate) line: usize,
    /// From 1, in bytes.
    pub(crate) column: usize,
}

pub(crate) struct Compiled {
    /// `None` if the source has errors.
    pub(crate) object: Option<Vec<u8>>,
    pub(crate) messages: Vec<Message>,
}

pub(crate) trait Compiler: Sync {
    /// The predefined macros that a source is likely to test.
    fn macros(&self, target: &Target, options: &Options) -> Vec<(String, String)>;

    /// The files to compile: the user's, rewritten, and whatever confirms the signatures.
    fn stage<'a>(&self, job: &Job<'a>) -> Result<Staged<'a>>;

    /// `Err` is for a compiler that could not run, crashed or hung.
    fn compile(
        &self,
        bundle: &Bundle,
        job: &Job<'_>,
        staged: &Staged<'_>,
        cache: &Cache,
    ) -> Result<Compiled>;

    /// Whether its objects take a constant of one or two bytes as four, with the sign extended.
    fn widens_constants(&self) -> bool;
}

pub(crate) fn of_kind(kind: Kind) -> &'static dyn Compiler {
    match kind {
        Kind::Clang => &clang::Clang,
        Kind::Loom => &loom::Loom,
    }
}

/// The object, if there is one, and the messages as places in the user's text.
pub(crate) fn build(
    toolchains: &Toolchains,
    bundle: &Bundle,
    job: &Job<'_>,
) -> Result<(Option<Vec<u8>>, Vec<Diagnostic>)> {
    let (compiler, cache) = (of_kind(bundle.kind), &toolchains.cache);
    let staged = compiler.stage(job)?;
    let key = key(bundle, job, &staged);
    let compiled = match cache
        .read("objects", &key)
        .and_then(|entry| Compiled::decode(&mut Reader(&entry)))
    {
        Some(compiled) => compiled,
        None => {
            toolchains.provide(bundle)?;
            let compiled = compiler.compile(bundle, job, &staged, cache)?;
            if compiled.object.is_some() {
                cache.write("objects", &key, compiled.encode());
            }
            compiled
        }
    };
    Ok((compiled.object, staged.diagnostics(&compiled.messages)))
}

fn key(bundle: &Bundle, job: &Job<'_>, staged: &Staged<'_>) -> String {
    let Options {
        configs,
        std,
        math,
        opt_level,
        wavefront_size,
        code_object_version,
        ..
    } = job.options;
    let settings = (
        job.defines,
        configs,
        std,
        math,
        opt_level,
        wavefront_size,
        code_object_version,
    );
    let mut fields = Fields::default();
    fields
        .text(FINGERPRINT)
        .text(&bundle.sha256)
        .text(&format!("{} {settings:?}", job.target));
    for file in &staged.files {
        fields.text(&file.name).text(&file.text);
    }
    fields.key()
}

impl Compiled {
    fn encode(&self) -> Fields {
        let mut fields = Fields::default();
        fields
            .bytes(self.object.as_deref().unwrap_or_default())
            .number(self.messages.len());
        for Message {
            severity,
            text,
            file,
            line,
            column,
        } in &self.messages
        {
            fields
                .number(*severity as usize)
                .text(text)
                .text(file)
                .number(*line)
                .number(*column);
        }
        fields
    }

    fn decode(entry: &mut Reader<'_>) -> Option<Self> {
        let object = Some(entry.bytes()?.to_vec()).filter(|object| !object.is_empty());
        let messages = entry.list(|entry| {
            let severity = *Severity::ALL.get(entry.number()?)?;
            Some(Message {
                severity,
                text: entry.text()?.into(),
                file: entry.text()?.into(),
                line: entry.number()?,
                column: entry.number()?,
            })
        })?;
        Some(Self { object, messages })
    }
}
