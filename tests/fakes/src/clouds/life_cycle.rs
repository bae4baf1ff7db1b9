//! The life of the example's stack. Each stage starts from what the last left, and checks both
//! what the engine did and what the clouds then hold.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{State, Steps};

use crate::clouds::Deployment;
use crate::clouds::deployment::managed;

/// Google's group of servers.
pub const MANAGER: &str = "RegionInstanceGroupManager:web";
/// Google's template for sole-tenant hosts.
pub const NODES: &str = "NodeTemplate:licensed";
/// Google's reserved capacity.
pub const RESERVATION: &str = "Reservation:web";
/// Yandex's cluster with one master.
pub const ZONAL: &str = "KubernetesCluster:zonal";
/// Yandex's cluster with three.
pub const REGIONAL: &str = "KubernetesCluster:regional";
/// Linode's instance.
pub const INSTANCE: &str = "Instance:my-inst";
/// Linode's placement group.
pub const GROUP: &str = "PlacementGroup:my-pg";
/// The instance's place in the group.
pub const ASSIGNMENT: &str = "PlacementGroupAssignment:my-assignment";

/// The resources that the example is about. The others are what these need.
pub const MAIN: [&str; 6] = [MANAGER, NODES, RESERVATION, ZONAL, REGIONAL, ASSIGNMENT];

/// Every stage, from empty clouds to empty clouds.
pub fn run(stack: &Deployment) -> Result<()> {
    let state = create(stack)?;
    let state = update(stack, &state)?;
    let state = replace(stack, &state)?;
    let state = repair_drift(stack, &state)?;
    import(stack, &state)?;
    destroy(stack)
}

fn create(stack: &Deployment) -> Result<State> {
    stack.announce("Deploy to three clouds, each of them a stand-in on loopback");
    let plan = stack.pulumi("preview")?;
    ensure!(
        stack.clouds.resources()?.is_empty(),
        "a preview made things"
    );
    let up = stack.pulumi("up")?;
    require_changes(&up, plan.changes())?;
    for name in MAIN {
        ensure!(up.ops(name) == ["create"], "{name}: {}", up.run);
    }

    let stored = stack.project.stored_state()? + &up.run.text();
    for setting in stack.clouds.settings().iter().filter(|s| s.secret) {
        ensure!(!stored.contains(&setting.value), "{} leaks", setting.key);
    }

    stack.announce("A second time, nothing changes");
    require_changes(&stack.pulumi("up")?, Vec::new())?;
    stack.require_consistency()
}

fn update(stack: &Deployment, before: &State) -> Result<State> {
    stack.announce("Update in place");
    let up = stack.pulumi("up -c size=6 -c version=1.33 -c compliantOnly=true")?;
    require_changes(
        &up,
        each("update", &[MANAGER, RESERVATION, ZONAL, ASSIGNMENT]),
    )?;

    let after = stack.require_consistency()?;
    let ids = |state| {
        managed(state)
            .map(|r| r.id())
            .collect::<std::collections::BTreeSet<_>>()
    };
    ensure!(ids(before) == ids(&after), "an update changed an id");
    require_size(stack, &after, 6)?;
    let version = &after.resource(ZONAL)?["outputs"]["master"]["version"];
    ensure!(version == "1.33", "the master is at {version}");
    Ok(after)
}

fn replace(stack: &Deployment, before: &State) -> Result<State> {
    stack.announce("Change what cannot change in place");
    let config = "-c region=europe-west4 -c channel=REGULAR -c placement=flexible";
    let up = stack.pulumi(&format!("up {config}"))?;
    let replaced = [MANAGER, NODES, RESERVATION, ZONAL, GROUP, ASSIGNMENT];
    let ops = ["create-replacement", "replace", "delete-replaced"];
    require_changes(&up, ops.map(|op| each(op, &replaced)).concat())?;
    ensure!(up.ops(MANAGER) == ops, "{}", up.run);
    ensure!(up.ops(ASSIGNMENT)[0] == "delete-replaced", "{}", up.run);

    let after = stack.require_consistency()?;
    for name in replaced {
        let (old, new) = (before.resource(name)?.id(), after.resource(name)?.id());
        ensure!(old != new, "{name} is still {old}");
    }
    Ok(after)
}

