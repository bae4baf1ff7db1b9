//! Each way out of the sandbox leads to a fake that notes its use.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use testbed::{CommandExt, Project, Result, files};

use super::{fake_service, shop_project};

/// Installs plugins that only leave a file named `ran` in the scratch folder.
fn fake_plugins(project: &Project, folder: &Path) -> Result<PathBuf> {
    let script = format!(
        "#!/bin/sh\n: > '{}'\n",
        project.scratch().join("ran").display()
    );
    for name in ["pulumi-resource-shop", "pulumi-resource-ghost"] {
        files::write(&folder.join(name), &script)?;
        fs::set_permissions(folder.join(name), Permissions::from_mode(0o755))?;
    }
    Ok(folder.join("pulumi-resource-ghost"))
}

/// Every file under a folder, with its content.
fn snapshot(folder: &Path, skip: &[&str]) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let read = |path: PathBuf| Ok((path.clone(), fs::read(folder.join(path))?));
    files::list(folder, skip)?.into_iter().map(read).collect()
}

#[test]
fn nothing_in_the_project_or_the_environment_leads_outside() -> Result<()> {
    let mut project = shop_project(
        "guards",
        include_str!("../../../fixtures/sandbox/guards.rs"),
    )?;
    let scratch = project.scratch().to_owned();
    let real = |project: &Project, args: &[&str]| project.command("pulumi").args(args).capture();
    real(&project, &["stack", "init", "sandbox"])?.ok()?;

    let on_path = fake_plugins(&project, &scratch.join("on-path"))?;
    fake_plugins(
        &project,
        &scratch.join(".home/plugins/resource-ghost-v1.0.0"),
    )?;
    fake_plugins(&project, &project.dir().join("local"))?;
    let extra = format!(
        "backend:\n  url: file://{}\n\
         plugins:\n  providers:\n    - {{name: shop, path: local}}\n    - {{name: ghost, path: local}}\n\
         packages:\n  ghost: ./local\n",
        scratch.join(".backend").display()
    );
    project.write("Pulumi.yaml", project.read("Pulumi.yaml")? + &extra)?;

    // Without the sandbox, the fakes do go off.
    real(&project, &["preview"])?.fails()?;
    fs::remove_file(scratch.join("ran"))?;

    let (port, calls) = fake_service()?;
    let url = format!("http://127.0.0.1:{port}");
    let stack_file = "secretsprovider: hashivault://key\nencryptedkey: AAAA\nenvironment: [prod]\n";
    project.write("Pulumi.sandbox.yaml", stack_file)?;
    project
        .put_on_path(&on_path)
        .env(
            "PULUMI_DEBUG_PROVIDERS",
            format!("shop:{port},ghost:{port}"),
        )
        .env("PULUMI_OPTION_CWD", scratch.join("guards"))
        .env(
            "PULUMI_OPTION_CONFIG_FILE",
            scratch.join("guards/Pulumi.sandbox.yaml"),
        )
        .env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "false")
        .env("PULUMI_API", &url)
        .env("VAULT_ADDR", &url)
        .env("VAULT_SERVER_URL", &url);
    let outside = || snapshot(&scratch, &["target", ".pulumi-sandbox"]);
    let before = outside()?;

    project.pulumi(&["up", "--yes", "--skip-preview"])?.ok()?;
    project.state()?.resource("left")?;
    project.secret_config("password", "mine")?;
    project.env("GHOST_URL", &url);
    let ghost = project
        .pulumi(&["up", "--yes", "--skip-preview"])?
        .fails()?;
    assert!(ghost.text().contains("pulumi-resource-ghost"), "{ghost}");
    assert!(ghost.stderr.contains("acts on a real stack"), "{ghost}");

    for refused in [&["login", &url][..], &["up", "--cwd", "."], &["install"]] {
        let run = project.pulumi(refused)?.fails()?;
        assert!(run.stderr.contains("the sandbox refuses"), "{run}");
    }
    project
        .pulumi(&["destroy", "--yes", "--skip-preview", "--remove"])?
        .ok()?;

    assert!(!scratch.join("ran").exists(), "a real plugin was started");
    assert!(calls.try_recv().is_err(), "a real service was called");
    assert!(outside()? == before, "a file outside the sandbox changed");
    Ok(())
}
