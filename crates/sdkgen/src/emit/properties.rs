//! Writes getters, setters and presets.

use pulumi_schema::Property;

use super::file::{File, constant, literal, put, strings};
use crate::docs;
use crate::plan::{Field, Preset, Setter, Ty};

/// The runtime knows tuples up to this length. More required inputs nest.
const TUPLE: usize = 12;

/// `Detail` says how much of a description to repeat.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Full,
    Summary,
}

/// `Builder` says how a builder's type is written.
#[derive(Clone, Copy)]
pub(super) struct Builder<'n> {
    pub name: &'n str,
    /// The runtime's mode around the state, where the name is no alias that includes it.
    pub mode: Option<&'static str>,
    pub of_resource: bool,
}

impl<'n> Builder<'n> {
    pub(super) fn alias(name: &'n str) -> Self {
        Builder {
            name,
            mode: None,
            of_resource: false,
        }
    }

    /// Returns the type with this state of its required inputs.
    pub(super) fn with(self, state: &str) -> String {
        match self.mode {
            Some(mode) => format!("{}<rt::{mode}<{state}>>", self.name),
            None => format!("{}<{state}>", self.name),
        }
    }
}

/// Returns the state of a builder's required inputs, with `leaf` giving the type for each.
fn state(count: usize, leaf: &impl Fn(usize) -> String) -> String {
    nested(0..count, &|range| {
        (range.len() == 1).then(|| leaf(range.start))
    })
}

/// Writes a range of inputs as a tuple. A part that `whole` names is not spelled out.
fn nested(
    range: std::ops::Range<usize>,
    whole: &impl Fn(&std::ops::Range<usize>) -> Option<String>,
) -> String {
    let mut width = 1;
    while width * TUPLE < range.len() {
        width *= TUPLE;
    }
    let parts = range.clone().step_by(width);
    let parts: Vec<String> = (parts.map(|start| start..range.end.min(start + width)))
        .map(|part| whole(&part).unwrap_or_else(|| nested(part, whole)))
        .collect();
    let comma = if parts.len() == 1 { "," } else { "" };
    format!("({}{comma})", parts.join(", "))
}

/// Returns the state with input `index` as `own`, and a parameter for each part that does not hold
/// it.
fn state_around(count: usize, index: usize, own: &str) -> String {
    nested(0..count, &|range| match range.contains(&index) {
        false => Some(format!("S{}", range.start)),
        true => (range.len() == 1).then(|| own.into()),
    })
}

fn required<'f, 'a>(fields: &'f [Field<'a>]) -> Vec<&'f Field<'a>> {
    fields
        .iter()
        .filter(|f| f.setter == Setter::Required)
        .collect()
}

