//! A web server in its own network, and a function that knows its address, on AWS.

use pulumi::prelude::*;
use pulumi_aws::{ec2, iam, lambda, s3};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let vpc = ec2::Vpc::builder()
        .cidr_block("10.0.0.0/16")
        .enable_dns_hostnames(true)
        .tags([("Release", "release-0")])
        .register(&ctx, "web");
    let subnet = ec2::Subnet::builder()
        .vpc_id(vpc.id())
        .cidr_block("10.0.1.0/24")
        .map_public_ip_on_launch(true)
        .register(&ctx, "web");
    let firewall = new!(ec2::SecurityGroup {
        vpc_id: vpc.id(),
        ingress: [{ protocol: "tcp", from_port: 80, to_port: 80, cidr_blocks: ["0.0.0.0/0"] }],
    })
    .register(&ctx, "web");
    let server = ec2::Instance::builder()
        .ami("ami-0123456789abcdef0")
        .instance_type("t3.micro")
        .subnet_id(subnet.id())
        .vpc_security_group_ids([firewall.id()])
        .register(&ctx, "web");

    let bucket = s3::Bucket::builder()
        .force_destroy(true)
        .register(&ctx, "artifacts");
    let role = iam::Role::builder()
        .assume_role_policy(pulumi::json!({
            "Version": "2012-10-17",
            "Statement": [{
                "Effect": "Allow",
                "Action": "sts:AssumeRole",
                "Principal": { "Service": "lambda.amazonaws.com" },
            }],
        }))
        .register(&ctx, "worker");
    iam::RolePolicyAttachment::builder()
        .role(role.name())
        .policy_arn("arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole")
        .register(&ctx, "worker");
    let worker = new!(lambda::Function {
        role: role.arn(),
        runtime: "nodejs22.x",
        handler: "index.handler",
        s3_bucket: bucket.bucket(),
        s3_key: "worker.zip",
        environment: { variables: { "SERVER": server.private_ip() } },
    })
    .register(&ctx, "worker");

    ctx.export("url", pulumi::format!("http://{}/", server.public_dns()));
    ctx.export("workerArn", worker.arn());
    Ok(())
}
