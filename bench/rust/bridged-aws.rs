//! Six services on Terraform's AWS provider. `aws.rs` is the same on Pulumi's own.

use pulumi::prelude::*;
use pulumi_aws as aws;
use pulumi_aws::types::DynamodbTableAttribute;

const TRUST: &str = r#"{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole"}]}"#;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let vpc = aws::Vpc::builder()
        .cidr_block("10.0.0.0/16")
        .register(&ctx, "main");
    aws::Subnet::builder()
        .vpc_id(vpc.id())
        .cidr_block("10.0.1.0/24")
        .register(&ctx, "private");
    let role = aws::IamRole::builder()
        .assume_role_policy(TRUST)
        .register(&ctx, "worker");
    let code = aws::S3Bucket::builder().register(&ctx, "code");
    aws::DynamodbTable::builder()
        .hash_key("id")
        .attributes([DynamodbTableAttribute::builder().name("id").r#type("S")])
        .register(&ctx, "orders");
    aws::SqsQueue::builder().register(&ctx, "jobs");
    aws::LambdaFunction::builder()
        .function_name("worker")
        .role(role.arn())
        .s3_bucket(code.bucket())
        .s3_key("worker.zip")
        .register(&ctx, "worker");
    Ok(())
}
