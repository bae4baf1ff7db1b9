use pulumi_acme::types::Size;
use pulumi_acme::{Database, LoadBalancer, Server};
use pulumi_policy::{Result, Sample, Unknown};

use super::pack;

#[test]
fn only_production_may_have_a_large_server() -> Result<()> {
    let large = Sample::new("web", Server::builder().size(Size::Large));
    assert!(pack().test().check(&large)?.is_refused());

    let verdict = pack().test().stack("acme", "shop", "prod").check(&large)?;
    assert_eq!(verdict.violations(), []);
    assert_eq!(verdict.inputs().environment().get("PROJECT"), "shop");
    Ok(())
}

#[test]
fn a_password_is_judged_once_it_is_known() -> Result<()> {
    let short = Sample::new("orders", Database::builder().password("hunter2"));
    assert!(pack().test().check(&short)?.is_refused());
    let later = Sample::new("orders", Database::builder().password(Unknown));
    assert!(!pack().test().preview().check(&later)?.is_refused());
    Ok(())
}

#[test]
fn a_server_with_no_balancer_is_pointed_out() -> Result<()> {
    let [used, idle] = ["used", "idle"].map(|name| Sample::new(name, Server::builder()));
    let balancer = Sample::new("web", LoadBalancer::builder()).depends_on(&used);
    let stack = [used.untyped(), idle.untyped(), balancer.untyped()];
    let found = pack().test().check_stack(&stack)?;
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].urn.as_deref(), Some(idle.urn()));
    Ok(())
}
