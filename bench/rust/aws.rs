//! Six services on Pulumi's own AWS schema. `bridged-aws.rs` is the same on Terraform's.

use pulumi::prelude::*;
use pulumi_aws::dynamodb::types::TableAttribute;
use pulumi_aws::{dynamodb, ec2, iam, lambda, s3, sqs};

const TRUST: &str = r#"{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole"}]}"#;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let vpc = ec2::Vpc::builder()
        .cidr_block("10.0.0.0/16")
        .register(&ctx, "main");
    ec2::Subnet::builder()
        .vpc_id(vpc.id())
        .cidr_block("10.0.1.0/24")
        .register(&ctx, "private");
    let role = iam::Role::builder()
        .assume_role_policy(TRUST)
        .register(&ctx, "worker");
    let code = s3::Bucket::builder().register(&ctx, "code");
    dynamodb::Table::builder()
        .hash_key("id")
        .attributes([TableAttribute::builder().name("id").r#type("S")])
        .register(&ctx, "orders");
    sqs::Queue::builder().register(&ctx, "jobs");
    lambda::Function::builder()
        .name("worker")
        .role(role.arn())
        .s3_bucket(code.bucket())
        .s3_key("worker.zip")
        .register(&ctx, "worker");
    Ok(())
}
