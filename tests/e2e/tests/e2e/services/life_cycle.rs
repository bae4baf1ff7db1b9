//! Two images in a registry that asks for a password, from the first preview to `destroy`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use fakes::registry::Proxy;
use serde_json::json;
use testbed::{BaseImage, Project, Registry, Result, Unpacked, files};

use super::{assert_says, failed_preview, failed_up, image, output, shop, take_writes};

const SOURCE: &str = "services/api/src/main.rs";

#[test]
fn images_go_through_their_whole_life_cycle() -> Result<()> {
    let mut registry = Registry::start_private()?;
    let proxy = Proxy::start(registry.address())?;
    let base = BaseImage::with_our_libc()?;
    base.push(&registry, "base:12")?;
    let mut project = shop(proxy.address(), "api worker")?;
    project.env("SHOP_BASE", "base:12");
    project.env("SHOP_PASSWORD", registry.password());

    let base_name = format!("{}/base:12", proxy.address());
    let pin = format!("cargo pulumi pin {base_name}");
    assert_says(&failed_preview(&project)?, &[&pin]);
    with_login(&project, &proxy, &registry, &["pin", &base_name])?;

    let preview = project.preview()?;
    assert_eq!(preview.ops("Image:api"), ["create"]);
    assert_eq!(take_writes(&proxy), [""; 0]);
    let up = project.up()?;
    let (api, worker) = (image(&up, "api")?, image(&up, "worker")?);
    let digest = api.trim_start_matches("shop/api@");
    let reference = format!("{}/shop/api@{digest}", proxy.address());
    assert!(digest.starts_with("sha256:"), "{api}");
    assert_eq!(output(&preview, "api")?, reference);
    assert_eq!(output(&up, "api")?, reference);
    assert_eq!(registry.tags("shop/api")?, [&digest[7..23], "v1"]);
    assert_is_as_declared(&registry, &api)?;
    let unpacked = Unpacked::pull(&registry, &worker)?;
    assert_eq!(unpacked.config["config"]["User"], "65532:65532");
    assert_eq!(unpacked.run()?, "working\n");
    for text in [preview.run.text(), up.run.text()] {
        assert!(!text.contains("Pa55"), "{text}");
    }

    // A cloud's token is new on each run. From here on, only the new one works.
    registry.change_password()?;
    project.env("SHOP_PASSWORD", registry.password());
    take_writes(&proxy);
    assert_eq!(project.up()?.changes(), [""; 0]);
    assert_eq!(take_writes(&proxy), [""; 0]);

    // The edit keeps the file's size and time, as a restored backup might.
    let source = project.dir().join(SOURCE);
    let time = source.metadata()?.modified()?;
    project.edit(SOURCE, "edition one", "edition two")?;
    File::open(&source)?.set_modified(time)?;
    let up = project.up()?;
    assert_eq!(up.changes(), ["update Image:api"]);
    let edited = image(&up, "api")?;
    let printed = Unpacked::pull(&registry, &edited)?.run()?;
    assert_eq!(printed, "edition two: hello --serve <p> 3\n");
    let writes = take_writes(&proxy);
    let uploads = writes.iter().filter(|it| it.contains("digest=")).count();
    assert_eq!(uploads, 2, "only the binary and the config: {writes:#?}");
    assert!(!writes.concat().contains("worker"), "{writes:#?}");
    assert!(registry.has(&api)?);

    // A base's tag that moves changes nothing until it is pinned again. The image's own is put back.
    files::write(&base.path("etc/release"), "12.1")?;
    base.push(&registry, "base:12")?;
    registry.delete(&worker)?;
    base.push(&registry, "shop/api:v1")?;
    project.refresh()?;
    let mut repaired = project.up()?.changes();
    repaired.sort();
    assert_eq!(repaired, ["create Image:worker", "update Image:api"]);
    assert_eq!(
        registry.manifest("shop/api:v1")?,
        registry.manifest(&edited)?
    );
    assert!(registry.has(&worker)?);
    with_login(&project, &proxy, &registry, &["pin"])?;
    let up = project.up()?;
    assert_eq!(up.changes(), ["update Image:api"]);
    let rebased = image(&up, "api")?;
    let release = Unpacked::pull(&registry, &rebased)?
        .path("etc/release")
        .exists();
    assert!(release);

    project.edit(SOURCE, "page.len()", "page.length()")?;
    let errors = ["error[E0599]", "page.length()", "src/main.rs:9"];
    assert_says(&failed_up(&project)?, &errors);
    assert_nothing_holds(&project, "Pa55")?;

    // The source is still broken, and both images are still in the stack.
    fs::remove_dir_all(project.dir().join("target/pulumi"))?;
    take_writes(&proxy);
    let destroyed = project.destroy()?;
    for name in ["Image:api", "Image:worker"] {
        assert_eq!(destroyed.ops(name), ["delete"]);
    }
    assert!(!project.dir().join("target/pulumi").exists());
    assert_eq!(take_writes(&proxy), [""; 0]);
    assert!(registry.has(&rebased)? && registry.has(&worker)?);
    Ok(())
}

/// Runs `cargo pulumi` with the registry's password in Docker's config, and only for that long.
fn with_login(project: &Project, proxy: &Proxy, registry: &Registry, args: &[&str]) -> Result<()> {
    let login = super::registries::auth(registry.password());
    let config = json!({"auths": {proxy.address().to_string(): {"auth": login}}});
    let path = project.scratch().join("docker/config.json");
    files::write(&path, config.to_string())?;
    project.cargo_pulumi(args)?.ok()?;
    Ok(fs::remove_file(path)?)
}

fn assert_is_as_declared(registry: &Registry, api: &str) -> Result<()> {
    let base = &registry.manifest("base:12")?["layers"][0];
    assert_eq!(
        registry.manifest(api)?["layers"][0]["digest"],
        base["digest"]
    );
    let unpacked = Unpacked::pull(registry, api)?;
    let config = &unpacked.config["config"];
    assert_eq!(unpacked.config["architecture"], "amd64");
    assert_eq!(config["Entrypoint"], json!(["/usr/local/bin/api"]));
    assert_eq!(config["Cmd"], json!(["--serve"]));
    assert_eq!(config["User"], "1000:1000");
    assert_eq!(config["ExposedPorts"], json!({"8080/tcp": {}}));
    let variables = json!(["PATH=/usr/bin", "FROM_BASE=yes", "GREETING=hello"]);
    assert_eq!(config["Env"], variables);
    assert_eq!(config["Labels"], json!({"base": "yes", "team": "shop"}));
    // The user who runs it owns none of them.
    for (path, mode) in [
        ("usr/local/bin/api", 0o5),
        ("srv/static", 0o5),
        ("srv/static/index.html", 0o4),
    ] {
        let found = unpacked.path(path).metadata()?.permissions().mode();
        assert_eq!(found & 0o7, mode, "{path}");
    }
    assert_eq!(unpacked.run()?, "edition one: hello --serve <p> 3\n");
    Ok(())
}

/// Searches the project, the state with its history, the engine's logs and its last events.
fn assert_nothing_holds(project: &Project, secret: &str) -> Result<()> {
    let all = files::list(project.scratch(), &["target", "sdks"])?;
    assert!(all.iter().any(|path| path.ends_with("shop/dev.json")));
    for path in all {
        let bytes = fs::read(project.scratch().join(&path))?;
        let holds = String::from_utf8_lossy(&bytes).contains(secret);
        assert!(!holds, "{} holds the password", path.display());
    }
    Ok(())
}
