use pulumi::prelude::*;
use pulumi_acme::types::Size;
use pulumi_acme::{Database, LoadBalancer, Server};
use pulumi_testing::Test;

use super::{main, web_tier};

fn cloud() -> Test {
    Test::new()
        .secret_config("dbPassword", "correct-horse")
        .resource::<Server>(|server| {
            let address = format!("{}.internal", server.name());
            server.outputs().ip_address().set(address);
            Ok(())
        })
        .every_resource(|resource| {
            resource.outputs().get("hostname").set("example.test");
            Ok(())
        })
}

#[test]
fn servers_get_the_database_url_as_a_secret() -> Result<()> {
    let deployment = cloud().config("size", "large").up(main)?;
    let database = deployment.resource::<Database>("orders");
    let server = deployment.resource::<Server>("web-1");

    assert_eq!(server.inputs().size(), Size::Large);
    assert!(
        server
            .inputs()
            .environment()
            .get("DATABASE_URL")
            .is_secret()
    );
    assert!(server.depends_on(&database));
    assert!(database.options().protect && !server.options().protect);
    assert_eq!(deployment.export("url"), "https://example.test/");
    Ok(())
}

#[test]
fn a_preview_shows_the_balancer_before_its_addresses_are_known() -> Result<()> {
    let deployment = Test::new().preview(async |ctx| {
        let hostname = web_tier(&ctx, Size::Small, &Output::new("postgres://"));
        ctx.export("hostname", hostname);
        Ok(())
    })?;
    let backends = deployment
        .resource::<LoadBalancer>("web")
        .inputs()
        .backends();
    assert_eq!(backends.index(1).port(), 8080);
    assert!(backends.index(1).address().is_unknown());
    assert!(deployment.export("hostname").is_unknown());
    Ok(())
}

#[test]
fn no_server_starts_without_the_database() {
    let test = cloud().resource::<Database>(|_| Err("over quota".into()));
    let failed = test.up(main).unwrap_err();
    assert!(failed.errors()[0].ends_with("over quota"));
    assert!(failed.deployment().resources::<Server>().is_empty());
}

#[test]
fn the_stack_is_as_it_was_reviewed() -> Result<()> {
    cloud().up(main)?.snapshot().assert_matches("stack.snap");
    Ok(())
}
