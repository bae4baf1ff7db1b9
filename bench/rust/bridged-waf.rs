//! A web ACL on Terraform's AWS provider, with a statement inside a statement.

use pulumi::prelude::*;
use pulumi_aws::{Wafv2WebAcl, types};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let home = types::Wafv2WebAclRuleStatementNotStatementStatementGeoMatchStatement::builder()
        .country_codes(["NL"]);
    let home = types::Wafv2WebAclRuleStatementNotStatementStatement::builder()
        .geo_match_statements([home]);
    let abroad = types::Wafv2WebAclRuleStatementNotStatement::builder().statements([home]);
    let rule = types::Wafv2WebAclRule::builder()
        .name("abroad")
        .priority(1)
        .statement(types::Wafv2WebAclRuleStatement::builder().not_statements([abroad]))
        .visibility_config(
            types::Wafv2WebAclRuleVisibilityConfig::builder()
                .metric_name("abroad")
                .cloudwatch_metrics_enabled(true)
                .sampled_requests_enabled(false),
        );
    let allow = types::Wafv2WebAclDefaultActionAllow::builder();
    Wafv2WebAcl::builder()
        .scope("REGIONAL")
        .default_action(types::Wafv2WebAclDefaultAction::builder().allow(allow))
        .rules([rule])
        .visibility_config(
            types::Wafv2WebAclVisibilityConfig::builder()
                .metric_name("site")
                .cloudwatch_metrics_enabled(true)
                .sampled_requests_enabled(false),
        )
        .register(&ctx, "site");
    Ok(())
}
