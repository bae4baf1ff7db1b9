//! Mocks of resources, calls, configuration and stacks.

use pulumi::prelude::*;
use pulumi::{Error, Function, Stash};
use pulumi_testing::{Test, Unknown};

use crate::cloud::{Cluster, ClusterLoginMethod, Disk, Provider, Record, Server, get_image};
use crate::{assert_has, panic_of, server};

async fn chain(ctx: Context) -> Result<()> {
    let first = server(&ctx, "first");
    let second = Server::builder()
        .region(first.region())
        .label(first.address())
        .register(&ctx, "second");
    ctx.export("id", second.id());
    ctx.export("region", first.region());
    ctx.export("address", first.address());
    Ok(())
}

fn addresses() -> Test {
    Test::new().resource::<Server>(|server| {
        let address = format!("{}.example", server.name());
        server.outputs().address().set(address);
        Ok(())
    })
}

#[test]
fn an_update_echoes_inputs_and_later_mocks_build_on_earlier_ones() -> Result<()> {
    let test = addresses().every_resource(|resource| {
        let address = resource
            .outputs()
            .get("address")
            .cast::<String>()
            .to_value()?;
        resource.set_id(format!("id-of-{address}"));
        Ok(())
    });
    let deployment = test.up(chain)?;
    assert_eq!(deployment.export("id"), "id-of-second.example");
    assert_eq!(deployment.export("region"), "north");
    let [first, second] = ["first", "second"].map(|name| deployment.named(name));
    assert_eq!(second.inputs().get("label"), "first.example");
    assert!(second.depends_on(&first) && !first.depends_on(&second));
    assert_eq!(second.input_dependencies("label"), [first]);
    assert!(second.input_dependencies("tier").is_empty());
    Ok(())
}

#[test]
fn a_preview_knows_only_what_is_mocked() -> Result<()> {
    let deployment = addresses().preview(chain)?;
    assert_eq!(deployment.export("address"), "first.example");
    assert!(deployment.export("id").is_unknown());
    assert!(deployment.export("region").is_unknown());
    let first = deployment.resource::<Server>("first");
    assert!(first.id().is_none() && first.outputs().region().is_unknown());

    // The second server's region is unknown, which leaves its address so.
    let test = Test::new().resource_by_token("cloud:index:Server", |server| {
        let region = server.inputs().get("region").to_value()?;
        server.outputs().get("address").set(region);
        server.outputs().get("port").set(Unknown);
        Ok(())
    });
    let deployment = test.preview(chain)?;
    let outputs = |name| deployment.resource::<Server>(name).outputs();
    assert_eq!(outputs("first").address(), "north");
    assert!(outputs("first").port().is_unknown() && outputs("second").address().is_unknown());
    Ok(())
}

#[test]
fn an_unmocked_output_fails_an_update_that_needs_it_and_says_why() {
    let failed = Test::new().up(async |ctx| {
        let region = server(&ctx, "first").address();
        Server::builder().region(region).register(&ctx, "second");
        Ok(())
    });
    let failed = failed.unwrap_err().to_string();
    assert_has(&failed, &["`address` of", "unless a mock sets it"]);
}

#[test]
fn a_mocked_failure_stops_only_its_dependents_and_shows_no_secret() {
    let test = addresses().resource::<Server>(|server| {
        let key = server.inputs().tags().get("key").to_option()?;
        key.map_or(Ok(()), |key| Err(Error::msg(format!("bad key {key}"))))
    });
    let failed = test.up(async |ctx| {
        let tags = map! { "key" => pulumi::secret("hunter2") };
        let bad = Server::builder().region("x").tags(tags);
        let bad = bad.register(&ctx, "bad");
        Record::builder().register_with(&ctx, "after", |o| o.depends_on(&bad));
        ctx.export("id", server(&ctx, "apart").id());
        Ok(())
    });
    let failed = failed.unwrap_err();
    assert_eq!(failed.errors().len(), 1);
    assert_has(
        &failed.errors()[0],
        &["mocks.rs:", "\"bad\": bad key [secret]"],
    );
    let deployment = failed.deployment();
    assert_eq!(deployment.all(), [deployment.named("apart")]);
    assert!(deployment.export("id").is_absent());
}

#[test]
fn an_assertion_in_a_mock_fails_the_test_even_if_the_program_recovers() {
    let test = Test::new().function(get_image(), |call| {
        assert_eq!(call.arguments().get("family"), "arch");
        Ok(())
    });
    let program = async |ctx| {
        assert!(get_image().family("debian").fetch(&ctx).await.is_err());
        Ok(())
    };
    assert_has(&panic_of(|| drop(test.up(program))), &["debian", "arch"]);
}

#[test]
fn nested_outputs_are_made_on_the_way_and_a_bad_write_is_an_error() -> Result<()> {
    let disks = |at| {
        let test = Test::new().resource::<Server>(move |server| {
            let disks = server.outputs().disks();
            disks.push(Disk::builder().size(1));
            disks.index(at).size().set(2);
            Ok(())
        });
        test.up(async |ctx| {
            ctx.export("size", server(&ctx, "web").disks().index(1).size());
            Ok(())
        })
    };
    assert_eq!(disks(1)?.export("size"), 2);
    let failed = disks(5).unwrap_err().to_string();
    assert_has(
        &failed,
        &["`disks[5].size` in the mocked outputs", "only 1"],
    );
    Ok(())
}

