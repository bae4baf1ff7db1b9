//! Decides every identifier, file name and feature of an SDK.
//!
//! A name is a function of the schema's name alone, so it stays the same when the schema grows.
//! The rules map different names to different identifiers wherever they can. Where two still
//! meet, the later one gets a hash. Programs contain these names: no rule here may ever change.

mod items;
mod modules;
#[cfg(test)]
mod tests;
mod words;

use foldhash::HashSet;
use pulumi_schema::{Constant, EnumType};

pub use items::{Item, Names};
pub use modules::{ALL_GROUPS, Module, NAMESPACES, group, split_item_feature};
pub(crate) use modules::{file_stem, folder};

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// The keywords that cannot be raw identifiers.
const PATH_KEYWORDS: &[&str] = &["Self", "crate", "self", "super"];

/// The methods of every output, object and builder.
const COMMON_METHODS: &[&str] = &[
    "apply",
    "apply_async",
    "as_resource",
    "assume_complete",
    "borrow",
    "borrow_mut",
    "builder",
    "cast",
    "clone",
    "clone_from",
    "deref",
    "into",
    "into_output",
    "to_option",
    "to_owned",
    "try_apply",
    "try_into",
    "untyped",
];

const RESOURCE_METHODS: &[&str] = &[
    "exists",
    "exists_with",
    "get",
    "get_with",
    "is_found",
    "is_found_with",
    "is_instance",
    "look_up",
    "look_up_with",
    "register",
    "register_with",
    "state_builder",
    "urn",
];

/// The token of the only overlay that an SDK has.
pub(crate) const CUSTOM_RESOURCE: &str = "kubernetes:apiextensions.k8s.io:CustomResource";

/// The variant that the runtime adds to every enum and union.
pub(crate) const UNLISTED: &str = "Unlisted";

/// `Owner` says what a property belongs to, which decides the names that the SDK keeps for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Owner {
    /// An object type, or a function's result.
    Object,
    /// A resource, for its outputs and methods.
    Resource,
    /// A resource's builder, state or inputs.
    ResourceInputs,
    /// A function, for its arguments.
    Function,
    /// A method, for its arguments.
    Method,
    /// A module, for functions and configuration variables.
    Module,
}

impl Owner {
    fn reserves(self, name: &str) -> bool {
        let own = match self {
            Owner::Module => return false,
            Owner::Object => false,
            Owner::Resource => name == "id" || RESOURCE_METHODS.contains(&name),
            Owner::ResourceInputs => RESOURCE_METHODS.contains(&name),
            Owner::Function => matches!(name, "fetch" | "fetch_with" | "invoke" | "invoke_with"),
            Owner::Method => name == "call",
        };
        own || COMMON_METHODS.contains(&name)
    }
}

/// Returns the name of a package's SDK in Cargo: `pulumi-rs-aws`.
pub fn crate_name(package: &str) -> String {
    // The names that this project's own crates have, or are kept for.
    const OURS: &[&str] = &[
        "automation",
        "builtins",
        "host",
        "macros",
        "pcl",
        "policy",
        "programgen",
        "proto",
        "provider",
        "sandbox",
        "schema",
        "sdkgen",
        "value",
    ];
    let name = package.to_ascii_lowercase();
    let suffix = if OURS.contains(&&*name) { "-sdk" } else { "" };
    format!("pulumi-rs-{name}{suffix}")
}

/// Returns the name of a package's SDK in a program: `pulumi_google_native`.
pub fn library_name(package: &str) -> String {
    format!("pulumi_{}", package.to_ascii_lowercase().replace('-', "_"))
}

/// Returns the identifier of a function, or of a property's getter and setter.
pub fn member(name: &str, owner: Owner) -> String {
    let lower_words = |separator| {
        let is_lower = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit();
        (name.split(separator)).all(|word| !word.is_empty() && word.bytes().all(is_lower))
    };
    let identifier = if !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric()) {
        let mut snake = String::with_capacity(name.len() + 4);
        for word in words::camel(name) {
            match word.as_bytes() {
                _ if snake.is_empty() => snake.push_str(word),
                [_, b'A'..=b'Z', ..] => snake.extend(["_", word]),
                _ => {
                    let start = snake.len();
                    snake.extend(["_", word]);
                    snake[start..].make_ascii_lowercase();
                }
            }
        }
        if owner.reserves(&snake) {
            snake.push('_');
        }
        snake
    } else if lower_words('_') && !owner.reserves(name) {
        format!("{name}_")
    } else if lower_words('-') {
        format!("{}__", name.replace('-', "_"))
    } else {
        hashed(&words::snake(name), "x", name)
    };
    escape_identifier(identifier)
}

