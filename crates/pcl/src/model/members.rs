//! References to the members of a package. Only the binder makes them, so they always resolve.

use std::fmt;
use std::sync::Arc;

use pulumi_schema::{EnumType, Function, ObjectType, Package, Property, Resource, Returns};

macro_rules! member {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $ty:ty)? }) => {
        $(#[$doc])*
        #[derive(Clone)]
        #[non_exhaustive]
        pub struct $name {
            /// The package that defines it.
            pub package: Arc<Package>,
            /// Its token, as the schema spells it.
            pub token: Arc<str>,
            $($(#[$field_doc])* pub $field: $ty,)?
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.token == other.token
                    && self.package.name == other.package.name
                    $(&& self.$field == other.$field)?
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.token)
            }
        }
    };
}

member! {
    /// A resource type or a provider. The engine's own are in a package named `pulumi`.
    ResourceRef {}
}
member! {
    /// A function or a method.
    FunctionRef {}
}
member! {
    /// An enum.
    EnumRef {}
}
member! {
    /// An object type.
    ObjectRef {
        /// Whether it is the result of the function with this token, and not a named type.
        is_result: bool
    }
}

impl ResourceRef {
    /// Its definition.
    pub fn get(&self) -> &Resource {
        let found = self.package.resource(&self.token);
        found.expect("the binder found this resource")
    }
}

impl FunctionRef {
    /// Its definition.
    pub fn get(&self) -> &Function {
        &self.package.functions[&*self.token]
    }
}

impl EnumRef {
    /// Its definition.
    pub fn get(&self) -> &EnumType {
        &self.package.enums[&*self.token]
    }
}

impl ObjectRef {
    /// Its definition.
    pub fn get(&self) -> &ObjectType {
        match self.package.functions.get(&*self.token).map(|f| &f.returns) {
            Some(Returns::Object(object)) if self.is_result => object,
            _ => &self.package.objects[&*self.token],
        }
    }
}

/// Whether a program must give this input, because it is required and nothing else supplies it.
pub fn must_be_given(property: &Property) -> bool {
    property.required
        && !property.omittable
        && property.constant.is_none()
        && property.default.is_none()
        && property.environment.is_empty()
}
