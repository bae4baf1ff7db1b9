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
    /// From the lists in the order of the protocol's fields.
    #[doc(hidden)]
    pub fn from_lists(lists: [Vec<String>; 7]) -> Hooks {
        let [
            before_create,
            after_create,
            before_update,
            after_update,
            before_delete,
            after_delete,
            on_error,
        ] = lists;
        Hooks {
            before_create,
            after_create,
            before_update,
            after_update,
            before_delete,
            after_delete,
            on_error,
        }
    }

    /// The lists in the order of the protocol's fields.
    #[doc(hidden)]
    pub fn into_lists(self) -> [Vec<String>; 7] {
        [
            self.before_create,
            self.after_create,
            self.before_update,
            self.after_update,
            self.before_delete,
            self.after_delete,
            self.on_error,
        ]
    }
}
