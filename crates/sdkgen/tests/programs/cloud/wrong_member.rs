fn main() {
    let _ = pulumi_cloud::IamRole::builder().trust_policy(true);
}
