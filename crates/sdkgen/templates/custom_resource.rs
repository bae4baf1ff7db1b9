use ::pulumi::sdk::overlay::{self, DeserializeOwned, Segment, Serialize};
use ::pulumi::{Alias, IntoPath, ResourceBuilder, ResourceOptions, Serde, Untyped};
use ::std::collections::{BTreeMap, BTreeSet};

type Options = ResourceOptions<rt::Resource>;

/// Defines a handle. `$suffix` follows the kind in its tokens.
macro_rules! handle {
    ($(#[$docs:meta])* $name:ident, $suffix:literal) => {
        $(#[$docs])*
        #[derive(Clone, Debug)]
        pub struct $name(rt::Resource);

        impl $name {
            /// Starts an object of a kind, such as `("cert-manager.io/v1", "Certificate")`.
            #[track_caller]
            pub fn builder(
                api_version: impl Into<String>,
                kind: impl Into<String>,
            ) -> CustomResourceBuilder<$name> {
                let header = [("apiVersion", api_version.into()), ("kind", kind.into())];
                let header = header.map(|(key, text)| (key.to_owned(), rt::Value::from(text)));
                CustomResourceBuilder::new(Ok(rt::Value::Object(header.into())), $suffix, $name)
            }

            /// Starts from any value that serializes as a Kubernetes object, with its `apiVersion`
            /// and `kind`. The types of `k8s-openapi` do, as do those that derive
            /// `kube::CustomResource`.
            #[track_caller]
            pub fn from_object(object: &impl Serialize) -> CustomResourceBuilder<$name> {
                CustomResourceBuilder::new(overlay::to_value(object), $suffix, $name)
            }

            /// Its URN.
            pub fn urn(&self) -> rt::Output<String> {
                self.0.urn()
            }

            /// Its id: `NAMESPACE/NAME`, or the name alone.
            pub fn id(&self) -> rt::Output<String> {
                self.0.id()
            }

            /// Its metadata, with what the provider and the server have added.
            pub fn metadata(&self) -> rt::Output<Metadata> {
                self.0.output("metadata").cast()
            }

            /// Its `spec`, with the server's defaults.
            pub fn spec(&self) -> rt::Output<rt::Value> {
                self.0.output("spec")
            }

            /// Its `status` as it was when the object was last created, updated or refreshed. It
            /// is null if no controller had written one.
            pub fn status(&self) -> rt::Output<rt::Value> {
                self.0.output("status")
            }

            /// Like [`status`](Self::status), as a type of your own. If there may be none, read it
            /// with [`to_option`](::pulumi::Output::to_option).
            pub fn status_as<S: DeserializeOwned + 'static>(&self) -> rt::Output<Serde<S>> {
                self.status().cast()
            }

            /// Any field at the top of the object, by its name.
            pub fn output(&self, name: impl Into<String>) -> rt::Output<rt::Value> {
                self.0.output(name)
            }
        }

        impl ::pulumi::AsResource for $name {
            fn as_resource(&self) -> &rt::Resource {
                &self.0
            }
        }

        impl rt::Type for $name {
            ::pulumi::__opaque_type!();

            fn read(plain: rt::Plain) -> Result<$name, rt::Failure> {
                <rt::Resource as rt::Type>::read(plain).map($name)
            }
        }

        #[diagnostic::do_not_recommend]
        impl rt::Accepts<$name> for $name {}

        impl<T: rt::Accepts<$name>> rt::OptionalInput<T> for $name {
            type Presence = rt::Always;
            type Timing = rt::Now;

            fn into_expr(self) -> rt::Expr {
                self.0.into()
            }
        }

        impl ::pulumi::IntoOutput for $name {
            type Type = $name;
        }
    };
}

/// The fields of a Kubernetes object that is about to be registered.
#[derive(Clone)]
#[must_use = "nothing is deployed until `.register(&ctx, name)` is called"]
pub struct CustomResourceBuilder<R = CustomResource> {
    resource: ResourceBuilder,
    token: String,
    fields: BTreeMap<String, Node>,
    /// The first mistake that was made in building it, which fails the run.
    mistake: Option<String>,
    wrap: fn(rt::Resource) -> R,
}

impl<R> CustomResourceBuilder<R> {
    #[track_caller]
    fn new(object: Result<rt::Value, String>, suffix: &str, wrap: fn(rt::Resource) -> R) -> Self {
        let parts = object.and_then(|object| Ok((token_of(&object)?, fields_of(object))));
        let unknown = || "kubernetes:apiextensions.k8s.io:CustomResource".to_owned();
        let mistake = parts.as_ref().err().cloned();
        let (token, fields) = parts.unwrap_or_else(|_| (unknown(), BTreeMap::new()));
        let token = token + suffix;
        CustomResourceBuilder {
            resource: rt::Resource::custom(&token),
            token,
            fields,
            mistake,
            wrap,
        }
    }

    /// Sets all of its metadata. An object without a name gets one from the provider.
    pub fn metadata(self, value: impl rt::OptionalInput<Metadata>) -> Self {
        self.put("metadata".into_path(), value.into_expr())
    }

    /// Sets all of its `spec`, to a `pulumi::value!`, a `Serde` of your own type, or an output of
    /// either.
    pub fn spec(self, value: impl rt::OptionalInput<rt::Value>) -> Self {
        self.set("spec", value)
    }

    /// Sets the field at a path, such as `"spec.hosts[0]"` or `r#"metadata.labels["a.io/b"]"#`, to
    /// a value, an output or a secret. `None` removes it.
    ///
    /// The path has the names that the API has. It may add fields, and an item at the end of a
    /// list. It cannot lead into a value that a setter was given.
    pub fn set(self, path: impl IntoPath, value: impl rt::OptionalInput<rt::Value>) -> Self {
        self.put(path.into_path(), value.into_expr())
    }

    fn put(
        mut self,
        path: Result<overlay::PropertyPath, overlay::PathError>,
        value: rt::Expr,
    ) -> Self {
        let placed = path.map_err(|error| error.to_string()).and_then(|path| {
            let place = find(&mut self.fields, &path.0);
            *place.map_err(|reason| format!("cannot set `{path}`: {reason}"))? = Node::Input(value);
            Ok(())
        });
        self.mistake = self.mistake.or(placed.err());
        self
    }

    /// Declares the object, and returns its handle at once.
    #[track_caller]
    pub fn register(self, ctx: &rt::Context, name: impl AsRef<str>) -> R {
        self.register_with(ctx, name, |options| options)
    }

    /// Like [`register`](Self::register), with options.
    #[track_caller]
    pub fn register_with(
        self,
        ctx: &rt::Context,
        name: impl AsRef<str>,
        options: impl FnOnce(Options) -> Options,
    ) -> R {
        let resource = with_inputs(self.resource, &self.token, self.fields);
        let resource = with_mistake(resource, self.mistake);
        let with_aliases = |defaults| {
            let aliases = aliases_of(&self.token).into_iter();
            let add = |options: Options, token: String| options.alias(Alias::new().token(token));
            aliases.fold(options(with_defaults(defaults, &self.token)), add)
        };
        (self.wrap)(resource.register_with(ctx, name, with_aliases))
    }

    /// Reads an existing object of this kind, which the stack then does not manage. Its id is
    /// `NAMESPACE/NAME`, or the name alone.
    #[track_caller]
    pub fn get(self, ctx: &rt::Context, name: impl AsRef<str>, id: impl rt::Input<String>) -> R {
        self.get_with(ctx, name, id, |options| options)
    }

    /// Like [`get`](Self::get), with options.
    #[track_caller]
    pub fn get_with(
        self,
        ctx: &rt::Context,
        name: impl AsRef<str>,
        id: impl rt::Input<String>,
        options: impl FnOnce(Options) -> Options,
    ) -> R {
        // Given any field, the provider would look for the name there, and not in the id.
        let resource = with_mistake(self.resource, self.mistake);
        let options = |defaults| options(with_defaults(defaults, &self.token));
        (self.wrap)(resource.get_with(ctx, name, id, options))
    }
}

/// Shows no field, since the data of a `Secret` is not yet marked as secret.
impl<R> ::std::fmt::Debug for CustomResourceBuilder<R> {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        let mut builder = f.debug_struct("CustomResourceBuilder");
        builder.field("token", &self.token).finish_non_exhaustive()
    }
}

