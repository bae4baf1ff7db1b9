//! The hooks that are bound to a resource.

/// The names of a resource's hooks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hooks {
    /// Those that run before it is created.
    pub before_create: Vec<String>,
    /// Those that run after it is created.
    pub after_create: Vec<String>,
    /// Those that run before it is updated.
    pub before_update: Vec<String>,
    /// Those that run after it is updated.
    pub after_update: Vec<String>,
    /// Those that run before it is deleted.
    pub before_delete: Vec<String>,
    /// Those that run after it is deleted.
    pub after_delete: Vec<String>,
    /// Those that run when an operation on it fails.
    pub on_error: Vec<String>,
}

impl Hooks {
    /// The lists, in the order of the protocol's fields.
    fn lists(&mut self) -> [&mut Vec<String>; 7] {
        [
            &mut self.before_create,
            &mut self.after_create,
            &mut self.before_update,
            &mut self.after_update,
            &mut self.before_delete,
            &mut self.after_delete,
            &mut self.on_error,
        ]
    }

    #[doc(hidden)]
    pub fn from_lists(lists: [Vec<String>; 7]) -> Hooks {
        let mut hooks = Hooks::default();
        std::iter::zip(hooks.lists(), lists).for_each(|(own, list)| *own = list);
        hooks
    }

    #[doc(hidden)]
    pub fn into_lists(mut self) -> [Vec<String>; 7] {
        self.lists().map(std::mem::take)
    }
}