impl<'a> File<'_, 'a> {
    /// Returns the state of a new builder.
    pub(super) fn missing(&mut self, fields: &'a [Field<'a>]) -> String {
        let required = required(fields);
        self.shared
            .required
            .extend(required.iter().map(|field| field.name));
        state(required.len(), &|i| {
            format!("crate::required::{}", required[i].name)
        })
    }

    /// Returns the state of a builder that has all its required inputs.
    pub(super) fn complete(&mut self, fields: &[Field]) -> String {
        match required(fields).len() {
            0 => "()".into(),
            count => {
                let set = self.runtime("Set");
                state(count, &|_| set.to_string())
            }
        }
    }

    /// Writes the getters of `owner` in one of the runtime's getter modes, `Read` or `Inputs`.
    pub(super) fn getters(
        &mut self,
        (owner, side): (&str, &'static str),
        fields: &[Field<'a>],
        detail: Detail,
    ) {
        if fields.is_empty() {
            return;
        }
        let (mode, owner) = (self.runtime("Mode"), unshadowed(owner));
        let side = self.runtime(side);
        put!(self, "\nimpl<M: {mode}> {owner}<{side}<M>> {{");
        for field in fields {
            let (wrapper, method) = match field.property.required {
                true => (self.runtime("Get"), "get"),
                false => (self.runtime("GetOptional"), "get_optional"),
            };
            let (name, key, ty) = (field.name, &field.property.name, self.ty(&field.ty));
            self.attributes(1, field, detail, "");
            put!(
                self,
                "    pub fn {name}(&self) -> {wrapper}<M, {ty}> {{ self.inner.{method}({key:?}) }}"
            );
        }
        put!(self, "}}");
    }

    /// Writes the setters of a builder.
    pub(super) fn setters(&mut self, builder: Builder, fields: &[Field<'a>]) {
        self.required_setters(builder, fields);
        let header = format!("impl<S> {}", builder.with("S"));
        self.optional_setters(&header, builder, fields.iter(), Detail::Full);
    }

    pub(super) fn required_setters(&mut self, builder: Builder, fields: &[Field<'a>]) {
        let required = required(fields);
        let count = required.len();
        // One block serves a whole flat tuple. A nested one is spelled out only around each input.
        let block = if count <= TUPLE { TUPLE } else { 1 };
        for (index, field) in required.iter().enumerate() {
            if index % block == 0 {
                let before = state_around(count, index, &format!("S{index}"));
                let parameters = before.replace(['(', ')'], "");
                let parameters = parameters
                    .split(',')
                    .map(str::trim)
                    .filter(|p| !p.is_empty());
                let parameters = parameters.collect::<Vec<_>>().join(", ");
                put!(self, "\nimpl<{parameters}> {} {{", builder.with(&before));
            }
            let after = builder.with(&state_around(count, index, &self.runtime("Set")));
            self.setter(builder, field, Detail::Full, &after, builder.name);
            if (index + 1) % block == 0 || index + 1 == count {
                put!(self, "}}");
            }
        }
    }

    pub(super) fn optional_setters<'f>(
        &mut self,
        header: &str,
        builder: Builder,
        fields: impl Iterator<Item = &'f Field<'a>>,
        detail: Detail,
    ) where
        'a: 'f,
    {
        let mut optional = fields.filter(|f| f.setter == Setter::Optional).peekable();
        if optional.peek().is_some() {
            put!(self, "\n{header} {{");
            optional.for_each(|field| self.setter(builder, field, detail, "Self", "Self"));
            put!(self, "}}");
        }
    }

    fn setter(
        &mut self,
        builder: Builder,
        field: &Field<'a>,
        detail: Detail,
        returns: &str,
        wrap: &str,
    ) {
        let notes = match detail {
            Detail::Full => notes(field),
            Detail::Summary => String::new(),
        };
        self.attributes(1, field, detail, &notes);
        if builder.of_resource {
            // The struct is the resource's handle too, which may be ignored.
            put!(self, "    #[must_use = \"call `.register(&ctx, name)`\"]");
        }
        let (name, key, input) = (field.name, &field.property.name, self.input(field));
        let set = match (field.setter, field.property.secret) {
            (Setter::Required, false) => "require",
            (Setter::Required, true) => "require_secret",
            (_, false) => "set",
            (_, true) => "set_secret",
        };
        put!(
            self,
            "    pub fn {name}(self, value: {input}) -> {returns} {{ {wrap} {{ inner: self.inner.{set}({key:?}, value) }} }}"
        );
    }

    /// Returns the type of a parameter that sets a field.
    pub(super) fn input(&mut self, field: &Field) -> String {
        let bound = match field.setter {
            Setter::Required => self.runtime("Input"),
            _ => self.runtime("OptionalInput"),
        };
        let timing = if field.property.plain {
            ", Timing: rt::Prompt"
        } else {
            ""
        };
        ["impl ", &bound, "<", &self.ty(&field.ty), timing, ">"].concat()
    }

    pub(super) fn attributes(
        &mut self,
        depth: usize,
        field: &Field<'a>,
        detail: Detail,
        notes: &str,
    ) {
        let description = self.markdown(&field.property.description);
        let description = match detail {
            Detail::Full => description,
            Detail::Summary => docs::split_summary(description).0,
        };
        self.gap();
        self.docs(depth, &[description, notes]);
        self.alias(depth, &field.property.name, field.name);
        self.deprecation(depth, &field.property.deprecation);
    }

    /// Returns a slice of presets whose closing bracket is indented by `depth` levels.
    pub(super) fn presets(&self, depth: usize, presets: &[Preset]) -> String {
        if presets.is_empty() {
            return "&[]".into();
        }
        let indent = "    ".repeat(depth);
        let lines = presets
            .iter()
            .map(|p| format!("{indent}    {},\n", preset(p)));
        format!("&[\n{}{indent}]", lines.collect::<String>())
    }
}

pub(super) fn preset(preset: &Preset) -> String {
    let kind = match preset.scalar {
        Ty::Bool => "Bool",
        Ty::Integer => "Integer",
        Ty::Number => "Number",
        _ => "Text",
    };
    format!(
        "rt::Preset {{ key: {:?}, env: {}, kind: rt::Scalar::{kind}, value: {}, secret: {} }}",
        preset.key,
        strings(preset.environment),
        constant(preset.value.as_ref()),
        preset.secret
    )
}

/// Returns a type's name where the parameters `M`, `S` and `K` are in scope.
pub(super) fn unshadowed(name: &str) -> String {
    match name {
        "M" | "S" | "K" => format!("self::{name}"),
        _ => name.into(),
    }
}

/// Returns what the schema says about an input apart from its description.
fn notes(field: &Field) -> String {
    let property = field.property;
    let replaces = property.replace_on_changes || property.will_replace_on_changes;
    let notes = [
        (field.setter == Setter::Required).then(|| "Required.".into()),
        (property.constant.as_ref()).map(|c| format!("It must be {}.", docs::code(&literal(c)))),
        default_note(property),
        property.secret.then(|| "It is sent as a secret.".into()),
        replaces.then(|| "Changing it replaces the resource.".into()),
    ];
    notes
        .into_iter()
        .flatten()
        .collect::<Vec<String>>()
        .join(" ")
}

pub(super) fn default_note(property: &Property) -> Option<String> {
    let variables = property.environment.iter().map(|name| format!("${name}"));
    // A secret's default is in the code, but need not be in published docs as well.
    let default = property.default.as_ref().filter(|_| !property.secret);
    let sources: Vec<String> = (variables.chain(default.map(literal)))
        .map(|s| docs::code(&s))
        .collect();
    (!sources.is_empty()).then(|| format!("Defaults to {}.", sources.join(", or else ")))
}
