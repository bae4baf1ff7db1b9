//! Programs under test, on a small SDK.

mod artifacts;
#[path = "../../../pulumi/tests/runtime/cloud.rs"]
mod cloud;
mod inheritance;
mod mocks;
mod properties;
mod snapshots;

use cloud::Server;
use pulumi::prelude::*;
use pulumi_testing::Test;

fn server(ctx: &Context, name: &str) -> Server {
    Server::builder().region("north").register(ctx, name)
}

/// The message with which some code panics.
fn panic_of(code: impl FnOnce()) -> String {
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(code)).unwrap_err();
    *panic.downcast().unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{text:?} lacks {part:?}");
    }
}

#[pulumi::main]
async fn main(ctx: Context) -> std::result::Result<(), pulumi::ConfigError> {
    let name = ctx.config().string("name")?;
    ctx.warn(format_args!("in {}/{}", ctx.project(), ctx.stack()));
    ctx.export("id", server(&ctx, &name).id());
    Ok(())
}

#[test]
fn a_programs_main_runs_as_it_is_whatever_error_it_returns() -> Result<()> {
    let test = Test::new()
        .config("name", "web")
        .project("shop")
        .stack("dev");
    let deployment = test.up(main)?;
    assert_eq!(deployment.export("id"), "web-id");
    assert_eq!(deployment.warnings(), ["in shop/dev"]);
    let urn = "urn:pulumi:dev::shop::cloud:index:Server::web";
    assert_eq!(deployment.named("web").urn(), urn);

    let failed = Test::new().up(main).unwrap_err();
    assert_has(
        &failed.errors()[0],
        &["Missing required configuration variable 'project:name'"],
    );
    assert_has(&failed.to_string(), &["`Test::config`"]);

    Ok(())
}

#[test]
fn runs_on_many_threads_do_not_mix() {
    let run = |n: i32| {
        let name = format!("web-{n}");
        let deployment = Test::new().config("name", &name).up(main).unwrap();
        assert_eq!(deployment.all(), [deployment.named(&name)]);
    };
    std::thread::scope(|scope| (0..20).for_each(|n| drop(scope.spawn(move || run(n)))));
}

#[test]
fn a_resource_that_is_not_there_fails_the_test_and_lists_those_that_are() -> Result<()> {
    let deployment = Test::new().config("name", "web").up(main)?;
    let message = panic_of(|| drop(deployment.resource::<Server>("wbe")));
    assert_has(&message, &["named \"wbe\"", "cloud:index:Server \"web\""]);
    Ok(())
}
