//! Configuration, and packs that cannot be used.

use pulumi::Result;
use pulumi_policy::{Level, Pack, Policy};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{assert_has, builder, only, policy, trial, web};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Regions {
    allowed: Vec<String>,
    #[serde(default)]
    hint: String,
}

#[test]
fn a_policy_reads_its_configuration_and_the_stack() -> Result<()> {
    let regions = Policy::with_config::<Regions>("regions", "").check_every(|_, report| {
        let (config, stack) = (report.config(), report.stack());
        let (tier, team) = (stack.config("tier").to_value()?, &stack.tags()["team"]);
        let (allowed, hint) = (&config.allowed, &config.hint);
        report.violation(format!("{allowed:?} {hint:?} {stack:?} {tier} {team}"));
        Ok(())
    });
    let trial = trial(Level::Advisory, regions).stack_config("tier", "gold");
    let trial = trial.stack("acme", "shop", "prod").stack_tag("team", "web");
    let with = |config| {
        trial
            .clone()
            .config("regions", config)
            .check(&web(builder()))
    };
    assert_eq!(
        only(with(json!({ "allowed": ["south"] }))?.violations()).1,
        r#"["south"] "" Stack(acme/shop/prod) gold web"#
    );
    for (config, reason) in [
        (json!({}), "missing field `allowed`"),
        (json!({ "allowed": ["a", 1] }), "allowed[1]: invalid type"),
        (json!({ "allowed": [], "hnit": "" }), "unknown field `hnit`"),
    ] {
        assert_has(
            &with(config).unwrap_err().to_string(),
            &["policy 'regions'", reason],
        );
    }
    let disabled = trial.clone().level("regions", Level::Disabled);
    assert_eq!(disabled.check(&web(builder()))?.violations(), []);
    let misspelt = trial
        .level("region", Level::Mandatory)
        .check(&web(builder()));
    assert_has(
        &misspelt.unwrap_err().to_string(),
        &["no policy \"region\""],
    );
    Ok(())
}

#[test]
#[expect(dead_code, reason = "only the schemas of these types matter")]
fn a_pack_that_cannot_be_used_says_why_and_where() {
    #[derive(Deserialize, JsonSchema)]
    struct Tree {
        children: Vec<Tree>,
    }
    #[derive(Deserialize, JsonSchema)]
    #[serde(rename_all = "camelCase")]
    struct Reserved {
        enforcement_level: String,
    }
    fn configured<C: DeserializeOwned + JsonSchema + Send + Sync + 'static>() -> Pack {
        Pack::new("rules").policy(Policy::with_config::<C>("rule", "").check_every(|_, _| Ok(())))
    }
    let named = |name| Policy::new(name, "").check_every(|_, _| Ok(()));
    let pack = |policy| Pack::new("rules").policy(policy);
    for (pack, reason) in [
        (Pack::new("my rules"), "cannot name a policy pack"),
        (Pack::new("x".repeat(101)), "cannot name a policy pack"),
        (pack(named("")), "needs a name"),
        (pack(named("all")), "stands for every policy"),
        (pack(named("a")).policy(named("a")), "configuration.rs:"),
        (pack(policy()), "checks nothing"),
        (pack(named("a").check_stack(|_, _| Ok(()))), "two policies"),
        (configured::<Tree>(), "recursive field `children`"),
        (configured::<Reserved>(), "`enforcementLevel`"),
        (configured::<Vec<String>>(), "not a struct"),
    ] {
        let error = pack.test().check(&web(builder())).unwrap_err();
        assert_has(&error.to_string(), &[reason]);
    }
}