/// Returns the identifiers of one owner's properties, in the same order.
pub fn members<'a>(names: impl IntoIterator<Item = &'a str>, owner: Owner) -> Vec<String> {
    let mut scope = Scope::default();
    let claim = |name| scope.claim(member(name, owner), name);
    names.into_iter().map(claim).collect()
}

/// Returns the plain snake case that people will try first, if the identifier is not that.
pub(crate) fn alias(name: &str, identifier: &str) -> Option<String> {
    let bytes = identifier.as_bytes();
    let usual = !bytes.ends_with(b"_") && !bytes.windows(2).any(|pair| pair == b"__");
    if usual && !bytes.iter().any(u8::is_ascii_uppercase) {
        return None;
    }
    Some(words::snake(name)).filter(|snake| !snake.is_empty() && snake != identifier)
}

/// Returns the identifier of a resource, an object type or an enum.
pub fn type_name(name: &str) -> String {
    let starts_well = match name.as_bytes() {
        [b'_', next, ..] => next.is_ascii_digit(),
        [first, ..] => first.is_ascii_alphabetic(),
        [] => false,
    };
    if starts_well && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') {
        let mut name = name.to_owned();
        name[..1].make_ascii_uppercase();
        return escape_identifier(name);
    }
    hashed(&words::pascal(name), "X", name)
}

/// Returns the variant for each of an enum's values, in the same order.
pub fn variants(enumeration: &EnumType) -> Vec<String> {
    let mut scope = Scope::with([UNLISTED]);
    let variant = |value: &pulumi_schema::EnumValue| {
        let text = value.name.clone().unwrap_or_else(|| match &value.value {
            Constant::Boolean(value) => value.to_string(),
            Constant::Integer(value) => value.to_string(),
            Constant::Number(value) => value.to_string(),
            Constant::String(value) => value.clone(),
        });
        let name = match words::pascal(&words::spell_symbols(&text)) {
            name if name.is_empty() => "Empty".into(),
            name if name == UNLISTED => name + "_",
            name => escape_identifier(name),
        };
        scope.claim(name, &text)
    };
    enumeration.values.iter().map(variant).collect()
}

/// Returns the identifier of a positional parameter. One that starts with a capital could be taken
/// for a pattern, such as `None`.
pub(crate) fn parameter(setter: &str) -> String {
    if setter.starts_with(|c: char| c.is_ascii_uppercase()) {
        return format!("_{setter}");
    }
    setter.into()
}

/// Returns the first word of a type's name besides `Get`, which it shares with its relatives.
pub(crate) fn family(type_name: &str) -> &str {
    let mut words = words::camel(type_name);
    words.find(|word| *word != "Get").unwrap_or(type_name)
}

fn hashed(readable: &str, otherwise: &str, original: &str) -> String {
    let readable = if readable.is_empty() {
        otherwise
    } else {
        readable
    };
    format!(
        "{}__{}",
        readable.trim_start_matches("r#"),
        words::hash(original)
    )
}

fn escape_identifier(word: String) -> String {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        format!("_{word}")
    } else if KEYWORDS.contains(&&*word) {
        format!("r#{word}")
    } else if PATH_KEYWORDS.contains(&&*word) {
        word + "_"
    } else {
        word
    }
}

/// `Scope` holds names that must differ from each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    pub(crate) fn with<'a>(taken: impl IntoIterator<Item = &'a str>) -> Scope {
        Scope(taken.into_iter().map(Into::into).collect())
    }

    /// Takes `name`, or if that is taken, `name` with a hash of what it stands for.
    pub(crate) fn claim(&mut self, name: String, original: &str) -> String {
        if self.0.insert(name.clone()) {
            return name;
        }
        let mut claimed = hashed(&name, "", original);
        if self.0.contains(&claimed) {
            // The scope's size is new at each claim, so repeats of one name cost one try each.
            let mut numbered = (self.0.len()..).map(|number| format!("{claimed}_{number}"));
            claimed = numbered.find(|n| !self.0.contains(n)).unwrap_or_default();
        }
        self.0.insert(claimed.clone());
        claimed
    }
}

/// Returns what a property adds to its owner's name, in the name of a union.
pub(crate) fn union_suffix(property: &str) -> String {
    words::pascal(property)
}

/// Returns the name of a union that several properties have, given its variants.
pub(crate) fn shared_union(variants: &[&str]) -> String {
    match variants {
        [only] => format!("{only}Union"),
        [first, _, _, _, ..] => format!("{first}OrOther"),
        few => few.join("Or"),
    }
}