#[test]
fn outputs_are_secret_as_the_engine_makes_them() -> Result<()> {
    let test = Test::new().resource::<Server>(|server| {
        server.outputs().password().set("made-up");
        server.outputs().tags().get("key").set("changed");
        server.outputs().address().set(pulumi::secret("mocked"));
        Ok(())
    });
    let program = async |ctx| {
        let tags = map! { "key" => pulumi::secret("given") };
        let web = Server::builder().region("north").tags(tags);
        let web = web.register(&ctx, "web");
        ctx.export("all", list![web.password(), web.tags(), web.address()]);
        Ok(())
    };
    for deployment in [test.up(program)?, test.preview(program)?] {
        let all = deployment.export("all").items()?;
        assert!(all.len() == 3 && all.iter().all(|one| one.is_secret()));
        let outputs = deployment.resource::<Server>("web").outputs();
        assert!(outputs.tags().get("key").is_secret() && !outputs.region().is_secret());
    }
    Ok(())
}

#[test]
fn reads_and_imports_have_their_ids_even_in_a_preview() -> Result<()> {
    let test = Test::new()
        .exists::<Server>(|id| Ok(id == "i-1"))
        .resource::<Server>(|server| {
            let address = format!("{} {}", server.id(), server.is_read());
            server.outputs().address().set(address);
            Ok(())
        });
    let deployment = test.preview(async |ctx| {
        let new = server(&ctx, "new").id();
        let adopted = Server::builder().region("north");
        let adopted = adopted.register_with(&ctx, "adopted", |o| o.import("i-2"));
        ctx.export("read", Server::get(&ctx, "old", "i-1").address());
        ctx.export("later", Server::get(&ctx, "later", &new).address());
        ctx.export("adopted", list![adopted.id(), adopted.address()]);
        ctx.export("exist", ["i-1", "i-3"].map(|id| Server::exists(&ctx, id)));
        ctx.export("stash", Stash::new(&ctx, "stash", 7).output());
        Ok(())
    })?;
    assert_eq!(deployment.export("read"), "i-1 true");
    assert!(deployment.export("later").is_unknown());
    assert_eq!(deployment.export("adopted"), ["i-2", "i-2 false"]);
    assert_eq!(deployment.export("exist"), [true, false]);
    assert_eq!(deployment.export("stash"), 7);
    assert!(deployment.named("old").is_read());
    Ok(())
}

#[test]
fn functions_are_matched_by_their_arguments_and_methods_by_their_type() -> Result<()> {
    let answer = |key: &'static str| {
        move |call: &pulumi_testing::MockCall<crate::cloud::GetImageResult>| {
            call.result().key().set(key);
            Ok(())
        }
    };
    let test = Test::new()
        .function(get_image(), answer("any"))
        .function(get_image().family("debian"), answer("bookworm"))
        .method::<ClusterLoginMethod>(|call| {
            let user = call.arguments().get("user").cast::<String>().to_value()?;
            call.result()
                .set(call.receiver().map(|on| user + "@" + &on));
            Ok(())
        });
    let deployment = test.up(async |ctx| {
        let key = |family| get_image().family(family).invoke(&ctx).key();
        ctx.export("keys", ["debian", "arch"].map(key));
        let cluster = Cluster::builder().register(&ctx, "main");
        ctx.export("login", cluster.login().user("ann").call());
        Ok(())
    })?;
    assert_eq!(deployment.export("keys"), ["bookworm", "any"]);
    assert_eq!(deployment.export("login"), "ann@main");
    assert_eq!(deployment.calls()[0].arguments().get("family"), "debian");

    let failed = test.up(async |ctx| {
        let call = Function::new("cloud:index:other").set("key", pulumi::secret("hunter2"));
        let _ = call.invoke(&ctx);
        Ok(())
    });
    let parts = ["cloud:index:other: no mock matches", "\"key\": [secret]"];
    assert_has(&failed.unwrap_err().to_string(), &parts);
    Ok(())
}

#[test]
fn a_provider_whose_configuration_is_unknown_is_not_asked() -> Result<()> {
    let deployment = addresses().preview(async |ctx| {
        let provider = Provider::builder().untyped("endpoint", server(&ctx, "a").id());
        let ctx = ctx.with_provider(provider.register(&ctx, "late"));
        ctx.export("key", get_image().family("arch").invoke(&ctx).key());
        ctx.export("address", server(&ctx, "b").address());
        Ok(())
    })?;
    assert!(deployment.export("key").is_unknown() && deployment.export("address").is_unknown());
    Ok(())
}

#[test]
fn configuration_and_other_stacks_keep_their_types_and_secrets() -> Result<()> {
    let network = map! { "vpc" => "vpc-1", "key" => pulumi::secret("hunter2") };
    let test = Test::new()
        .config("ports", [80, 443])
        .config("cloud:region", "south")
        .stack_reference("org/network/prod", network);
    let program = async |ctx: Context| {
        assert_eq!(ctx.config().require::<Vec<i64>>("ports")?, [80, 443]);
        assert_eq!(ctx.config_for("cloud").string("region")?, "south");
        let network = StackReference::new(&ctx, "org/network/prod");
        ctx.export("vpc", network.string("vpc"));
        ctx.export("key", network.string("key"));
        Ok(())
    };
    let deployment = test.preview(program)?;
    assert_eq!(deployment.export("vpc"), "vpc-1");
    assert!(deployment.export("key").is_secret() && !deployment.export("vpc").is_secret());

    let failed = test.up(async |ctx| {
        StackReference::new(&ctx, "typo");
        Ok(())
    });
    assert_has(&failed.unwrap_err().to_string(), &["`typo` has no mock"]);
    Ok(())
}
