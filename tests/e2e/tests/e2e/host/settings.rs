//! The service template, its typed settings, and `cargo pulumi run`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use anyhow::Context;
use testbed::{CommandExt, Project, Result, Run};

use super::{assert_says, assert_silent_on, edit_unnoticed, git, reclone};

const TOKEN: &str = "correct-horse";

#[test]
fn a_service_runs_with_the_settings_that_its_stack_has() -> Result<()> {
    let mut project = Project::empty("shop")?;
    (project.cargo_pulumi_in("..", &["new", "shop", "--template=service"])?).ok()?;
    project.warm_libraries("")?;
    project.env("CARGO_NET_OFFLINE", "true");
    only_the_program_has_the_runtime(&project)?;

    // All that follows happens in a clone.
    reclone(&project)?;
    the_template_serves_from_the_sandbox(&project)?;
    git(&project, &["diff", "--exit-code"])?;
    on_a_real_stack(&project)?;
    mistakes_do_not_compile(&project)
}

fn only_the_program_has_the_runtime(project: &Project) -> Result<()> {
    let manifest = project.read("settings/Cargo.toml")?;
    let (bare, _) = (manifest.split_once("pulumi-rs-settings")).context("no dependency")?;
    project.write("settings/Cargo.toml", bare)?;
    (project.cargo_pulumi_in("settings", &["use", "settings"])?).ok()?;
    assert_eq!(project.read("settings/Cargo.toml")?, manifest);

    // Here features are unified as for a build of the whole workspace.
    let tree = ["tree", "--workspace", "--invert=pulumi-rs", "--prefix=none"];
    let tree = project.cargo(&tree)?.ok()?.stdout;
    let users = tree.lines().flat_map(|line| line.split(' ').next());
    assert_eq!(Vec::from_iter(users), ["pulumi-rs", "shop"]);
    Ok(())
}

fn the_template_serves_from_the_sandbox(project: &Project) -> Result<()> {
    let sandbox = |args: &[&str]| {
        project
            .cargo_pulumi(&[&["sandbox", "--"], args].concat())?
            .ok()
    };
    sandbox(&["config", "set", "--secret", "adminToken", TOKEN])?;
    assert_silent_on(&sandbox(&["up", "--yes", "--skip-preview"])?, "--> ");

    let mut run = project.command("cargo-pulumi");
    run.args(["run", "--sandbox", "--env=LISTEN=127.0.0.1:0"]);
    let mut service = run.stdout(Stdio::piped()).spawn()?;
    let mut line = String::new();
    BufReader::new(service.stdout.take().context("no pipe")?).read_line(&mut line)?;
    let get = |path: &str, token: &str| -> Result<String> {
        let (_, address) = line.split_once("http://").context("it did not start")?;
        let (mut stream, mut answer) = (TcpStream::connect(address.trim())?, String::new());
        let request = format!("GET {path} HTTP/1.0\r\nAuthorization: Bearer {token}\r\n\r\n");
        stream.write_all(request.as_bytes())?;
        stream.read_to_string(&mut answer)?;
        Ok(answer)
    };
    let answers = [get("/", ""), get("/admin", "wrong"), get("/admin", TOKEN)];
    let mut kill = project.command("kill");
    kill.args(["-TERM", &service.id().to_string()]).capture()?;
    let status = service.wait()?;

    let [greeting, refused, admin] = answers;
    assert!(greeting?.ends_with("Hello from sandbox!\n"));
    assert!(refused?.contains("403"));
    assert!(admin?.contains("[secret]"));
    assert_eq!(status.signal(), Some(15));
    Ok(())
}

fn on_a_real_stack(project: &Project) -> Result<()> {
    let run = |args: &[&str]| -> Result<Run> {
        let mut command = project.command("cargo-pulumi");
        command.env("LISTEN", "127.0.0.1:1").arg("run").args(args);
        let run = command.capture()?.fails()?;
        assert_silent_on(&run, TOKEN);
        Ok(run)
    };
    project.write(
        "src/main.rs",
        include_str!("../../../fixtures/settings/program.rs"),
    )?;
    let probe = "api/src/bin/probe.rs";
    project.write(probe, include_str!("../../../fixtures/settings/probe.rs"))?;
    project.init_stack()?;
    project.secret_config("adminToken", TOKEN)?;
    assert_says(&run(&["probe"])?, "it has never been deployed");
    assert_says(
        &run(&["probe", "--stack=prod"])?,
        "cannot read the stack `prod`",
    );

    assert_eq!(project.up()?.ops("Settings:probe"), ["create"]);
    let state = project.stored_state()?;
    assert!(state.contains("ADMIN_TOKEN") && !state.contains(TOKEN));
    assert_eq!(project.preview()?.changes(), [""; 0]);
    assert_says(
        &run(&["shop-api"])?,
        "no settings named `shop-api`, only `probe`",
    );
    assert_says(&run(&["--env", "ADMIN_TOKEN"])?, "which has no ADMIN_TOKEN");
    assert_says(&run(&["prob", "--settings=probe"])?, "`prob`: no member of");

    let probed = run(&["probe", "--stack", "dev", "--", "--flag", "a b"])?;
    let expected = r#"first "a \"b\"\n$c=d é" Some(13) 127.0.0.1:8080 ["--flag", "a b"]"#;
    assert_eq!(
        (probed.stdout.trim(), probed.status.code()),
        (expected, Some(7)),
        "{probed}"
    );
    assert_says(&probed, "the stack decides LISTEN");
    edit_unnoticed(project, probe, "first", "later")?;
    let probed = run(&["--env", "LISTEN", "--env", "GREETING=hi"])?;
    assert_eq!(
        probed.stdout, "later \"hi\" Some(13) 127.0.0.1:1 []\n",
        "{probed}"
    );

    project.config("careless", "true")?;
    let refused = project.pulumi(&["preview"])?.fails()?;
    assert_says(&refused, "the setting `greeting` is given a secret");
    assert_silent_on(&refused, TOKEN);
    Ok(())
}

fn mistakes_do_not_compile(project: &Project) -> Result<()> {
    project.write(
        "src/main.rs",
        include_str!("../../../fixtures/settings/mistakes.rs"),
    )?;
    project.cargo_pulumi(&["use", "settings"])?.ok()?;
    let refused = project.cargo(&["build"])?.fails()?;
    for expected in [
        "a setting cannot be of type `Duration`",
        "is missing its required setting `shop_settings::__Settings::greeting`",
        "String`, not `bool`",
        "an `Option` cannot be used here",
        "no method named `greting`",
    ] {
        assert_says(&refused, expected);
    }

    let in_service = "fn main() { let _ = shop_settings::Settings::builder(); }";
    project.write("api/src/bin/probe.rs", in_service)?;
    let refused = project
        .cargo(&["build", "--workspace", "--bin=probe"])?
        .fails()?;
    assert_says(
        &refused,
        "only a Pulumi program with the feature `settings`",
    );
    Ok(())
}
