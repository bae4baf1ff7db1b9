use pulumi_proto::pulumirpc as rpc;
use pulumi_value::{Properties, wire};

use crate::analyzer::Findings;
use crate::policy::Definition;
use crate::{Framework, Level, Pack, PackError, Severity, Violation};

pub(super) fn info(pack: &Pack) -> Result<rpc::AnalyzerInfo, PackError> {
    let policies = pack.policies.iter().map(|one| policy(pack, one));
    Ok(rpc::AnalyzerInfo {
        name: pack.name.clone(),
        version: pack.version.clone(),
        description: pack.description.clone(),
        display_name: pack.display_name.clone(),
        readme: pack.readme.clone(),
        provider: pack.provider.clone(),
        tags: pack.tags.clone(),
        repository: pack.repository.clone(),
        supports_config: true,
        policies: policies.collect::<Result<_, _>>()?,
        ..Default::default()
    })
}

fn policy(pack: &Pack, policy: &Definition) -> Result<rpc::PolicyInfo, PackError> {
    let config_schema = match &policy.schema {
        Some(Ok(schema)) => Some(rpc::PolicyConfigSchema {
            properties: Some(encode(&policy.name, &schema.properties)?),
            required: schema.required.clone(),
        }),
        _ => None,
    };
    let severity = match policy.severity {
        None => rpc::PolicySeverity::Unspecified,
        Some(Severity::Low) => rpc::PolicySeverity::Low,
        Some(Severity::Medium) => rpc::PolicySeverity::Medium,
        Some(Severity::High) => rpc::PolicySeverity::High,
        Some(Severity::Critical) => rpc::PolicySeverity::Critical,
    };
    let kind = match policy.stack_checks.is_empty() {
        true => rpc::PolicyType::Resource,
        false => rpc::PolicyType::Stack,
    };
    let framework = |it: Framework| rpc::PolicyComplianceFramework {
        name: it.name,
        version: it.version,
        reference: it.reference,
        specification: it.specification,
    };
    Ok(rpc::PolicyInfo {
        display_name: policy.display_name.clone(),
        framework: policy.framework.clone().map(framework),
        name: policy.name.clone(),
        id: policy.id.clone(),
        description: policy.description.clone(),
        enforcement_level: level(policy.level.unwrap_or(pack.level)),
        config_schema,
        policy_type: kind.into(),
        severity: severity.into(),
        tags: policy.tags.clone(),
        remediation_steps: policy.remediation_steps.clone(),
        url: policy.url.clone(),
        ..Default::default()
    })
}

fn level(level: Level) -> i32 {
    i32::from(match level {
        Level::Advisory => rpc::EnforcementLevel::Advisory,
        Level::Mandatory => rpc::EnforcementLevel::Mandatory,
        Level::Remediate => rpc::EnforcementLevel::Remediate,
        Level::Disabled => rpc::EnforcementLevel::Disabled,
    })
}

fn description(pack: &Pack, name: &str) -> String {
    let policy = pack.policies.iter().find(|policy| policy.name == name);
    policy.map_or_else(String::new, |policy| policy.description.clone())
}

pub(super) fn diagnostics(pack: &Pack, found: Findings) -> rpc::AnalyzeResponse {
    let diagnostic = |violation: Violation| {
        let description = description(pack, &violation.policy);
        // The engine shows only the message, so every SDK begins it with the description.
        let mut lines = vec![description.as_str(), &violation.message];
        lines.retain(|line| !line.is_empty());
        rpc::AnalyzeDiagnostic {
            message: lines.join("\n"),
            policy_name: violation.policy,
            policy_pack_name: pack.name.clone(),
            policy_pack_version: pack.version.clone(),
            description,
            enforcement_level: level(violation.level),
            urn: violation.urn.unwrap_or_default(),
            // The engine then takes the policy's.
            severity: rpc::PolicySeverity::Unspecified.into(),
        }
    };
    let not_applicable = |(policy_name, reason)| rpc::PolicyNotApplicable {
        policy_name,
        reason,
    };
    rpc::AnalyzeResponse {
        diagnostics: found.violations.into_iter().map(diagnostic).collect(),
        not_applicable: found
            .not_applicable
            .into_iter()
            .map(not_applicable)
            .collect(),
    }
}

/// Converts remediations. The engine takes an entry with no diagnostic for new inputs, even if it
/// has none, so a policy that changed nothing gets no entry.
pub(super) fn remediations(
    pack: &Pack,
    found: Findings,
) -> Result<rpc::RemediateResponse, PackError> {
    let entry = |policy_name: String, properties, diagnostic| rpc::Remediation {
        description: description(pack, &policy_name),
        policy_name,
        policy_pack_name: pack.name.clone(),
        policy_pack_version: pack.version.clone(),
        properties,
        diagnostic,
    };
    let mut response = rpc::RemediateResponse::default();
    for (policy, inputs) in found.corrections {
        let inputs = inputs.as_object().map(|inputs| encode(&policy, inputs));
        (response.remediations).push(entry(policy, inputs.transpose()?, String::new()));
    }
    let warnings = found.violations.into_iter();
    (response.remediations).extend(warnings.map(|one| entry(one.policy, None, one.message)));
    Ok(response)
}

fn encode(policy: &str, properties: &Properties) -> Result<Vec<u8>, PackError> {
    wire::encode_properties(properties)
        .map_err(|error| PackError(format!("cannot send what policy '{policy}' gave: {error}")))
}
