use pulumi::prelude::*;
use pulumi_cloud::types::{self, builders};
use pulumi_cloud::unions::{IamGroupPolicy, IamRoleTrustPolicy};
use pulumi_cloud::{IamRole, Provider, S3Bucket, WallRule, get_s3_object};

fn header() -> builders::WallRuleWhenAllAnyMatchBuilder {
    types::WallRuleWhenAllAnyMatch::builder().header_name("host")
}

pub fn program(ctx: &Context) -> Output<Option<types::WallRuleWhenMatch>> {
    let endpoint = types::ProviderEndpoint::builder().url("localhost");
    Provider::builder().endpoint(endpoint).register(ctx, "own");
    S3Bucket::builder().register(ctx, "logs");
    let _ = get_s3_object();
    let policy: IamGroupPolicy = IamRoleTrustPolicy::String("{}".into());
    IamRole::builder().trust_policy(policy).register(ctx, "web");

    let inner = types::WallRuleWhenAllAny::builder().r#match(header());
    let outer = types::WallRuleWhenAll::builder().any([inner]);
    let when = types::WallRuleWhen::builder().all([outer]);
    let rule = WallRule::builder().when(when).register(ctx, "hosts");
    rule.when().r#match().to_option()
}

fn main() {}
