//! Finds the property paths that a resource's `replaceOnChanges` flags stand for.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use pulumi_value::{MAX_DEPTH, PropertyPath, Segment};

use crate::{MAX_REPLACE_STEPS, ObjectType, Property, Type};

pub(super) struct Finder<'a> {
    objects: &'a BTreeMap<String, ObjectType>,
    /// The objects from which a flag can be reached. No other is worth entering.
    flagged: HashSet<&'a str>,
}

#[derive(Default)]
struct Walk<'a> {
    inside: Vec<&'a str>,
    steps: usize,
    paths: Vec<String>,
}

/// Returns the type under any lists and maps, and how many of those there are.
fn element(mut ty: &Type) -> (&Type, usize) {
    let mut levels = 0;
    while let Type::Array(inner) | Type::Map(inner) = ty {
        (ty, levels) = (inner, levels + 1);
    }
    (ty, levels)
}

impl<'a> Finder<'a> {
    pub(super) fn new(objects: &'a BTreeMap<String, ObjectType>) -> Self {
        let mut users: HashMap<&str, Vec<&str>> = HashMap::default();
        let mut pending = Vec::new();
        for (token, object) in objects {
            for property in &object.properties {
                if property.replace_on_changes {
                    pending.push(token.as_str());
                } else if let (Type::Object(used), _) = element(&property.ty) {
                    users.entry(used).or_default().push(token);
                }
            }
        }
        let mut flagged = HashSet::default();
        while let Some(token) = pending.pop() {
            if flagged.insert(token) {
                pending.extend(users.remove(token).unwrap_or_default());
            }
        }
        Finder { objects, flagged }
    }

    pub(super) fn paths(&self, properties: &[Property]) -> Result<Vec<String>, String> {
        let mut walk = Walk::default();
        self.walk(properties, &PropertyPath::default(), &mut walk)?;
        Ok(walk.paths)
    }

    fn walk(
        &self,
        properties: &[Property],
        prefix: &PropertyPath,
        walk: &mut Walk<'a>,
    ) -> Result<(), String> {
        for property in properties {
            walk.steps += 1;
            if walk.steps > MAX_REPLACE_STEPS || walk.inside.len() > MAX_DEPTH {
                return Err(format!(
                    "its `replaceOnChanges` flags lie among more than {MAX_REPLACE_STEPS} nested \
                     properties, or more than {MAX_DEPTH} deep: flag a property above them"
                ));
            }
            let (ty, levels) = element(&property.ty);
            let path = |wildcards| {
                let named = prefix.join(Segment::Key(property.name.as_str().into()));
                (0..wildcards).fold(named, |path, _| path.join(Segment::Each))
            };
            if property.replace_on_changes {
                // Pulumi's SDKs name the elements of a flagged list or map, not the whole.
                walk.paths.push(path(levels.min(1)).to_string());
            } else if let Type::Object(token) = ty
                && let Some(&token) = self.flagged.get(token.as_str())
                && !walk.inside.contains(&token)
            {
                walk.inside.push(token);
                self.walk(&self.objects[token].properties, &path(levels), walk)?;
                walk.inside.pop();
            }
        }
        Ok(())
    }
}
