//! Writes what only the crate's root has: its docs, the plugin, the configuration and the markers.

use std::collections::BTreeSet;

use super::file::{File, Shared, comment, put};
use super::properties::{Detail, default_note, preset};
use crate::plan::{Field, Preset};
use crate::sdk::MARK;
use crate::{ABI, Sdk, docs};

/// Returns the start of lib.rs.
pub(super) fn header(shared: &Shared, sdk: &Sdk) -> String {
    let package = shared.plan.crates.own.package;
    let title = match &*package.display_name {
        "" => &package.name,
        name => name,
    };
    let add = format!("cargo pulumi add {}", package.name);
    let large = |unit: &str, first: &str| {
        format!(
            "Only what is on is compiled, and the docs of the rest are one line. `{add}` turns on what \
             your code names, and `{add} {first}` a whole {unit}."
        )
    };
    let features = match (sdk.features.first(), sdk.all_by_default) {
        (None, _) => String::new(),
        _ if let Some(group) = sdk.groups.first() => format!(
            "The first word of an item's name is its group, and each group has a Cargo feature. {}",
            large("group", group)
        ),
        (Some(_), true) => "Each module has a Cargo feature, and all are on by default.".into(),
        (Some(first), false) => format!(
            "Each module has a Cargo feature, as has each resource of a large one, and `full` is \
             all of them. {}",
            large("module", first)
        ),
    };
    let facts = [
        ("Publisher", &package.publisher),
        ("Homepage", &package.homepage),
        ("Source", &package.repository),
        ("Licence", &package.license),
    ];
    let facts: String = (facts.iter().filter(|(_, text)| !text.is_empty()))
        .map(|(label, text)| format!("- {}\n", docs::plain(&format!("{label}: {text}"))))
        .collect();

    let mut out = format!("// {MARK}\n\n");
    let paragraphs = [
        docs::plain(&format!("The Rust SDK of the Pulumi package {title}.")),
        features,
        facts,
        docs::markdown(&package.attribution),
        docs::markdown(&package.description),
    ];
    comment(&mut out, "//!", &paragraphs.each_ref().map(String::as_str));
    out + &preamble()
}

/// Returns the start of the lib.rs of a part.
pub(super) fn part_header(sdk: &Sdk) -> String {
    let owner = &sdk.library_name;
    format!(
        "// {MARK}\n\n//! A part of `{owner}`, which exports its items.\n{}",
        preamble()
    )
}

fn preamble() -> String {
    format!(
        "\n// The names and the prose are the schema's, and features leave some of it unused.\n\
         #![allow(clippy::all, deprecated, nonstandard_style, rustdoc::all, unused_imports)]\n\n\
         const _: () = ::pulumi::sdk::require_abi({ABI});\n\n"
    )
}

/// Returns the static that names the plugin, with `visibility` before it.
pub(super) fn plugin(sdk: &Sdk, visibility: &str) -> String {
    let metadata = &sdk.metadata;
    let (mut plugin, mut version) = (&metadata.plugin, metadata.version.as_deref());
    // The engine knows the base of an extension by its package, even if that is parameterized.
    if let (Some(_), Some(base)) = (&metadata.extension, &metadata.parameterization) {
        (plugin, version) = (&base.name, Some(&*base.version));
    }
    let parameter = metadata
        .extension
        .as_ref()
        .or(metadata.parameterization.as_ref());
    let parameterization = parameter.map_or("None".into(), |parameter| {
        format!(
            "Some(::pulumi::sdk::Parameterization {{
        name: {:?},
        version: {:?},
        value: b\"{}\",
        extension: {},
    }})",
            parameter.name,
            parameter.version,
            parameter.value.escape_ascii(),
            metadata.extension.is_some()
        )
    });
    format!(
        "#[allow(dead_code)]
{visibility}static __PACKAGE: ::pulumi::sdk::Package = ::pulumi::sdk::Package {{
    plugin: {plugin:?},
    version: {:?},
    download_url: {:?},
    parameterization: ::core::option::Option::{parameterization},
}};
",
        version.unwrap_or_default(),
        metadata.download_url.as_deref().unwrap_or_default(),
    )
}

/// Returns the module `required`.
pub(super) fn markers(shared: &Shared) -> String {
    let markers = BTreeSet::from_iter(&shared.required)
        .into_iter()
        .map(|name| format!("pub enum {name} {{}}\n"));
    format!("// {MARK}\n\n{}", markers.collect::<String>())
}

impl<'a> File<'_, 'a> {
    /// Writes the module `config`.
    pub(super) fn config(&mut self, fields: &[Field<'a>], presets: &[Preset]) {
        let package = &self.shared.plan.crates.own.package.name;
        for (field, variable) in fields.iter().zip(presets) {
            let mut ty = self.ty(&field.ty);
            let mut read = "config";
            if field.property.secret {
                (ty, read) = (
                    format!("{}<{ty}>", self.runtime("Output")).into(),
                    "secret_config",
                );
            }
            let [context, result, option, error] =
                ["Context", "Result", "Option", "ConfigError"].map(|name| self.runtime(name));
            let key = docs::code(&format!("{package}:{}", field.property.name));
            let default = default_note(field.property).unwrap_or_default();
            let notes = format!("It is read from {key}. {default}");
            self.attributes(0, field, Detail::Full, notes.trim_end());
            put!(self, "#[inline]\n#[track_caller]");
            put!(
                self,
                "pub fn {}(ctx: &{context}) -> {result}<{option}<{ty}>, {error}> {{",
                field.name
            );
            put!(
                self,
                "    rt::{read}(ctx, {package:?}, &{})\n}}",
                preset(variable)
            );
        }
    }
}
