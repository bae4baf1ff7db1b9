"""The "web" program, as in examples/aws-web."""

import json

import pulumi
import pulumi_aws as aws

vpc = aws.ec2.Vpc(
    "web",
    cidr_block="10.0.0.0/16",
    enable_dns_hostnames=True,
    tags={"Release": "release-0"},
)
subnet = aws.ec2.Subnet(
    "web", vpc_id=vpc.id, cidr_block="10.0.1.0/24", map_public_ip_on_launch=True
)
firewall = aws.ec2.SecurityGroup(
    "web",
    vpc_id=vpc.id,
    ingress=[{"protocol": "tcp", "from_port": 80, "to_port": 80, "cidr_blocks": ["0.0.0.0/0"]}],
)
server = aws.ec2.Instance(
    "web",
    ami="ami-0123456789abcdef0",
    instance_type="t3.micro",
    subnet_id=subnet.id,
    vpc_security_group_ids=[firewall.id],
)

bucket = aws.s3.Bucket("artifacts", force_destroy=True)
role = aws.iam.Role(
    "worker",
    assume_role_policy=json.dumps(
        {
            "Version": "2012-10-17",
            "Statement": [
                {
                    "Effect": "Allow",
                    "Action": "sts:AssumeRole",
                    "Principal": {"Service": "lambda.amazonaws.com"},
                }
            ],
        }
    ),
)
aws.iam.RolePolicyAttachment(
    "worker",
    role=role.name,
    policy_arn="arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole",
)
worker = aws.lambda_.Function(
    "worker",
    role=role.arn,
    runtime="nodejs22.x",
    handler="index.handler",
    s3_bucket=bucket.bucket,
    s3_key="worker.zip",
    environment={"variables": {"SERVER": server.private_ip}},
)

pulumi.export("url", pulumi.Output.format("http://{0}/", server.public_dns))
pulumi.export("workerArn", worker.arn)
