//! Measures Terraform's AWS provider, whose schema has 76,456 types in its root module.

use std::path::Path;

use anyhow::Result;
use testbed::{Project, checkout, files};

use super::measure::{Cost, usage};
use super::report::{Case, Language, Report};
use super::words;

const MODULES: &str = "ec2 iam s3 dynamodb sqs lambda";
const GROUPS: &str = "vpc subnet iam s3 dynamodb sqs lambda";

/// Builds one program on Pulumi's own AWS schema and on the bridged one, and then adds a web ACL.
pub fn run(project: impl Fn(&str) -> Result<Project>, report: &mut Report) -> Result<()> {
    let mut add = |case, cost| report.add(case, Language::Rust, cost);
    let start = |name: &str, schema: &Path| -> Result<(Project, Cost)> {
        let mut project = project(name)?;
        project.env("RUSTC_WRAPPER", "").scaffold()?;
        let mut command = words("pulumi package add");
        command.push(schema.into());
        let usage = usage(&project, &command)?;
        let seconds = usage.cpu.seconds - usage.own;
        let bytes = size(&project.dir().join("sdks/aws"))?;
        Ok((project, Cost { seconds, bytes }))
    };

    let (own, _) = start("own", &checkout::corpus_schema("aws.rebuilt")?)?;
    turn_on(&own, MODULES)?;
    add(Case::OwnAws, build(&own, &["aws"])?);

    let (bridged, added) = start("bridged", &checkout::bridged_schema("aws")?)?;
    add(Case::AddBridged, added);
    turn_on(&bridged, GROUPS)?;
    add(Case::Bridged, build(&bridged, &["bridged-aws"])?);
    add(Case::OneMoreGroup, turn_on(&bridged, "wafv2")?);
    add(
        Case::WebAcl,
        build(&bridged, &["bridged-aws", "bridged-waf"])?,
    );
    Ok(())
}

fn turn_on(project: &Project, features: &str) -> Result<Cost> {
    let command = words(&format!("cargo pulumi add aws {features}"));
    Ok(usage(project, &command)?.cpu)
}

/// Builds programs of `bench/rust` from cold, as the binaries of a project.
fn build(project: &Project, programs: &[&str]) -> Result<Cost> {
    for (program, file) in programs.iter().zip(["src/main.rs", "src/bin/second.rs"]) {
        let program = checkout::root().join(format!("bench/rust/{program}.rs"));
        files::copy(&program, &project.dir().join(file))?;
    }
    project.cargo(&["clean"])?.ok()?;
    Ok(usage(project, &words("cargo build"))?.cpu)
}

/// Returns the bytes of all the files in a folder.
fn size(dir: &Path) -> Result<u64> {
    let length = |file| Ok(dir.join(file).metadata()?.len());
    files::list(dir, &[])?.into_iter().map(length).sum()
}
