//! Rust examples for an SDK's docs, converted from the YAML and PCL ones in its schema.
//!
//! An example is shown only if all of it converts and it agrees with the schemas. Many in real
//! schemas do not: they are fragments, or use a package that the SDK does not refer to.

#[cfg(test)]
mod tests;
mod values;
mod yaml;

use std::collections::BTreeMap;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag, TagEnd};
use pulumi_pcl::{Packages, Program, Source, Strictness};
use pulumi_schema::Package;
use pulumi_sdkgen::{Example, Reference};

/// The longest example that is converted, in bytes.
const MAX_BYTES: usize = 64 << 10;

/// A block of code in a description.
struct CodeBlock {
    title: String,
    language: String,
    code: String,
}

/// The examples of each resource and function, by token.
pub fn convert(
    package: &Arc<Package>,
    references: &BTreeMap<String, Reference>,
) -> BTreeMap<String, Vec<Example>> {
    let mut packages = Packages::default();
    packages.insert(package.clone());
    (references.values()).for_each(|other| packages.insert(other.package.clone()));

    let resources = package.resources.values().chain(&package.provider);
    let descriptions = (resources.map(|it| (&it.token, &it.description))).chain(
        package
            .functions
            .values()
            .map(|it| (&it.token, &it.description)),
    );
    let (mut places, mut programs) = (Vec::new(), Vec::new());
    for (token, description) in descriptions {
        for written in find(description) {
            let program = bind(&written, &packages);
            if let Some(program) =
                program.filter(|it| it.packages.iter().any(|used| used.name == package.name))
            {
                places.push((token, written.title));
                programs.push(program);
            }
        }
    }

    // An SDK is useful without its examples, so a bug in the converter must not stop it.
    let generated = crate::stack::with_large_stack(|| pulumi_programgen::generate_all(&programs));
    let mut examples: BTreeMap<String, Vec<Example>> = BTreeMap::new();
    for ((token, title), generated) in places.into_iter().zip(generated.unwrap_or_default()) {
        if let Some(code) = generated.ok().and_then(|mut it| it.files.remove("main.rs")) {
            examples
                .entry(token.clone())
                .or_default()
                .push(Example { title, code });
        }
    }
    examples
}

fn bind(written: &CodeBlock, packages: &Packages) -> Option<Program> {
    let pcl = match written.language.as_str() {
        _ if written.code.len() > MAX_BYTES => return None,
        "yaml" => &yaml::to_pcl(&written.code)?,
        _ => &written.code,
    };
    let source = Source::from_files([("main.pp", pcl.as_str())]).ok()?;
    let program = pulumi_pcl::bind(&source, packages, Strictness::Strict).ok()?;
    program.warnings.is_empty().then_some(program)
}

/// A description's blocks of PCL, or else of YAML, each under the last subheading before it.
fn find(description: &str) -> Vec<CodeBlock> {
    let has = |language: &&str| description.contains(&format!("```{language}"));
    let Some(wanted) = ["pcl", "yaml"].into_iter().find(has) else {
        return Vec::new();
    };
    let (mut found, mut title, mut text) = (Vec::new(), String::new(), String::new());
    let mut is_wanted = false;
    for event in Parser::new(description) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(kind)) => {
                text.clear();
                is_wanted =
                    matches!(kind, CodeBlockKind::Fenced(language) if language.trim() == wanted);
            }
            Event::Text(more) | Event::Code(more) => text.push_str(&more),
            Event::End(TagEnd::Heading(level)) if level > HeadingLevel::H2 => {
                title = text.trim().to_owned()
            }
            Event::End(TagEnd::Heading(_)) => title.clear(),
            Event::End(TagEnd::CodeBlock) if is_wanted => found.push(CodeBlock {
                title: title.clone(),
                language: wanted.to_owned(),
                code: std::mem::take(&mut text),
            }),
            _ => {}
        }
    }
    found
}
