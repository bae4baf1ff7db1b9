//! Describes an enum with fields, and tells which of its members a value is.

use super::{Shape, TypeInfo};
use crate::Value;

/// The description of an enum with fields.
///
/// With a tag, each member is an object that names itself in that property. Without one, each member
/// is another kind of value. Either way nothing deeper in a value decides, so that may be unknown.
#[derive(Debug)]
pub struct UnionShape {
    pub info: TypeInfo,
    pub tag: Option<&'static str>,
    pub members: &'static [MemberShape],
}

/// The description of one member of a union.
#[derive(Debug)]
pub struct MemberShape {
    /// Its value of the tag, or else its variant's name.
    pub name: &'static str,
    pub shape: fn() -> Shape,
    /// Whether all of its value is a secret.
    pub secret: bool,
}

/// Why a value is no member of a union. It never shows the value.
pub struct NoMember {
    /// The tag, if the fault is in that property.
    pub tag: Option<&'static str>,
    pub reason: String,
}

impl UnionShape {
    /// The position of the member that a value is, if it is one and enough of it is known.
    pub fn position(&self, value: &Value) -> Option<usize> {
        let mut members = self.members.iter();
        if self.tag.is_some() {
            let name = self.tag_of(value)?.as_str()?;
            return members.position(|member| member.name == name);
        }
        members.position(|member| {
            let shape = (member.shape)();
            !kinds(&shape).is_empty() && shape.admits(value.unwrapped())
        })
    }

    /// Like [`position`](Self::position), with the reason where there is none.
    pub fn pick(&self, value: &Value) -> Result<usize, NoMember> {
        let whole = |reason| NoMember { tag: None, reason };
        if let Some(fault) = self.fault() {
            return Err(whole(format!("cannot be read: {fault}")));
        }
        self.position(value).ok_or_else(|| {
            if self.tag.is_none() || value.unwrapped().as_object().is_none() {
                return whole(self.mismatch(value));
            }
            let names: Vec<_> = self.members.iter().map(|member| member.name).collect();
            let lead = match self.tag_of(value) {
                None | Some(Value::Null) => "is required, and must",
                Some(_) => "must",
            };
            NoMember {
                tag: self.tag,
                reason: format!("{lead} be one of `{}`", names.join("`, `")),
            }
        })
    }

    /// The value of the tag, without its wrappers.
    pub fn tag_of<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        Some(value.unwrapped().as_object()?.get(self.tag?)?.unwrapped())
    }

    /// Says why a value is of a kind that no member is.
    pub(super) fn mismatch(&self, value: &Value) -> String {
        let wanted = match self.tag {
            _ if *value.unwrapped() == Value::Null => return "is required".to_owned(),
            Some(tag) => format!("an object with the property `{tag}`"),
            None => {
                let all = self.members.iter().flat_map(|it| kinds(&(it.shape)()));
                Vec::from_iter(all.copied()).join(" or ")
            }
        };
        format!("must be {wanted}, not {}", value.kind())
    }

    /// Says why its members cannot be told apart, if so. A derive cannot see that in the types' names.
    pub fn fault(&self) -> Option<String> {
        let (union, mut taken) = (self.info.name, Vec::new());
        for member in self.members {
            let (name, shape) = (member.name, (member.shape)());
            if let (Some(tag), Shape::Object(object)) = (self.tag, &shape) {
                let object = object();
                if object.fields.iter().filter(|it| it.name == tag).count() > 1 {
                    let object = object.info.name;
                    return Some(format!(
                        "`{object}` has a field `{tag}`, which is also the tag of `{union}`: rename one"
                    ));
                }
                continue;
            }
            let remedy = format!("give `{union}` a `#[pulumi(tag = \"…\")]`");
            if kinds(&shape).is_empty() {
                return Some(format!(
                    "`{union}::{name}` cannot be told by the kind of its value: {remedy}"
                ));
            }
            for kind in kinds(&shape) {
                if let Some((_, first)) = taken.iter().find(|(other, _)| other == kind) {
                    return Some(format!(
                        "`{union}::{first}` and `{union}::{name}` are both {kind}: {remedy}"
                    ));
                }
                taken.push((*kind, name));
            }
        }
        None
    }
}

/// The kinds of value that a member without a tag takes, or none if a shape cannot be such a member.
fn kinds(shape: &Shape) -> &'static [&'static str] {
    match shape {
        Shape::Bool => &["a boolean"],
        Shape::Integer(..) | Shape::Number => &["a number"],
        Shape::String | Shape::Enum(_) => &["a string"],
        Shape::Asset => &["an asset"],
        Shape::Archive => &["an archive"],
        Shape::AssetOrArchive => &["an asset", "an archive"],
        Shape::List(_) => &["a list"],
        Shape::Map(_) | Shape::Object(_) => &["an object"],
        Shape::Union(union) if union.tag.is_some() => &["an object"],
        _ => &[],
    }
}
