//! Binaries, which a unit test never builds.

use pulumi::Binary;
use pulumi::prelude::*;
use pulumi_testing::Test;

async fn program(ctx: Context) -> Result<()> {
    let api = Binary::of("no-such-binary");
    let image = api.image().base("not.example/pinned").port(80);
    let image = image.repository("registry.example/api");
    let image = image.credentials("me", "hunter2").register(&ctx, "api");
    let (zip, file) = (api.lambda_zip(&ctx), api.asset(&ctx));
    Resource::custom("cloud:index:Function")
        .set("code", Output::<Archive>::new(&zip))
        .set("file", Output::<Asset>::new(file))
        .set("path", zip.path())
        .set("image", image.reference())
        .register(&ctx, "function");
    Ok(())
}

#[test]
fn a_binary_gives_placeholders_and_its_image_keeps_the_password_secret() -> Result<()> {
    let deployment = Test::new().up(program)?;
    let (image, function) = (deployment.named("api"), deployment.named("function"));
    let input = |key: &str| function.inputs().get(key).to_value();
    let reference = format!("registry.example/api@sha256:{}", "0".repeat(64));
    assert_eq!(input("image")?, Value::from(reference));
    let zip = ".artifacts/no-such-binary.zip";
    assert_eq!(input("path")?, Value::from(zip));
    assert_eq!(input("code")?, Value::from(Archive::path(zip)));
    assert!(function.depends_on(&image));
    assert!(image.inputs().get("password").is_secret());
    Ok(())
}
