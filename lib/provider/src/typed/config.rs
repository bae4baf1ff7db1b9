//! Checks, compares and applies a provider's configuration.

use pulumi_value::shape::{FieldShape, ObjectShape, Rewrite};

use super::check::validate;
use super::compare::{Comparison, conceal};
use super::steps::top;
use super::{Check, Object, lookup, property};
use crate::{
    CheckRequest, CheckResponse, Context, DiffRequest, DiffResponse, Properties, Result, panics,
};

/// A configured provider: what its resources and functions need, such as an HTTP client.
/// `()` is one that has no configuration.
#[allow(unused_variables)]
pub trait Client: Sized + Send + Sync + 'static {
    /// What a stack's configuration, or an explicit provider, gives. A change to a `replace` field
    /// replaces every resource of the provider.
    type Config: Object;

    /// Makes the client, as an `async fn`. Every preview waits for it, so sign in on first use.
    /// It is not called while any of the configuration is unknown.
    fn connect(
        context: &Context,
        config: Self::Config,
    ) -> impl Future<Output = Result<Self>> + Send;

    /// Fills in and refuses configuration, beyond what its attributes do.
    fn check(check: &mut Check<Self::Config>) {}
}

/// The configuration of a provider that has none.
#[derive(Debug, crate::Object)]
#[non_exhaustive]
pub struct NoConfig {}

impl Client for () {
    type Config = NoConfig;

    async fn connect(_: &Context, _: NoConfig) -> Result<()> {
        Ok(())
    }
}

/// The provider's own configuration, decoded from text, and what the engine keeps beside it.
fn split(object: &ObjectShape, inputs: Properties) -> (Properties, Properties) {
    let (reserved_keys, mut own) = inputs.into_iter().partition(|(name, _)| {
        let reserved = ["version", "pluginDownloadURL"].contains(&name.as_str());
        (reserved || name.starts_with("__")) && object.field(name).is_none()
    });
    Rewrite::ParseText.object(object, &mut own);
    (own, reserved_keys)
}

fn effective(object: &ObjectShape, inputs: Properties) -> Properties {
    let (mut own, _) = split(object, inputs);
    Rewrite::FillDefaults.object(object, &mut own);
    Rewrite::MarkSecrets.object(object, &mut own);
    own
}

pub async fn check<C: Client>(
    context: &Context,
    package: &str,
    request: CheckRequest,
) -> CheckResponse {
    let object = C::Config::object_shape();
    let (own, reserved_keys) = split(object, request.inputs);
    let (old, _) = split(object, request.old_inputs);
    let from_environment: Vec<_> = (object.fields.iter())
        .filter(|field| !field.env.is_empty() && lookup(&own, &top(field.name)).is_none())
        .collect();
    let mut checked = Check::run(context, &request.target.name, own, old, C::check).await;
    // Stored, a credential would outlive its rotation, and be used by the next `destroy`.
    for field in from_environment {
        checked.inputs.remove(field.name);
    }
    checked.inputs.extend(reserved_keys);
    for failure in &mut checked.failures {
        let is_missing = |field: &&FieldShape| {
            failure.path == top(field.name) && failure.reason == field.missing()
        };
        if let Some(field) = object.fields.iter().find(is_missing) {
            failure.reason = how_to_set(field, package, &request.target.name);
        }
    }
    checked
}

/// A stack's configuration reaches only the providers that the engine makes, and names itself.
fn how_to_set(field: &FieldShape, package: &str, provider: &str) -> String {
    let (key, secret) = (field.name, if field.secret { " --secret" } else { "" });
    let hint = match provider.split('_').next() {
        Some("default") => format!("run `pulumi config set{secret} {package}:{key}`"),
        _ => "give it where the program makes this provider".to_owned(),
    };
    match field.env {
        [] => format!("is required: {hint}"),
        names => format!("is required: {hint}, or set {}", names.join(" or ")),
    }
}

pub fn diff(object: &ObjectShape, request: DiffRequest) -> DiffResponse {
    let [old, new] = [request.old_inputs, request.inputs].map(|side| effective(object, side));
    let comparison = Comparison::new(&request.ignore_changes, false);
    let changes = comparison.run(object, &old, &new, &Properties::new());
    match changes.iter().any(|change| change.replace) {
        true => DiffResponse::new(conceal(changes, &old, &new)),
        // The engine also sees what it keeps there itself, such as the version.
        false => DiffResponse::undecided(),
    }
}

/// The client, and a context that knows the configuration's secrets.
pub async fn connect<C: Client>(context: &Context, inputs: Properties) -> Result<(C, Context)> {
    const WHAT: &str = "the provider's configuration";
    let object = C::Config::object_shape();
    let mut config = effective(object, inputs);
    // A destroy configures with stored inputs, in which an older release may have had other keys.
    config.retain(|name, _| object.field(name).is_some());
    let context = context.with_secrets([&config]);
    let (failures, _) = validate(object, &config);
    if !failures.is_empty() {
        return Err(context.redact(property::failed(WHAT, &failures)));
    }
    let work = async { C::connect(&context, property::decode(&config, WHAT)?).await };
    match panics::catch(Some(&context.secrets), work).await {
        Ok(client) => Ok((client, context)),
        Err(error) => Err(context.redact(error)),
    }
}
