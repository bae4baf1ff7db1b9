//! One run of an author's create, read, update or delete, and its supervision.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use super::field::overlap;
use super::{Field, Resource, property};
use crate::{Change, Context, Error, Properties, Result, Severity, Target, panics};

/// How long work may overrun its limit while stopping it could lose a resource.
const GRACE: Duration = Duration::from_secs(30);

/// What an operation on a resource of kind `R` knows and can do. It is cheap to clone.
///
/// At a timeout or on Ctrl-C the operation's future is dropped, as soon as that loses nothing: a
/// create or an update must have an id, and either a `read` or a [checkpoint](Self::checkpoint).
/// Until then it may finish, for as long as it takes on Ctrl-C, and for 30 seconds after a timeout.
pub struct Operation<R: Resource> {
    pub(super) client: Arc<R::Client>,
    pub(super) run: Arc<Run>,
}

/// What an operation has said of its work so far.
#[derive(Clone, Default)]
pub struct Progress {
    pub id: Option<String>,
    pub state: Option<Properties>,
}

#[derive(Default)]
pub struct Run {
    pub context: Context,
    pub target: Target,
    pub id: String,
    pub state: Properties,
    pub old_inputs: Properties,
    pub inputs: Properties,
    pub changes: Vec<Change>,
    pub resuming: bool,
    pub import: bool,
    pub progress: watch::Sender<Progress>,
    limit: Option<(Duration, Instant)>,
    grace: Duration,
    key: String,
}

impl<R: Resource> Clone for Operation<R> {
    fn clone(&self) -> Self {
        Operation {
            client: self.client.clone(),
            run: self.run.clone(),
        }
    }
}

impl<R: Resource> Operation<R> {
    /// The configured provider.
    pub fn client(&self) -> &R::Client {
        &self.client
    }

    /// The link to the engine.
    pub fn context(&self) -> &Context {
        &self.run.context
    }

    /// The resource's id: empty in a create, and in an import whatever the user gave.
    pub fn id(&self) -> &str {
        &self.run.id
    }

    /// The resource's name in the program.
    pub fn name(&self) -> &str {
        &self.run.target.name
    }

    /// The resource's URN.
    pub fn urn(&self) -> &str {
        &self.run.target.urn
    }

    /// The resource's last state.
    ///
    /// # Errors
    /// If there is none, as in a create or an import, or if a failed create left only a part.
    pub fn state(&self) -> Result<R> {
        property::decode(&self.run.state, "the resource's last state")
    }

    /// The resource's last inputs.
    ///
    /// # Errors
    /// If there are none, as in a create or an import.
    pub fn old_inputs(&self) -> Result<R::Inputs> {
        property::decode(&self.run.old_inputs, "the resource's last inputs")
    }

    /// In a read, whether it is for an import or a `get`, so that only the id is sure.
    pub fn is_import(&self) -> bool {
        self.run.import
    }

    /// Whether the last create or update stopped part of the way. An update then runs even if no
    /// input has changed, to finish that work.
    pub fn is_resuming(&self) -> bool {
        self.run.resuming
    }

    /// In an update, whether the input changes, or anything in it.
    pub fn changed<V>(&self, field: Field<R::Inputs, V>) -> bool {
        let path = field.path();
        (self.changes().iter()).any(|change| overlap(&change.path, &path))
    }

    /// In a create or an update, whether the new inputs have a value for the field.
    pub fn is_set<V>(&self, field: Field<R::Inputs, V>) -> bool {
        super::field::lookup(&self.run.inputs, &field.path()).is_some()
    }

    /// In an update, all that changes. A path may lead into a secret, so show none.
    pub fn changes(&self) -> &[Change] {
        &self.run.changes
    }

    /// A UUID that belongs to this operation, by which an API can recognize a retried request.
    pub fn idempotency_key(&self) -> &str {
        &self.run.key
    }

    /// In a create, says that the resource exists. Whatever happens next, be it an error, a panic,
    /// a timeout or Ctrl-C, the stack keeps it, and the next `up` goes on from there.
    pub fn created(&self, id: impl Into<String>) {
        let id = Some(id.into()).filter(|id| !id.is_empty());
        self.run.progress.send_modify(|progress| progress.id = id);
    }

