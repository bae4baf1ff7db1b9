//! Takes any [`Provider`] through its resources' lives as the engine would, in a plain test.
//!
//! Each [`Subject::up`] previews, applies, and then fails unless:
//! - every value that the preview knew is in the result, and nothing in that is unknown;
//! - what was a secret in the inputs or the configuration is one in what is stored, and is in no
//!   message;
//! - the same inputs again would change nothing.
//!
//! Properties are written as JSON, with [`secret`] and [`unknown`] for what JSON lacks.

mod apply;
mod calls;
mod invariants;
mod plan;
mod subject;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pulumi_value::wire;
use serde_json::{Value as Json, json};

pub use subject::{Refresh, Step, Subject};

use crate::context::Transcript;
use crate::{
    CheckRequest, ConfigureRequest, Context, Error, Failure, InvokeRequest, Properties, Provider,
    Result, SchemaRequest, Severity, Target, Value,
};

const SECRET: &str = "pulumi-harness:secret";
const UNKNOWN: &str = "pulumi-harness:unknown";

/// Marks a part of the JSON as a secret.
pub fn secret(value: impl Into<Json>) -> Json {
    json!({SECRET: value.into()})
}

/// Stands for a value that a preview cannot know.
pub fn unknown() -> Json {
    json!({UNKNOWN: true})
}

/// Properties for the harness: a JSON object, or [`Properties`], which can hold assets too.
pub trait IntoProperties {
    /// Converts them.
    fn into_properties(self) -> Result<Properties>;
}

impl IntoProperties for Properties {
    fn into_properties(self) -> Result<Properties> {
        Ok(self)
    }
}

impl IntoProperties for Json {
    fn into_properties(self) -> Result<Properties> {
        match unmarked(Value::from_json(self)?) {
            Value::Object(properties) => Ok(properties),
            other => Err(Error::new(format!(
                "properties are an object, not {}",
                other.kind()
            ))),
        }
    }
}

fn unmarked(value: Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.into_iter().map(unmarked).collect()),
        Value::Object(fields) if fields.contains_key(UNKNOWN) => Value::Unknown,
        Value::Object(mut fields) => match fields.remove(SECRET) {
            Some(inner) => unmarked(inner).into_secret(),
            None => Value::Object(fields.into_iter().map(|(k, v)| (k, unmarked(v))).collect()),
        },
        other => other,
    }
}

/// A configured provider, and the engine's side of the protocol. It is cheap to clone.
pub struct Harness<P>(Arc<Shared<P>>);

struct Shared<P> {
    provider: P,
    config: Properties,
    context: Mutex<Context>,
    transcript: Transcript,
    runs: AtomicU64,
}

impl<P> Clone for Harness<P> {
    fn clone(&self) -> Self {
        Harness(self.0.clone())
    }
}

impl<P: Provider> Harness<P> {
    /// Has the provider check this configuration, and then take it.
    pub async fn new(provider: P, config: impl IntoProperties) -> Result<Harness<P>> {
        let harness = Harness(Arc::new(Shared {
            provider,
            config: config.into_properties()?,
            context: Mutex::default(),
            transcript: Transcript::default(),
            runs: AtomicU64::new(0),
        }));
        let (provider, context) = (harness.provider(), harness.context());
        let target = target("pulumi:providers:test", "default");
        let request = CheckRequest::new(target.clone(), harness.0.config.clone());
        let checked = provider.check_config(&context, request).await?;
        refuse(&checked.failures)?;
        invariants::secrets_kept(
            "the checked configuration",
            &[&harness.0.config],
            &checked.inputs,
        )?;
        let request = ConfigureRequest::new(target, sent(&checked.inputs)?);
        provider.configure(&context, request).await?;
        Ok(harness)
    }

    /// The provider, for a request that the harness does not make.
    pub fn provider(&self) -> &P {
        &self.0.provider
    }

    /// A resource of a program, which is not in the stack yet.
    pub fn resource(&self, token: &str, name: &str) -> Subject<P> {
        Subject::new(self.clone(), target(token, name))
    }

    /// Runs a function.
    pub async fn invoke(&self, token: &str, args: impl IntoProperties) -> Result<Properties> {
        let request = InvokeRequest::new(token, args.into_properties()?);
        let response = self.provider().invoke(&self.context(), request).await?;
        refuse(&response.failures)?;
        sent(&response.result)
    }

    /// The provider's schema.
    pub async fn schema(&self) -> Result<Json> {
        let request = SchemaRequest::default();
        let text = self.provider().schema(&self.context(), request).await?;
        Ok(serde_json::from_str(&text)?)
    }

    /// Cancels what is under way, as Ctrl-C does. What starts later is a new run.
    pub fn cancel(&self) {
        std::mem::take(&mut *lock(&self.0.context)).cancel();
    }

    /// All that the provider has logged.
    pub fn logs(&self) -> Vec<(Severity, String)> {
        lock(&self.0.transcript).clone()
    }

    fn context(&self) -> Context {
        let mut context = lock(&self.0.context).clone();
        context.transcript = Some(self.0.transcript.clone());
        context
    }

    /// Differs for each run, and is the same in every run of a test.
    fn seed(&self) -> Vec<u8> {
        let run = self.0.runs.fetch_add(1, Ordering::Relaxed) + 1;
        (run.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes()).repeat(4)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn target(token: &str, name: &str) -> Target {
    Target::new(format!("urn:pulumi:test::test::{token}::{name}"))
}

/// The properties as the other side of the wire gets them.
fn sent(properties: &Properties) -> Result<Properties> {
    Ok(wire::decode_properties(&wire::encode_properties(
        properties,
    )?)?)
}

fn refuse(failures: &[Failure]) -> Result<()> {
    let each: Vec<_> = failures.iter().map(Failure::to_string).collect();
    match each.is_empty() {
        true => Ok(()),
        false => Err(Error::new(each.join("; "))),
    }
}
