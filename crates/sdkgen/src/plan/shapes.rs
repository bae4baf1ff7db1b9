//! Finds the object types that repeat one shape, so that each shape is compiled once.
//!
//! Terraform has no recursive types, so a provider spells a recursive one out again at each depth.
//! Bridged AWS has 33,518 types for WAFv2, in 157 shapes. Types are shared only where they repeat
//! on that scale, since the compiler's messages then name a type that the user did not write.

use foldhash::{HashMap, HashSet};
use pulumi_schema::{ObjectType, Package, Property, Type, name_of};

use crate::names::Names;

/// A module's or a group's types are shared if that saves more properties than this.
const WORTH_SHARING: usize = 8_000;

/// `Shared` gives, for the token of each type that is an alias, that of the type which it stands for.
pub(crate) type Shared<'a> = HashMap<&'a str, &'a str>;

/// A `Shape` is all that an object's generated code depends on, besides its name.
type Shape<'a> = (&'a str, Vec<Field<'a>>);

#[derive(PartialEq, Eq, Hash)]
struct Field<'a> {
    name: &'a str,
    ty: FieldType<'a>,
    docs: (&'a str, Option<&'a str>),
    flags: [bool; 7],
    environment: &'a [String],
    /// The constant and the default, as text, because a float has no hash.
    values: [Option<String>; 2],
}

#[derive(PartialEq, Eq, Hash)]
enum FieldType<'a> {
    List(Box<Self>),
    Map(Box<Self>),
    /// An object that has the shape of the candidate with this index.
    Like(usize),
    Other(&'a Type),
}

pub(super) fn shared<'a>(package: &'a Package, names: &Names) -> Shared<'a> {
    // A union's variants are named after its members, and its own name after its owner.
    let mut in_unions = HashSet::default();
    let is_union = |ty: &Type| matches!(ty.element(), Type::Union(_));
    for union in package.types().filter(|ty| is_union(ty)) {
        add_members(union, &mut in_unions);
    }
    let mut by_feature = HashMap::<_, Vec<&ObjectType>>::default();
    for (token, object) in &package.objects {
        if let Some(item) = names.named_type(token)
            && !in_unions.contains(&**token)
            && !object.properties.iter().any(|it| is_union(&it.ty))
        {
            let key = (item.module(), item.feature());
            by_feature.entry(key).or_default().push(object);
        }
    }

    let mut shared = Shared::default();
    for mut objects in by_feature.into_values() {
        let size = |object: &ObjectType| object.properties.len();
        if objects.iter().map(|it| size(it)).sum::<usize>() <= WORTH_SHARING {
            continue;
        }
        // The shortest name of each shape is the one that is compiled.
        objects.sort_by_cached_key(|object| name_of(&object.token).len());
        let mut first = HashMap::default();
        let mut aliases = Vec::new();
        for (object, shape) in objects.iter().zip(shapes(&objects)) {
            let original = *first.entry(shape).or_insert(*object);
            aliases.extend((original.token != object.token).then_some((*object, original)));
        }
        if aliases.iter().map(|it| size(it.0)).sum::<usize>() > WORTH_SHARING {
            shared.extend(aliases.iter().map(|(a, b)| (&*a.token, &*b.token)));
        }
    }
    shared
}

/// Adds the objects that a type, or a union inside it, may be.
fn add_members<'a>(ty: &'a Type, objects: &mut HashSet<&'a str>) {
    match ty.element() {
        Type::Object(token) => drop(objects.insert(token)),
        Type::Union(union) => {
            let tagged = union.discriminator.iter().flat_map(|d| d.mapping.values());
            (union.members.iter().chain(tagged)).for_each(|member| add_members(member, objects));
        }
        _ => {}
    }
}

/// Returns a number for each object, which two have in common only if they have one shape.
fn shapes(objects: &[&ObjectType]) -> Vec<usize> {
    let tokens = objects.iter().map(|object| &*object.token);
    let indexes: HashMap<&str, usize> = tokens.zip(0..).collect();
    let mut known = HashMap::<Shape, usize>::default();
    // An object is like no other until its fields are done, which is all that a cycle needs.
    let mut shapes = Vec::from_iter(0..objects.len());
    let mut entered = vec![false; objects.len()];
    // The stack is kept by hand: a chain of types can be longer than the thread's is deep.
    let mut stack = Vec::from_iter((0..objects.len()).map(|index| (index, false)));
    while let Some((index, has_fields_done)) = stack.pop() {
        let object = objects[index];
        let properties = object.properties.iter();
        if has_fields_done {
            let like = |token: &str| indexes.get(token).map(|index| shapes[*index]);
            let fields = properties.map(|property| field(property, &like)).collect();
            shapes[index] = *known.entry((&object.description, fields)).or_insert(index);
        } else if !std::mem::replace(&mut entered[index], true) {
            stack.push((index, true));
            stack.extend(properties.filter_map(|it| match it.ty.element() {
                Type::Object(token) => Some((*indexes.get(&**token)?, false)),
                _ => None,
            }));
        }
    }
    shapes
}

fn field<'a>(property: &'a Property, like: &impl Fn(&str) -> Option<usize>) -> Field<'a> {
    let values = [&property.constant, &property.default];
    Field {
        name: &property.name,
        ty: field_type(&property.ty, like),
        docs: (&property.description, property.deprecation.as_deref()),
        flags: [
            property.required,
            property.computed,
            property.omittable,
            property.plain,
            property.secret,
            property.replace_on_changes,
            property.will_replace_on_changes,
        ],
        environment: &property.environment,
        values: values.map(|value| value.as_ref().map(|value| format!("{value:?}"))),
    }
}

fn field_type<'a>(ty: &'a Type, like: &impl Fn(&str) -> Option<usize>) -> FieldType<'a> {
    match ty {
        Type::Array(item) => FieldType::List(Box::new(field_type(item, like))),
        Type::Map(item) => FieldType::Map(Box::new(field_type(item, like))),
        Type::Object(token) => like(token).map_or(FieldType::Other(ty), FieldType::Like),
        _ => FieldType::Other(ty),
    }
}
