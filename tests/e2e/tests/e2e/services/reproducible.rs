//! What a preview builds: the same bytes wherever it runs, and nothing that could not start.

use std::process::Command;

use fakes::registry::Proxy;
use sha2::{Digest, Sha256};
use testbed::{BaseImage, CommandExt, Registry, Result, files};

use super::{assert_says, failed_preview, output, shop};

const TRACED: &str = "[profile.traced]\ninherits = \"release\"\ndebug = true\n\n[workspace]";

/// Copies the project without what was built, as another user on another day, and previews it.
const ELSEWHERE: &str = "umask 077 && mkdir '../my other shop' \
    && tar c --exclude=./target --exclude=./.artifacts . | tar x -C '../my other shop' --no-same-permissions \
    && cd '../my other shop' && find services static -exec touch -d 2001-02-03 {} + \
    && pulumi preview --stack dev --expect-no-changes --diff";

#[test]
fn the_same_source_gives_the_same_digests_in_another_folder() -> Result<()> {
    let registry = Registry::start()?;
    let proxy = Proxy::start(registry.address())?;
    BaseImage::with_our_libc()?.push(&registry, "base:12")?;
    let mut project = shop(proxy.address(), "api")?;
    project.edit("Cargo.toml", "[workspace]", TRACED)?;
    project.write("static/b/more.txt", "more")?;
    let remedies = ["`api`", ".base(", ".musl()"];
    assert_says(&failed_preview(&project)?, &remedies);

    (project.env("SHOP_BASE", "base:12"))
        .env("SHOP_ZIP", "worker")
        .env("SHOP_PROFILE", "traced");
    let base = format!("{}/base:12", proxy.address());
    project.cargo_pulumi(&["pin", &base])?.ok()?;
    project.env("SHOP_FUNCTION", "arm64");
    let remedies = ["\"handler\"", "`worker`", ".architectures([\"x86_64\"])"];
    assert_says(&failed_preview(&project)?, &remedies);
    project.env("SHOP_FUNCTION", "");
    let up = project.up()?;
    let read =
        |name| Ok::<_, anyhow::Error>(std::fs::read(project.dir().join(output(&up, name)?))?);
    let (zip, traced) = (read("zip")?, read("file")?);
    assert_eq!(hex::encode(Sha256::digest(zip)), output(&up, "zipDigest")?);
    let traced = String::from_utf8_lossy(&traced);
    assert!(traced.contains(".debug_info") && traced.contains("itoa-1."));
    // Another machine has Cargo's downloads and the toolchain elsewhere too.
    let home = std::env::home_dir().unwrap_or_default();
    for dir in [
        project.scratch(),
        &home.join(".cargo"),
        &home.join(".rustup"),
    ] {
        assert!(!traced.contains(&*dir.to_string_lossy()), "{dir:?}");
    }

    // Each digest and each path is an output of the stack, so a difference is a change.
    files::copy(
        &project.dir().join("Cargo.lock"),
        &project.scratch().join("built here/Cargo.lock"),
    )?;
    project.warm("../built here")?;
    let mut elsewhere = project.command("sh");
    elsewhere.env(
        "CARGO_TARGET_DIR",
        project.scratch().join("built here/target"),
    );
    let preview = elsewhere.args(["-c", ELSEWHERE]).capture()?.ok()?;
    assert!(!preview.stdout.contains("Digest"), "{preview}");
    let again = project.scratch().join("my other shop");
    for name in ["zip", "file"] {
        let same = std::fs::read(again.join(output(&up, name)?))? == read(name)?;
        assert!(same, "{name}");
    }

    let old = BaseImage::empty("amd64")?;
    write_old_glibc(&old)?;
    old.push(&registry, "base:7")?;
    let base = format!("{}/base:7", proxy.address());
    project.cargo_pulumi(&["pin", &base])?.ok()?;
    project.env("SHOP_BASE", "base:7");
    assert_says(&failed_preview(&project)?, &[&base, ".glibc(\"2.17\")"]);

    // The sandbox needs no pin, and no registry.
    proxy.control().clear_log();
    project.env("SHOP_BASE", "base:13").use_sandbox();
    assert_eq!(project.up()?.changes(), ["create Image:api"]);
    assert_eq!(project.up()?.changes(), [""; 0]);
    assert_eq!(proxy.control().log().len(), 0);
    Ok(())
}

/// Gives a base the libraries of a distribution, with a C library that ends at version 2.17.
fn write_old_glibc(base: &BaseImage) -> Result<()> {
    let versions = "GLIBC_2.2.5 { global: old; };\nGLIBC_2.17 { global: new; } GLIBC_2.2.5;";
    files::write(&base.path("lib64/versions"), versions)?;
    files::write(&base.path("lib64/libc.c"), "int old; int new;")?;
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-nostdlib", "libc.c", "-o", "libc-2.17.so"]);
    cc.arg("-Wl,-soname,libc.so.6,--version-script=versions");
    cc.current_dir(base.path("lib64")).capture()?.ok()?;
    for name in ["libc.so.6", "libgcc_s.so.1", "ld-linux-x86-64.so.2"] {
        std::os::unix::fs::symlink("libc-2.17.so", base.path("lib64").join(name))?;
    }
    Ok(())
}
