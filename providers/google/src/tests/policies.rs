use fakes::kit::Fault;
use pulumi_provider::harness::{Refresh, Step};

use super::*;

fn rules(rules: &[(i32, &str)]) -> Json {
    let each =
        (rules.iter()).map(|(priority, action)| json!({"priority": priority, "action": action}));
    json!({ "rules": Json::from_iter(each) })
}

const DEFAULT: (i32, &str) = (i32::MAX, "allow");

#[tokio::test]
async fn rules_change_in_place_and_the_default_rule_stays() -> Result<()> {
    let by_rule = "POST addRule, POST patchRule, POST removeRule";
    for (kind, writes) in [
        ("v1:SecurityPolicy", by_rule),
        ("v1:NetworkFirewallPolicy", "PATCH it"),
    ] {
        let cloud = Cloud::new().await?;
        let named = |given: &[_]| with(&rules(given), json!({"name": "it"}));
        let mut first = named(&[(2, "allow"), (1, "allow"), (i32::MAX, "deny")]);
        first["rules"][0]["description"] = "to be cleared".into();
        let mut policy = cloud.create(kind, "it", first).await?;
        cloud.writes();
        let second = named(&[(3, "allow"), (2, "deny")]);
        assert_eq!(policy.up(second.clone()).await?, Step::Update);
        assert_eq!(cloud.writes().join(", "), writes);
        let expected = rules(&[(2, "deny"), (3, "allow"), (i32::MAX, "deny")]);
        assert_eq!(cloud.held(&policy)["rules"], expected["rules"]);
        assert_eq!(policy.refresh().await?, Refresh::Same);

        let drift = rules(&[(1, "allow"), (2, "allow"), (i32::MAX, "deny")]);
        cloud.server.change(policy.id(), drift);
        assert_eq!(policy.refresh().await?, Refresh::Drifted);
        policy.up(second).await?;
        assert_eq!(cloud.held(&policy)["rules"], expected["rules"]);
    }
    Ok(())
}

#[tokio::test]
async fn a_rule_that_a_failed_update_added_goes_when_the_program_goes_back() -> Result<()> {
    let cloud = Cloud::new().await?;
    let first = rules(&[(1, "deny")]);
    let mut policy = cloud
        .create("v1:SecurityPolicy", "it", first.clone())
        .await?;
    (cloud.control()).inject("POST */removeRule", 1, Fault::FailOperation);
    let mut second = rules(&[(2, "allow")]);
    second["rules"][0]["description"] = secret("hunter2");
    assert!(message(policy.up(second).await).contains("failed"));
    assert!(!format!("{:?}", policy.state()).contains("hunter2"));
    assert_eq!(cloud.held(&policy)["rules"][1]["priority"], 2);

    policy.up(first).await?;
    assert_eq!(
        cloud.held(&policy)["rules"],
        rules(&[(1, "deny"), DEFAULT])["rules"]
    );
    assert!(!policy.state().contains_key("__attempted"));
    Ok(())
}

#[tokio::test]
async fn an_organizations_policy_is_addressed_by_its_number() -> Result<()> {
    for (kind, target) in [
        ("v1:FirewallPolicy", "attachmentTarget"),
        ("v1:OrganizationSecurityPolicy", "attachmentId"),
    ] {
        let cloud = Cloud::new().await?;
        let first = json!({"parentId": "organizations/1", "shortName": "base"});
        let mut policy = cloud.create(kind, "it", first.clone()).await?;
        let number = crate::links::last_part(policy.id()).to_owned();
        assert!(number.parse::<u64>().is_ok() && policy.output("name") == number);

        let associations = json!([{"name": "all", target: "folders/2"}]);
        let changes =
            json!({"description": "new", "parentId": "folders/2", "associations": associations});
        let second = with(&with(&first, rules(&[(1, "deny")])), changes);
        assert_eq!(policy.up(second.clone()).await?, Step::Update);
        let held = cloud.held(&policy);
        assert_eq!(
            [&held["description"], &held["parent"]],
            ["new", "folders/2"]
        );
        assert_eq!(held["rules"], rules(&[(1, "deny"), DEFAULT])["rules"]);
        assert_eq!(held["associations"], associations);
        assert_eq!(policy.refresh().await?, Refresh::Same);

        let named = with(&first, json!({"name": "base"}));
        assert!(message(policy.up(named).await).contains("use `shortName`"));
        let mut imported = cloud.resource(kind, "imported");
        imported
            .import(&number, json!({"shortName": "base", "description": "new"}))
            .await?;
        policy.destroy().await?;
        assert_eq!(cloud.server.list(), [""; 0]);
    }
    Ok(())
}
