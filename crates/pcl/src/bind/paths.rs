//! Options that list properties, such as `ignoreChanges = [tags["owner"]]`.

use super::{Binder, suggestion};
use crate::syntax::{Expr, Kind, QUOTED};
use crate::{PropertyPath, ResourceRef, Segment};

/// The options in which a name is a property of the resource, and not a variable.
pub(super) const PATH_OPTIONS: [&str; 4] = [
    "ignoreChanges",
    "hideDiffs",
    "replaceOnChanges",
    "additionalSecretOutputs",
];

impl Binder<'_> {
    pub(super) fn paths(
        &mut self,
        written: &Expr,
        schema: Option<&ResourceRef>,
    ) -> Vec<PropertyPath> {
        let items = self.items(written, "properties").iter();
        items.filter_map(|item| self.path(item, schema)).collect()
    }

    fn path(&mut self, written: &Expr, schema: Option<&ResourceRef>) -> Option<PropertyPath> {
        let Some(steps) = steps(written).filter(|steps| !steps.is_empty()) else {
            self.error(
                &written.location,
                "expected the path of a property, such as `tags[\"owner\"]`",
            );
            return None;
        };
        if let (Some(schema), [Segment::Key(name), ..]) = (schema, &steps[..]) {
            let names = || schema.get().properties().map(|it| it.name.as_str());
            if !names().any(|it| it == name) {
                let hint = suggestion(name, names());
                self.type_error(
                    &written.location,
                    format!("`{}` has no property `{name}`{hint}", schema.token),
                );
            }
        }
        Some(PropertyPath(steps))
    }
}

fn steps(written: &Expr) -> Option<Vec<Segment>> {
    let key = |name: &str| match name {
        "*" => Segment::Each,
        _ => Segment::Key(name.to_owned()),
    };
    let (before, last) = match &written.kind {
        Kind::Name(name) if name == QUOTED => return Some(Vec::new()),
        Kind::Name(name) => (Vec::new(), key(name)),
        Kind::String(path) => return Some(path.parse::<PropertyPath>().ok()?.0),
        Kind::SplatItem => (Vec::new(), Segment::Each),
        Kind::Splat(source, each) => return Some([steps(source)?, steps(each)?].concat()),
        Kind::Property(operand, name, _) => (steps(operand)?, key(name)),
        Kind::Index(operand, index) => match &index.kind {
            Kind::String(name) => (steps(operand)?, key(name)),
            Kind::Int(index) => (
                steps(operand)?,
                Segment::Index(usize::try_from(*index).ok()?),
            ),
            _ => return None,
        },
        _ => return None,
    };
    Some([before, vec![last]].concat())
}
