//! Where C++ puts a struct's members, and whether `#[repr(C)]` can do the same.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::dialect::MAX_DEPTH;
use crate::interface::names::identifier;
use crate::interface::{Field, Record, StoredMember, Type};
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
    /// As a field's.
    pub(super) optional: bool,
    pub(super) stored: Vec<StoredMember>,
}

impl Member {
    pub(super) fn dissolving(ty: Type, at: Place) -> Self {
        Self {
            name: String::new(),
            ty,
            at,
            align: None,
            packed: false,
            optional: false,
            stored: Vec::new(),
        }
    }

    /// The bytes that hold `stored`.
    pub(super) fn storage(name: String, bytes: u64, stored: Vec<StoredMember>, at: Place) -> Self {
        Self {
            name,
            stored,
            ..Self::dissolving(Type::Array(Box::new(Type::Byte), bytes), at)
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
        Type::Pointer { to, .. } => return check_crosses(to, at),
        Type::Array(_, 0) => at.problem("an array with no size cannot cross to Rust; give it one"),
        Type::Array(element, _) => return check_crosses(element, at),
        _ if ty.align() > 256 => {
            at.problem("a type aligned to more than 256 bytes cannot cross to Rust")
        }
        _ => return Ok(()),
    })
}

fn check_union(members: &[Member]) -> Result<(), Problem> {
    for member in members {
        check_crosses(&member.ty, member.at)?;
        if member.ty.holds_pointer() {
            return Err(member.at.problem(
                "a pointer in a union cannot cross to Rust; make it a field of a struct",
            ));
        }
    }
    Ok(())
}

/// The member as which Rust sees a union that has a name: its bytes.
pub(super) fn overlaid(members: Vec<Member>, at: Place) -> Result<Vec<Member>, Problem> {
    check_union(&members)?;
    let bytes = members
        .iter()
        .map(|member| member.ty.size())
        .max()
        .unwrap_or(1);
    let mut stored = Vec::new();
    for member in members {
        match member.ty {
            Type::Record(inner) if member.name.is_empty() => {
                stored.extend(inner.fields.iter().flat_map(as_stored))
            }
            _ if !member.stored.is_empty() => stored.extend(member.stored),
            ty => stored.push(StoredMember {
                name: member.name,
                ty,
                first_bit: 0,
                width: None,
            }),
        }
    }
    Ok(vec![Member::storage("bytes".into(), bytes, stored, at)])
}

/// What `field` has, as members of bytes that start where its struct does.
fn as_stored(field: &Field) -> Vec<StoredMember> {
    let first_bit = 8 * field.offset;
    if field.stored.is_empty() {
        return vec![StoredMember {
            name: field.name.clone(),
            ty: field.ty.clone(),
            first_bit,
            width: None,
        }];
    }
    let moved = |member: &StoredMember| StoredMember {
        first_bit: first_bit + member.first_bit,
        ..member.clone()
    };
    field.stored.iter().map(moved).collect()
}

/// The member as which Rust sees an anonymous union: the first of its largest.
pub(super) fn largest(mut members: Vec<Member>) -> Result<Vec<Member>, Problem> {
    check_union(&members)?;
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
        record.holds_pointer |= member.ty.holds_pointer();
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
                    optional: member.optional,
                    stored: member.stored,
                },
                member.at,
            )),
        }
    }
    record.size = record.size.next_multiple_of(record.align);
    let limit = record.packed.unwrap_or(u64::MAX);
    if record.packed.is_some() && record.align > limit {
        // A Rust struct cannot be both packed and aligned.
        record.packed = None;
    } else if fields
        .iter()
        .any(|(field, _)| field.ty.align().min(limit) > record.align)
    {
        // Rust packs only whole structs, which may come to the same as packing some members.
        record.packed = Some(record.align);
    }
    add_fields(&mut record, fields)?;

    if record.fields.is_empty() {
        Err(record
            .at
            .unreadable("a struct with no field needs the compiler to describe it"))
    } else if record.size > MAX_TYPE_BYTES || record.depth > MAX_DEPTH {
        Err(record.at.problem(format!(
            "a struct may be at most 1 GiB, and {MAX_DEPTH} structs deep"
        )))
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
    for (field, at) in fields {
        let (mut field, wrapper) = if record.holds_pointer {
            // Its Rust is made of borrows, and need not have this layout.
            (field, None)
        } else {
            place(field, end, record)
        };
        let name = &field.name;
        if !names.insert(identifier(name)) || names.len() > MAX_FIELDS {
            return Err(at.problem(format!(
                "`{name}` would be a field twice in Rust, or one of over {MAX_FIELDS}"
            )));
        }
        end = field.offset + field.ty.size().next_multiple_of(wrapper.unwrap_or(1));
        (
            name,
            field.ty.shape(),
            field.offset,
            field.optional && field.ty.holds_pointer(),
        )
            .hash(&mut hasher);
        for member in &field.stored {
            (
                &member.name,
                member.ty.shape(),
                member.first_bit,
                member.width,
            )
                .hash(&mut hasher);
            record.depth = record.depth.max(1 + depth(&member.ty));
        }
        field.wrapper = wrapper;
        record.depth = record.depth.max(1 + depth(&field.ty));
        record.fields.push(field);
    }
    record.align.hash(&mut hasher);
    record.fingerprint = hasher.finish();
    Ok(())
}

/// `field` in a form that Rust puts at its offset when the fields before it reach to `end`, and the wrapper for that.
fn place(mut field: Field, end: u64, record: &Record) -> (Field, Option<u64>) {
    if record.packed.is_some()
        && let Type::Vector { element, count, .. } = field.ty
        && element.size() * count == field.ty.size()
    {
        field.ty = Type::Vector {
            element,
            count,
            align: element.size(),
        };
    }
    let natural = field.ty.align().min(record.packed.unwrap_or(u64::MAX));
    let lands = |align: u64| align <= record.align && end.next_multiple_of(align) == field.offset;
    if lands(natural) && !(record.packed.is_some() && is_overaligned(&field.ty)) {
        return (field, None);
    }
    let greater = (natural.ilog2() + 1..=record.align.ilog2()).map(|power| 1 << power);
    let wrapper = field
        .wrapper
        .into_iter()
        .chain(greater)
        .find(|&align| align > natural && lands(align));
    if wrapper.is_some() && record.packed.is_none() {
        return (field, wrapper);
    }
    let gap = field.offset.saturating_sub(end);
    let storage = Field {
        name: format!("{}_bytes", field.name),
        ty: Type::Array(Box::new(Type::Byte), gap + field.ty.size()),
        stored: as_stored(&Field {
            offset: gap,
            ..field.clone()
        }),
        offset: field.offset - gap,
        ..field
    };
    (storage, None)
}

/// Whether its Rust has `#[repr(align)]` somewhere, which a packed struct cannot hold.
fn is_overaligned(ty: &Type) -> bool {
    match ty {
        Type::Vector { element, align, .. } => *align > element.size(),
        Type::Array(element, _) => is_overaligned(element),
        Type::Record(record) => {
            let fields = || record.fields.iter();
            fields().all(|field| field.ty.align() < record.align)
                || fields().any(|field| field.wrapper.is_some() || is_overaligned(&field.ty))
        }
        _ => false,
    }
}

fn depth(ty: &Type) -> usize {
    match ty {
        Type::Record(record) => record.depth,
        Type::Array(element, _) | Type::Pointer { to: element, .. } => depth(element),
        _ => 0,
    }
}
