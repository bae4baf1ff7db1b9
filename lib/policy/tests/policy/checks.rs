//! Checks of resources and of stacks.

use pulumi::prelude::*;
use pulumi_policy::{Error, Level, Policy, Sample, Unknown};

use crate::cloud::{Disk, Provider, Record, Server};
use crate::{assert_has, builder, only, policy, trial, web};

fn small_disks() -> Policy {
    policy().check::<Server>(|server, report| {
        for disk in server.inputs().disks().items()? {
            let size = disk.size().to_value()?;
            if size > 100 {
                report.violation(format!("{size} is too large"));
            }
        }
        Ok(())
    })
}

#[test]
fn a_violation_has_its_policys_level_and_other_types_pass() -> Result<()> {
    let large = web(builder().disks([10, 500].map(|size| Disk::builder().size(size))));
    for (level, shown) in [
        (Level::Advisory, Level::Advisory),
        (Level::Mandatory, Level::Mandatory),
        (Level::Remediate, Level::Mandatory),
    ] {
        let verdict = trial(level, small_disks()).check(&large)?;
        assert_eq!(only(verdict.violations()), (shown, "500 is too large"));
        assert_eq!(verdict.is_refused(), shown == Level::Mandatory);
    }
    let strict = trial(Level::Mandatory, small_disks());
    let other = Sample::new(
        "dns",
        Record::builder().untyped("disks", [[("size", 500)]].map(map)),
    );
    assert_eq!(strict.check(&other)?.violations(), []);
    assert_eq!(strict.check(&web(builder()))?.violations(), []);
    assert_eq!(
        strict
            .level("all", Level::Disabled)
            .check(&large)?
            .violations(),
        []
    );
    Ok(())
}

#[test]
fn an_unknown_value_puts_a_policy_off_but_what_it_found_first_stands() -> Result<()> {
    let strict = trial(Level::Mandatory, small_disks()).preview();
    let verdict = strict.check(&web(builder().disks(Unknown)))?;
    let message = "can't run policy 'rule' from policy pack 'rules' during preview: `disks` in \
        the inputs of cloud:index:Server \"web\" can't be known during preview";
    assert_eq!(only(verdict.violations()), (Level::Advisory, message));

    let disks = [Disk::builder().size(500), Disk::builder().size(Unknown)];
    assert!(strict.check(&web(builder().disks(disks)))?.is_refused());
    // An unknown that the policy does not read is none of its business.
    assert_eq!(
        strict.check(&web(builder().tags(Unknown)))?.violations(),
        []
    );
    Ok(())
}

#[test]
fn an_unknown_value_is_neither_different_nor_absent_unless_the_policy_asks() -> Result<()> {
    type Test = fn(pulumi_policy::Property<String>) -> bool;
    let tests: [(Test, _); 3] = [
        (|team| team != "web", Level::Advisory),
        (|team| team.is_absent(), Level::Advisory),
        (|team| team.is_unknown(), Level::Mandatory),
    ];
    for (is_wrong, level) in tests {
        let policy = policy().check::<Server>(move |server, report| {
            if is_wrong(server.inputs().tags().get("team")) {
                report.violation("wrong");
            }
            Ok(())
        });
        let verdict =
            (trial(Level::Mandatory, policy).preview()).check(&web(builder().tags(Unknown)))?;
        assert_eq!(only(verdict.violations()).0, level);
    }
    Ok(())
}

#[test]
fn a_policy_that_fails_refuses_the_resource_and_the_others_still_run() -> Result<()> {
    let failing = policy()
        .check_every(|_, _| Err(Error::msg("no quota service")))
        .check_every(|_, _| panic!("a bug"))
        .check::<Server>(|server, _| Ok(server.inputs().disks().items().map(drop)?));
    let verdict = trial(Level::Advisory, failing).check(&web(builder().untyped("disks", 1)))?;
    let reasons = [
        "no quota service",
        "panicked: a bug",
        "a number, not a list",
    ];
    assert_eq!(verdict.violations().len(), reasons.len());
    for (violation, reason) in verdict.violations().iter().zip(reasons) {
        assert_eq!(violation.level, Level::Mandatory);
        assert_has(&violation.message, &["policy 'rule'", "failed", reason]);
    }
    assert_has(&verdict.violations()[0].message, &["checks.rs:"]);
    Ok(())
}

