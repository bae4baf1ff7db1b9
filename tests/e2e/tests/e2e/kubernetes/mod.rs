//! The Kubernetes examples, on the real provider and a real API server.

mod addons;
mod cluster;
mod operator;
mod web_app;

use testbed::{Project, Result, tools};

use self::cluster::Cluster;

/// Makes a project with an SDK of these modules, whose providers know only this cluster.
fn project(name: &str, cluster: &Cluster, modules: &[&str]) -> Result<Project> {
    let provider = tools::kubernetes_provider()?;
    let mut project = Project::new(name)?;
    project
        .put_on_path(&provider)
        .env("KUBECONFIG", cluster.kubeconfig());
    let helm = project.scratch().join("helm");
    for folder in ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
        project.env(folder, &helm);
    }
    project.add_package(&provider, modules)?;
    project.init_stack()?;
    Ok(project)
}

/// Requires that the project's program deploys in the sandbox too, with this secret set.
fn deploy_in_sandbox(project: &Project, secret: &str) -> Result<()> {
    let setting = format!("--config={secret}=example");
    let up = ["sandbox", "--", "up", "--yes", &setting];
    project.cargo_pulumi(&up)?.ok().map(drop)
}

#[track_caller]
fn assert_hidden(project: &Project, secrets: &[&str]) -> Result<()> {
    let stored = project.stored_state()?;
    for secret in secrets {
        assert!(!stored.contains(secret), "the state reveals {secret}");
    }
    Ok(())
}
