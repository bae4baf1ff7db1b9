//! The API's rules for values that several resources have, so that a preview finds the mistake.

use std::collections::BTreeMap;

use ipnet::IpNet;
use pulumi_provider::{Check, Field, Object};

use crate::cloud::{Cloud, NO_FOLDER};

pub type Labels = BTreeMap<String, String>;
/// The result of checking one value: nothing, or the reason for refusing it.
pub type Checked = Result<(), String>;

/// Returns the text unless it is empty, which is how the API says that it is not set.
pub fn non_empty(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

pub fn require(holds: bool, otherwise: impl Into<String>) -> Checked {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}

pub fn one_of(value: &str, choices: &[&str]) -> Checked {
    let otherwise = format!("must be one of {}", choices.join(", "));
    require(choices.contains(&value), otherwise)
}

pub fn at_most<const LENGTH: usize>(text: &str) -> Checked {
    let otherwise = format!("must have at most {LENGTH} characters");
    require(text.chars().count() <= LENGTH, otherwise)
}

pub fn description(text: &str) -> Checked {
    at_most::<256>(text)
}

fn is_made_of(text: &str, marks: &str) -> bool {
    (text.chars()).all(|c| matches!(c, 'a'..='z' | '0'..='9') || marks.contains(c))
}

fn starts_with_letter(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
}

fn is_name(text: &str, marks: &str) -> bool {
    let has_good_ends = starts_with_letter(text) && !text.ends_with(['-', '_']);
    text.len() <= 63 && has_good_ends && is_made_of(text, marks)
}

pub fn account_name(text: &str) -> Checked {
    let otherwise = "must be at most 63 lower-case letters, digits and hyphens, begin with a \
                     letter, and not end with a hyphen";
    require(is_name(text, "-"), otherwise)
}

pub fn kubernetes_name(text: &str) -> Checked {
    account_name(text).or_else(|why| require(text.is_empty(), why))
}

pub fn vpc_name(text: &str) -> Checked {
    let otherwise = "must be at most 63 letters, digits, hyphens and underscores, begin with a \
                     letter, and end with a letter or a digit";
    let is_valid = text.is_empty() || is_name(&text.to_ascii_lowercase(), "-_");
    require(is_valid, otherwise)
}

fn labels_with(labels: &Labels, marks: &str) -> Checked {
    require(labels.len() <= 64, "must have at most 64 entries")?;
    let is_valid = |text: &str| text.len() <= 63 && is_made_of(text, marks);
    labels.iter().try_for_each(|(key, value)| {
        let otherwise = format!(
            "cannot have {key:?} = {value:?}: each is at most 63 of a-z, 0-9 and {marks}, and a \
             key begins with a letter"
        );
        require(
            starts_with_letter(key) && is_valid(key) && is_valid(value),
            otherwise,
        )
    })
}

pub fn labels(labels: &Labels) -> Checked {
    labels_with(labels, "-_")
}

/// Those of security groups and node groups.
pub fn wide_labels(labels: &Labels) -> Checked {
    labels_with(labels, r"-_./\@")
}

fn range(text: &str, is_v4: bool, example: &str) -> Checked {
    let range = text.parse::<IpNet>().ok();
    let range = range.filter(|range| range.addr().is_ipv4() == is_v4);
    let range = range.ok_or(format!("must be a range such as {example}, not {text:?}"))?;
    let otherwise = format!("has bits set after its prefix: write {}", range.trunc());
    require(range == range.trunc(), otherwise)
}

pub fn ipv4_range(text: &str) -> Checked {
    range(text, true, "10.1.0.0/16")
}

pub fn ipv6_range(text: &str) -> Checked {
    range(text, false, "fc00::/96")
}

/// Whether both are ranges, and have an address in common.
pub fn overlap(one: &str, other: &str) -> bool {
    match (one.parse::<IpNet>(), other.parse::<IpNet>()) {
        (Ok(one), Ok(other)) => one.contains(&other) || other.contains(&one),
        _ => false,
    }
}

/// Gives a known input its one spelling, if `spell` can read it.
pub fn normalize<T: Object>(
    check: &mut Check<T>,
    field: Field<T, String>,
    spell: impl FnOnce(&str) -> Option<String>,
) {
    if let Some(spelt) = check.get(field.clone()).and_then(|text| spell(&text)) {
        check.set(field, spelt);
    }
}

/// Makes a valid name of an automatic one that is not, as for a resource called `webCluster`.
pub fn fix_auto_name<T: Object>(
    check: &mut Check<T>,
    name: Field<T, String>,
    rule: fn(&str) -> Checked,
) {
    let logical = check.name().to_owned();
    normalize(check, name, |name| {
        let (stem, suffix) = name.rsplit_once('-').filter(|_| rule(name).is_err())?;
        let is_random = suffix.len() == 7 && suffix.bytes().all(|it| it.is_ascii_hexdigit());
        (is_random && logical.starts_with(stem)).then(|| {
            let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let stem = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            let stem = if stem.is_empty() { "r" } else { stem };
            format!("{}-{suffix}", stem.to_ascii_lowercase())
        })
    });
}

/// A new resource needs a folder. The provider's is not written into the inputs, so that a change
/// to that setting replaces nothing.
pub fn require_folder<T: Object>(
    cloud: &Cloud,
    check: &mut Check<T>,
    name: Field<T, String>,
    folder: Field<T, String>,
) {
    if cloud.folder.is_none() && check.old(name).is_none() && !check.is_set(folder.clone()) {
        check.fail(folder, NO_FOLDER);
    }
}

/// Refuses an object that has both of two fields, or neither.
pub fn exactly_one<T: Object, O, A, B>(
    check: &mut Check<T>,
    object: Field<T, O>,
    (one, other): (Field<O, A>, Field<O, B>),
) {
    let names = format!("`{one:?}` or `{other:?}`");
    let (one, other) = (object.clone().then(one), object.clone().then(other));
    // An unknown may turn out to be nothing. Only what is surely there can clash.
    let has_one = check.is_set(one.clone()) && !check.is_unknown(one.clone());
    if has_one && check.is_set(other.clone()) && !check.is_unknown(other.clone()) {
        check.fail(object, format!("must have {names}, not both"));
    } else if check.is_set(object.clone()) && !check.is_set(one) && !check.is_set(other) {
        check.fail(object, format!("must have {names}"));
    }
}
