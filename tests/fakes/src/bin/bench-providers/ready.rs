//! From a provider's start until it is configured and has checked one resource's inputs.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fakes::clouds::StandIns;
use pulumi_proto::pulumirpc::resource_provider_client::ResourceProviderClient;
use pulumi_proto::pulumirpc::{CheckRequest, ConfigureRequest};
use pulumi_value::{Properties, Value, wire};
use testbed::Project;

use crate::Subject;

pub fn milliseconds(project: &Project, binaries: &Path, subject: &Subject) -> Result<f64> {
    let clouds = StandIns::start(None)?;
    let prefix = format!("{}:", subject.package);
    let settings = clouds.settings().into_iter();
    let config =
        settings.filter_map(|s| Some((s.key.strip_prefix(&prefix)?.into(), s.value.into())));
    let config: Properties = config.collect();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let mut command = project.command(fakes::clouds::plugin(binaries, subject.package));

    let start = Instant::now();
    let mut provider = command.stdout(Stdio::piped()).spawn()?;
    let outcome = runtime.block_on(configure_and_check(&mut provider, subject, &config));
    let elapsed = start.elapsed();
    provider.kill()?;
    provider.wait()?;
    outcome.map(|()| elapsed.as_secs_f64() * 1000.0)
}

async fn configure_and_check(
    provider: &mut Child,
    subject: &Subject,
    config: &Properties,
) -> Result<()> {
    let stdout = provider.stdout.as_mut().map(BufReader::new);
    let port = stdout.and_then(|stdout| stdout.lines().next());
    let port = port.context("the provider ended before it named its port")??;
    let channel = pulumi_proto::connect(&format!("127.0.0.1:{port}"))?;
    let mut client = ResourceProviderClient::new(channel);

    let configure = ConfigureRequest {
        args: Some(wire::encode_properties(config)?),
        ..Default::default()
    };
    client.configure(configure).await?;

    let inputs = Value::from_json(subject.inputs.clone())?;
    let inputs = inputs.as_object().context("inputs are an object")?;
    let check = CheckRequest {
        urn: format!("urn:pulumi:dev::many::{}::first", subject.token),
        news: Some(wire::encode_properties(inputs)?),
        ..Default::default()
    };
    let failures = client.check(check).await?.into_inner().failures;
    let reasons: Vec<_> = failures.into_iter().map(|failure| failure.reason).collect();
    ensure!(reasons.is_empty(), "the inputs were refused: {reasons:?}");
    Ok(())
}
