//! The typed view of inputs.

use pulumi::prelude::*;
use pulumi_testing::Test;

use crate::cloud::{Disk, Server, Tier};
use crate::{assert_has, panic_of, server};

async fn program(ctx: Context) -> Result<()> {
    let (first, key) = (server(&ctx, "first"), ctx.config().secret("key")?);
    Server::builder()
        .region("north")
        .disks([
            Disk::builder().size(10),
            Disk::builder().size(20).label(first.id()),
        ])
        .tags(map! { "team" => "web", "key" => &key, "both" => pulumi::format!("{key}{}", first.id()) })
        .register(&ctx, "web");
    Server::builder()
        .region("north")
        .tags(pulumi::secret(Map::from([(
            "hidden-key".into(),
            "hidden-value",
        )])))
        .untyped("disks", "none")
        .register(&ctx, "odd");
    Ok(())
}

fn test() -> Test {
    Test::new().secret_config("key", "hunter2")
}

#[test]
fn inputs_are_read_and_compared_by_their_types() -> Result<()> {
    let deployment = test().up(program)?;
    let web = deployment.resource::<Server>("web");
    let disks = web.inputs().disks();
    assert_eq!(disks.index(0), Disk::builder().size(10));
    assert_ne!(disks.index(0).size(), 20);
    assert_eq!(disks.index(1).label(), "first-id");
    assert_eq!(disks.to_value()?[1].size(), 20);
    assert_eq!(disks.items()?.len(), 2);
    assert_eq!(web.outputs().tier(), Tier::Free);
    assert_eq!(web.inputs().untyped().get("region"), "north");
    Ok(())
}

#[test]
fn absent_unknown_and_secret_are_told_apart() -> Result<()> {
    let inputs = test().preview(program)?.resource::<Server>("web").inputs();
    let states = |key| {
        let tag = inputs.tags().get(key);
        [tag.is_absent(), tag.is_unknown(), tag.is_secret()]
    };
    assert_eq!(states("team"), [false, false, false]);
    assert_eq!(states("none"), [true, false, false]);
    assert_eq!(states("key"), [false, false, true]);
    assert_eq!(states("both"), [false, true, true]);
    assert!(inputs.tags().contains_secret() && !inputs.tags().is_secret());

    let absent = inputs.disks().index(7).size();
    assert_eq!(absent.to_option()?, None);
    assert!(absent.to_value().unwrap_err().is_absent());
    let unknown = inputs.disks().index(1).label();
    assert!(unknown.to_option().unwrap_err().is_unknown());
    assert_eq!(inputs.disks().index(1).size(), 20);
    Ok(())
}

#[test]
fn a_comparison_with_no_true_answer_fails_the_test() -> Result<()> {
    let deployment = test().preview(program)?;
    let disks = |name| deployment.resource::<Server>(name).inputs().disks();
    assert_has(
        &panic_of(|| assert_ne!(disks("web").index(1).label(), "x")),
        &["`disks[1].label` in the inputs of cloud:index:Server \"web\" can't be known"],
    );
    let message = panic_of(|| assert_ne!(disks("odd").index(0).size(), 1));
    assert_has(&message, &["would lie inside a string"]);
    let size = disks("web").index(0).size().cast::<String>();
    assert_has(&panic_of(|| assert_ne!(size, "10")), &["but is a number"]);
    Ok(())
}

#[test]
fn a_secret_is_compared_and_read_but_never_printed() -> Result<()> {
    let deployment = test().up(program)?;
    let tags = |name| deployment.resource::<Server>(name).inputs().tags();
    assert_eq!(tags("web").get("key"), "hunter2");
    assert_eq!(tags("web").get("key").to_value()?, "hunter2");
    assert!(tags("odd").get("hidden-key").is_secret());

    let entry = tags("odd").entries()?.remove("hidden-key").unwrap();
    let key = tags("web").get("key");
    let printed = [
        format!("{:?} {:?} {entry:?}", tags("web"), tags("odd")),
        format!("{deployment:?} {:?} {:?}", test(), deployment.snapshot()),
        format!("{:?}", entry.cast::<i64>().to_value()),
        format!("{:?}", key.cast::<Serde<u8>>().to_value()),
        panic_of(|| assert_eq!(key, "other")),
    ];
    for text in printed {
        assert!(
            !text.contains("hunter2") && !text.contains("hidden"),
            "{text}"
        );
    }
    Ok(())
}
