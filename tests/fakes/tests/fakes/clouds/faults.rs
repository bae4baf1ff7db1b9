//! Whatever goes wrong, nothing is created twice, nothing is lost from the stack, and the next
//! `up` converges. Each fault strikes all three clouds in one update.

use anyhow::{Result, ensure};
use fakes::clouds::life_cycle::{INSTANCE, MANAGER, NODES, ZONAL};
use fakes::clouds::{Deployment, PACKAGES};
use fakes::kit::Fault;
use testbed::State;

/// For each cloud, the requests that create the example's main resources.
const CREATES: [&[&str]; 3] = [
    &[
        "POST */nodeTemplates",
        "POST */reservations",
        "POST */instanceGroupManagers",
    ],
    &["POST *.ClusterService/Create"],
    &[
        "POST */linode/instances",
        "POST */placement/groups",
        "POST */assign",
    ],
];

/// In each cloud, a resource whose create is an operation, and the first of its `CREATES`.
const TARGETS: [&str; 3] = [NODES, ZONAL, INSTANCE];

pub fn run(stack: &Deployment) -> Result<()> {
    let state = passing_faults_do_not_fail_a_create(stack)?;
    let state = a_stale_fingerprint_is_fetched_again(stack, &state)?;
    let state = failed_operations_are_tried_again(stack, &state)?;
    let state = a_timeout_keeps_what_exists(stack, &state)?;
    #[cfg(unix)]
    ctrl_c_keeps_what_exists(stack, &state)?;
    Ok(())
}

fn passing_faults_do_not_fail_a_create(stack: &Deployment) -> Result<State> {
    stack.announce("429, 500 and a dropped reply to each create");
    for (control, requests) in stack.clouds.controls().into_iter().zip(CREATES) {
        for request in requests {
            for fault in [Fault::Status(429), Fault::Status(500), Fault::DropReply] {
                control.inject(request, 1, fault);
            }
        }
    }
    stack.pulumi("up")?;
    stack.require_consistency()
}

fn a_stale_fingerprint_is_fetched_again(stack: &Deployment, before: &State) -> Result<State> {
    stack.announce("412 to an update");
    let (google, patch) = (&stack.clouds.google, "PATCH */instanceGroupManagers/*");
    google.control().inject(patch, 2, Fault::Status(412));
    assert_eq!(
        stack.pulumi("up -c canary=25")?.changes(),
        [format!("update {MANAGER}")]
    );
    let manager = google
        .get(before.resource(MANAGER)?.id())
        .unwrap_or_default();
    assert_eq!(manager["versions"][1]["targetSize"]["percent"], 25);
    stack.require_consistency()
}

fn failed_operations_are_tried_again(stack: &Deployment, before: &State) -> Result<State> {
    stack.announce("Operations that fail");
    inject_fault(stack, before, Fault::FailOperation)?;
    let text = fail(stack, "up --refresh --continue-on-error")?;
    let state = stack.require_consistency()?;
    for name in [NODES, INSTANCE] {
        ensure!(
            state.resource(name).is_err(),
            "{name} is in the stack: {text}"
        );
    }
    ensure!(state.resource(ZONAL)?["initErrors"].is_array(), "{text}");
    stack.pulumi("up")?;
    stack.require_convergence()
}

fn a_timeout_keeps_what_exists(stack: &Deployment, before: &State) -> Result<State> {
    stack.announce("Operations that outlast their timeout");
    inject_fault(stack, before, Fault::HangOperation)?;
    fail(stack, "up --refresh --continue-on-error -c createSeconds=5")?;
    resume(stack, "up -c createSeconds=1200")
}

#[cfg(unix)]
fn ctrl_c_keeps_what_exists(stack: &Deployment, before: &State) -> Result<()> {
    use testbed::CommandExt;

    stack.announce("Ctrl-C while operations are under way");
    inject_fault(stack, before, Fault::HangOperation)?;
    let mut up = stack
        .project
        .pulumi_command(&Deployment::words("up --refresh"));
    let log = stack.project.scratch().join("interrupted.log");
    let file = std::fs::File::create(&log)?;
    let mut engine = up.stdout(file.try_clone()?).stderr(file).spawn()?;
    let mut each = stack.clouds.controls().into_iter().zip(CREATES);
    let seen = each.try_for_each(|(control, requests)| control.wait_for(requests[0], 1));

    let mut kill = std::process::Command::new("kill");
    kill.args(["-INT", &engine.id().to_string()]).capture()?;
    let status = engine.wait()?;
    println!("{}", testbed::files::read(&log)?);
    seen?;
    ensure!(!status.success());
    resume(stack, "up").map(drop)
}

/// Deletes the targets, and has the requests that create them anew meet `fault`.
fn inject_fault(stack: &Deployment, state: &State, fault: Fault) -> Result<()> {
    for (at, control) in stack.clouds.controls().into_iter().enumerate() {
        stack.delete_out_of_band(state.resource(TARGETS[at])?)?;
        control.clear_log();
        control.inject(CREATES[at][0], 1, fault);
    }
    Ok(())
}

fn fail(stack: &Deployment, line: &str) -> Result<String> {
    let text = stack
        .project
        .pulumi(&Deployment::words(line))?
        .fails()?
        .text();
    println!("$ pulumi {line}\n{text}");
    Ok(text)
}

/// Requires that the stack has kept the unfinished targets, and that `up` finishes those same ones.
fn resume(stack: &Deployment, up: &str) -> Result<State> {
    let stopped = stack.project.state()?;
    for control in stack.clouds.controls() {
        control.release();
    }
    stack.pulumi(up)?;
    let resumed = stack.require_convergence()?;
    for (at, control) in stack.clouds.controls().into_iter().enumerate() {
        let (name, cloud) = (TARGETS[at], PACKAGES[at]);
        assert!(stopped.resource(name)?["initErrors"].is_array(), "{name}");
        assert_eq!(stopped.resource(name)?.id(), resumed.resource(name)?.id());
        assert_eq!(control.requests(CREATES[at][0]).len(), 1, "{cloud}");
    }
    Ok(resumed)
}