/// The fields that decide an object's token.
const HEADER: [&str; 2] = ["apiVersion", "kind"];

/// A part of an object.
#[derive(Clone, Default)]
enum Node {
    #[default]
    Unset,
    Input(rt::Expr),
    List(Vec<Node>),
    Object(BTreeMap<String, Node>),
}

impl Node {
    fn new(value: rt::Value, rename: fn(String) -> String) -> Node {
        match value {
            rt::Value::Null => Node::Unset,
            rt::Value::List(items) => {
                Node::List(items.into_iter().map(|it| Node::new(it, rename)).collect())
            }
            rt::Value::Object(fields) => {
                let field = |(key, value)| (rename(key), Node::new(value, rename));
                Node::Object(fields.into_iter().map(field).collect())
            }
            scalar => Node::Input(scalar.into()),
        }
    }

    /// Returns the field or the item that a step leads to, which is added if it is missing.
    fn enter(&mut self, step: &Segment) -> Result<&mut Node, String> {
        match (&*self, step) {
            (Node::Unset, Segment::Key(_)) => *self = Node::Object(BTreeMap::new()),
            (Node::Unset, _) => *self = Node::List(Vec::new()),
            _ => {}
        }
        match (self, step) {
            (_, Segment::Each) => Err("a path to set has no `*`".into()),
            (Node::Object(fields), Segment::Key(key)) => Ok(fields.entry(key.clone()).or_default()),
            (Node::List(items), Segment::Index(index)) => {
                let length = items.len();
                items.extend((*index == length).then_some(Node::Unset));
                let item = items.get_mut(*index);
                item.ok_or_else(|| format!("the length of that list is {length}"))
            }
            (Node::Object(_), _) => Err("it has an index where there is an object".into()),
            (Node::List(_), _) => Err("it has a name where there is a list".into()),
            _ => Err("it leads into a scalar, or into a value that a setter was given".into()),
        }
    }
}

