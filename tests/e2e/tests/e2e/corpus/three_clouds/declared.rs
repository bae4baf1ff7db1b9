//! What the engine holds after the first update.

use serde_json::{Value, json};
use testbed::{Project, Result, State};

use super::{ASSIGNMENT, MANAGER, NODES, REGIONAL, RESERVATION, ZONAL};

pub fn state_holds_what_the_program_says(project: &Project) -> Result<()> {
    let (state, outputs) = (project.state()?, project.outputs()?);
    google(&state, &outputs)?;
    yandex(&state, &outputs)?;
    linode(&state)
}

fn google(state: &State, outputs: &Value) -> Result<()> {
    let link = |name| state.resource(name).map(|r| &r["outputs"]["selfLink"]);
    let manager = state.resource(MANAGER)?;
    let token = "google-native:compute/alpha:RegionInstanceGroupManager";
    assert_eq!(manager["type"], token);
    assert_eq!(
        manager["inputs"],
        json!({
            "region": "us-central1",
            "baseInstanceName": "web",
            "targetSize": 3,
            "namedPorts": [{ "name": "http", "port": 8080 }],
            "versions": [
                { "name": "stable", "instanceTemplate": link("stable")? },
                { "name": "canary", "instanceTemplate": link("canary")?, "targetSize": { "percent": 10 } },
            ],
            "autoHealingPolicies": [{ "healthCheck": link("HealthCheck:web")?, "initialDelaySec": 120 }],
            "updatePolicy": { "type": "PROACTIVE", "maxSurge": { "fixed": 3 } },
        })
    );
    assert_eq!(
        manager.property_dependencies("versions"),
        ["InstanceTemplate:canary", "InstanceTemplate:stable"]
    );
    assert_eq!(manager.property_dependencies("region"), [""; 0]);
    assert_eq!(manager["replaceOnChanges"], json!(["project", "region"]));
    assert_eq!(manager["customTimeouts"], json!({ "create": 1200 }));
    assert!(
        manager
            .dependencies()
            .iter()
            .any(|name| name == RESERVATION)
    );
    assert!(outputs["webIsStable"].is_boolean(), "{outputs}");
    assert_eq!(
        outputs["webIsStable"],
        manager["outputs"]["status"]["isStable"]
    );

    assert_eq!(
        state.resource(NODES)?["inputs"],
        json!({
            "region": "us-central1",
            "nodeType": "n2-node-80-640",
            "nodeAffinityLabels": { "team": "platform" },
            "cpuOvercommitType": "ENABLED",
            "serverBinding": { "type": "RESTART_NODE_ON_MINIMAL_SERVERS" },
        })
    );
    assert_eq!(
        state.resource(RESERVATION)?["inputs"],
        json!({
            "zone": "us-central1-a",
            "specificReservationRequired": false,
            "specificReservation": { "count": "3", "instanceProperties": { "machineType": "n2-standard-2" } },
        })
    );
    Ok(())
}

fn yandex(state: &State, outputs: &Value) -> Result<()> {
    let id = |name: &str| state.resource(name).map(|resource| resource.id());
    let location = |zone| id(zone).map(|id| json!({ "zone": zone, "subnetId": id }));
    let zonal = state.resource(ZONAL)?;
    assert_eq!(
        zonal["inputs"],
        json!({
            "description": "One master, for staging",
            "networkId": id("VpcNetwork:main")?,
            "serviceAccountId": id("IamServiceAccount:cluster")?,
            "nodeServiceAccountId": id("IamServiceAccount:nodes")?,
            "labels": { "team": "platform" },
            "releaseChannel": "RAPID",
            "networkPolicyProvider": "CALICO",
            "kmsProvider": { "keyId": id("KmsSymmetricKey:secrets")? },
            "master": {
                "version": "1.32",
                "publicIp": true,
                "securityGroupIds": [id("VpcSecurityGroup:masters")?],
                "zonal": location("ru-central1-a")?,
                "maintenancePolicy": {
                    "autoUpgrade": true,
                    "maintenanceWindows": [{ "startTime": "15:00", "duration": "3h" }],
                },
            },
        })
    );
    assert_eq!(
        zonal.property_dependencies("master"),
        ["VpcSecurityGroup:masters", "VpcSubnet:ru-central1-a"]
    );

    let regional = state.resource(REGIONAL)?;
    let zones = ["ru-central1-a", "ru-central1-b", "ru-central1-d"];
    let locations: Vec<_> = zones.into_iter().map(location).collect::<Result<_>>()?;
    assert_eq!(regional["inputs"]["releaseChannel"], "STABLE");
    assert_eq!(
        regional["inputs"]["master"],
        json!({
            "version": "1.31",
            "publicIp": true,
            "regional": { "region": "ru-central1", "locations": locations },
            "maintenancePolicy": {
                "autoUpgrade": true,
                "maintenanceWindows": [
                    { "day": "monday", "startTime": "15:00", "duration": "3h" },
                    { "day": "friday", "startTime": "10:00", "duration": "4h30m" },
                ],
            },
        })
    );
    let subnets = zones.map(|zone| format!("VpcSubnet:{zone}"));
    assert_eq!(regional.property_dependencies("master"), subnets);

    for (name, cluster) in [("zonal", zonal), ("regional", regional)] {
        let endpoint = &cluster["outputs"]["master"]["externalV4Endpoint"];
        assert!(endpoint.is_string(), "{cluster:?}");
        assert_eq!(&outputs["endpoints"][name], endpoint);
    }
    Ok(())
}

fn linode(state: &State) -> Result<()> {
    let (group, vm) = ("PlacementGroup:my-pg", "Instance:my-inst");
    let number = |name| -> Result<u64> { Ok(state.resource(name)?.id().parse()?) };
    let assignment = state.resource(ASSIGNMENT)?;
    assert_eq!(
        assignment["inputs"],
        json!({ "placementGroupId": number(group)?, "linodeId": number(vm)? })
    );
    assert_eq!(
        assignment.property_dependencies("placementGroupId"),
        [group]
    );
    assert_eq!(assignment.property_dependencies("linodeId"), [vm]);
    assert_eq!(
        state.resource(vm)?["inputs"]["placementGroupExternallyManaged"],
        true
    );
    Ok(())
}
