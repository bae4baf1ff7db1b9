use std::sync::{Arc, Mutex};

use pulumi::Value;
use pulumi_value::redact::{Secrets, without_parts};

use crate::PropertyError;
use crate::document::lock;

/// An `AccessLog` records what one call of a policy or a mock has read. That decides what is cut
/// from its messages, and which of its writes are secret.
#[derive(Clone, Default)]
pub struct AccessLog(Arc<Mutex<Entries>>);

#[derive(Clone, Default)]
struct Entries {
    /// The secrets that it was handed.
    secrets: Vec<Value>,
    /// All secrets read so far, which every fork shares, since code can store one.
    shared: Secrets,
    /// Whether it was handed a secret, or told something of one.
    tainted: bool,
    unknown: Option<PropertyError>,
    bad_write: Option<PropertyError>,
}

impl AccessLog {
    /// Copies the log, for code that may know all that has been read so far.
    pub fn fork(&self) -> AccessLog {
        AccessLog(Arc::new(Mutex::new(lock(&self.0).clone())))
    }

    /// Notes that the code is handed this value, with the secrets in it.
    pub fn record_read(&self, value: &Value) {
        let mut entries = lock(&self.0);
        value.any(&mut |part| {
            if let Value::Secret(_) = part {
                entries.tainted = true;
                entries.secrets.push(part.clone());
                entries.shared.add(part);
            }
            false
        });
    }

    /// Notes that the code is told whether this value equals another.
    pub(crate) fn record_comparison(&self, value: &Value) {
        lock(&self.0).tainted |= value.contains_secret();
    }

    pub(crate) fn is_tainted(&self) -> bool {
        lock(&self.0).tainted
    }

    /// Keeps the first error about an unknown value, and the first about a write.
    pub(crate) fn record_error(&self, error: &PropertyError) {
        let mut entries = lock(&self.0);
        let first = match error.is_unknown() {
            true => &mut entries.unknown,
            false => &mut entries.bad_write,
        };
        first.get_or_insert_with(|| error.clone());
    }

    /// Returns the first unknown value that the code needed.
    pub fn unknown(&self) -> Option<PropertyError> {
        lock(&self.0).unknown.clone()
    }

    /// Returns the first write that failed.
    pub fn bad_write(&self) -> Option<PropertyError> {
        lock(&self.0).bad_write.clone()
    }

    /// Returns the message without the secrets that the code was handed, or parts of them.
    pub fn redact(&self, message: &str) -> String {
        let message = self.redact_own(message);
        lock(&self.0).shared.redact(&message)
    }

    /// Cuts only the secrets that this one call has read.
    pub(crate) fn redact_own(&self, message: &str) -> String {
        let secrets = Value::List(lock(&self.0).secrets.clone());
        without_parts(message, &secrets)
    }
}
