//! Policies that apply to programs in any language.

use pulumi_policy::{Level, Pack, Policy, ServeError};

fn main() -> Result<(), ServeError> {
    let passwords = Policy::new("secret-passwords", "A password must be a secret.")
        .level(Level::Mandatory)
        .check_every(|resource, report| {
            let password = resource.inputs().get("password");
            if !password.is_unknown() && !password.is_absent() && !password.is_secret() {
                report.violation("Its `password` would be stored in plain text.");
            }
            Ok(())
        });
    let pack = Pack::new("PACKAGE-NAME").version(env!("CARGO_PKG_VERSION"));
    pulumi_policy::serve(pack.policy(passwords))
}
