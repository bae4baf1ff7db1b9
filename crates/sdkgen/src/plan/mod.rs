//! Plans the items of a schema's SDK: their names, their Rust types and their features. Everything
//! is decided here, and nothing is written.

mod features;
mod identifiers;
mod parts;
mod presets;
mod shapes;
mod types;
mod unions;

use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::HashMap;
use pulumi_schema::{
    Constant, Diagnostic, EnumType, Function, ObjectType, Package, Property, Resource, Returns,
};

pub(crate) use features::{Features, Gate, Needs};
pub(crate) use parts::Part;
pub(crate) use types::{Kind, Named, Ty};
pub(crate) use unions::{Member, Union};

use crate::Options;
use crate::names::{self, Module, Names, Owner};
use identifiers::Identifiers;
use types::Lowering;

/// A `Crate` is a package and the names in its SDK.
pub(crate) struct Crate<'a> {
    pub package: &'a Package,
    pub names: Names<'a>,
    pub shared: shapes::Shared<'a>,
}

/// `Crates` holds this package, and those that it refers to.
pub(crate) struct Crates<'a> {
    pub own: Crate<'a>,
    pub others: BTreeMap<&'a str, Crate<'a>>,
}

impl<'a> Crates<'a> {
    pub(crate) fn new(package: &'a Package, options: &'a Options) -> Self {
        let of = |package| {
            let names = Names::new(package);
            Crate {
                package,
                shared: shapes::shared(package, &names),
                names,
            }
        };
        let others = options.references.iter();
        Crates {
            own: of(package),
            others: others
                .map(|(name, other)| (&**name, of(&other.package)))
                .collect(),
        }
    }
}

pub(crate) struct Plan<'a> {
    pub crates: &'a Crates<'a>,
    /// Holds the many short texts that last until the SDK is written.
    pub arena: &'a Bump,
    pub items: Vec<Item<'a>>,
    /// Each distinct union. [`Ty::Union`] is an index here.
    pub unions: Vec<Union<'a>>,
    pub warnings: Vec<Diagnostic>,
    /// Where each resource, object and enum is among the items.
    pub nodes: HashMap<(Kind, &'a str), usize>,
    /// The other names of the objects whose shape the schema repeats, by item.
    pub aliases: BTreeMap<usize, Vec<&'a str>>,
    /// The crates of the items, and then of the unions.
    pub parts: Vec<Part>,
}

/// An `Item` is something that is compiled or left out as a whole.
pub(crate) struct Item<'a> {
    pub module: &'a Module,
    pub name: &'a str,
    pub token: &'a str,
    /// The feature of its module or group. It is empty if the item is always on.
    pub feature: String,
    /// The feature that turns it on without the rest of its module.
    pub own_feature: Option<String>,
    pub body: Body<'a>,
    /// The names that it gives to unions, in its module.
    pub union_names: Vec<(String, usize)>,
}

pub(crate) enum Body<'a> {
    Resource(Box<ResourceItem<'a>>),
    Function(Call<'a>),
    Object {
        object: &'a ObjectType,
        fields: Vec<Field<'a>>,
        /// The defaults of its builder. It has no builder if the type is only ever read.
        presets: Option<Vec<Preset<'a>>>,
    },
    Enum(&'a EnumType),
    Config(Vec<Field<'a>>, Vec<Preset<'a>>),
}

pub(crate) struct ResourceItem<'a> {
    pub resource: &'a Resource,
    pub inputs: Vec<Field<'a>>,
    pub presets: Vec<Preset<'a>>,
    pub outputs: Vec<Field<'a>>,
    pub state: Option<Vec<Field<'a>>>,
    pub methods: Vec<Call<'a>>,
}

/// A `Call` is a function or a method.
pub(crate) struct Call<'a> {
    pub function: &'a Function,
    pub item: &'a names::Item,
    pub inputs: Vec<Field<'a>>,
    pub presets: Vec<Preset<'a>>,
    pub result: CallResult<'a>,
}

pub(crate) enum CallResult<'a> {
    Nothing,
    Object(&'a ObjectType, Vec<Field<'a>>),
    Value(Ty<'a>),
}

