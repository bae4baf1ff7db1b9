//! A function that takes orders from a queue, in a network of its own, from Terraform's `aws` provider.

use pulumi::prelude::*;
use pulumi_aws::{
    DynamodbTable, IamRole, IamRolePolicy, LambdaEventSourceMapping, LambdaFunction, S3Bucket,
    SecurityGroup, SqsQueue, Subnet, Vpc,
};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();

    let vpc = Vpc::builder()
        .cidr_block("10.0.0.0/16")
        .register(&ctx, "orders");
    let subnet = Subnet::builder()
        .vpc_id(vpc.id())
        .cidr_block("10.0.1.0/24")
        .register(&ctx, "workers");
    let firewall = new!(SecurityGroup {
        vpc_id: vpc.id(),
        egresses: [{ protocol: "tcp", from_port: 443, to_port: 443, cidr_blocks: ["0.0.0.0/0"] }],
    })
    .register(&ctx, "workers");

    let queue = SqsQueue::builder().register(&ctx, "orders");
    let receipts = S3Bucket::builder()
        .bucket_prefix("receipts-")
        .register(&ctx, "receipts");
    let table = new!(DynamodbTable {
        billing_mode: "PAY_PER_REQUEST",
        hash_key: "id",
        attributes: [{ name: "id", type: "S" }],
    })
    .register(&ctx, "orders");

    let role = IamRole::builder()
        .assume_role_policy(pulumi::json!({
            "Version": "2012-10-17",
            "Statement": [{
                "Effect": "Allow",
                "Action": "sts:AssumeRole",
                "Principal": { "Service": "lambda.amazonaws.com" },
            }],
        }))
        .register(&ctx, "worker");
    let policy = IamRolePolicy::builder()
        .role(role.name())
        .policy(pulumi::json!({
            "Version": "2012-10-17",
            "Statement": [{
                "Effect": "Allow",
                "Action": ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"],
                "Resource": queue.arn(),
            }, {
                "Effect": "Allow",
                "Action": ["dynamodb:PutItem", "s3:PutObject"],
                "Resource": [table.arn(), pulumi::format!("{}/*", receipts.arn())],
            }, {
                "Effect": "Allow",
                "Action": ["ec2:*NetworkInterface*", "ec2:*PrivateIpAddresses", "ec2:DescribeSubnets"],
                "Resource": "*",
            }],
        }))
        .register(&ctx, "worker");

    let worker = new!(LambdaFunction {
        function_name: format!("orders-{}", ctx.stack()),
        package_type: "Image",
        image_uri: config.string("image")?,
        image_config: { commands: ["worker.handler"] },
        memory_size: config.number_or("memory", 128.0)?,
        role: role.arn(),
        vpc_config: { subnet_ids: [subnet.id()], security_group_ids: [firewall.id()] },
        environment: { variables: { "TABLE": table.name(), "BUCKET": receipts.bucket() } },
    })
    .register_with(&ctx, "worker", |o| o.depends_on(&policy));
    LambdaEventSourceMapping::builder()
        .event_source_arn(queue.arn())
        .function_name(worker.arn())
        .register(&ctx, "orders");

    ctx.export("queue", queue.url());
    ctx.export("table", table.name());
    ctx.export("bucket", receipts.bucket());
    Ok(())
}
