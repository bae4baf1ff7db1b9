package main

import (
	"encoding/json"

	"github.com/pulumi/pulumi-aws/sdk/v7/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v7/go/aws/iam"
	"github.com/pulumi/pulumi-aws/sdk/v7/go/aws/lambda"
	"github.com/pulumi/pulumi-aws/sdk/v7/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// program is the "web" program, as in examples/aws-web.
func program(ctx *pulumi.Context) error {
	vpc, err := ec2.NewVpc(ctx, "web", &ec2.VpcArgs{
		CidrBlock:          pulumi.String("10.0.0.0/16"),
		EnableDnsHostnames: pulumi.Bool(true),
		Tags:               pulumi.StringMap{"Release": pulumi.String("release-0")},
	})
	if err != nil {
		return err
	}
	subnet, err := ec2.NewSubnet(ctx, "web", &ec2.SubnetArgs{
		VpcId:               vpc.ID(),
		CidrBlock:           pulumi.String("10.0.1.0/24"),
		MapPublicIpOnLaunch: pulumi.Bool(true),
	})
	if err != nil {
		return err
	}
	firewall, err := ec2.NewSecurityGroup(ctx, "web", &ec2.SecurityGroupArgs{
		VpcId: vpc.ID(),
		Ingress: ec2.SecurityGroupIngressArray{ec2.SecurityGroupIngressArgs{
			Protocol:   pulumi.String("tcp"),
			FromPort:   pulumi.Int(80),
			ToPort:     pulumi.Int(80),
			CidrBlocks: pulumi.StringArray{pulumi.String("0.0.0.0/0")},
		}},
	})
	if err != nil {
		return err
	}
	server, err := ec2.NewInstance(ctx, "web", &ec2.InstanceArgs{
		Ami:                 pulumi.String("ami-0123456789abcdef0"),
		InstanceType:        pulumi.String("t3.micro"),
		SubnetId:            subnet.ID(),
		VpcSecurityGroupIds: pulumi.StringArray{firewall.ID()},
	})
	if err != nil {
		return err
	}

	bucket, err := s3.NewBucket(ctx, "artifacts", &s3.BucketArgs{ForceDestroy: pulumi.Bool(true)})
	if err != nil {
		return err
	}
	trust, err := json.Marshal(map[string]any{
		"Version": "2012-10-17",
		"Statement": []any{map[string]any{
			"Effect":    "Allow",
			"Action":    "sts:AssumeRole",
			"Principal": map[string]any{"Service": "lambda.amazonaws.com"},
		}},
	})
	if err != nil {
		return err
	}
	role, err := iam.NewRole(ctx, "worker", &iam.RoleArgs{AssumeRolePolicy: pulumi.String(trust)})
	if err != nil {
		return err
	}
	_, err = iam.NewRolePolicyAttachment(ctx, "worker", &iam.RolePolicyAttachmentArgs{
		Role:      role.Name,
		PolicyArn: pulumi.String("arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"),
	})
	if err != nil {
		return err
	}
	worker, err := lambda.NewFunction(ctx, "worker", &lambda.FunctionArgs{
		Role:     role.Arn,
		Runtime:  pulumi.String("nodejs22.x"),
		Handler:  pulumi.String("index.handler"),
		S3Bucket: bucket.Bucket,
		S3Key:    pulumi.String("worker.zip"),
		Environment: lambda.FunctionEnvironmentArgs{
			Variables: pulumi.StringMap{"SERVER": server.PrivateIp},
		},
	})
	if err != nil {
		return err
	}

	ctx.Export("url", pulumi.Sprintf("http://%s/", server.PublicDns))
	ctx.Export("workerArn", worker.Arn)
	return nil
}
