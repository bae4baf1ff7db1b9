//! A scratch Cargo workspace of SDKs and one program. All of them share a target directory, so
//! the runtime is compiled once, and they are kept, so a second run compiles only what changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use pulumi_schema::Package;
use pulumi_sdkgen::{Options, Reference, Sdk, Source};
use testbed::{CommandExt, Run, checkout};

use crate::tests_dir;

/// An SDK allows these, for the sake of schemas that nobody has seen. The tests do not.
const RUSTDOC_LINTS: [&str; 7] = [
    "bare_urls",
    "broken_intra_doc_links",
    "invalid_codeblock_attributes",
    "invalid_html_tags",
    "invalid_rust_codeblocks",
    "private_intra_doc_links",
    "redundant_explicit_links",
];

pub struct Workspace {
    name: &'static str,
    pub dir: PathBuf,
    pub sdks: BTreeMap<String, (Arc<Package>, Sdk)>,
    has_program: bool,
}

fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("sdkgen")
}

fn runtime() -> PathBuf {
    checkout::root().join("lib/pulumi")
}

impl Workspace {
    pub fn new(name: &'static str) -> Workspace {
        let dir = scratch().join(name);
        fs::create_dir_all(&dir).unwrap();
        checkout::pin_versions(&dir).unwrap();
        Workspace {
            name,
            dir,
            sdks: BTreeMap::new(),
            has_program: false,
        }
    }

    /// Adds a package's SDK, which may refer to those added before it.
    pub fn add(&mut self, package: Package) -> &Sdk {
        let mut options = Options::new(Source::Path(runtime()));
        for (name, (package, _)) in &self.sdks {
            let (package, source) = (package.clone(), Source::Path(format!("../{name}").into()));
            options
                .references
                .insert(name.clone(), Reference { package, source });
        }
        let wanted = package.references();
        options
            .references
            .retain(|name, _| wanted.contains_key(&**name));
        let sdk = pulumi_sdkgen::generate(&package, &options).unwrap();
        sdk.write(&self.dir.join(&package.name)).unwrap();
        let entry = self.sdks.entry(package.name.clone());
        &entry.or_insert((Arc::new(package), sdk)).1
    }

    /// Adds a crate that uses every SDK. Its tests are `tests/programs/NAME` and the probes.
    pub fn add_program(&mut self) {
        let programs = tests_dir().join("programs");
        let mut manifest = format!(
            "[package]\nname = \"program-{}\"\nedition = \"2024\"\n[dependencies]\n\
             serde_json = \"1\"\npulumi-rs = {{ path = {:?} }}\npulumi-rs-value = {{ path = {:?} }}\n",
            self.name,
            runtime(),
            runtime().with_file_name("value"),
        );
        let mut source = format!(
            "#![cfg(test)]\n#![recursion_limit = \"256\"]\n#[path = {:?}]\nmod wire;\n#[path = {:?}]\nmod written;\n",
            programs.join("wire.rs"),
            programs.join(self.name).join("mod.rs"),
        );
        for (name, (package, sdk)) in &self.sdks {
            manifest += &format!("{} = {{ path = \"../{name}\" }}\n", sdk.crate_name);
            source += &crate::probe::program(package);
        }
        self.write("program/Cargo.toml", &manifest);
        self.write("program/src/lib.rs", &source);
        self.has_program = true;
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.dir.join(name);
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            testbed::files::write(&path, text).unwrap();
        }
    }

    /// Returns Cargo's target directory.
    pub fn target(&self) -> PathBuf {
        scratch().join("target")
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let program = self.has_program.then_some("program");
        let members: Vec<&str> = self
            .sdks
            .keys()
            .map(String::as_str)
            .chain(program)
            .collect();
        let profile = "[profile.dev]\ndebug = false\nincremental = false\n";
        let manifest = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n{profile}");
        self.write("Cargo.toml", &manifest);
        let lints = RUSTDOC_LINTS.map(|lint| format!("--force-warn rustdoc::{lint}"));
        let mut cargo = checkout::cargo();
        cargo
            .current_dir(&self.dir)
            .env("CARGO_TARGET_DIR", self.target())
            .env("CARGO_TERM_COLOR", "never")
            .env("RUSTDOCFLAGS", lints.join(" "))
            .args(["--offline", "--quiet"])
            .args(arguments);
        cargo
    }

    /// Runs Cargo, which must succeed with no warning.
    #[track_caller]
    pub fn cleanly(&self, arguments: &[&str]) -> Run {
        clean(&mut self.cargo(arguments))
    }

    /// Runs the program's tests. Those that are marked `#[ignore]` need an environment.
    pub fn test_program(&self, ignored: Option<&str>, environment: &[(&str, &str)]) {
        let mut cargo = self.cargo(&[
            "test",
            "--lib",
            "-p",
            &format!("program-{}", self.name),
            "--",
        ]);
        cargo.args(ignored.into_iter().flat_map(|name| ["--ignored", name]));
        let run = clean(cargo.envs(environment.iter().copied()));
        assert!(!run.stdout.contains(" 0 passed"), "{run}");
    }

    /// What the compiler says of `tests/programs/mistakes/NAME.rs`.
    pub fn compile_mistake(&self, name: &str) -> Run {
        let source = tests_dir().join(format!("programs/mistakes/{name}.rs"));
        self.write(
            &format!("program/examples/{name}.rs"),
            &fs::read_to_string(source).unwrap(),
        );
        let package = format!("program-{}", self.name);
        self.cargo(&["check", "-p", &package, "--example", name])
            .capture()
            .unwrap()
    }

    /// Checks that the docs build with no warning, and that nothing in them is a doctest.
    pub fn check_docs(&self) {
        let packages = self
            .sdks
            .values()
            .flat_map(|(_, sdk)| ["-p", &sdk.crate_name]);
        let packages: Vec<&str> = packages.collect();
        self.cleanly(&[&["doc", "--no-deps"], &packages[..]].concat());
        let doctests = self.cleanly(&[&["test", "--doc"], &packages[..]].concat());
        let empty = doctests
            .stdout
            .matches("0 passed; 0 failed; 0 ignored")
            .count();
        assert_eq!(empty, self.sdks.len(), "{doctests}");
    }

    /// Checks an SDK with exactly these features.
    #[track_caller]
    pub fn check_features(&self, package: &str, features: &str) {
        let name = &self.sdks[package].1.crate_name;
        self.cleanly(&[
            "check",
            "-p",
            name,
            "--no-default-features",
            "--features",
            features,
        ]);
    }
}

#[track_caller]
fn clean(cargo: &mut Command) -> Run {
    let run = cargo.capture().unwrap();
    assert!(
        run.status.success() && !run.stderr.contains("warning"),
        "{run}"
    );
    run
}
