//! The unit test of `examples/aws-web` that the first `cargo test` runs.

use pulumi::prelude::*;
use pulumi_aws::ec2;
use pulumi_testing::Test;

#[test]
fn the_server_is_in_the_network() -> Result<()> {
    let deployment = Test::new().preview(super::main)?;
    let vpc = deployment.resource::<ec2::Vpc>("web");
    let server = deployment.resource::<ec2::Instance>("web");
    assert_eq!(vpc.inputs().cidr_block(), "10.0.0.0/16");
    assert!(server.depends_on(&vpc));
    Ok(())
}
