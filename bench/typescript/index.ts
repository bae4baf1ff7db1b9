// The "web" program, as in examples/aws-web.

import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const vpc = new aws.ec2.Vpc("web", {
  cidrBlock: "10.0.0.0/16",
  enableDnsHostnames: true,
  tags: { Release: "release-0" },
});
const subnet = new aws.ec2.Subnet("web", {
  vpcId: vpc.id,
  cidrBlock: "10.0.1.0/24",
  mapPublicIpOnLaunch: true,
});
const firewall = new aws.ec2.SecurityGroup("web", {
  vpcId: vpc.id,
  ingress: [{ protocol: "tcp", fromPort: 80, toPort: 80, cidrBlocks: ["0.0.0.0/0"] }],
});
const server = new aws.ec2.Instance("web", {
  ami: "ami-0123456789abcdef0",
  instanceType: "t3.micro",
  subnetId: subnet.id,
  vpcSecurityGroupIds: [firewall.id],
});

const bucket = new aws.s3.Bucket("artifacts", { forceDestroy: true });
const role = new aws.iam.Role("worker", {
  assumeRolePolicy: JSON.stringify({
    Version: "2012-10-17",
    Statement: [
      { Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } },
    ],
  }),
});
new aws.iam.RolePolicyAttachment("worker", {
  role: role.name,
  policyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole",
});
const worker = new aws.lambda.Function("worker", {
  role: role.arn,
  runtime: "nodejs22.x",
  handler: "index.handler",
  s3Bucket: bucket.bucket,
  s3Key: "worker.zip",
  environment: { variables: { SERVER: server.privateIp } },
});

export const url = pulumi.interpolate`http://${server.publicDns}/`;
export const workerArn = worker.arn;
