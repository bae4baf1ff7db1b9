//! What the SDKs offer before anything runs: the compiler's checks, and the manual.

use anyhow::Context;
use testbed::{Project, Result, files};

const INCOMPLETE: &str = include_str!("../../../../fixtures/corpus/incomplete.rs");

pub fn a_missing_required_input_does_not_compile(project: &Project) -> Result<()> {
    project.write("src/main.rs", INCOMPLETE)?;
    let check = project
        .cargo(&["build", "--message-format=short"])?
        .fails()?;
    let errors: Vec<_> = (check.stderr.lines())
        .filter(|line| line.starts_with("src/main.rs") && line.contains("error"))
        .collect();
    let missing = [
        ("RegionInstanceGroupManager", "region"),
        ("NodeTemplate", "region"),
        ("PlacementGroupAssignment", "linode_id"),
        ("KubernetesCluster", "node_service_account_id"),
        ("KubernetesClusterMasterRegional", "region"),
    ];
    for (owner, input) in missing {
        // The compiler puts a path before a name that several crates have.
        let names = |line: &str, name| line.contains(&format!("{name}`"));
        let names_both = |line: &&str| names(line, owner) && names(line, input);
        assert!(errors.iter().any(names_both), "{owner}.{input}: {check}");
    }
    assert_eq!(errors.len(), missing.len(), "{check}");
    let advises_a_path = check.stderr.contains("`.pulumi_");
    assert!(!advises_a_path, "the cure would not compile: {check}");
    Ok(())
}

pub fn docs_hold_descriptions_and_import_notes(project: &Project) -> Result<()> {
    let manual = [
        (
            "linode:index/placementGroupAssignment:PlacementGroupAssignment",
            &[
                "Manages a single assignment between a Linode and a Placement Group.",
                "The unique ID of the target Placement Group.",
                "pulumi import linode:index/placementGroupAssignment:PlacementGroupAssignment",
                "1234567,7654321",
            ][..],
        ),
        (
            "yandex:index/kubernetesCluster:KubernetesCluster",
            &[
                "Creates a Yandex Kubernetes Cluster.",
                "Cluster release channel.",
                "pulumi import yandex:index/kubernetesCluster:KubernetesCluster default cluster_id",
            ],
        ),
        (
            "google-native:compute/alpha:RegionInstanceGroupManager",
            &["Creates a managed instance group", "The autohealing policy"],
        ),
        (
            "google-native:compute/alpha:NodeTemplate",
            &["Creates a NodeTemplate resource", "CPU overcommit."],
        ),
        (
            "google-native:compute/v1:Reservation",
            &[
                "Creates a new reservation.",
                "Reservation for instances with specific machine shapes.",
            ],
        ),
    ];
    for (token, sentences) in manual {
        let docs = docs_of(project, token)?;
        for sentence in sentences {
            assert!(docs.contains(sentence), "{token} lacks: {sentence}");
        }
        assert!(!docs.contains("@pulumi/pulumi"), "{token} shows TypeScript");
    }
    Ok(())
}

/// The doc comments of the generated file that declares a resource, as one line.
fn docs_of(project: &Project, token: &str) -> Result<String> {
    let package = token.split(':').next().unwrap_or_default();
    let dir = project.dir().join("sdks").join(package);
    let mut sources = files::sources(&dir)?.into_iter();
    let source = sources
        .find_map(|file| {
            let source = files::read(&dir.join(file)).ok()?;
            source
                .contains(&format!("token: \"{token}\""))
                .then_some(source)
        })
        .with_context(|| format!("no file declares {token}"))?;
    let docs = (source.lines()).filter_map(|line| line.trim().strip_prefix("///"));
    Ok(docs.map(str::trim).collect::<Vec<_>>().join(" "))
}
