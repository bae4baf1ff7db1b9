//! These are fuzz targets for the parsers that we wrote, and for the decoding of the wire.
//!
//! Each is a plain function, which `cargo xtask fuzz` drives with libFuzzer and this crate's test
//! with seeded mutations. A target panics if the product does, or if the result breaks a rule that
//! holds for every input. It must never touch a file, or any socket but its own on loopback.

mod grammar;
mod pcl;
mod runtime;
mod schema;
mod settings;
mod values;

// The host's converter of examples, without the host's gRPC stack.
#[path = "../../../crates/host/src/examples"]
mod examples {
    mod values;
    pub mod yaml;
}

/// A `Target` is one thing to fuzz.
pub struct Target {
    /// Its name for `cargo xtask fuzz`.
    pub name: &'static str,
    /// Tries one input, and says whether the product accepted it.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that the product accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Pieces of the input's syntax.
    pub words: &'static [&'static str],
}

/// Every target.
pub const TARGETS: &[Target] = &[
    Target {
        name: "pcl-text",
        run: pcl::text,
        seeds: || texts(pcl::SEEDS),
        words: pcl::WORDS,
    },
    Target {
        name: "pcl-typed",
        run: pcl::well_formed,
        seeds: || vec![vec![0, 1, 7, 0, 2, 0, 2], vec![5, 1, 0, 1, 2, 0, 4]],
        words: &["\x01"],
    },
    Target {
        name: "schema",
        run: schema::package,
        seeds: || texts(schema::SEEDS),
        words: schema::WORDS,
    },
    Target {
        name: "docs",
        run: schema::description,
        seeds: || texts(schema::DESCRIPTIONS),
        words: schema::MARKUP,
    },
    Target {
        name: "example",
        run: settings::example,
        seeds: || texts(settings::EXAMPLES),
        words: settings::WORDS,
    },
    Target {
        name: "yaml",
        run: settings::yaml,
        seeds: || texts(settings::SEEDS),
        words: settings::WORDS,
    },
    Target {
        name: "config",
        run: runtime::config,
        seeds: || texts(runtime::CONFIGS),
        words: values::WORDS,
    },
    Target {
        name: "path",
        run: values::path,
        seeds: || texts(&["a.b[0][*].c", r#"["x.\"y"].*"#]),
        words: values::WORDS,
    },
    Target {
        name: "urn",
        run: values::urn,
        seeds: || texts(&[values::URN]),
        words: values::WORDS,
    },
    Target {
        name: "duration",
        run: values::duration,
        seeds: || texts(&["1h30m", "+0.5µs"]),
        words: values::WORDS,
    },
    Target {
        name: "redact",
        run: values::redaction,
        seeds: || texts(&["é\"key\0an é\"key, \"é\\\"key\""]),
        words: values::WORDS,
    },
    Target {
        name: "value",
        run: values::wire,
        seeds: || vec![values::properties()],
        words: values::SIGNATURES,
    },
    Target {
        name: "reply",
        run: runtime::reply,
        seeds: runtime::replies,
        words: values::SIGNATURES,
    },
    Target {
        name: "callback",
        run: runtime::callback,
        seeds: runtime::callbacks,
        words: values::SIGNATURES,
    },
    Target {
        name: "frames",
        run: runtime::frames,
        seeds: runtime::conversations,
        words: &["\0\0\0\0", "\x01\0\0\0"],
    },
];

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().into()).collect()
}

fn assert_rust(code: &str) {
    if let Err(error) = syn::parse_file(code) {
        panic!("the generated code is not Rust: {error}\n{code}");
    }
}
