//! Rules for the demo's made-up cloud, which apply to programs in any language.

#[cfg(test)]
mod tests;

use pulumi_acme::types::Size;
use pulumi_acme::{Database, LoadBalancer, Server};
use pulumi_policy::{Level, Pack, Policy, ServeError, Severity};
use schemars::JsonSchema;
use serde::Deserialize;

fn main() -> Result<(), ServeError> {
    pulumi_policy::serve(pack())
}

fn pack() -> Pack {
    Pack::new("acme-rules")
        .version(env!("CARGO_PKG_VERSION"))
        .level(Level::Mandatory)
        .policy(small_servers())
        .policy(long_passwords())
        .policy(project_variable())
        .policy(balanced_servers())
}

fn small_servers() -> Policy {
    Policy::new("small-servers", "Only production may have large servers.")
        .severity(Severity::Low)
        .check::<Server>(|server, report| {
            if server.inputs().size() == Size::Large && report.stack().name() != "prod" {
                report.violation("Make it small.");
            }
            Ok(())
        })
}

#[derive(Deserialize, JsonSchema)]
struct Passwords {
    #[serde(default = "twelve")]
    #[schemars(range(min = 8))]
    shortest: usize,
}

fn twelve() -> usize {
    12
}

fn long_passwords() -> Policy<Passwords> {
    Policy::with_config::<Passwords>("long-passwords", "Databases need long passwords.")
        .severity(Severity::High)
        .check::<Database>(|database, report| {
            let password = database.inputs().password().to_value()?;
            let shortest = report.config().shortest;
            if password.chars().count() < shortest {
                report.violation(format!("Use at least {shortest} characters."));
            }
            Ok(())
        })
}

fn project_variable() -> Policy {
    Policy::new("project-variable", "Each server is told its project.")
        .level(Level::Remediate)
        .remediate::<Server>(|server, context| {
            let project = server.inputs().environment().get("PROJECT");
            project.set(context.stack().project());
            Ok(())
        })
}

fn balanced_servers() -> Policy {
    Policy::new("balanced-servers", "Servers belong behind a load balancer.")
        .level(Level::Advisory)
        .check_stack(|resources, report| {
            let balancers = resources.of::<LoadBalancer>();
            let used: Vec<_> = balancers.iter().flat_map(|b| b.dependencies()).collect();
            for server in resources.of::<Server>() {
                if !used.iter().any(|one| *one == server) {
                    report.violation_by(&server, "No load balancer sends it requests.");
                }
            }
            Ok(())
        })
}
