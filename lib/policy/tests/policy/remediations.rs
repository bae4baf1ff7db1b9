//! Corrections of inputs.

use pulumi::prelude::*;
use pulumi_policy::{Draft, Level, Pack, Policy, Unknown, Verdict};

use crate::cloud::{Disk, Server, ServerBuilder};
use crate::{assert_has, builder, only, policy, trial, web};

fn remediated(
    sample: ServerBuilder,
    correct: fn(&Draft<Server>) -> Result<()>,
) -> Result<Verdict<Server>> {
    let policy = policy().remediate::<Server>(move |server, _| correct(server));
    Ok(trial(Level::Remediate, policy).check(&web(sample))?)
}

fn team(name: &str, value: &'static str) -> Policy {
    Policy::new(name, "").remediate::<Server>(move |server, _| {
        server.inputs().tags().get("team").set(value);
        Ok(())
    })
}

#[test]
fn remediations_run_in_order_before_any_check_and_only_changes_count() -> Result<()> {
    let check = Policy::new("check", "").check::<Server>(|server, report| {
        if server.inputs().tags() != [("team", "b")] {
            report.violation("not b");
        }
        Ok(())
    });
    let pack = Pack::new("rules").level(Level::Remediate).policy(check);
    let pack = [team("a", "a"), team("b", "b"), team("again", "b")]
        .into_iter()
        .fold(pack, Pack::policy);
    let verdict = pack.test().check(&web(builder()))?;
    assert_eq!(verdict.remediated_by(), ["a", "b"]);
    assert_eq!(verdict.violations(), []);
    assert_eq!(verdict.inputs().untyped().get("region"), "north");
    Ok(())
}

#[test]
fn below_its_level_a_remediation_reports_and_changes_nothing() -> Result<()> {
    let strict = trial(Level::Mandatory, team("team", "web"));
    let verdict = strict.check(&web(builder()))?;
    assert!(verdict.is_refused() && verdict.inputs().tags().is_absent());
    assert_has(only(verdict.violations()).1, &["would correct `tags`."]);
    let tagged = web(builder().tags([("team", "web")]));
    assert_eq!(strict.check(&tagged)?.violations(), []);
    Ok(())
}

#[test]
fn lists_and_maps_are_edited_in_place() -> Result<()> {
    let sample = builder().disks([1, 500, 600, 2].map(|size| Disk::builder().size(size)));
    let verdict = remediated(sample.tags([("old", "x")]), |server| {
        let disks = server.inputs().disks();
        disks.retain(|disk| Ok(disk.size().to_value()? < 100))?;
        disks.push(Disk::builder().size(3));
        server.inputs().tags().get("old").unset();
        server.inputs().untyped().get("never").get("set").unset();
        Ok(())
    })?;
    let inputs = verdict.inputs();
    assert_eq!(
        inputs.disks(),
        [1, 2, 3].map(|size| Disk::builder().size(size))
    );
    assert!(inputs.tags().to_value()?.is_empty() && inputs.untyped().get("never").is_absent());
    Ok(())
}

#[test]
fn a_secret_stays_secret_whatever_is_done_with_it() -> Result<()> {
    let sample = || {
        builder()
            .password("hunter2")
            .tags([("key", pulumi::secret("k3y"))])
    };
    let untouched = remediated(sample(), |server| {
        server.inputs().tags().get("team").set("web");
        server.inputs().tags().get("key").set("replaced");
        Ok(())
    })?;
    let inputs = untouched.inputs();
    assert!(inputs.untyped().get("password").is_secret() && inputs.tags().get("key").is_secret());
    assert!(!inputs.tags().get("team").is_secret());

    let copied = remediated(sample(), |server| {
        let password = server.inputs().untyped().get("password").cast::<String>();
        let note = password.to_value()?.to_uppercase();
        server.inputs().tags().get("note").set(note);
        Ok(())
    })?;
    let note = copied.inputs().tags().get("note");
    assert!(note == "HUNTER2" && note.is_secret());

    let rebuilt = remediated(sample(), |server| {
        let mut tags = server.inputs().tags().to_value()?;
        tags.insert("team".into(), "web".into());
        server.inputs().tags().set(tags);
        Ok(())
    })?;
    assert!(rebuilt.inputs().tags().get("key").is_secret());

    let keyed = remediated(sample(), |server| {
        let password = server.inputs().untyped().get("password").cast::<String>();
        server.inputs().tags().get(password.to_value()?).set("used");
        Ok(())
    })?;
    assert!(!format!("{:?}", keyed.inputs()).contains("hunter2"));

    let whole = remediated(sample(), |server| {
        let password = server.inputs().untyped().get("password").to_value()?;
        server.inputs().untyped().set(map! { "label" => password });
        Ok(())
    })?;
    assert!(whole.inputs().untyped().get("label").is_secret());
    Ok(())
}

#[test]
fn an_unknown_value_is_kept_and_a_remediation_that_needs_it_changes_nothing() -> Result<()> {
    let verdict = remediated(builder().disks(Unknown), |server| {
        server.inputs().tags().get("team").set("web");
        Ok(server.inputs().disks().retain(|_| Ok(true))?)
    })?;
    assert_eq!(only(verdict.violations()).0, Level::Advisory);
    assert!(verdict.inputs().tags().is_absent());

    let verdict =
        trial(Level::Remediate, team("team", "web")).check(&web(builder().tags(Unknown)))?;
    assert_has(only(verdict.violations()).1, &["can't run policy 'team'"]);
    assert!(verdict.remediated_by().is_empty() && verdict.inputs().tags().is_unknown());
    Ok(())
}

#[test]
fn a_remediation_that_fails_stops_the_update() {
    let failure = |correct| {
        remediated(builder().password("hunter2"), correct)
            .unwrap_err()
            .to_string()
    };
    let panicked = failure(|server| panic!("{:?}", server.inputs().untyped().to_value()?));
    assert_has(&panicked, &["\"web\": policy 'rule'", "\"[secret]\""]);
    let bad_write = failure(|server| {
        server.inputs().disks().index(0).size().set(u64::MAX);
        Ok(())
    });
    assert_has(&bad_write, &["`disks[0].size`", "cannot be set"]);
    let no_object = failure(|server| {
        server.inputs().unset();
        Ok(())
    });
    assert_has(&no_object, &["not an object"]);
}
