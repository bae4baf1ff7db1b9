//! Pulumi has providers with the names of ours. The engine must never fetch one of those.

use anyhow::{Result, ensure};
use fakes::clouds::{Deployment, PACKAGES, VERSION};
use fakes::linode::Linode;
use serde_json::Value;
use testbed::Project;

/// A server that logs requests and has no plugin, in the place of every server of plugins.
pub struct Upstream(Linode);

impl Upstream {
    /// Lets the project's engine download plugins, from this server only.
    pub fn start(project: &mut Project) -> Result<Self> {
        let server = Linode::start()?;
        let everything = format!("^(git|http)={}", server.url());
        project.env("PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES", everything);
        project.env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "false");
        Ok(Self(server))
    }

    /// What the engine has asked for since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        let log = self.0.control().log();
        self.0.control().clear_log();
        log.into_iter().map(|request| request.path).collect()
    }
}

pub fn run(stack: &Deployment, upstream: &Upstream) -> Result<()> {
    a_stack_of_the_first_release_is_upgraded(stack, upstream)?;
    a_missing_provider_is_an_error_that_names_the_command(stack)?;
    assert_eq!(upstream.take_requests(), [""; 0]);
    Ok(())
}

fn a_stack_of_the_first_release_is_upgraded(stack: &Deployment, upstream: &Upstream) -> Result<()> {
    stack.announce("A stack whose providers have the version 0.1.0");
    let project = &stack.project;
    assert_eq!(upstream.take_requests(), [""; 0]);
    downgrade(project)?;
    project.pulumi(&Deployment::words("refresh"))?.fails()?;
    let fetched = upstream.take_requests();
    let is_theirs = |path: &String| path.contains("-v0.1.0-") && !path.contains("-rust");
    ensure!(fetched.iter().any(is_theirs), "{fetched:?}");

    let doctor = project.cargo_pulumi(&["doctor"])?.fails()?;
    ensure!(
        doctor.text().contains("upgrade-providers` first"),
        "{doctor}"
    );

    let before = project.state()?.resources;
    project.cargo_pulumi(&["upgrade-providers"])?.ok()?;
    let after = project.state()?.resources;
    let changed = before.iter().zip(&after).filter(|(old, new)| old != new);
    assert_eq!(changed.count(), PACKAGES.len());
    let again = project.cargo_pulumi(&["upgrade-providers"])?.ok()?;
    ensure!(again.text().contains("needs no upgrade"), "{again}");

    project.pulumi(&["install"])?.ok()?;
    stack.pulumi("refresh --expect-no-changes")?;
    for control in stack.clouds.controls() {
        control.clear_log();
    }
    assert_eq!(stack.pulumi("up")?.changes(), [""; 0]);
    for control in stack.clouds.controls() {
        ensure!(control.log().is_empty(), "{:?}", control.log());
    }
    stack.require_consistency().map(drop)
}

/// Makes the project and its stack name their providers as the first release did.
fn downgrade(project: &Project) -> Result<()> {
    let mut text = project.stored_state()?;
    for provider in project
        .state()?
        .resources
        .iter()
        .filter(|it| is_provider(it))
    {
        let (kind, _) = provider.urn().rsplit_once("::").unwrap_or_default();
        text = text.replace(provider.urn(), &format!("{kind}::default_0_1_0"));
    }
    let mut state: Value = serde_json::from_str(&text.replace(VERSION, "0.1.0"))?;
    let resources = state["deployment"]["resources"].as_array_mut();
    for provider in resources.into_iter().flatten().filter(|it| is_provider(it)) {
        provider["inputs"]["__internal"] = serde_json::json!({});
    }
    project.write("old.json", state.to_string())?;
    let import = ["stack", "import", "--file=old.json"];
    project.pulumi(&import)?.ok()?;

    let packages = PACKAGES.map(|name| format!("  {name}: {name}@0.1.0\n"));
    let settings = "name: three-clouds\nruntime: rust\npackages:\n".to_owned();
    project.write("Pulumi.yaml", settings + &packages.concat())
}

fn is_provider(resource: &Value) -> bool {
    (resource["type"].as_str()).is_some_and(|token| token.starts_with("pulumi:providers:"))
}

fn a_missing_provider_is_an_error_that_names_the_command(stack: &Deployment) -> Result<()> {
    stack.announce("A machine that lacks our providers");
    let project = &stack.project;
    let remove = ["plugin", "rm", "resource", "--all", "--yes"];
    project.pulumi(&remove)?.ok()?;
    let operations = ["preview", "refresh", "destroy"].map(Deployment::words);
    for words in operations.into_iter().chain([vec!["install"]]) {
        let failed = project.pulumi(&words)?.fails()?;
        println!("$ pulumi {}\n{}", words[0], failed.text());
        let hint = "run-cargo-pulumi-install-providers";
        ensure!(failed.text().contains(hint), "{failed}");
    }

    for words in [&["add", &format!("linode@{VERSION}")][..], &["doctor"]] {
        let failed = project.cargo_pulumi(words)?.fails()?;
        ensure!(failed.text().contains("is not installed"), "{failed}");
    }

    let empty = project
        .cargo_pulumi(&["install-providers", "src"])?
        .fails()?;
    ensure!(empty.text().contains("none of our providers"), "{empty}");
    project.write("src/pulumi-resource-linode", "not a program")?;
    let wrong = project
        .cargo_pulumi(&["install-providers", "src"])?
        .fails()?;
    ensure!(wrong.text().contains("does not start"), "{wrong}");

    let binaries = fakes::clouds::binaries("dev")?;
    (project.cargo_pulumi(&["install-providers", &binaries.to_string_lossy()])?).ok()?;
    stack.require_consistency().map(drop)
}
