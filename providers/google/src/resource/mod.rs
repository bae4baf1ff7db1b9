//! The life cycle of a resource of any type.

mod address;
mod change;
mod check;
mod compare;
mod create;
mod diff;
mod drift;
mod job;
mod journal;
mod lists;
mod plan;
mod read;
mod requests;
mod sharing;
mod state;
mod update;
mod validate;

use std::time::Duration;

use pulumi_provider::internal::Secrets;
use pulumi_provider::{Context, Error, Properties, Result};

pub use address::Address;

use crate::api::Api;
use crate::discovery::Kind;
use crate::values;

/// An input that says that the name is generated, so a replacement gets another.
const AUTONAMED: &str = "__autonamed";

/// An input that says that the others were read from Compute, so some are only its defaults.
const IMPORTED: &str = "__imported";

/// The limit on an operation for which the program sets none.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Handles the engine's requests for one type of resource.
#[derive(Clone, Copy)]
pub struct Handler<'a> {
    pub context: &'a Context,
    pub api: &'a Api,
    pub kind: Kind<'a>,
}

impl Handler<'_> {
    /// Does work until its time is up or the run is cancelled. Errors hold no secret of `inputs`.
    pub async fn with_timeout<T>(
        &self,
        timeout: Option<Duration>,
        inputs: &Properties,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let limit = timeout.unwrap_or(TIMEOUT);
        // Compute quotes the values that it refuses.
        let redact = |error: Error| Error::new(Secrets::of(inputs).redact(&error.to_string()));
        tokio::select! {
            biased;
            () = self.context.cancelled() => Err(Error::new("cancelled while waiting for Compute")),
            done = tokio::time::timeout(limit, work) => match done {
                Ok(done) => done.map_err(redact),
                Err(_) => Err(Error::new(format!(
                    "timed out after {limit:?} waiting for Compute: run the command again, or \
                     allow longer with the option `customTimeouts`"
                ))),
            },
        }
    }
}

/// Whether a replacement would need the name that the old resource still has.
fn keeps_name(kind: &Kind, old: &Properties, new: &Properties) -> bool {
    if kind.is_numbered() {
        let name = |inputs| values::text(inputs, "shortName");
        return name(new).is_some() && name(new) == name(old);
    }
    let place = |inputs| Address::named(kind, inputs).ok().flatten();
    !new.contains_key(AUTONAMED) && place(new).is_some() && place(new) == place(old)
}
