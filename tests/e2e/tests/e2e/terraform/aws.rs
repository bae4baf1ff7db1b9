//! `examples/terraform-aws`, with the real provider on moto.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use testbed::{Moto, Project, Result, tools};

use super::{BRIDGE, assert_no_process_is_left, each, import, with_bridge};
use crate::workspace::{FUNCTION, add_service, make_workspace};

const RESOURCES: [&str; 10] = [
    "DynamodbTable:orders",
    "IamRole:worker",
    "IamRolePolicy:worker",
    "LambdaEventSourceMapping:orders",
    "LambdaFunction:worker",
    "S3Bucket:receipts",
    "SecurityGroup:workers",
    "SqsQueue:orders",
    "Subnet:workers",
    "Vpc:orders",
];

const GROUPS: [&str; 8] = [
    "dynamodb", "iam", "lambda", "s3", "security", "sqs", "subnet", "vpc",
];

/// These keep the provider from putting a bucket's name or the account's id before the host's name,
/// and from asking an instance's metadata for credentials.
const SETTINGS: [&str; 4] = [
    "s3UsePathStyle",
    "skipCredentialsValidation",
    "skipMetadataApiCheck",
    "skipRequestingAccountId",
];

const IMAGE: &str = "123456789012.dkr.ecr.us-east-1.amazonaws.com/worker:1";

const ZIPPED: &str = r#"
    let zip = pulumi::Binary::of("function").glibc("2.28").lambda_zip(&ctx);
    LambdaFunction::builder()
        .function_name("zipped")
        .runtime("provided.al2023")
        .handler("bootstrap")
        .role(role.arn())
        .filename(zip.path())
        .source_code_hash(zip.sha256_base64())
        .register(&ctx, "zipped");
    ctx.export("zip", zip.path());
"#;

/// Counts the example's kinds of resources in the account.
fn count(moto: &Moto) -> Result<usize> {
    let ours = json!({"Filters": [{"Name": "cidr", "Values": ["10.0.0.0/16"]}]});
    let mut count = 0;
    for (service, operation, parameters, key) in [
        ("dynamodb", "list_tables", json!({}), "TableNames"),
        ("ec2", "describe_vpcs", ours, "Vpcs"),
        ("iam", "list_roles", json!({}), "Roles"),
        ("lambda", "list_functions", json!({}), "Functions"),
        ("s3", "list_buckets", json!({}), "Buckets"),
        ("sqs", "list_queues", json!({}), "QueueUrls"),
    ] {
        let listed = moto.call(service, operation, parameters)?;
        count += listed[key].as_array().map_or(0, Vec::len);
    }
    Ok(count)
}

#[test]
#[ignore = "needs a server and a large provider: run `cargo xtask real aws`"]
fn the_example_goes_through_its_whole_life_cycle() -> Result<()> {
    let (moto, mut project) = (Moto::start()?, with_bridge("orders")?);
    moto.attach(&mut project);
    project.put_on_path(&tools::zigbuild()?);
    project.copy_example("terraform-aws")?;
    let provider = tools::terraform_aws()?.display().to_string();
    let add = [&["add", BRIDGE, &provider], &GROUPS[..]].concat();
    project.cargo_pulumi(&add)?.ok()?;
    project.init_stack()?;
    for setting in SETTINGS {
        project.config(&format!("aws:{setting}"), "true")?;
    }
    // A request for any other host goes to moto too.
    project.config("aws:httpProxy", moto.url())?;
    project.config("aws:httpsProxy", moto.url())?;
    project.config("image", IMAGE)?;
    let function = || -> Result<Value> {
        let name = json!({"FunctionName": "orders-dev"});
        moto.call("lambda", "get_function_configuration", name)
    };
    let security_group = |ids: &Value| -> Result<Value> {
        let mut found = moto.call("ec2", "describe_security_groups", json!({"GroupIds": ids}))?;
        Ok(found["SecurityGroups"][0].take())
    };

    assert_eq!(project.preview()?.changes(), each("create", &RESOURCES));
    assert_eq!(count(&moto)?, 0);
    assert_eq!(project.up()?.changes(), each("create", &RESOURCES));
    assert_eq!(count(&moto)?, 6);
    let (created, outputs) = (function()?, project.outputs()?);
    let variables = json!({"TABLE": outputs["table"], "BUCKET": outputs["bucket"]});
    assert_eq!(created["Environment"]["Variables"], variables);
    // The rule sets four of the nine fields that the bridge marks as required.
    let group = security_group(&created["VpcConfig"]["SecurityGroupIds"])?;
    assert_eq!(group["IpPermissionsEgress"][0]["ToPort"], 443);
    assert_eq!(project.up()?.changes(), [""; 0]);

    project.config("memory", "256")?;
    assert_eq!(project.up()?.changes(), ["update LambdaFunction:worker"]);
    assert_eq!(function()?["MemorySize"], 256);

    // A refresh finds a change that was made by hand, and the next update takes it back.
    let larger = json!({"FunctionName": "orders-dev", "MemorySize": 512});
    moto.call("lambda", "update_function_configuration", larger)?;
    let refreshed = project.refresh()?;
    assert_eq!(refreshed.ops("LambdaFunction:worker"), ["update"]);

    let old = json!({"GroupName": "old", "Description": "Made by hand", "VpcId": group["VpcId"]});
    let old = moto.call("ec2", "create_security_group", old)?;
    let id = old["GroupId"].as_str().unwrap_or_default();
    let token = "aws:index/securityGroup:SecurityGroup";
    let imported = import(&project, token, "old", id)?;
    assert_eq!(imported, ["import SecurityGroup:old"]);
    assert_eq!(project.up()?.changes(), ["update LambdaFunction:worker"]);
    assert_eq!(function()?["MemorySize"], 256);
    // The bridge cannot import the group's rule, which must stay all the same.
    let rule = &security_group(&json!([id]))?["IpPermissionsEgress"][0];
    assert_eq!(rule["IpRanges"][0]["CidrIp"], "0.0.0.0/0");

    let zipped = deploy_a_zip(&project, &moto)?;
    let all = [&RESOURCES[..], &["SecurityGroup:old", zipped]].concat();
    assert_eq!(project.destroy()?.changes(), each("delete", &all));
    assert_eq!(count(&moto)?, 0);
    assert_no_process_is_left(&project);
    Ok(())
}

/// Adds a function whose code is a binary of the workspace, edits that, and returns its label.
fn deploy_a_zip(project: &Project, moto: &Moto) -> Result<&'static str> {
    let label = "LambdaFunction:zipped";
    make_workspace(project)?;
    add_service(project, "function", FUNCTION, "")?;
    let export = "ctx.export(\"queue\"";
    project.edit("src/main.rs", export, &format!("{ZIPPED}{export}"))?;
    let deploy = |op: &str| -> Result<String> {
        let up = project.up()?;
        assert_eq!(up.changes(), each(op, &[label]));
        let zip = project
            .dir()
            .join(up.outputs["zip"].as_str().unwrap_or_default());
        let digest = BASE64_STANDARD.encode(Sha256::digest(std::fs::read(zip)?));
        let name = json!({"FunctionName": "zipped"});
        let deployed = moto.call("lambda", "get_function_configuration", name)?;
        assert_eq!(deployed["CodeSha256"], digest);
        Ok(digest)
    };
    let first = deploy("create")?;
    assert_eq!(project.up()?.changes(), [""; 0]);
    project.edit("services/function/src/main.rs", "hello", "welcome")?;
    assert_ne!(deploy("update")?, first);
    Ok(label)
}