pub(crate) struct Field<'a> {
    pub property: &'a Property,
    pub name: &'a str,
    pub ty: Ty<'a>,
    pub setter: Setter,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setter {
    Required,
    Optional,
    /// The property is a constant that is always sent.
    None,
}

/// `Preset` holds what is sent for a property that the program leaves unset.
pub(crate) struct Preset<'a> {
    pub key: &'a str,
    pub environment: &'a [String],
    /// How to read the environment: `Bool`, `Integer`, `Number` or `String`.
    pub scalar: Ty<'a>,
    pub value: Option<Constant>,
    pub secret: bool,
}

impl<'a> Item<'a> {
    /// Calls `visit` with each type in the item, and whether a program passes values of it in.
    fn each_type(&self, visit: &mut impl FnMut(&Ty<'a>, bool)) {
        let mut calls = &[][..];
        let mut fields = |fields: &[Field<'a>], set| fields.iter().for_each(|f| visit(&f.ty, set));
        match &self.body {
            Body::Resource(resource) => {
                fields(&resource.inputs, true);
                fields(resource.state.as_deref().unwrap_or_default(), true);
                fields(&resource.outputs, false);
                calls = &resource.methods;
            }
            Body::Function(call) => calls = std::slice::from_ref(call),
            Body::Object { fields: all, .. } | Body::Config(all, _) => fields(all, false),
            Body::Enum(_) => {}
        }
        for call in calls {
            call.inputs.iter().for_each(|field| visit(&field.ty, true));
            match &call.result {
                CallResult::Nothing => {}
                CallResult::Object(_, fields) => fields.iter().for_each(|f| visit(&f.ty, false)),
                CallResult::Value(ty) => visit(ty, false),
            }
        }
    }
}

pub(crate) fn plan<'a>(
    crates: &'a Crates<'a>,
    root: &'a Module,
    arena: &'a Bump,
) -> (Plan<'a>, Features) {
    let Crate {
        package,
        names,
        shared,
    } = &crates.own;
    let mut planner = Planner {
        types: Lowering::new(crates, root),
        identifiers: Identifiers::new(arena),
        items: Vec::new(),
    };
    for resource in package.provider.iter().chain(package.resources.values()) {
        planner.add(
            names.resource(&resource.token),
            &resource.token,
            |planner, item| Body::Resource(Box::new(planner.resource(resource, item.name()))),
        );
    }
    for function in package.functions.values().filter(|f| f.method_of.is_none()) {
        planner.add(
            names.function(&function.token),
            &function.token,
            |planner, item| Body::Function(planner.call(function, item)),
        );
    }
    let mut aliases = HashMap::<&str, Vec<&str>>::default();
    for (token, object) in &package.objects {
        let item = names.named_type(token);
        if let Some((item, original)) = item.zip(shared.get(&**token)) {
            aliases.entry(original).or_default().push(item.name());
            continue;
        }
        planner.add(item, token, |planner, item| Body::Object {
            object,
            fields: planner.fields(&object.properties, Owner::Object, [item.name(), ""]),
            presets: None,
        });
    }
    for (token, enumeration) in &package.enums {
        planner.add(names.named_type(token), token, |_, _| {
            Body::Enum(enumeration)
        });
    }
    if !package.config.is_empty() {
        planner.types.enter(root, "config");
        let fields = planner.fields(&package.config, Owner::Module, ["Config", ""]);
        let presets = fields.iter().map(|f| presets::preset(crates, f)).collect();
        planner.items.push(Item {
            module: root,
            name: "config",
            token: "config",
            feature: String::new(),
            own_feature: None,
            body: Body::Config(fields, presets),
            union_names: planner.types.take_union_names(),
        });
    }

    let union_names = planner.items.iter().flat_map(|item| &item.union_names);
    planner.types.rename_shared_unions(union_names);
    let (unions, warnings) = planner.types.finish();
    let node = |(node, item): (usize, &Item<'a>)| match item.body {
        Body::Resource(_) => Some(((Kind::Resource, item.token), node)),
        Body::Object { .. } => Some(((Kind::Object, item.token), node)),
        Body::Enum(_) => Some(((Kind::Enum, item.token), node)),
        Body::Function(_) | Body::Config(..) => None,
    };
    let nodes: HashMap<_, _> = planner.items.iter().enumerate().filter_map(node).collect();
    let aliases = aliases.into_iter();
    let mut plan = Plan {
        crates,
        arena,
        aliases: (aliases.map(|(token, names)| (nodes[&(Kind::Object, token)], names))).collect(),
        nodes,
        parts: Vec::new(),
        items: planner.items,
        unions,
        warnings,
    };
    let graph = features::Graph::new(&plan);
    let features = graph.features(&plan);
    plan.parts = graph.divide(&plan);
    let built = graph.built_by_programs(&plan);
    let tags: HashMap<_, _> = presets::tags(&plan.unions);
    for (item, built) in plan.items.iter_mut().zip(built) {
        if let (
            Body::Object {
                fields, presets, ..
            },
            true,
        ) = (&mut item.body, built)
        {
            *presets = Some(presets::of_object(crates, fields, tags.get(item.token)));
        }
    }
    (plan, features)
}

struct Planner<'a> {
    types: Lowering<'a>,
    identifiers: Identifiers<'a>,
    items: Vec<Item<'a>>,
}

