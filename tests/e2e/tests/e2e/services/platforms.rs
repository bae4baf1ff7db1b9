//! Binaries for other systems than this one: Lambda, Arm, and an older glibc.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;
use testbed::{BaseImage, Registry, Result, Unpacked, files, invoke_lambda, tools};

use super::{assert_says, failed_preview, image, output, shop};
use crate::workspace::{FUNCTION, add_service};

const GREETER: &str = r#"#[derive(pulumi_settings::Settings)]
struct Settings {
    from_base: String,
}

fn main() {
    let settings = Settings::from_env().unwrap();
    println!("{} from {}", settings.from_base, std::env::consts::ARCH);
}"#;

/// A linker that ignores its inputs, and makes a program for this machine.
const WRONG_LINKER: &str =
    "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done\ncp /bin/true \"$2\"\n";

#[test]
#[ignore = "needs AWS's emulator: run `cargo xtask real services`"]
fn a_zip_answers_under_the_emulator_of_lambda() -> Result<()> {
    let registry = Registry::start()?;
    let mut project = shop(registry.address(), "")?;
    add_service(&project, "function", FUNCTION, "")?;
    project.put_on_path(&tools::zigbuild()?);
    // This machine's own glibc may be newer than Lambda's.
    project
        .env("SHOP_ZIP", "function")
        .env("SHOP_GLIBC", "2.28");
    let zip = project.dir().join(output(&project.up()?, "zip")?);
    assert_eq!(invoke_lambda(&zip, "[1]")?, "{\"hello\":[1]}");
    Ok(())
}

#[test]
#[ignore = "needs a toolchain for Arm: run `cargo xtask real services`"]
fn one_index_runs_on_both_architectures_and_an_older_glibc() -> Result<()> {
    let (registry, toolchain) = (Registry::start()?, tools::cross_toolchain()?);
    let amd64 = old_base(&toolchain, "amd64", "x86_64")?;
    let unwinder = toolchain.join("lib/libgcc_s.so.1");
    files::copy(&unwinder, &amd64.path("lib64/libgcc_s.so.1"))?;
    amd64.push(&registry, "base:amd64")?;
    let bases = [amd64, old_base(&toolchain, "arm64", "aarch64")?];
    BaseImage::push_index(&bases, &registry, "base:both")?;
    let mut project = shop(registry.address(), "function")?;
    add_service(&project, "function", FUNCTION, "")?;
    add_service(&project, "greeter", GREETER, "")?;
    project
        .cargo_pulumi_in("services/greeter", &["use", "settings"])?
        .ok()?;
    let [one, both] = ["amd64", "both"].map(|tag| format!("{}/base:{tag}", registry.address()));
    project.cargo_pulumi(&["pin", &one, &both])?.ok()?;

    project.env("SHOP_TOOLCHAIN", &toolchain);
    project.env("SHOP_BASE", "base:both");
    assert_says(&failed_preview(&project)?, &[".glibc(\"2.28\")"]);

    (project.put_on_path(&tools::zigbuild()?))
        .env("SHOP_IMAGES", "greeter")
        .env("SHOP_DELETE", "yes")
        .env("SHOP_GLIBC", "2.28")
        .env("SHOP_PLATFORMS", "both");
    let whole = image(&project.up()?, "greeter")?;
    let (index, mut parts) = (registry.manifest(&whole)?, Vec::new());
    assert_eq!(index["manifests"].as_array().map(Vec::len), Some(2));
    for (at, architecture, name) in [(0, "amd64", "x86_64"), (1, "arm64", "aarch64")] {
        let entry = &index["manifests"][at];
        let platform = json!({"os": "linux", "architecture": architecture});
        assert_eq!(entry["platform"], platform);
        let digest = entry["digest"].as_str().unwrap_or_default();
        parts.push(format!("shop/greeter@{digest}"));
        let unpacked = Unpacked::pull(&registry, &parts[at])?;
        assert_eq!(unpacked.run()?, format!("yes from {name}\n"));
    }

    // Zig's builds are reproducible too.
    let elsewhere = project.scratch().join("another target");
    fs::rename(project.dir().join("target"), &elsewhere)?;
    fs::remove_dir_all(elsewhere.join("pulumi"))?;
    project.env("CARGO_TARGET_DIR", elsewhere);
    assert_eq!(project.up()?.changes(), [""; 0]);

    // The index is deleted, but not the part of it that is now the image.
    project.env("SHOP_PLATFORMS", "arm64");
    assert_eq!(image(&project.up()?, "greeter")?, parts[1]);
    assert!(!registry.has(&whole)? && !registry.has(&parts[0])?);
    assert!(registry.has(&parts[1])?);

    project.env("SHOP_BASE", "base:amd64");
    assert_says(&failed_preview(&project)?, &[&one, "linux/arm64"]);

    let linker = project.scratch().join("wrong-linker");
    files::write(&linker, WRONG_LINKER)?;
    fs::set_permissions(&linker, Permissions::from_mode(0o755))?;
    let config = format!("[target.aarch64-unknown-linux-gnu]\nlinker = {linker:?}\n");
    project.write(".cargo/config.toml", config)?;
    (project.env("SHOP_BASE", "base:both"))
        .env("SHOP_GLIBC", "")
        .env("SHOP_IMAGES", "function");
    assert_says(
        &failed_preview(&project)?,
        &["`function`", "arm64", "linker"],
    );
    Ok(())
}

/// Makes a base of conda-forge's glibc 2.28.
fn old_base(toolchain: &Path, architecture: &'static str, name: &str) -> Result<BaseImage> {
    let base = BaseImage::empty(architecture)?;
    let libraries = toolchain.join(format!("{name}-conda-linux-gnu/sysroot/lib64"));
    let loader = match architecture {
        "amd64" => "lib64/ld-linux-x86-64.so.2",
        _ => "lib/ld-linux-aarch64.so.1",
    };
    files::copy(&libraries.join("ld-2.28.so"), &base.path(loader))?;
    for library in ["libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0"] {
        files::copy(&libraries.join(library), &base.path("lib64").join(library))?;
    }
    Ok(base)
}