fn repair_drift(stack: &Deployment, before: &State) -> Result<State> {
    stack.announce(
        "Behind Pulumi's back, someone changes a thing in each cloud and deletes another",
    );
    let (clouds, id) = (&stack.clouds, |name| before.resource(name).map(|r| r.id()));
    ensure!(
        clouds
            .google
            .change(id(MANAGER)?, json!({ "targetSize": 40 }))
    );
    ensure!(clouds.yandex.set_description(id(REGIONAL)?, "Mine now"));
    let group = format!("placement/groups/{}", id(GROUP)?);
    (clouds.linode).out_of_band("PUT", &group, json!({ "label": "mine-now" }))?;
    let (changed, deleted) = ([MANAGER, REGIONAL, GROUP], [NODES, ZONAL, ASSIGNMENT]);
    for name in deleted {
        stack.delete_out_of_band(before.resource(name)?)?;
    }

    let found = [each("update", &changed), each("delete", &deleted)];
    require_changes(&stack.pulumi("refresh")?, found.concat())?;
    let repaired = [each("update", &changed), each("create", &deleted)];
    require_changes(&stack.pulumi("up")?, repaired.concat())?;

    let after = stack.require_convergence()?;
    require_size(stack, &after, 6)?;
    let label = &clouds.linode.out_of_band("GET", &group, Value::Null)?["label"];
    ensure!(label == "my-pg", "the group is still {label}");
    let [old, new] = [before, &after].map(|state| state.resource(REGIONAL));
    ensure!(old?["outputs"]["description"] == new?["outputs"]["description"]);
    Ok(after)
}

fn import(stack: &Deployment, before: &State) -> Result<()> {
    stack.announce("Forget the main resources, and import them again: the program has no changes");
    let (mut forget, mut resources) = (vec!["state", "delete", "--yes"], Vec::new());
    for label in MAIN {
        let (resource, name) = (before.resource(label)?, label.split(':').nth(1));
        forget.push(resource.urn());
        resources.push(json!({ "type": resource["type"], "name": name, "id": resource.id() }));
    }
    stack.project.pulumi(&forget)?.ok()?;
    let file = json!({ "resources": resources }).to_string();
    stack.project.write("import.json", file)?;

    let import = stack.pulumi("import --file=import.json --protect=false --generate-code=false")?;
    require_changes(&import, each("import", &MAIN))?;
    require_changes(&stack.pulumi("up")?, Vec::new())?;
    stack.require_consistency().map(drop)
}

/// Destroys the stack, and requires that the clouds are then empty.
pub fn destroy(stack: &Deployment) -> Result<()> {
    stack.announce("Destroy it all");
    stack.pulumi("destroy")?;
    let left = stack.clouds.resources()?;
    ensure!(left.is_empty(), "the clouds still hold {left:#?}");
    stack.clouds.check_traffic()?;
    stack.announce("The three clouds are empty again");
    Ok(())
}

/// Requires that Google has this many servers, and as many reserved.
fn require_size(stack: &Deployment, state: &State, size: u32) -> Result<()> {
    let in_cloud = |name| {
        let found = stack.clouds.google.get(state.resource(name)?.id());
        found.with_context(|| format!("Google lacks {name}"))
    };
    let (manager, reservation) = (in_cloud(MANAGER)?, in_cloud(RESERVATION)?);
    ensure!(manager["targetSize"] == size, "{manager:#}");
    let count = &reservation["specificReservation"]["count"];
    ensure!(count.as_str() == Some(&size.to_string()), "{reservation:#}");
    Ok(())
}

fn each(op: &str, names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("{op} {name}")).collect()
}

fn require_changes(steps: &Steps, mut wanted: Vec<String>) -> Result<()> {
    wanted.sort();
    let (changes, run) = (steps.changes(), &steps.run);
    ensure!(
        changes == wanted,
        "wanted {wanted:#?}, but the changes were {changes:#?}: {run}"
    );
    Ok(())
}
