//! Options as lists of words under fixed names. Frozen records hold these, so no spelling may change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::number::Number;
use super::options::{Math, Options, Spills};
use super::project::Project;
use super::table::{Entry, Table};
use super::values::Declared;
use super::variant::Variant;
use crate::diagnostic::Result;

pub(crate) type Spelling = BTreeMap<String, Vec<String>>;

/// An option's value. One that is not set has no words.
trait Words {
    fn write(&self, project: &Project) -> Vec<String>;
    fn read(&mut self, words: Vec<String>, project: &Project) -> Option<()>;
}

macro_rules! as_they_print {
    ($($holder:ty),*) => {$(
        impl Words for $holder {
            fn write(&self, _: &Project) -> Vec<String> {
                self.iter().map(ToString::to_string).collect()
            }

            fn read(&mut self, words: Vec<String>, _: &Project) -> Option<()> {
                for word in words {
                    self.add(word.parse().ok()?);
                }
                Some(())
            }
        }
    )*};
}

trait Holder<T> {
    fn add(&mut self, value: T);
}

impl<T> Holder<T> for Option<T> {
    fn add(&mut self, value: T) {
        *self = Some(value);
    }
}

impl<T> Holder<T> for Vec<T> {
    fn add(&mut self, value: T) {
        self.push(value);
    }
}

as_they_print!(
    Option<String>,
    Option<bool>,
    Option<u32>,
    Option<Math>,
    Option<Spills>,
    Vec<String>,
    Vec<Declared>
);

impl Words for bool {
    fn write(&self, _: &Project) -> Vec<String> {
        self.then(|| "true".into()).into_iter().collect()
    }

    fn read(&mut self, words: Vec<String>, _: &Project) -> Option<()> {
        *self = !words.is_empty();
        Some(())
    }
}

impl Words for Vec<PathBuf> {
    fn write(&self, project: &Project) -> Vec<String> {
        self.iter().map(|path| project.spell(path)).collect()
    }

    fn read(&mut self, words: Vec<String>, project: &Project) -> Option<()> {
        self.extend(words.iter().map(|word| project.resolve(word)));
        Some(())
    }
}

fn write_pairs<T: ToString>(pairs: &[(String, T)]) -> Vec<String> {
    pairs
        .iter()
        .flat_map(|(name, value)| [name.clone(), value.to_string()])
        .collect()
}

impl Words for Vec<(String, String)> {
    fn write(&self, _: &Project) -> Vec<String> {
        write_pairs(self)
    }

    fn read(&mut self, words: Vec<String>, _: &Project) -> Option<()> {
        self.extend(
            words
                .as_chunks()
                .0
                .iter()
                .map(|[name, value]| (name.clone(), value.clone())),
        );
        Some(())
    }
}

impl Words for Vec<(String, Number)> {
    fn write(&self, _: &Project) -> Vec<String> {
        write_pairs(
            &self
                .iter()
                .map(|(name, number)| (name.clone(), number.0))
                .collect::<Vec<_>>(),
        )
    }

    fn read(&mut self, words: Vec<String>, _: &Project) -> Option<()> {
        for [name, value] in words.as_chunks().0 {
            self.push((name.clone(), Number(value.parse().ok()?)));
        }
        Some(())
    }
}

/// They are only compared: a block that is compiled at run time has none.
impl Words for Vec<Variant> {
    fn write(&self, _: &Project) -> Vec<String> {
        let words = |it: &Variant| {
            [
                vec![format!("{}:", it.name)],
                write_pairs(&it.defines),
                write_pairs(&it.configs),
            ]
            .concat()
        };
        self.iter().flat_map(words).collect()
    }

    fn read(&mut self, words: Vec<String>, _: &Project) -> Option<()> {
        words.is_empty().then_some(())
    }
}

impl Options {
    /// Every option that decides the code or its interface.
    fn fields(&mut self) -> Vec<(&'static str, &mut dyn Words)> {
        macro_rules! named {
            ($($field:ident)*) => {{
                // A new option does not compile until it is listed.
                let Self { $($field,)* crate_path: _ } = self;
                vec![$((stringify!($field), $field)),*]
            }};
        }
        named!(
            trusted compiler targets defines includes headers kernels optionals instances variants specialized binds
            implied_binds configs own_configs links more_files constants exports variables indirect rocm spills std math
            flags cuda_arch opt_level wavefront_size code_object_version compress shared
        )
    }

    pub(crate) fn spelling(&self, project: &Project) -> Spelling {
        let mut options = self.clone();
        let fields = options.fields().into_iter();
        let spelled = fields.map(|(name, value)| (name.into(), value.write(project)));
        spelled.filter(|(_, words)| !words.is_empty()).collect()
    }

    pub(crate) fn read(entry: Entry<'_>, project: &Project) -> Result<Self> {
        let mut options = Self::default();
        for (name, value) in options.fields() {
            value
                .read(entry.words(name)?, project)
                .ok_or_else(|| entry.invalid(name))?;
        }
        Ok(options)
    }
}

pub(crate) fn write(spelling: &Spelling) -> Table {
    spelling
        .iter()
        .fold(Table::default(), |table, (name, words)| {
            table.words(name, words)
        })
}

pub(crate) fn read(entry: Entry<'_>) -> Result<Spelling> {
    entry
        .keys()
        .map(|name| Ok((name.into(), entry.words(name)?)))
        .collect()
}
