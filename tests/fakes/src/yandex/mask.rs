//! Update masks.

use prost_types::FieldMask;
use tonic::Status;

/// The paths of a mask, each with whether it has named a field yet.
pub struct Mask(Vec<(String, bool)>);

impl Mask {
    pub fn new(mask: Option<FieldMask>) -> Mask {
        let paths = mask.unwrap_or_default().paths;
        Mask(paths.into_iter().map(|path| (path, false)).collect())
    }

    /// Whether the mask names this field or one that holds it. An empty mask names all.
    pub fn has(&mut self, field: &str) -> bool {
        let mut found = self.0.is_empty();
        for (path, used) in &mut self.0 {
            let rest = field.strip_prefix(path.as_str());
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
                (found, *used) = (true, true);
            }
        }
        found
    }

    pub fn copy<T>(&mut self, field: &str, to: &mut T, value: T) {
        if self.has(field) {
            *to = value;
        }
    }

    /// Refuses a path that named nothing.
    pub fn finish(self) -> Result<(), Status> {
        match self.0.iter().find(|(_, used)| !used) {
            Some((path, _)) => Err(Status::invalid_argument(format!(
                "update_mask: {path:?} cannot be updated"
            ))),
            None => Ok(()),
        }
    }
}

/// Copies the request's fields that the mask names to the resource's fields of the same name.
macro_rules! masked {
    ($mask:ident, $resource:ident, $request:ident: $($field:ident),*) => {
        $($mask.copy(stringify!($field), &mut $resource.$field, $request.$field);)*
    };
}
pub(crate) use masked;