    /// Takes back [`Operation::created`], when the cloud turns out to have left nothing.
    pub fn not_created(&self) {
        self.run.progress.send_replace(Progress::default());
    }

    /// In a read, gives the id's canonical form, for the stack to store.
    pub fn set_id(&self, id: impl Into<String>) {
        self.created(id);
    }

    /// In an update, or in a create after [`Operation::created`], gives the state to store if the
    /// operation gets no further.
    pub fn checkpoint(&self, state: &R) {
        // A state that cannot be encoded is reported when the operation returns it.
        if let Ok(state) = property::encode(state, "") {
            (self.run.progress).send_modify(|progress| progress.state = Some(state));
        }
    }

    /// Waits between polls or retries.
    ///
    /// # Errors
    /// At once, when the operation runs out of time or is cancelled.
    pub async fn sleep(&self, duration: Duration) -> Result<()> {
        tokio::select! {
            biased;
            why = self.stopped() => Err(why),
            () = sleep(duration) => Ok(()),
        }
    }

    /// Completes, with the reason, when the operation runs out of time or is cancelled.
    pub async fn stopped(&self) -> Error {
        self.run.stopped().await
    }

    /// Shows progress beside the resource, until the next message takes its place.
    pub async fn status(&self, message: impl Into<String>) {
        self.log(Severity::Status, message).await;
    }

    /// Shows a message beside the resource.
    pub async fn log(&self, severity: Severity, message: impl Into<String>) {
        self.context().log(severity, message).await;
    }
}

impl Run {
    pub fn new(context: Context, target: Target, timeout: Option<Duration>) -> Run {
        Run {
            context,
            target,
            limit: timeout.and_then(|limit| Some((limit, Instant::now().checked_add(limit)?))),
            grace: GRACE,
            key: uuid::Uuid::new_v4().to_string(),
            ..Run::default()
        }
    }

    async fn expired(&self) -> Error {
        let Some((limit, end)) = self.limit else {
            return pending().await;
        };
        sleep_until(end).await;
        Error::new(format!(
            "timed out after {limit:?}; the resource option `customTimeouts` can allow more"
        ))
    }

    async fn stopped(&self) -> Error {
        tokio::select! {
            () = self.context.cancelled() => Error::new("the operation was cancelled"),
            why = self.expired() => why,
        }
    }

    /// Runs the author's work to its end, or until it is stopped and `may_drop` agrees.
    pub async fn supervise<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        may_drop: impl Fn(&Progress) -> bool,
    ) -> Result<T> {
        if self.context.is_cancelled() {
            return Err(self.stopped().await);
        }
        // As a task, so that its limit holds even while it blocks a thread.
        let (secrets, work) = (self.context.secrets.clone(), Box::pin(work));
        let mut task = tokio::spawn(async move { panics::catch(Some(&secrets), work).await });
        let stopped = async {
            let why = self.stopped().await;
            let _ = self.progress.subscribe().wait_for(may_drop).await;
            why
        };
        let overdue = async {
            let why = self.expired().await;
            sleep(self.grace).await;
            Error::new(format!(
                "{why}. Its work may have been done: look before trying again"
            ))
        };
        let outcome = tokio::select! {
            biased;
            ended = &mut task => Ok(ended),
            why = stopped => Err(why),
            why = overdue => Err(why),
        };
        let result = match outcome {
            Ok(ended) => ended.unwrap_or_else(|_| Err(Error::new("the operation's task was lost"))),
            Err(why) => {
                task.abort();
                // It may have finished in the meantime.
                task.await.unwrap_or(Err(why))
            }
        };
        // A state on the author's own error needs the same care as any other.
        if let Some(partial) = result.as_ref().err().and_then(Error::state) {
            self.progress.send_replace(Progress {
                id: Some(partial.id.clone()),
                state: Some(partial.state.clone()),
            });
        }
        result.map_err(|error| self.context.redact(error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn work_that_never_becomes_safe_to_drop_still_times_out() {
        let moment = Duration::from_millis(1);
        let mut run = Run::new(Context::default(), Target::default(), Some(moment));
        run.grace = moment;
        let error = run.supervise(pending::<Result<()>>(), |_| false).await;
        assert!(
            error
                .unwrap_err()
                .to_string()
                .contains("may have been done")
        );
    }
}