impl rt::OptionalInput<rt::Value> for Node {
    type Presence = rt::Always;
    type Timing = rt::Now;

    fn into_expr(self) -> rt::Expr {
        match self {
            Node::Unset => rt::Expr::default(),
            Node::Input(input) => input,
            Node::List(items) => {
                rt::OptionalInput::<rt::Value>::into_expr(::pulumi::list::<rt::Value>(items))
            }
            Node::Object(fields) => {
                let field = |(key, node)| (key, rt::OptionalInput::<rt::Value>::into_expr(node));
                overlay::object(fields.into_iter().map(field))
            }
        }
    }
}

fn find<'a>(
    fields: &'a mut BTreeMap<String, Node>,
    path: &[Segment],
) -> Result<&'a mut Node, String> {
    match path {
        [Segment::Key(key), ..] if HEADER.contains(&key.as_str()) => {
            Err("it is the type of the resource, which `builder` or `from_object` is given".into())
        }
        [Segment::Key(key), rest @ ..] => {
            let field = fields.entry(key.clone()).or_default();
            rest.iter().try_fold(field, Node::enter)
        }
        _ => Err("it does not start with a field's name".into()),
    }
}

fn text_of<'a>(object: &'a rt::Value, key: &str) -> Option<&'a str> {
    object.as_object()?.get(key)?.as_str()
}

