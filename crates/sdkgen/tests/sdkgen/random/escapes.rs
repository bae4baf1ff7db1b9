//! A schema's text stays text. One schema is filled with hostile text and with tame text, and
//! the two SDKs may differ only inside their identifiers, strings and docs.

use std::collections::BTreeSet;

use fastrand::Rng;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use pulumi_schema::Package;
use pulumi_sdkgen::Sdk;
use serde_json::{Value, json};

use super::{package, paths, words};
use crate::generate;

/// Fills the places of a schema, and notes what the engine must be told unchanged.
struct Filler<F> {
    text: F,
    places: u32,
    exact: Vec<String>,
}

impl<F: FnMut() -> String> Filler<F> {
    fn prose(&mut self) -> String {
        (self.text)()
    }

    /// Its first words keep its order among its siblings, and its file, whatever follows.
    fn label(&mut self) -> String {
        self.places += 1;
        format!("N{:03}X", self.places) + &self.prose()
    }

    fn exact(&mut self, text: String) -> String {
        self.exact.push(text.clone());
        text
    }

    fn name(&mut self) -> String {
        let label = self.label();
        self.exact(label)
    }

    /// A `/` would nest the module deeper, which `paths` covers.
    fn token(&mut self) -> String {
        let module = self.label().replace([':', '/'], "");
        format!("p:{module}:{}", self.label().replace(':', ""))
    }

    fn described(&mut self, mut item: Value) -> Value {
        item["description"] = self.prose().into();
        item["deprecationMessage"] = self.prose().into();
        item
    }

    fn object(&mut self, ty: &Value) -> Value {
        let optional = json!({
            "type": "string",
            "default": self.name(),
            "defaultInfo": {"environment": [self.name()]},
        });
        let constant = json!({"type": "string", "const": self.name(), "secret": true});
        let names = [self.name(), self.name(), self.name()];
        let mut object = json!({"required": names[1..]});
        for (name, property) in names.iter().zip([optional, constant, ty.clone()]) {
            object["properties"][name] = self.described(property);
        }
        self.described(object)
    }

    /// The defaults and constants of what is only read are in no SDK.
    fn output(&mut self, ty: &Value) -> Value {
        let mut property = self.described(ty.clone());
        (property["secret"], property["replaceOnChanges"]) = (true.into(), true.into());
        json!({"properties": {self.name(): property}, "description": self.prose()})
    }

    fn function(&mut self, ty: &Value) -> Value {
        let name = self.name();
        let function = json!({
            "inputs": {"properties": {&name: self.described(ty.clone())}, "required": [name]},
            "multiArgumentInputs": [name],
            "outputs": self.output(ty),
        });
        self.described(function)
    }

    fn schema(&mut self) -> Value {
        let [object, enumeration] = [self.token(), self.token()];
        let [resource, method, function] = [(); 3].map(|()| {
            let token = self.token();
            self.exact(token)
        });
        let to = |kind, token: &str| format!("#/{kind}/{}", token.replace('%', "%25"));
        let members = [
            to("types", &object),
            to("types", &enumeration),
            to("resources", &resource),
        ];
        let union = json!({
            "oneOf": members.each_ref().map(|member| json!({"$ref": member})),
            "discriminator": {"propertyName": self.name(), "mapping": {self.name(): members[0]}},
        });
        let text = json!({"type": "string"});
        let values = [
            json!({"value": self.name(), "name": self.label()}),
            json!({"value": self.name()}),
        ];
        let values = values.map(|value| self.described(value));
        let inputs = self.object(&union);
        let definition = json!({
            "inputProperties": inputs["properties"],
            "requiredInputs": inputs["required"],
            "properties": self.output(&text)["properties"],
            "stateInputs": self.output(&text),
            "aliases": [{"type": self.name()}],
            "methods": {self.label(): method},
        });
        let mut call = self.function(&text);
        call["inputs"]["properties"]["__self__"] = json!({"$ref": members[2]});

        let mut schema = json!({
            "name": "p",
            "version": "1.0.0",
            "keywords": [self.prose()],
            "pluginDownloadURL": self.name(),
            "config": {"variables": self.object(&text)["properties"]},
            "provider": self.described(json!({})),
            "types": {
                object: self.object(&text),
                enumeration: self.described(json!({"type": "string", "enum": values})),
            },
            "resources": {resource: self.described(definition)},
            "functions": {method: call, function: self.function(&text)},
        });
        let prose = "displayName description homepage license attribution repository publisher \
                     namespace logoUrl";
        for key in prose.split(' ') {
            schema[key] = self.prose().into();
        }
        schema
    }
}

fn fill(text: impl FnMut() -> String) -> (Value, Vec<String>) {
    let mut filler = Filler {
        text,
        places: 0,
        exact: Vec::new(),
    };
    (filler.schema(), filler.exact)
}

/// The Rust of an SDK, taken apart.
#[derive(Default)]
struct Code {
    /// For each file, its tokens with identifiers and literals blanked, and no docs.
    shapes: Vec<String>,
    strings: BTreeSet<String>,
    docs: Vec<String>,
}

