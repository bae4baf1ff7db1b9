//! Our schema beside that of `google-native` 0.32.0. Each difference must be of a stated class.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::discovery::{Document, Shape, VERSIONS};

struct Comparison<'a> {
    ours: &'a Json,
    theirs: &'a Json,
    document: &'a Document,
    visited: BTreeSet<String>,
    classes: &'a mut BTreeMap<&'static str, Vec<String>>,
}

const SAME: &str = "the same";
const UNEXPLAINED: &str = "unexplained";

fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

fn lists(list: &Json, name: &str) -> bool {
    list.as_array()
        .is_some_and(|list| list.iter().any(|it| it == name))
}

impl Comparison<'_> {
    fn note(&mut self, class: &'static str, place: String) {
        self.classes.entry(class).or_default().push(place);
    }

    /// Compares the properties of two objects, which Google describes with `shape`.
    fn object(
        &mut self,
        place: &str,
        ours: &Json,
        theirs: &Json,
        keys: [&str; 2],
        shape: Option<&Shape>,
    ) {
        let [properties, required] = keys;
        for (name, their) in entries(&theirs[properties]) {
            let place = format!("{place}.{name}");
            let source = shape.and_then(|shape| shape.property(name));
            let Some(our) = ours[properties].get(name) else {
                let class = match source {
                    None if shape.is_some() => "Google has removed the property",
                    Some((api, shape)) if !shape.is_input(api) => {
                        "Google has made the input output-only"
                    }
                    _ => UNEXPLAINED,
                };
                self.note(class, place);
                continue;
            };
            match (lists(&ours[required], name), lists(&theirs[required], name)) {
                (true, false)
                    if source.is_some_and(|(_, it)| it.description.starts_with("Required.")) =>
                {
                    self.note("Google has made the input required", place.clone());
                }
                (false, true) if source.is_some() => {
                    self.note("Google has made the input optional", place.clone())
                }
                (ours, theirs) if ours != theirs => {
                    self.note(UNEXPLAINED, format!("{place} required"))
                }
                _ => {}
            }
            self.value(&place, our, their, source.map(|(_, shape)| shape));
        }
    }

    fn value(&mut self, place: &str, ours: &Json, theirs: &Json, shape: Option<&Shape>) {
        for (key, inner) in [
            ("items", shape.and_then(|it| it.items.as_deref())),
            (
                "additionalProperties",
                shape.and_then(|it| it.additional_properties.as_deref()),
            ),
        ] {
            if let Some((ours, theirs)) = ours.get(key).zip(theirs.get(key)) {
                if inner.is_some_and(|it| it.reference.is_some()) && theirs["type"] == "string" {
                    return self.note(
                        "upstream's release types a map of objects as strings",
                        place.into(),
                    );
                }
                return self.value(place, ours, theirs, inner);
            }
        }
        let token = |spec: &Json| {
            Some(
                spec["$ref"]
                    .as_str()?
                    .strip_prefix("#/types/")?
                    .replace("%2F", "/"),
            )
        };
        let class = match (token(ours), token(theirs)) {
            (Some(our), Some(their)) => {
                if self.visited.insert(format!("{our} {their}")) {
                    self.named(&our, &their, shape);
                }
                match shape.and_then(|it| it.reference.as_ref()) {
                    _ if our == their => SAME,
                    _ if our.eq_ignore_ascii_case(&their) => {
                        "the corpus guesses the case of the token"
                    }
                    Some(schema) if !their.contains(&format!(":{schema}")) => {
                        "Google has renamed the schema"
                    }
                    _ => UNEXPLAINED,
                }
            }
            (None, None) if ours["type"] == theirs["type"] => SAME,
            (Some(_), None) if shape.is_some_and(|it| !it.choices.is_empty()) => {
                "Google has made the string an enum"
            }
            _ if shape.is_some_and(|it| theirs["type"] != it.kind.as_str()) => {
                "Google has changed the type"
            }
            _ => UNEXPLAINED,
        };
        self.note(class, place.into());
    }

    fn named(&mut self, our: &str, their: &str, shape: Option<&Shape>) {
        let (ours, theirs) = (&self.ours["types"][our], &self.theirs["types"][their]);
        let shape = shape.map(|shape| self.document.resolve(shape));
        self.object(our, ours, theirs, ["properties", "required"], shape);
        for member in theirs["enum"].as_array().into_iter().flatten() {
            let mut members = ours["enum"].as_array().into_iter().flatten();
            let letters = |it: &Json| {
                it["name"]
                    .as_str()
                    .map(|it| it.replace('_', "").to_lowercase())
            };
            let class = match members.find(|it| it["value"] == member["value"]) {
                Some(found) if letters(found) == letters(member) => SAME,
                None if shape
                    .is_some_and(|it| it.choices.iter().all(|it| member["value"] != *it)) =>
                {
                    "Google has removed the enum's member"
                }
                _ => UNEXPLAINED,
            };
            self.note(class, format!("{our} {}", member["value"]));
        }
    }
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_schema_differs_from_upstreams_only_in_stated_ways() -> Result<()> {
    let ours = Cloud::new().await?.harness.schema().await?;
    let file = testbed::checkout::corpus_schema("google-native.rebuilt").unwrap();
    let theirs: Json = serde_json::from_slice(&std::fs::read(file)?)?;
    let mut classes = BTreeMap::new();
    for version in VERSIONS {
        let text = std::fs::read_to_string(FOLDER.join(format!("compute.{version}.json")))?;
        let document = Document::parse(&text)?;
        let mut comparison = Comparison {
            ours: &ours,
            theirs: &theirs,
            document: &document,
            visited: BTreeSet::new(),
            classes: &mut classes,
        };
        let module = document.token("");
        for (token, their) in
            entries(&theirs["resources"]).filter(|(it, _)| it.starts_with(&module))
        {
            let Some(kind) = document
                .kinds()
                .find(|it| document.token(&it.name()) == *token)
            else {
                let name = token[module.len()..].to_lowercase();
                let stem = name.trim_end_matches('y');
                let class = match document
                    .resources
                    .keys()
                    .any(|it| it.to_lowercase().starts_with(stem))
                {
                    _ if name.contains("iam") => "IAM policies are not implemented",
                    false => "Google has removed the resource",
                    true => UNEXPLAINED,
                };
                comparison.note(class, token.clone());
                continue;
            };
            comparison.note("a resource with the same token", token.clone());
            let (our, shape) = (&ours["resources"][token], Some(kind.shape));
            comparison.object(
                token,
                our,
                their,
                ["inputProperties", "requiredInputs"],
                shape,
            );
            comparison.object(token, our, their, ["properties", "required"], shape);
            let get = document.token(&crate::functions::get_name(&kind));
            let (our, their) = (&ours["functions"][&get], &theirs["functions"][&get]);
            assert!(our.is_object() && their.is_object(), "{get}");
            for (part, shape) in [("inputs", None), ("outputs", shape)] {
                comparison.object(
                    &get,
                    &our[part],
                    &their[part],
                    ["properties", "required"],
                    shape,
                );
            }
        }
    }
    for (name, _) in entries(&theirs["provider"]["inputProperties"]) {
        assert!(ours["config"]["variables"][name].is_object(), "{name}");
    }
    for (class, places) in &classes {
        println!(
            "{:6} {class}, such as {:?}",
            places.len(),
            &places[..places.len().min(3)]
        );
    }
    assert_eq!(classes.get(UNEXPLAINED), None);
    assert!(classes[SAME].len() > 10_000);
    Ok(())
}
