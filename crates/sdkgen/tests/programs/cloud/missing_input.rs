use pulumi_cloud::{S3Bucket, WallRule, types};

fn main() {
    let _ = S3Bucket::builder().rules([types::S3BucketRule::builder()]);
    let inner = types::WallRuleWhenAll::builder().r#match(types::WallRuleWhenAllMatch::builder());
    let _ = WallRule::builder().when(types::WallRuleWhen::builder().all([inner]));
}
