//! Policies that each find the one resource that has some option or relation.

use pulumi_policy::{Deployed, Pack, Policy, ServeError, Subject};

const SIMPLE: &str = "simple:index:Resource";

fn resource(name: &str, found: fn(&Subject) -> bool) -> Policy {
    Policy::new(name, "Finds a resource").check_by_token(SIMPLE, move |resource, report| {
        if found(resource) {
            report.violation(resource.name());
        }
        Ok(())
    })
}

fn relation(name: &str, found: fn(&Deployed) -> bool) -> Policy {
    Policy::new(name, "Finds a relation").check_stack(move |resources, report| {
        for resource in resources.all().iter().filter(|resource| found(resource)) {
            report.violation_by(resource, resource.name());
        }
        Ok(())
    })
}

fn is_only(resources: &[Deployed], name: &str) -> bool {
    matches!(resources, [one] if one.name() == name)
}

fn main() -> Result<(), ServeError> {
    let policies = [
        resource("name-type-urn-props", |r| {
            r.name() == "identity"
                && r.urn().ends_with(&format!("::{}::identity", r.token()))
                && r.inputs().get("value") == true
        }),
        resource("protect", |r| r.options().protect),
        resource("ignore-changes", |r| {
            r.options().ignore_changes == ["value"]
        }),
        resource("delete-before-replace", |r| {
            r.options().delete_before_replace == Some(true)
        }),
        resource("additional-secret-outputs", |r| {
            r.options().additional_secret_outputs == ["value"]
        }),
        resource("custom-timeouts", |r| {
            r.options()
                .create_timeout
                .is_some_and(|limit| limit.as_secs() == 300)
        }),
        resource("provider", |r| {
            r.provider()
                .is_some_and(|p| (p.token(), p.name()) == ("pulumi:providers:simple", "prov"))
        }),
        relation("parent", |r| is_only(r.parent().as_slice(), "parent")),
        relation("dependencies", |r| {
            is_only(&r.dependencies(), "dependency") && r.input_dependencies("value").is_empty()
        }),
        relation("property-dependencies", |r| {
            is_only(&r.input_dependencies("value"), "dependency")
        }),
    ];
    let pack = Pack::new("resource-metadata").version("1.0.0");
    pulumi_policy::serve(policies.into_iter().fold(pack, Pack::policy))
}
