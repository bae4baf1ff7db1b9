//! A run is whole or it fails, and it never hangs.

use std::collections::BTreeSet;

use testbed::{Project, Result, seeds};

const WAYS: [&str; 7] = [
    "apply", "recover", "shared", "deferred", "spawn", "thread", "task",
];
const URN: &str = "urn:pulumi:sandbox::random::shop:index:Shelf";

/// The resources that the steps of the plan have registered.
fn stepped(project: &Project) -> Result<BTreeSet<String>> {
    let resources = project.state()?.resources;
    let labels = resources.iter().map(testbed::Resource::label);
    Ok(labels.filter(|it| it.starts_with("Shelf:r")).collect())
}

#[test]
fn a_random_program_never_loses_a_resource_that_it_still_declares() -> Result<()> {
    let program = include_str!("../../../fixtures/runtime/random.rs");
    let mut project = super::shop("random", program)?;
    let tokio = "[dependencies]\ntokio = { version = \"1\", features = [\"time\"] }";
    project.edit("Cargo.toml", "[dependencies]", tokio)?;
    let mut failures = 0;
    for seed in seeds(4)? {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut step = |_| format!("{}:{}", WAYS[random.usize(..WAYS.len())], random.u8(..3));
        let plan = (0..4).map(&mut step).collect::<Vec<_>>().join(" ");
        project.env("PLAN", &plan).env("FAULT", "");
        project.env("ROUND", format!("{seed}")).up()?;
        let declared = stepped(&project)?;
        assert_eq!(declared.len(), 4, "seed {seed}: {plan}");

        for round in 0..3 {
            let round = format!("{seed}-{round}");
            let (fault, flags) = match random.u8(..6) {
                0 => ("cloud".into(), "--continue-on-error".into()),
                1 => (String::new(), format!("--exclude {URN}::new{round}")),
                2 => (
                    String::new(),
                    format!("--target {URN}::r{}", random.u8(..4)),
                ),
                3 => ("slow".into(), String::new()),
                4 => (format!("r{}", random.u8(..4)), "--continue-on-error".into()),
                _ => (format!("r{}", random.u8(..4)), String::new()),
            };
            project.env("FAULT", &fault).env("ROUND", round);
            let args = format!("up --yes --skip-preview {flags}");
            let run = project.pulumi(&args.split_whitespace().collect::<Vec<_>>())?;
            failures += usize::from(!run.status.success());
            assert_eq!(
                stepped(&project)?,
                declared,
                "seed {seed}: {plan}, {fault}: {run}"
            );
        }
    }
    assert!(failures > 0, "no fault took effect");
    Ok(())
}

#[test]
fn a_cycle_through_a_callback_is_an_error_that_names_it() -> Result<()> {
    let program = include_str!("../../../fixtures/runtime/cycles.rs");
    let mut project = super::shop("cycles", program)?;
    for (case, held) in [
        ("resource", "shop:index:Shelf \"network\""),
        ("remote", "shop:index:Aisle \"aisle\""),
        ("invoke", "shop:index:getPrice"),
    ] {
        let run = project
            .env("CASE", case)
            .pulumi(&["up", "--yes", "--skip-preview"])?;
        let said = run.fails()?.text();
        let named = said.contains("this callback is in a cycle") && said.contains(held);
        assert!(named, "{case}: {said}");
    }
    project.env("CASE", "none").up()?;
    let state = project.state()?;
    let needs = state.resource("server")?.property_dependencies("label");
    assert_eq!(needs, ["Shelf:spared"]);
    Ok(())
}
