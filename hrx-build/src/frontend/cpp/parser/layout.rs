//! Where C++ puts a struct's members, and whether `#[repr(C)]` can do the same.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::dialect::MAX_DEPTH;
use crate::interface::names::identifier;
use crate::interface::{Field, Record, Type};
use crate::source::{Place, Problem};

pub(super) const MAX_TYPE_BYTES: u64 = 1 << 30;
const MAX_FIELDS: usize = 4096;

/// A member as it is declared, before it has an offset.
pub(super) struct Member {
    /// Empty for a base or an anonymous member, whose fields count as the outer struct's.
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) at: Place,
    /// From `alignas`.
    pub(super) align: Option<u64>,
    pub(super) packed: bool,
}

impl Member {
    pub(super) fn dissolving(ty: Type, at: Place) -> Self {
        Self {
            name: String::new(),
            ty,
            at,
            align: None,
            packed: false,
        }
    }
}

/// A member with its offset.
pub(super) struct Placed {
    pub(super) member: Member,
    pub(super) offset: u64,
}

/// Fails if a `ty` cannot be stored where Rust reads it.
pub(super) fn check_crosses(ty: &Type, at: Place) -> Result<(), Problem> {
    Err(match ty {
        Type::Invalid(problem) => problem.clone(),
        Type::Pointer { .. } => at.problem(
            "a pointer inside a struct or buffer cannot cross to Rust; make the buffer a parameter of the kernel, and \
             store an index here",
        ),
        Type::Array(_, 0) => at.problem("an array with no size cannot cross to Rust; give it one"),
        Type::Array(element, _) => return check_crosses(element, at),
        _ if ty.align() > 256 => at.problem("a type aligned to more than 256 bytes cannot cross to Rust"),
        _ => return Ok(()),
    })
}

/// The member as which Rust sees a union: the first of its largest.
pub(super) fn largest(mut members: Vec<Member>) -> Result<Vec<Member>, Problem> {
    for member in &members {
        check_crosses(&member.ty, member.at)?;
    }
    members.sort_by_key(|member| std::cmp::Reverse(member.ty.size()));
    members.truncate(1);
    Ok(members)
}

/// Gives `record` its `members`, at the offsets that C++ does.
pub(super) fn lay_out(mut record: Record, members: Vec<Member>) -> Result<Record, Problem> {
    let limit = record.packed.unwrap_or(u64::MAX);
    let mut end = 0u64;
    let mut placed = Vec::new();
    for mut member in members {
        let natural = if member.packed {
            1
        } else {
            member.ty.align().min(limit)
        };
        let align = natural.max(member.align.unwrap_or(1));
        let offset = end.next_multiple_of(align);
        end = offset + member.ty.size();
        record.align = record.align.max(align);
        member.align = Some(align);
        placed.push(Placed { member, offset });
    }
    fit_to_rust(record, placed)
}

/// Gives `record` its `members`, if Rust can put them at their offsets.
pub(super) fn fit_to_rust(mut record: Record, members: Vec<Placed>) -> Result<Record, Problem> {
    let mut fields: Vec<(Field, Place)> = Vec::new();
    for Placed { member, offset } in members {
        check_crosses(&member.ty, member.at)?;
        record.size = record.size.max(offset + member.ty.size());
        record.guarded |= member.ty.is_guarded();
        record.flattened |= member.name.is_empty();
        match member.ty {
            Type::Record(inner) if member.name.is_empty() => {
                for field in &inner.fields {
                    fields.push((
                        Field {
                            offset: offset + field.offset,
                            ..field.clone()
                        },
                        member.at,
                    ));
                }
            }
            ty => fields.push((
                Field {
                    name: member.name,
                    ty,
                    offset,
                    wrapper: member.align,
                },
                member.at,
            )),
        }
    }
    record.size = record.size.next_multiple_of(record.align);
    // Rust packs only whole structs, which may come to the same as packing some members.
    let limit = record.packed.unwrap_or(u64::MAX);
    if fields
        .iter()
        .any(|(field, _)| field.ty.align().min(limit) > record.align)
    {
        record.packed = Some(record.align);
    }
    add_fields(&mut record, fields)?;

    if record.fields.is_empty() {
        Err(record
            .at
            .problem("a struct with no field cannot cross to Rust; leave the parameter out"))
    } else if record.size > MAX_TYPE_BYTES || record.depth > MAX_DEPTH {
        Err(record.at.problem(format!(
            "a struct may be at most 1 GiB, and {MAX_DEPTH} structs deep"
        )))
    } else if record.packed.is_some_and(|limit| record.align > limit) {
        Err(record
            .at
            .problem("a Rust struct cannot be both packed and aligned; drop one of the two"))
    } else {
        Ok(record)
    }
}

/// Each field's `wrapper` comes in as the alignment that the source asked for, and is kept only where
/// Rust needs it.
fn add_fields(record: &mut Record, fields: Vec<(Field, Place)>) -> Result<(), Problem> {
    let mut names = HashSet::new();
    let mut hasher = DefaultHasher::new();
    let mut end = 0u64;
    for (mut field, at) in fields {
        let Field { name, offset, .. } = &field;
        if !names.insert(identifier(name)) || names.len() > MAX_FIELDS {
            return Err(at.problem(format!(
                "`{name}` would be a field twice in Rust, or one of over {MAX_FIELDS}"
            )));
        }
        let natural = field.ty.align().min(record.packed.unwrap_or(u64::MAX));
        let lands = |align: u64| end.next_multiple_of(align) == *offset;
        let greater = (natural.ilog2() + 1..=record.align.ilog2()).map(|power| 1 << power);
        let mut wrappers = field
            .wrapper
            .into_iter()
            .chain(greater)
            .filter(|&align| align > natural);
        let wrapper = if lands(natural) {
            None
        } else {
            wrappers.find(|&align| lands(align))
        };
        if !lands(wrapper.unwrap_or(natural)) {
            let advice =
                "put the `alignas` or `packed` on the struct, or pad with a member of its own";
            return Err(at.problem(format!(
                "Rust cannot place `{name}` at offset {offset}; {advice}"
            )));
        }
        end = offset + field.ty.size().next_multiple_of(wrapper.unwrap_or(1));
        (name, field.ty.shape(), offset).hash(&mut hasher);
        field.wrapper = wrapper;
        record.depth = record.depth.max(1 + depth(&field.ty));
        record.fields.push(field);
    }
    record.align.hash(&mut hasher);
    record.fingerprint = hasher.finish();
    Ok(())
}

fn depth(ty: &Type) -> usize {
    match ty {
        Type::Record(record) => record.depth,
        Type::Array(element, _) => depth(element),
        _ => 0,
    }
}