/// Returns the token that the provider knows an object's type by.
fn token_of(object: &rt::Value) -> Result<String, String> {
    let [Some(api_version), Some(kind)] = HEADER.map(|key| text_of(object, key)) else {
        return Err("a Kubernetes object needs an `apiVersion` and a `kind`: give all of it, and not only its spec".into());
    };
    let (group, version) = api_version.split_once('/').unwrap_or(("core", api_version));
    let is_name = |name: &&str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
    };
    match [group, version, kind].iter().all(is_name) {
        true => Ok(format!("kubernetes:{group}/{version}:{kind}")),
        false => Err(format!(
            "{api_version:?} and {kind:?} are not an API version and a kind, as \"cert-manager.io/v1\" and \"Certificate\" are"
        )),
    }
}

fn fields_of(object: rt::Value) -> BTreeMap<String, Node> {
    /// The extensions of a definition that the provider's schema spells with underscores.
    const RESPELT: [&str; 7] = [
        "embedded-resource",
        "int-or-string",
        "list-map-keys",
        "list-type",
        "map-type",
        "preserve-unknown-fields",
        "validations",
    ];
    let rename: fn(String) -> String = match text_of(&object, "kind") {
        Some("CustomResourceDefinition") => |key| match key.strip_prefix("x-kubernetes-") {
            Some(extension) if RESPELT.contains(&extension) => key.replace('-', "_"),
            _ => key,
        },
        _ => |key| key,
    };
    match Node::new(object, rename) {
        Node::Object(fields) => fields,
        _ => BTreeMap::new(),
    }
}

/// Returns the aliases and the secret fields that the schema gives a token.
fn built_in(token: &str) -> (&'static [&'static str], &'static [&'static str]) {
    let found = BUILT_IN.iter().find(|kind| kind.0 == token);
    found.map_or((&[], &[]), |kind| (kind.1, kind.2))
}

fn with_inputs(
    mut resource: ResourceBuilder,
    token: &str,
    fields: BTreeMap<String, Node>,
) -> ResourceBuilder {
    let (_, secrets) = built_in(token);
    for (key, node) in fields {
        resource = match secrets.contains(&key.as_str()) {
            true => resource.set(key, ::pulumi::secret(Untyped::new(node))),
            false => resource.set(key, node),
        };
    }
    resource
}

fn with_mistake(resource: ResourceBuilder, mistake: Option<String>) -> ResourceBuilder {
    match mistake {
        Some(reason) => resource.set("object", Node::Input(overlay::invalid(&reason))),
        None => resource,
    }
}

/// Adds the options that the SDK's generated resources have.
fn with_defaults(options: Options, token: &str) -> Options {
    let package = &crate::__PACKAGE;
    let options = options
        .version(package.version)
        .plugin_download_url(package.download_url);
    let hide =
        |options: Options, field: &&'static str| options.additional_secret_outputs(|_| *field);
    built_in(token).1.iter().fold(options, hide)
}

/// Returns the tokens under which a stack may hold the same object.
///
/// An object is one and the same in every version of its API. Without an alias, a change of version
/// would make the engine apply it under the new token, and then delete it under the old one.
fn aliases_of(token: &str) -> BTreeSet<String> {
    let mut aliases: BTreeSet<_> = built_in(token).0.iter().map(|it| it.to_string()).collect();
    if let Some((group, rest)) = token.split_once('/')
        && let Some((version, kind)) = rest.split_once(':')
        && group != "kubernetes:core"
    {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit());
        let major = numbers.find_map(|digits| digits.parse::<u16>().ok());
        let major = u32::from(major.unwrap_or(1));
        for major in major.saturating_sub(1).max(1)..=major + 1 {
            aliases.insert(format!("{group}/v{major}:{kind}"));
            for stage in ["alpha", "beta"] {
                aliases.extend((1..=4).map(|n| format!("{group}/v{major}{stage}{n}:{kind}")));
            }
        }
    }
    aliases.remove(token);
    aliases
}

handle! {
    /// A Kubernetes object of any kind, such as one that an operator defines.
    ///
    /// Its Pulumi token is `kubernetes:API_VERSION:KIND`.
    CustomResource, ""
}
