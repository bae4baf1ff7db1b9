//! An SDK's files lie inside its folder, on every system.

use std::collections::BTreeSet;

use fastrand::Rng;
use pulumi_sdkgen::{Error, Options, Sdk, Source};
use serde_json::json;

use super::{package, words};

/// Windows takes these for devices, whatever follows a dot.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap().to_lowercase();
    let numbered = |prefix| (0..10).any(|number| stem == format!("{prefix}{number}"));
    ["con", "prn", "aux", "nul"].contains(&&*stem) || numbered("com") || numbered("lpt")
}

/// It leaves no room for a separator, a drive, `..`, or what a file system would normalize.
fn is_plain(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && (word.bytes()).all(|b| b.is_ascii_alphanumeric() || b == b'_')
    };
    name.len() <= 255 && name.split('.').all(is_word) && !is_device(name)
}

pub fn assert_portable(sdk: &Sdk) {
    let mut entries = BTreeSet::new();
    for path in sdk.files.keys() {
        assert!(path.split('/').all(is_plain), "{path:?}");
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
        entries.extend(folders.chain([(&**path, false)]));
    }
    let mut folded = BTreeSet::new();
    for (path, _) in entries {
        let is_new = folded.insert(path.to_lowercase());
        assert!(is_new, "{path} is there twice, if case is ignored");
    }

    // Nor does the code name a file outside, or one file for two modules.
    let mut named = BTreeSet::new();
    for (path, text) in &sdk.files {
        let attributes = text.lines().filter_map(|it| it.strip_prefix("#[path = \""));
        for attribute in attributes {
            let (folder, _) = path.rsplit_once('/').unwrap();
            let file = format!("{folder}/{}", attribute.split_once("\"]").unwrap().0);
            assert!(sdk.files.contains_key(&file), "{path} names {file:?}");
            assert!(named.insert(file), "{path} has twice {attribute}");
        }
    }
}

#[test]
fn no_token_leads_a_file_out_of_the_folder_or_onto_another() {
    let options = Options::new(Source::Version("1".into()));
    for seed in testbed::seeds(200).unwrap() {
        let rng = &mut Rng::with_seed(seed);
        let mut stems = words::stems(rng);
        stems.extend([words::text(rng), words::text(rng)]);
        stems.push(words::pick(rng, &["CON", "aux.txt", "com¹", "../..", "/etc"]).into());
        let mut name = || String::from_iter(words::name(rng, &stems).chars().take(100));
        let mut schema = json!({"name": "p"});
        let union = json!({"oneOf": [{"type": "string"}, {"type": "integer"}]});
        for section in ["types", "resources", "functions"].repeat(5) {
            let [module, item] = [name(), name()].map(|part| part.replace(':', "/"));
            if !item.eq_ignore_ascii_case("provider") {
                schema[section][format!("p:{module}:{item}")] =
                    json!({"properties": {name(): union}});
            }
            if seed % 2 == 0 {
                schema["language"]["go"]["moduleToPackage"][module] = name().into();
            }
        }
        match pulumi_sdkgen::generate(&package(&schema), &options) {
            Ok(sdk) => assert_portable(&sdk),
            Err(error) => assert!(matches!(error, Error::Limit(_)), "seed {seed}: {error}"),
        }
    }
}
