//! Lists the facts of a crate's public API. They are what `public_api` finds, less what no program
//! can rely on, and with what makes an addition a break.

use std::collections::{BTreeSet, VecDeque};

use anyhow::{Context, Result};
use serde_json::Value;
use testbed::files;

use crate::paths;
use crate::rustdoc::Rustdoc;

/// The auto traits whose loss would break programs.
const AUTO_TRAITS: [&str; 2] = ["Send", "Sync"];

/// Returns the facts of the crate `name`, without the items of its root that are named in
/// `left_out`.
pub fn facts(rustdoc: &Rustdoc, name: &str, left_out: &[&str]) -> Result<Vec<String>> {
    let mut krate = rustdoc.read(name)?;
    hide(&mut krate, left_out);
    let (modules, named) = name_once(&mut krate, name);
    drop_impls_for_unnamed(&mut krate, &named);
    let pruned = rustdoc.file(&format!("{name}-pruned"));
    files::write(&pruned, krate.to_string())?;
    let api = public_api::Builder::from_rustdoc_json(pruned)
        .omit_blanket_impls(true)
        .build()
        .context("the crate public-api cannot read this toolchain's rustdoc JSON: update it")?;

    let mut facts = Vec::new();
    for listed in api.items() {
        let own = item(&krate, &listed.id().0.into());
        let parent = listed.parent_id().map(|id| item(&krate, &id.0.into()));
        if !is_promised(&krate, own, parent.unwrap_or(&Value::Null)) {
            continue;
        }
        let line = paths::shorten(&listed.to_string(), &modules);
        let line = without_private_fields(&line).to_owned();
        if own["inner"]["trait"]["is_dyn_compatible"] == true {
            facts.push(format!("dyn-compatible: {line}"));
        }
        facts.push(match closed_set(&krate, own) {
            Some(names) if names.is_empty() => format!("{line} {{}}"),
            Some(names) => format!("{line} {{ {} }}", Vec::from_iter(names).join(", ")),
            None => line,
        });
    }
    Ok(facts)
}

pub fn item<'a>(krate: &'a Value, id: &Value) -> &'a Value {
    &krate["index"][id.to_string()]
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn retain(krate: &mut Value, keep: impl Fn(&Value) -> bool) {
    if let Some(index) = krate["index"].as_object_mut() {
        index.retain(|_, item| keep(item));
    }
}

/// Removes hidden items, and the items of the root that are `left_out`.
fn hide(krate: &mut Value, left_out: &[&str]) {
    let top = list(&item(krate, &krate["root"])["inner"]["module"]["items"]).to_vec();
    retain(krate, |item| {
        let is_named = |out: &&str| item["name"] == *out || item["inner"]["use"]["name"] == *out;
        let is_hidden = |attribute: &Value| attribute["other"] == "#[doc(hidden)]";
        let is_left_out = top.contains(&item["id"]) && left_out.iter().any(is_named);
        !is_left_out && !list(&item["attrs"]).iter().any(is_hidden)
    });
}

/// Drops the impls that a trait lists for types that only our own code can name.
fn drop_impls_for_unnamed(krate: &mut Value, named: &BTreeSet<String>) {
    let paths = krate["paths"].clone();
    retain(krate, |item| {
        let id = item["inner"]["impl"]["for"]["resolved_path"]["id"].to_string();
        let is_foreign = paths[&id]["crate_id"].as_u64().is_some_and(|it| it != 0);
        id == "null" || is_foreign || named.contains(&id)
    });
}

/// Leaves each item's members under only one of its paths. Returns the public modules, and the
/// ids of all that they hold.
fn name_once(krate: &mut Value, name: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut modules, mut shown, mut uses) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let mut queue = VecDeque::from([(name.to_owned(), item(krate, &krate["root"]))]);
    while let Some((path, module)) = queue.pop_front() {
        for id in list(&module["inner"]["module"]["items"]) {
            let child = item(krate, id);
            shown.insert(id.to_string());
            match (
                child["name"].as_str(),
                child["inner"]["use"]["name"].as_str(),
            ) {
                (_, Some(name)) => uses.push((path.clone(), name.to_owned(), id.to_string())),
                (Some(name), _) if child["inner"]["module"].is_object() => {
                    queue.push_back((format!("{path}::{name}"), child));
                }
                _ => {}
            }
        }
        modules.insert(path);
    }
    uses.sort();
    for (_, name, id) in uses {
        let import = &mut krate["index"][id]["inner"]["use"];
        if name == "_" {
            let source = import["source"].as_str().unwrap_or_default();
            let source = source.rsplit("::").next().unwrap_or_default();
            import["name"] = format!("{source} as _").into();
        }
        if name == "_" || !shown.insert(import["id"].to_string()) {
            import["id"] = Value::Null;
        }
    }
    (modules, shown)
}

/// Drops the fields from `pub struct Id(_, _)`, since private ones may change.
fn without_private_fields(line: &str) -> &str {
    let stripped = line
        .strip_suffix("_)")
        .map(|rest| rest.trim_end_matches("_, "));
    (stripped.and_then(|rest| rest.strip_suffix('('))).unwrap_or(line)
}

fn is_promised(krate: &Value, own: &Value, parent: &Value) -> bool {
    // The trait says what its methods are, and which of its types are hidden.
    if let Some(id) = parent["inner"]["impl"]["trait"].get("id") {
        let home = krate["paths"][id.to_string()]["path"][0].as_str();
        let mut members = list(&item(krate, id)["inner"]["trait"]["items"]).iter();
        let is_shown = home.is_some_and(|home| !home.starts_with("pulumi"))
            || members.any(|id| item(krate, id)["name"] == own["name"]);
        return is_shown && own["inner"]["assoc_type"].is_object();
    }
    let block = &own["inner"]["impl"];
    let path = block["trait"]["path"].as_str();
    match path.and_then(|path| path.rsplit("::").next()) {
        _ if block.is_null() => true,
        _ if block["is_negative"] == true => false,
        Some(name) if block["is_synthetic"] == true => AUTO_TRAITS.contains(&name),
        Some(name) => name != "StructuralPartialEq",
        // It says nothing that its methods do not, unless it has bounds.
        None => !list(&block["generics"]["params"]).is_empty(),
    }
}

/// Returns the members that a program may have had to list in full, so that one more would break
/// it: an exhaustive type's variants or fields, and what a trait requires.
fn closed_set<'a>(krate: &'a Value, own: &'a Value) -> Option<BTreeSet<&'a str>> {
    if list(&own["attrs"]).iter().any(|it| it == "non_exhaustive") {
        return None;
    }
    let inner = &own["inner"];
    let [fields, variant] = [
        &inner["struct"]["kind"]["plain"],
        &inner["variant"]["kind"]["struct"],
    ];
    let ids = [
        (&fields["has_stripped_fields"], &fields["fields"]),
        (&variant["has_stripped_fields"], &variant["fields"]),
        (
            &inner["enum"]["has_stripped_variants"],
            &inner["enum"]["variants"],
        ),
    ];
    let open = ids
        .into_iter()
        .find(|(is_partial, _)| **is_partial == false);
    let ids = open.map(|(_, ids)| ids).or(inner["trait"].get("items"))?;
    let has_default = |member: &&Value| {
        let inner = &member["inner"];
        inner["function"]["has_body"] == true
            || !inner["assoc_type"]["type"].is_null()
            || !inner["assoc_const"]["value"].is_null()
    };
    let members = list(ids).iter().map(|id| item(krate, id));
    let members = members.filter(|member| !has_default(member));
    Some(members.filter_map(|it| it["name"].as_str()).collect())
}
