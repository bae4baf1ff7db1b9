//! These types model resources and functions.

use std::collections::BTreeMap;

use crate::{ObjectType, Property, Type};

/// A `Resource` is a custom resource, a remote component or a provider. Properties are sorted by
/// name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    /// Its type token. A provider's is `pulumi:providers:NAME`.
    pub token: String,
    /// Its documentation, in Markdown.
    pub description: String,
    /// Why not to use it.
    pub deprecation: Option<String>,
    /// What a program sets.
    pub inputs: Vec<Property>,
    /// What a program reads.
    pub outputs: Vec<Property>,
    /// What a program may say about an existing resource when it reads it by id.
    pub state_inputs: Option<Vec<Property>>,
    /// Tokens that this resource had before.
    pub aliases: Vec<String>,
    /// Each method's name, and its token in [`Package::functions`](crate::Package::functions).
    pub methods: BTreeMap<String, String>,
    /// The property paths that an SDK sends as `replaceOnChanges`. As in Pulumi's own SDKs, they
    /// come from the flags on the outputs and on the types that those reach.
    pub replace_on_changes: Vec<String>,
    /// Whether the provider constructs it from other resources.
    pub is_component: bool,
    /// Whether it is the package's provider.
    pub is_provider: bool,
    /// Whether it is written by hand in each SDK, and unknown to the provider.
    pub is_overlay: bool,
}

impl Resource {
    /// Returns its inputs, state inputs and outputs.
    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        let state = self.state_inputs.iter().flatten();
        self.inputs.iter().chain(state).chain(&self.outputs)
    }
}

/// This is a function, or a method of a resource.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Its token.
    pub token: String,
    /// Its documentation, in Markdown.
    pub description: String,
    /// Why not to use it.
    pub deprecation: Option<String>,
    /// Its arguments: in order if they are positional, and otherwise sorted by name. A method's
    /// `__self__` is not among them.
    pub inputs: Vec<Property>,
    /// Whether the schema has `multiArgumentInputs`.
    pub positional: bool,
    /// What it returns.
    pub returns: Returns,
    /// For a method, the token of its resource.
    pub method_of: Option<String>,
    /// Whether it is written by hand in each SDK, and unknown to the provider.
    pub is_overlay: bool,
}

/// `Returns` holds the result of a [`Function`].
#[derive(Clone, Debug, PartialEq)]
pub enum Returns {
    /// No result.
    Nothing,
    /// An object that the function defines for itself. Its token is the function's.
    Object(ObjectType),
    /// A value of some type. A named object travels as the response itself, and anything else as
    /// the response's only property.
    Value(Type),
}

impl Returns {
    /// Returns the type of the value, or of each property of the object.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        let (properties, value) = match self {
            Returns::Nothing => (&[][..], None),
            Returns::Object(object) => (&object.properties[..], None),
            Returns::Value(ty) => (&[][..], Some(ty)),
        };
        properties.iter().map(|property| &property.ty).chain(value)
    }
}
