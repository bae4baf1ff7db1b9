//! A pack that must not load, because its policy has a reserved name.

use pulumi_policy::{Pack, Policy, ServeError};

const SIMPLE: &str = "simple:index:Resource";

fn main() -> Result<(), ServeError> {
    let all = Policy::new("all", "Passes everything").check_by_token(SIMPLE, |_, _| Ok(()));
    pulumi_policy::serve(Pack::new("invalid").version("1.0.0").policy(all))
}
