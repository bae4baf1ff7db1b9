//! Options, and what comes to a resource from elsewhere.

use std::time::Duration;

use pulumi::prelude::*;
use pulumi::{Error, Transform};
use pulumi_testing::Test;

use crate::cloud::{Provider, Record, Server, get_image};
use crate::{assert_has, server};

#[test]
fn children_inherit_protection_providers_and_aliases() -> Result<()> {
    let deployment = Test::new().up(async |ctx| {
        let provider = Provider::builder().register(&ctx, "south");
        let owner = server(&ctx, "owner");
        let site = Component::builder("my:web:Site").register_with(&ctx, "new", |o| {
            (o.protect(true).retain_on_delete(true).deleted_with(&owner))
                .provider(&provider)
                .alias(Alias::new().name("old"))
        });
        let web = server(&site.context(), "new-web");
        Record::builder().register_with(&ctx, "dns", |o| o.parent(&web).protect(false));
        Record::builder().register_with(&ctx, "last", |o| o.depends_on(&site));
        site.register_outputs(map! { "web" => web.id() });
        Ok(())
    })?;
    let [site, web, dns] = ["new", "new-web", "dns"].map(|name| deployment.named(name));
    assert!(web.options().protect && !dns.options().protect);
    assert!(dns.options().retain_on_delete);
    let owner = deployment.named("owner");
    assert_eq!(dns.options().deleted_with.as_deref(), Some(owner.urn()));
    assert_eq!(web.provider(), Some(deployment.named("south")));
    assert_eq!(dns.provider(), None);
    let former = "urn:pulumi:stack::project::my:web:Site$cloud:index:Server::old-web";
    assert!(web.options().aliases.contains(&former.into()));

    assert!(site.is_component() && site.parent().is_none());
    assert_eq!(site.outputs().get("web"), "new-web-id");
    assert!(deployment.named("last").depends_on(&web));
    assert_eq!(
        (site.children(), dns.parent()),
        (vec![web.clone()], Some(web))
    );
    Ok(())
}

fn append(mark: &'static str) -> impl Fn(&mut Transform) -> Result<()> {
    move |resource| {
        if resource.name() == "web" {
            let label = resource.get("label").cast::<String>();
            resource.set("label", pulumi::format!("{label} {mark}"));
        }
        Ok(())
    }
}

#[test]
fn transforms_run_from_the_resource_outwards_and_keep_dependencies_and_secrets() -> Result<()> {
    let deployment = Test::new().up(async |ctx| {
        let source = server(&ctx, "source");
        ctx.transform(append("stack"));
        let group = |ctx: &Context, name| {
            let group = Component::builder("my:web:Group");
            (group.register_with(ctx, name, |o| o.transform(append(name)))).context()
        };
        let ctx = group(&group(&ctx, "outer"), "inner");
        let web = Server::builder().region("north");
        let web = web.label(pulumi::secret(source.id()));
        web.register_with(&ctx, "web", |o| o.transform(append("own")));
        Ok(())
    })?;
    let web = deployment.named("web");
    let label = web.inputs().get("label");
    assert_eq!(label, "source-id own inner outer stack");
    assert!(label.is_secret());
    assert_eq!(
        web.input_dependencies("label"),
        [deployment.named("source")]
    );
    Ok(())
}

#[test]
fn every_option_is_the_same_after_a_transform_that_changes_nothing() -> Result<()> {
    let run = |transform| {
        let program = async |ctx: Context| {
            if transform {
                ctx.transform(|_| Ok(()));
            }
            crate::snapshots::everything(ctx).await
        };
        Test::new().up(program)
    };
    let (plain, transformed) = (run(false)?, run(true)?);
    assert_eq!(
        plain.snapshot().to_string(),
        transformed.snapshot().to_string()
    );
    for (plain, transformed) in plain.all().iter().zip(transformed.all()) {
        assert_eq!(plain.options(), transformed.options());
    }
    Ok(())
}

#[test]
fn a_transform_adds_options_which_children_inherit() -> Result<()> {
    const MINUTE: Duration = Duration::from_secs(60);
    let deployment = Test::new().up(async |ctx| {
        let web = Server::builder().region("north");
        let web = web.register_with(&ctx, "web", |o| {
            let o = o.ignore_changes(|p| p.tags()).create_timeout(MINUTE);
            o.transform(|resource| {
                if resource.name() == "web" {
                    resource.options(|o| o.protect(true).delete_timeout(MINUTE));
                    resource.options(|o| o.ignore_changes(|_| "label"));
                }
                Ok(())
            })
        });
        server(&ctx.with_parent(&web), "child");
        Ok(())
    })?;
    let options = deployment.named("web").options().clone();
    assert_eq!(options.ignore_changes, ["tags", "label"]);
    assert_eq!(
        [options.create_timeout, options.delete_timeout],
        [Some(MINUTE); 2]
    );
    assert!(deployment.named("child").options().protect);
    Ok(())
}

#[test]
fn a_transform_changes_a_call_or_fails_its_resource() -> Result<()> {
    let test = Test::new().function(get_image().family("arch"), |_| Ok(()));
    let deployment = test.up(async |ctx| {
        let provider = Provider::builder().register(&ctx, "south");
        ctx.invoke_transform(move |call| {
            call.set("family", "arch");
            call.options(|o| o.provider(&provider));
            Ok(())
        });
        let _ = get_image().family("debian").invoke(&ctx);
        Ok(())
    })?;
    let south = deployment.named("south");
    assert_eq!(deployment.calls()[0].provider_urn(), Some(south.urn()));

    let failed = test.up(async |ctx| {
        ctx.transform(|_| Err(Error::msg("refused")));
        server(&ctx, "web");
        Ok(())
    });
    assert_has(&failed.unwrap_err().to_string(), &["\"web\"", "refused"]);
    Ok(())
}

#[test]
fn what_the_engine_refuses_is_refused() {
    let failed = Test::new().up(async |ctx| {
        Resource::custom("Server").register(&ctx, "short");
        Record::builder().register_with(&ctx, "mapped", |o| o.env_var_mapping("A", "B"));
        let reserved = map! { "4dabf18193072939515e22adb298388d" => "x" };
        let web = Server::builder().region("north").tags(reserved);
        web.register(&ctx, "reserved");
        Ok(())
    });
    let failed = failed.unwrap_err();
    assert_eq!(failed.errors().len(), 3, "{failed}");
    assert!(failed.deployment().all().is_empty());
}
