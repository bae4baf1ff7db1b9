use pulumi_provider::Autonaming;
use pulumi_provider::harness::unknown;

use super::*;

async fn failures(cloud: &Cloud, kind: &str, inputs: Json) -> Result<Vec<String>> {
    let failures = cloud.resource(kind, "it").check(inputs).await?;
    let each = failures
        .iter()
        .map(|it| format!("{} {}", it.path, it.reason));
    Ok(each.collect())
}

#[tokio::test]
async fn what_compute_forbids_is_refused_by_property() -> Result<()> {
    let cloud = Cloud::new().await?;
    let group = json!({"region": "us-central1", "targetSize": 1});
    let sized = json!({"targetSize": {"fixed": 1}});
    let one_unset = "versions exactly one item must leave `targetSize` unset";
    let groups = [
        (json!({"name": "Web"}), "name must be 1 to 63 lowercase"),
        (json!({"name": "a".repeat(64)}), "name must be 1 to 63"),
        (
            json!({"baseInstanceName": "a".repeat(59)}),
            "baseInstanceName must be 1 to 58",
        ),
        (
            json!({"baseInstanceName": "1web"}),
            "baseInstanceName must be 1 to 58",
        ),
        (
            json!({"autoHealingPolicies": [{}, {}]}),
            "autoHealingPolicies can hold only one",
        ),
        (json!({"versions": [{}, {}]}), one_unset),
        (json!({"versions": [sized, sized]}), one_unset),
        (json!({"versions": [{}, {}, unknown()]}), one_unset),
        (json!({"targetSize": null}), "targetSize is required"),
        (
            json!({"targetSize": 1.5}),
            "targetSize must be a whole number",
        ),
        (
            json!({"targetSize": "3"}),
            "targetSize must be an integer, not a string",
        ),
        (
            json!({"region": null}),
            "region is required: give it, or run `pulumi config set",
        ),
        (json!({"region": ".."}), "region is not a valid name"),
        (json!({"requestId": "1"}), "requestId must be a UUID"),
        (
            json!({"colour": "red"}),
            "colour is not a property in Compute alpha",
        ),
        (
            json!({"updatePolicy": {"speed": 1}}),
            "updatePolicy.speed is not a property",
        ),
        (
            json!({"updatePolicy": {"type": "FAST"}}),
            "updatePolicy.type must be one of",
        ),
        (json!({"selfLink": "x"}), "selfLink is set by Compute"),
        (json!({"fingerprint": "x"}), "fingerprint is set by Compute"),
    ];
    let groups = groups.map(|(change, reason)| (GROUP, with(&group, change), reason));
    let flexible = json!({"nodeTypeFlexibility": {"cpus": "96"}});
    let many = json!({"specificReservation": {"count": "many"}});
    let others = [
        (
            "alpha:NodeTemplate",
            with(&nodes(), flexible),
            "nodeTypeFlexibility cannot be given together",
        ),
        (
            "v1:NodeTemplate",
            with(&nodes(), json!({"name": "a-"})),
            "name must be 1 to 63",
        ),
        (
            "v1:Reservation",
            json!({"name": "a_b"}),
            "name must be 1 to 63",
        ),
        (
            "v1:Reservation",
            many,
            "specificReservation.count must be a whole number",
        ),
        (
            "v1:Firewall",
            json!({"allowed": [{"IPProtocol": "tcp"}]}),
            "allowed[0].IPProtocol is written `ipProtocol`",
        ),
        ("v1:NodeGroup", json!({}), "initialNodeCount is required"),
    ];
    for (kind, inputs, reason) in groups.into_iter().chain(others) {
        let found = failures(&cloud, kind, inputs).await?;
        assert!(
            found.len() == 1 && found[0].starts_with(reason),
            "{reason}: {found:?}"
        );
    }
    assert!(cloud.control().log().is_empty());
    Ok(())
}

#[tokio::test]
async fn what_may_turn_out_right_is_accepted() -> Result<()> {
    let cloud = Cloud::new().await?;
    let group = json!({"region": "us-central1", "targetSize": 1});
    for change in [
        json!({"baseInstanceName": "vm-###[7]", "name": "a".repeat(63)}),
        json!({"name": unknown(), "region": unknown(), "targetSize": unknown(), "versions": unknown()}),
        json!({"versions": [{"targetSize": unknown()}, {"targetSize": {"fixed": 1}}]}),
        json!({"versions": [{"targetSize": null}, secret(json!({"targetSize": {"fixed": 1}}))]}),
    ] {
        assert_eq!(
            failures(&cloud, GROUP, with(&group, change)).await?,
            [""; 0]
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_generated_name_is_valid_whatever_the_resource_is_called() -> Result<()> {
    let cloud = Cloud::new().await?;
    let long = "x".repeat(90);
    for (name, stem) in [
        ("My_Hosts", "my-hosts"),
        ("7é", "r7"),
        ("日本", "r"),
        (&long, &long[..55]),
    ] {
        let made = cloud.create("v1:NodeTemplate", name, nodes()).await?;
        let name = made.output("name");
        let (start, suffix) = name.as_str().unwrap().rsplit_once('-').unwrap();
        assert_eq!((start, suffix.len()), (stem, 7));
    }
    Ok(())
}

#[tokio::test]
async fn the_stack_decides_how_names_are_made() -> Result<()> {
    let cloud = Cloud::new().await?;
    for (wish, name) in [
        (Autonaming::Propose("Dev_hosts".into()), "dev-hosts"),
        (Autonaming::Enforce("exact".into()), "exact"),
    ] {
        let mut hosts = cloud.resource("v1:NodeTemplate", "hosts");
        hosts.autonaming(wish);
        hosts.up(nodes()).await?;
        assert_eq!(hosts.output("name"), name);
    }
    let mut hosts = cloud.resource("v1:NodeTemplate", "hosts");
    hosts.autonaming(Autonaming::Disable);
    assert!(message(hosts.up(nodes()).await).contains("is required"));
    Ok(())
}

#[tokio::test]
async fn a_type_that_is_not_served_is_refused_by_name() -> Result<()> {
    let cloud = Cloud::new().await?;
    for (token, why) in [
        ("google-native:storage/v1:Bucket", "it serves only Compute"),
        ("google-native:compute/../v1:Disk", "it serves only Compute"),
        (
            "google-native:compute/v1:DiskIamMember",
            "IAM policies are not implemented",
        ),
        ("google-native:compute/v1:Teapot", "of the API has none"),
    ] {
        let error = message(cloud.harness.resource(token, "it").check(json!({})).await);
        assert!(error.contains(token) && error.contains(why), "{error}");
    }
    Ok(())
}
