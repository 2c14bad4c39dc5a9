//! A record's list of types. A scalar is known by its name, and any other type by its number in the list.

use std::collections::HashMap;
use std::sync::Arc;

use hrx_contract::IntegerType;

use crate::diagnostic::Result;
use crate::interface::{Enum, Field, Record, Scalar, StoredMember, Type};
use crate::request::table::{Entry, Table};
use crate::source::Place;

#[derive(Default)]
pub(super) struct Writer {
    /// Each type follows those within it.
    pub(super) text: String,
    numbers: HashMap<String, usize>,
    /// Spares a struct that many others hold from being walked for each.
    records: HashMap<*const Record, String>,
}

impl Writer {
    /// What stands for `ty`.
    pub(super) fn name(&mut self, ty: &Type) -> String {
        let table = Table::default();
        let table = match ty {
            Type::Void | Type::Invalid(_) => return "void".into(),
            Type::Byte => return "byte".into(),
            Type::Scalar(scalar) => return scalar.to_string(),
            Type::Vector {
                element,
                count,
                align,
            } => table
                .word("kind", "vector")
                .word("of", element)
                .word("count", count)
                .word("align", align),
            Type::Array(element, count) => table
                .word("kind", "array")
                .word("of", self.name(element))
                .word("count", count),
            Type::Pointer { to, constant } => table
                .word("kind", "pointer")
                .word("of", self.name(to))
                .flag("const", *constant),
            Type::Enum(it) => table
                .word("kind", "enum")
                .word("name", &it.name)
                .word("owner", &it.owner)
                .word("of", it.underlying)
                .tables(
                    "values",
                    it.values.iter().map(|(name, value)| {
                        Table::default().word("name", name).word("value", value)
                    }),
                ),
            Type::Record(record) => return self.record(record),
        };
        self.number(&table)
    }

    fn number(&mut self, table: &Table) -> String {
        let next = self.numbers.len();
        let section = table.section("[[type]]");
        let number = self.numbers.entry(section).or_insert_with_key(|section| {
            self.text += section;
            next
        });
        number.to_string()
    }

    fn record(&mut self, record: &Arc<Record>) -> String {
        if let Some(name) = self.records.get(&Arc::as_ptr(record)) {
            return name.clone();
        }
        let fields: Vec<Table> = record
            .fields
            .iter()
            .map(|field| self.field(field))
            .collect();
        let table = Table::default()
            .word("kind", "struct")
            .word("name", &record.name)
            .word("owner", &record.owner)
            .word("size", record.size)
            .word("align", record.align)
            .maybe("packed", record.packed)
            .tables("fields", fields);
        let name = self.number(&table);
        self.records.insert(Arc::as_ptr(record), name.clone());
        name
    }

    fn field(&mut self, field: &Field) -> Table {
        let table = Table::default()
            .word("name", &field.name)
            .word("type", self.name(&field.ty))
            .word("offset", field.offset)
            .maybe("align", field.wrapper)
            .flag("optional", field.optional);
        let member = |it: &StoredMember| {
            Table::default()
                .word("name", &it.name)
                .word("type", self.name(&it.ty))
                .word("bit", it.first_bit)
                .maybe("width", it.width)
        };
        table.tables("members", field.stored.iter().map(member))
    }
}

pub(super) struct Types(Vec<Type>);

fn scalar(entry: Entry<'_>, key: &str) -> Result<Scalar> {
    let name: String = entry.word(key)?;
    let floats = [Scalar::F16, Scalar::Bf16, Scalar::F32, Scalar::F64];
    let float = floats.into_iter().find(|float| float.to_string() == name);
    float
        .or(IntegerType::from_name(&name).map(Scalar::of_integer))
        .ok_or_else(|| entry.invalid(key))
}

impl Types {
    pub(super) fn read(top: Entry<'_>) -> Result<Self> {
        let mut types = Self(Vec::new());
        top.tables("type", |entry| {
            types.definition(entry).map(|ty| types.0.push(ty))
        })?;
        Ok(types)
    }

    /// The type that `key` names.
    pub(super) fn get(&self, entry: Entry<'_>, key: &str) -> Result<Type> {
        let name: String = entry.word(key)?;
        match (name.as_str(), name.parse::<usize>()) {
            ("void", _) => Ok(Type::Void),
            ("byte", _) => Ok(Type::Byte),
            (_, Ok(number)) => self
                .0
                .get(number)
                .cloned()
                .ok_or_else(|| entry.invalid(key)),
            _ => scalar(entry, key).map(Type::Scalar),
        }
    }

    fn definition(&self, entry: Entry<'_>) -> Result<Type> {
        Ok(match entry.word::<String>("kind")?.as_str() {
            "vector" => Type::Vector {
                element: scalar(entry, "of")?,
                count: entry.word("count")?,
                align: entry.word("align")?,
            },
            "array" => Type::Array(Box::new(self.get(entry, "of")?), entry.word("count")?),
            "pointer" => Type::Pointer {
                to: Box::new(self.get(entry, "of")?),
                constant: entry.flag("const")?,
            },
            "enum" => Type::Enum(Arc::new(Enum {
                name: entry.word("name")?,
                owner: entry.word("owner")?,
                at: Place::NOWHERE,
                underlying: scalar(entry, "of")?,
                values: entry.tables("values", |it| Ok((it.word("name")?, it.word("value")?)))?,
                scope: 0,
            })),
            "struct" => Type::Record(Arc::new(self.record(entry)?)),
            _ => return Err(entry.invalid("kind")),
        })
    }

    fn record(&self, entry: Entry<'_>) -> Result<Record> {
        let fields = entry.tables("fields", |it| self.field(it))?;
        Ok(Record {
            holds_pointer: fields.iter().any(|field| field.ty.holds_pointer()),
            fields,
            size: entry.word("size")?,
            align: entry.word("align")?,
            packed: entry.maybe("packed")?,
            // No two in the list are alike.
            fingerprint: self.0.len() as u64,
            ..Record::new(
                &entry.word::<String>("name")?,
                entry.word("owner")?,
                Place::NOWHERE,
                0,
            )
        })
    }

    fn field(&self, entry: Entry<'_>) -> Result<Field> {
        let member = |it: Entry<'_>| {
            Ok(StoredMember {
                name: it.word("name")?,
                ty: self.get(it, "type")?,
                first_bit: it.word("bit")?,
                width: it.maybe("width")?,
            })
        };
        Ok(Field {
            name: entry.word("name")?,
            ty: self.get(entry, "type")?,
            offset: entry.word("offset")?,
            wrapper: entry.maybe("align")?,
            optional: entry.flag("optional")?,
            stored: entry.tables("members", member)?,
        })
    }
}