#[test]
fn a_secret_is_checked_but_reaches_no_message() -> Result<()> {
    let leaky = policy().check::<Server>(|server, report| {
        let key = server.inputs().tags().get("key").to_value()?;
        let provider = server.provider().ok_or("no provider")?;
        let token = provider.inputs().get("token").to_value()?;
        let config = report.stack().config("pin").to_value()?;
        report.violation(format!("{key}, {}, {token:?}, {config}", &key[2..9]));
        panic!("{key:?}")
    });
    let provider = Provider::builder().untyped("token", pulumi::secret("t0ken"));
    let sample = web(builder().tags([("key", pulumi::secret("correct-horse"))]));
    let sample = sample.provider(&Sample::new("default", provider));
    let verdict =
        (trial(Level::Advisory, leaky).secret_stack_config("pin", "123")).check(&sample)?;
    let [said, panicked] = verdict.violations() else {
        panic!("{verdict:?}")
    };
    assert_eq!(said.message, "[secret], [secret], \"[secret]\", [secret]");
    assert_has(&panicked.message, &["panicked: \"[secret]\""]);
    Ok(())
}

#[test]
fn a_stack_policy_follows_dependencies_and_reads_outputs() -> Result<()> {
    let private = policy().check_stack(|resources, report| {
        for record in resources.of::<Record>() {
            for server in record.input_dependencies("target") {
                let server = server.downcast::<Server>().ok_or("not a server")?;
                if !server.outputs().address().to_value()?.starts_with("10.") {
                    report.violation_by(&record, format!("{} is public", server.name()));
                }
            }
        }
        Ok(())
    });
    let stack = |server: Sample<Server>| {
        let dns = Sample::new("dns", Record::builder()).input_depends_on("target", &server);
        [dns.untyped(), server.untyped()]
    };
    let at = |address: &str| stack(web(builder()).outputs(|o| o.address().set(address)));
    let trial = trial(Level::Mandatory, private);
    assert_eq!(trial.check_stack(&at("10.0.0.1"))?, []);
    let public = at("192.0.2.1");
    let found = trial.check_stack(&public)?;
    assert_eq!(only(&found), (Level::Mandatory, "web is public"));
    assert_eq!(found[0].urn.as_deref(), Some(public[0].urn()));

    // A required output that is missing is a fault in an update, and only early in a preview.
    let new = stack(web(builder()));
    assert_eq!(only(&trial.check_stack(&new)?).0, Level::Mandatory);
    assert_eq!(only(&trial.preview().check_stack(&new)?).0, Level::Advisory);
    Ok(())
}

#[test]
fn a_type_does_not_escape_its_policies_under_a_former_token() -> Result<()> {
    let inputs = pulumi::value!({ "disks": [{ "size": 500 }] });
    let old = Sample::by_token("cloud:old:Server", "web", inputs);
    assert!(
        trial(Level::Mandatory, small_disks())
            .check(&old)?
            .is_refused()
    );

    let moved = policy().remediate::<Server>(|server, _| {
        server.inputs().tags().get("team").set("web");
        Ok(())
    });
    let verdict = trial(Level::Remediate, moved).check(&old)?;
    assert_eq!(verdict.remediated_by(), ["rule"]);

    let counted = policy().check_stack(|resources, report| {
        report.violation(resources.of::<Server>().len());
        Ok(())
    });
    let found = trial(Level::Advisory, counted).check_stack(&[old])?;
    assert_eq!(only(&found).1, "1");
    Ok(())
}

#[test]
fn a_secret_that_an_earlier_call_read_reaches_no_message() -> Result<()> {
    static SAVED: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    let saves = policy().check::<Server>(|server, _| {
        let key = server.inputs().tags().get("key").to_value()?;
        SAVED.get_or_init(|| key);
        Ok(())
    });
    let quotes = saves.check_every(|_, report| {
        report.violation(format!("{:?} is reused", SAVED.get()));
        Ok(())
    });
    let sample = web(builder().tags([("key", pulumi::secret("correct-horse"))]));
    let verdict = trial(Level::Advisory, quotes).check(&sample)?;
    assert_eq!(only(verdict.violations()).1, "Some(\"[secret]\") is reused");
    Ok(())
}
