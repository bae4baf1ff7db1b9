//! The examples that an SDK's docs show are Rust, and compile.

use std::path::Path;

use testbed::{Project, Result, checkout, files};

/// Every example in the docs of the SDK in a folder.
fn shown(sdk: &Path) -> Result<Vec<String>> {
    let mut examples = Vec::new();
    for file in files::list(sdk, &[])? {
        let text = files::read(&sdk.join(file))?;
        let docs = text
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix("///"));
        let mut lines = docs.map(|line| line.strip_prefix(' ').unwrap_or(line));
        while let Some(fence) = lines.find_map(|line| line.strip_suffix("rust,ignore")) {
            let code = lines.by_ref().take_while(|line| *line != fence);
            examples.push(code.map(|line| format!("{line}\n")).collect());
        }
    }
    Ok(examples)
}

/// Checks the examples as the modules of one program, so that the compiler starts only once.
fn compile(project: &Project, examples: &[String]) -> Result<()> {
    let mut main = String::from("#![allow(dead_code)]\nfn main() {}\n");
    for (number, code) in examples.iter().enumerate() {
        project.write(&format!("src/example_{number}.rs"), code)?;
        main += &format!("mod example_{number};\n");
    }
    project.write("src/main.rs", main)?;
    project
        .cargo(&["add", "--offline", "--path", "sdks/pulumi-rs/builtins"])?
        .ok()?;
    let checked = project.cargo(&["check"])?.ok()?;
    assert!(!checked.stderr.contains("warning"), "{checked}");
    Ok(())
}

#[test]
fn yaml_and_pcl_examples_are_shown_in_rust_that_compiles() -> Result<()> {
    let project = Project::new("shown")?;
    project.add_package(&super::depot_schema(), &[])?;
    let examples = shown(&project.dir().join("sdks/depot"))?;
    assert_eq!(examples.len(), 2, "{examples:#?}");
    assert!(examples.iter().all(|code| code.contains("get_price()")));
    compile(&project, &examples)
}

#[test]
#[ignore = "needs ../shared"]
fn every_example_shown_for_the_corpus_compiles() -> Result<()> {
    let project = Project::new("shown")?;
    let mut examples = Vec::new();
    for name in [
        "cloudflare",
        "command",
        "digitalocean",
        "docker",
        "github",
        "kubernetes",
        "linode",
        "random",
        "tls",
    ] {
        project.add_package(&checkout::corpus_schema(name)?, &["full"])?;
        let found = shown(&project.dir().join("sdks").join(name))?;
        println!("{name}: {} examples", found.len());
        assert!(!found.is_empty(), "{name} shows no example");
        examples.extend(found);
    }
    compile(&project, &examples)
}