impl Code {
    fn of(sdk: &Sdk) -> Code {
        let mut code = Code::default();
        for (path, text) in sdk.files.iter().filter(|(path, _)| path.ends_with(".rs")) {
            // rustc refuses these in comments and strings alike.
            let refused = |c| matches!(c, '\r' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            assert!(!text.contains(refused), "{path}: {text:?}");
            syn::parse_file(text).unwrap_or_else(|error| panic!("{path}: {error}\n{text}"));
            let shape = code.shape(text.parse().unwrap());
            code.shapes.push(shape);
        }
        code.shapes.sort();
        code
    }

    fn shape(&mut self, tokens: TokenStream) -> String {
        let (mut shape, mut doc) = (String::new(), String::new());
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) if "#!".contains(mark.as_char()) => {
                    shape.push(mark.as_char());
                    continue;
                }
                TokenTree::Group(group) if shape.ends_with('#') || shape.ends_with("#!") => {
                    let attribute: syn::Meta = syn::parse2(group.stream()).unwrap();
                    // An unusual name gets an alias, and its folder a path.
                    if ["doc", "path"]
                        .iter()
                        .any(|it| attribute.path().is_ident(it))
                    {
                        shape.truncate(shape.rfind('#').unwrap());
                        doc.extend(doc_line(&attribute));
                        continue;
                    }
                }
                _ => {}
            }
            self.docs.push(std::mem::take(&mut doc));
            match token {
                TokenTree::Group(group) => {
                    let open = match group.delimiter() {
                        Delimiter::Brace => '{',
                        Delimiter::Bracket => '[',
                        _ => '(',
                    };
                    shape += &format!("{open}{})", self.shape(group.stream()));
                }
                TokenTree::Ident(word) => {
                    assert!(word.to_string().is_ascii(), "{word}");
                    shape.push('w');
                }
                TokenTree::Punct(mark) => shape.push(mark.as_char()),
                TokenTree::Literal(literal) => {
                    if let syn::Lit::Str(string) = syn::Lit::new(literal) {
                        self.strings.insert(string.value());
                    }
                    shape.push('"');
                }
            }
        }
        shape
    }
}

fn doc_line(attribute: &syn::Meta) -> Option<String> {
    let value = &attribute.require_name_value().ok()?.value;
    match value {
        syn::Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Str(line),
            ..
        }) if attribute.path().is_ident("doc") => {
            Some(format!("{}\n", line.value().get(1..).unwrap_or_default()))
        }
        _ => None,
    }
}

/// Whether rustdoc would neither run it, nor pass it to a browser as it is.
fn is_inert(event: &Event) -> bool {
    match event {
        Event::Html(_) | Event::InlineHtml(_) => false,
        Event::Start(Tag::CodeBlock(kind)) => *kind == CodeBlockKind::Fenced("text".into()),
        Event::Start(Tag::Link { dest_url, .. }) => {
            dest_url.starts_with("https://") || dest_url.starts_with("struct@")
        }
        _ => true,
    }
}

/// The manifest without its download URL and its features, which come after it.
fn manifest(sdk: &Sdk) -> (Value, Value, Value) {
    let mut manifest: Value = toml_edit::de::from_str(&sdk.files["Cargo.toml"]).unwrap();
    let url = manifest["package"]["metadata"]["pulumi"]["download-url"].take();
    let features = manifest["features"].take();
    (manifest, url, features)
}

#[test]
fn no_text_escapes_a_doc_comment_a_string_or_the_manifest() {
    let tame = generate(&package(&fill(|| "tame".into()).0));
    let (tame_code, (tame_manifest, ..)) = (Code::of(&tame), manifest(&tame));
    for seed in testbed::seeds(60).unwrap() {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let (schema, exact) = fill(|| words::text(rng));
        let sdk = generate(&package(&schema));
        paths::assert_portable(&sdk);

        let code = Code::of(&sdk);
        assert_eq!(code.shapes, tame_code.shapes);
        for text in exact {
            assert!(code.strings.contains(&text), "no string is {text:?}");
        }
        for doc in code.docs.iter().filter(|doc| !doc.is_empty()) {
            for event in Parser::new_ext(doc, pulldown_cmark::Options::ENABLE_TABLES) {
                assert!(is_inert(&event), "{event:?} in {doc:?}");
            }
        }

        let (rest, url, features) = manifest(&sdk);
        assert_eq!(
            (&rest, &url),
            (&tame_manifest, &schema["pluginDownloadURL"])
        );
        let mut expected = json!({"default": ["full"], "full": sdk.features});
        for feature in &sdk.features {
            assert!(
                feature
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b == b'_')
            );
            expected[feature] = json!([]);
        }
        assert_eq!(features, expected);
    }
}

/// These become names of crates and folders, or Cargo's own fields, so they cannot be escaped.
#[test]
fn a_hostile_package_name_or_version_is_refused() {
    let valid = json!({
        "name": "p",
        "version": "1.0.0",
        "dependencies": [{"name": "d", "version": "1.0.0"}],
        "parameterization": {"baseProvider": {"name": "b", "version": "1.0.0"}, "parameter": ""},
    });
    package(&valid);
    for seed in testbed::seeds(100).unwrap() {
        let hostile = words::text(&mut Rng::with_seed(seed));
        if (hostile.chars()).all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
            continue;
        }
        for owner in ["", "/dependencies/0", "/parameterization/baseProvider"] {
            for (key, start) in [("name", "p"), ("version", "1.0.0-a")] {
                let mut schema = valid.clone();
                schema.pointer_mut(owner).unwrap()[key] = format!("{start}{hostile}z").into();
                let parsed = Package::parse(schema.to_string().as_bytes());
                assert!(parsed.is_err(), "{schema}");
            }
        }
    }
}
