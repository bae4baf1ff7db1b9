//! Workspaces whose project comes from git.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use pulumi_automation::{Error, ErrorKind, GitSource, Workspace};
use testbed::{CommandExt, Project, Result, files};
use tokio::net::TcpListener;

use crate::{Bed, fails};

const TOKEN: &str = "hunter2 $(x) '\"";

/// `git:` and the token, in Base64.
const AUTHORIZATION: &str = "Basic Z2l0Omh1bnRlcjIgJCh4KSAnIg==";

/// Stands in for ssh. It notes the key and the passphrase that it is given, and runs git's command here.
const SSH: &str = r#"#!/bin/sh
for word; do
    [ "$last" = -i ] && cp -p "$word" "$NOTES/key"
    last=$word
done
"$SSH_ASKPASS" "Are you sure you want to continue connecting?" && exit 1
"$SSH_ASKPASS" "Enter passphrase for key:" >"$NOTES/passphrase"
exec sh -c "$last"
"#;

fn git(project: &Project, args: &[&str]) -> Result<String> {
    let mut git = project.command("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@invalid"]);
    Ok(git.args(args).capture()?.ok()?.stdout.trim().to_owned())
}

/// Keeps the developer's own settings from git, and returns the file that takes their place.
fn isolate_git(project: &mut Project) -> std::path::PathBuf {
    let config = project.scratch().join("gitconfig");
    (project.env("GIT_CONFIG_GLOBAL", &config))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("NO_PROXY", "127.0.0.1")
        .env("no_proxy", "127.0.0.1");
    config
}

/// Serves a repository's files to clients that have the token.
async fn serve(dir: &Path) -> Result<String> {
    let dir = dir.to_owned();
    let file = move |uri: Uri, headers: HeaderMap| {
        let is_allowed = headers
            .get("authorization")
            .is_some_and(|it| it == AUTHORIZATION);
        std::future::ready(
            match (is_allowed, std::fs::read(dir.join(&uri.path()[1..]))) {
                (false, _) => {
                    (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response()
                }
                (true, Ok(content)) => content.into_response(),
                (true, Err(_)) => StatusCode::NOT_FOUND.into_response(),
            },
        )
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().fallback(file)).into_future());
    Ok(url)
}

#[tokio::test]
async fn a_revision_is_checked_out_with_credentials_that_leave_no_trace() -> Result<()> {
    let mut project = Project::with_binaries("app", Path::new("nowhere"))?;
    let (notes, ssh) = (
        project.scratch().join("notes"),
        project.scratch().join("bin/ssh"),
    );
    let config = isolate_git(&mut project);
    let stored = notes.join("stored");
    files::write(
        &config,
        format!("[credential]\nhelper = store --file {}\n", stored.display()),
    )?;
    files::write(&ssh, SSH)?;
    std::fs::set_permissions(&ssh, PermissionsExt::from_mode(0o755))?;
    std::fs::create_dir(&notes)?;
    // Git notes the command line of each process that it starts.
    (project.put_on_path(&ssh).env("NOTES", &notes)).env("GIT_TRACE", notes.join("trace"));

    git(&project, &["init", "--initial-branch=main"])?;
    let commit = |description: &str| {
        let settings = format!("name: app\nruntime: rust\ndescription: {description}\n");
        project.write("my infra/Pulumi.yaml", settings)?;
        git(&project, &["add", "."])?;
        git(&project, &["commit", "-m", description])?;
        git(&project, &["rev-parse", "HEAD"])
    };
    let first = commit("first")?;
    commit("tagged")?;
    git(&project, &["tag", "next"])?;
    commit("branch")?;
    git(&project, &["branch", "next"])?;
    commit("latest")?;
    git(&project, &["update-server-info"])?;
    let dir = project.dir().display().to_string();
    let http = serve(&project.dir().join(".git")).await?;

    let bed = Bed::around(project)?;
    let open = async |source: GitSource| {
        let source = Workspace::git(source.project_dir("my infra"));
        bed.settings(source).open().await
    };
    let found = async |source| -> Result<String, Error> {
        let settings = open(source).await?.project_settings().await?;
        Ok(settings.get("description")?.unwrap_or_default())
    };
    let local = GitSource::new(format!("file://{dir}"));
    assert_eq!(found(local.clone().branch("next")).await?, "branch");
    assert_eq!(
        found(local.clone().branch("refs/tags/next")).await?,
        "tagged"
    );
    assert_eq!(
        found(local.clone().commit(&first).shallow(true)).await?,
        "first"
    );
    fails(found(local.clone().branch("--none")).await, ErrorKind::Git);
    fails(
        found(local.clone().commit("--none")).await,
        ErrorKind::InvalidInput,
    );
    let outside = Workspace::git(local.project_dir("../app")).open().await;
    fails(outside, ErrorKind::InvalidInput);

    let remote = GitSource::new(&http);
    fails(found(remote.clone()).await, ErrorKind::Git);
    let wrong = fails(found(remote.clone().token("hunter2")).await, ErrorKind::Git);
    let in_url = found(GitSource::new(http.replace("//", "//hunter2@"))).await;
    let in_url = fails(in_url, ErrorKind::InvalidInput);
    let remote = remote.token(TOKEN);
    assert_eq!(found(remote.clone().commit(first)).await?, "first");
    let workspace = open(remote.clone()).await?;
    let clone_config = files::read(&workspace.dir().join("../.git/config"))?;

    let by_key = GitSource::new(format!("git@127.0.0.1:{dir}")).ssh_key("hunter2\r\nkey");
    assert_eq!(
        found(by_key.ssh_key_passphrase("hunter2 too")).await?,
        "latest"
    );
    assert_eq!(files::read(&notes.join("key"))?, "hunter2\nkey\n");
    assert_eq!(
        notes.join("key").metadata()?.permissions().mode() & 0o777,
        0o600
    );
    assert_eq!(files::read(&notes.join("passphrase"))?, "hunter2 too\n");

    let trace = files::read(&notes.join("trace"))?;
    assert!(trace.contains("SOURCE_PASSWORD") && !stored.exists());
    let all = format!("{trace} {clone_config} {wrong:?} {in_url:?} {remote:?}");
    assert!(!all.contains("hunter2"), "{all}");
    Ok(())
}

#[tokio::test]
async fn a_rust_project_from_git_is_installed_and_deployed() -> Result<()> {
    let mut project = Project::new("app")?;
    isolate_git(&mut project);
    project.cargo(&["metadata", "--format-version=1"])?.ok()?;
    git(&project, &["add", "."])?;
    git(&project, &["commit", "-m", "Start"])?;
    let source = GitSource::new(project.dir().to_string_lossy());
    let bed = Bed::around(project)?;
    let open = || bed.settings(Workspace::git(source.clone())).open();

    let workspace = open().await?;
    workspace.install().no_plugins(true).await?;
    bed.0.warm(&workspace.dir().to_string_lossy())?;
    let stack = workspace.create_stack("dev").await?;
    stack.set_config("name", "git").await?;
    stack.up().await?;
    assert_eq!(
        stack.outputs().await?.get::<String>("greeting")?,
        "Hello, git!"
    );
    fails(stack.rename("prod").await, ErrorKind::InvalidInput);

    // The next clone lacks the stack's settings, and would deploy with the program's defaults.
    let config = open().await?.select_stack("dev").await?.config().await?;
    assert_eq!(config["app:name"], pulumi::Value::from("git"));
    Ok(())
}