impl<'a> Planner<'a> {
    /// Plans an item, unless it has no name because it is an overlay.
    fn add(
        &mut self,
        item: Option<&'a names::Item>,
        token: &'a str,
        body: impl FnOnce(&mut Self, &'a names::Item) -> Body<'a>,
    ) {
        if let Some(item) = item {
            self.types.enter(item.module(), token);
            let body = body(self, item);
            self.items.push(Item {
                module: item.module(),
                name: item.name(),
                token,
                feature: item.feature().unwrap_or_default(),
                own_feature: item.own_feature(),
                body,
                union_names: self.types.take_union_names(),
            });
        }
    }

    /// Plans fields. A union is named with its property's name between `before` and `after`.
    fn fields(
        &mut self,
        properties: &'a [Property],
        owner: Owner,
        [before, after]: [&str; 2],
    ) -> Vec<Field<'a>> {
        let identifiers = self.identifiers.of(properties, owner);
        let field = |(property, name): (&'a Property, &'a str)| Field {
            property,
            name,
            ty: self.types.lower(&property.ty, &|| {
                format!("{before}{}{after}", names::union_suffix(&property.name))
            }),
            setter: Setter::Optional,
        };
        properties.iter().zip(identifiers).map(field).collect()
    }

    fn resource(&mut self, resource: &'a Resource, name: &str) -> ResourceItem<'a> {
        let crates = self.types.crates;
        let mut inputs = self.fields(&resource.inputs, Owner::ResourceInputs, [name, ""]);
        let methods = resource.methods.values().filter_map(|token| {
            let item = crates.own.names.function(token)?;
            Some((&crates.own.package.functions[token], item))
        });
        ResourceItem {
            resource,
            presets: presets::of_inputs(crates, &mut inputs, |_| true),
            inputs,
            outputs: self.fields(&resource.outputs, Owner::Resource, [name, "Output"]),
            state: (resource.state_inputs.as_ref())
                .filter(|_| !resource.is_component && !resource.is_provider)
                .map(|state| self.fields(state, Owner::ResourceInputs, [name, "State"])),
            methods: methods
                .map(|(function, item)| self.call(function, item))
                .collect(),
        }
    }

    fn call(&mut self, function: &'a Function, item: &'a names::Item) -> Call<'a> {
        let owner = match function.method_of {
            Some(_) => Owner::Method,
            None => Owner::Function,
        };
        let mut inputs = self.fields(&function.inputs, owner, [item.stem(), ""]);
        let result = format!("{}Result", item.stem());
        Call {
            function,
            item,
            presets: presets::of_inputs(self.types.crates, &mut inputs, |p| p.required),
            inputs,
            result: match &function.returns {
                Returns::Nothing => CallResult::Nothing,
                Returns::Object(object) => {
                    let fields = self.fields(&object.properties, Owner::Object, [&result, ""]);
                    CallResult::Object(object, fields)
                }
                Returns::Value(ty) => CallResult::Value(self.types.lower(ty, &|| result.clone())),
            },
        }
    }
}
