//! Outputs computed from other outputs. Everything that derives one goes through here, so this is
//! the one place that carries secrecy, unknowns and dependencies along.

use std::pin::pin;
use std::sync::Arc;

use pulumi_value::{Value, redact};

use super::lineage::MadeFrom;
use super::{Expr, Plain, Source, Step, lineage};
use crate::run;
use crate::run::{Captures, Closure, Failure, Label, Resolution, Resolved, Resource, Run, Trigger};
use crate::task::{BoxFuture, Place};

/// What a step gives: at once, or after the user's future.
pub(crate) enum Next {
    Now(Expr),
    Later(BoxFuture<'static, Result<Expr, Failure>>),
    /// The value is not of the closure's type, so the closure comes back unused.
    Unreadable(Failure, Box<dyn Send>),
}

pub(crate) type Function = Box<dyn FnOnce(Plain) -> Result<Next, Failure> + Send>;

/// Who wrote a function, which decides when its failure matters.
pub(crate) enum Author {
    /// It may have effects, such as registering resources. If it cannot run or fails, the run must
    /// fail, or the engine would delete what it did not register.
    User(Captures),
    /// The same, for a future that is spawned in the context with this parent.
    Spawner(Captures, Resource),
    /// It has no effects, so its failure matters only if the result is read.
    Runtime,
}

impl Source {
    /// Calls `function` with the value once all of it is known.
    pub(crate) fn then(&self, at: Place, author: Author, function: Function) -> Source {
        let source = self.clone();
        let run = self.run().cloned().or_else(Run::current);
        let user = (run.clone()).and_then(|run| Some((author.closure(&run, at)?, run)));
        let (owner, is_users) = (run.clone(), !matches!(author, Author::Runtime));
        let work = async move {
            let result = call(source, run.as_ref(), at, user.as_ref(), function).await;
            user.inspect(|(closure, _)| closure.ended.fill(()));
            let failure = match result {
                Ok((input, result)) => match input.leading_to(result.resolve().await) {
                    // To return an absent output is no failure, and makes this one absent.
                    Err(failure) if !failure.is_absence() => failure,
                    resolution => return resolution,
                },
                Err(failure) => failure,
            };
            if !is_users {
                return Err(failure.into_error());
            }
            let failure = failure.with_context(at, &"apply").again();
            run.inspect(|run| run.fail_at_end(&failure));
            Err(failure)
        };
        let from = self
            .made_from(matches!(author, Author::User(it) | Author::Spawner(it, _) if it.anything));
        from.make(Source::compute(owner, Label::Made(at), at, Box::pin(work)))
    }

    /// This output, and perhaps what a closure captures.
    fn made_from(&self, with_captures: bool) -> MadeFrom {
        let captures = with_captures.then_some(None);
        MadeFrom::of(|| {
            [Some(self.clone().into())]
                .into_iter()
                .chain(captures)
                .collect()
        })
    }

    /// An output that `work` makes from this one.
    fn followed_by(&self, at: Place, work: BoxFuture<'static, Resolution>) -> Source {
        let output = Source::compute(self.run().cloned(), Label::Made(at), at, work);
        self.made_from(false).make(output)
    }

    /// Changes what an output resolves to, even when that is unknown or a failure.
    pub(crate) fn adjust(&self, at: Place, change: fn(Resolution) -> Resolution) -> Source {
        let source = self.clone();
        let work = async move { change(source.resolve().await) };
        self.followed_by(at, Box::pin(work))
    }

    /// Steps to a key or an index that may itself be an output.
    pub(crate) fn step_by(&self, at: Place, key: Expr, nullable: bool) -> Source {
        if let Some(Ok(step)) = key.as_value().map(step) {
            return self.step(step, nullable);
        }
        let source = self.clone();
        let work = async move {
            let key = key.resolve().await?;
            if key.value.contains_unknown() {
                return Ok(key.after(&source.resolve().await?));
            }
            if let (true, Some(run)) = (key.secret, source.run()) {
                run.hide_secret(&key.value);
            }
            let step = step(&key.value).map_err(|failure| failure.after(&key))?;
            key.leading_to(source.step(step, nullable).resolve().await)
        };
        self.followed_by(at, Box::pin(work))
    }

    /// This, or else what `fallback` makes of its failure, which then does not fail the run.
    pub(crate) fn or_else(&self, at: Place, captures: Captures, fallback: Function) -> Source {
        let source = self.clone();
        let saw_secret = Closure::current_saw_secret();
        let work = async move {
            let failure = match (source.resolve().await, source.run()) {
                (Err(failure), _) => failure,
                // What is unknown may have failed, so the fallback may have been due.
                (Ok(resolved), Some(run)) if resolved.value.contains_unknown() => {
                    let unknown = Resolved::new(Value::Unknown).after(&resolved);
                    run.skip(at, Box::new(fallback), Ok(unknown));
                    return Ok(resolved);
                }
                (resolved, _) => return resolved,
            };
            failure.mark_recovered();
            let message = source.run().map_or_else(
                || failure.message().into(),
                |run| run.redact(failure.message()),
            );
            let mut message = Resolved::new(message.into())
                .after(failure.origin().unwrap_or(&Resolved::default()));
            // The fallback may have captured a secret of the closure that wrote it.
            message.secret |= saw_secret;
            Source::ready(source.run().cloned(), Ok(message))
                .then(at, Author::User(captures), fallback)
                .resolve()
                .await
        };
        let output = Source::compute(self.run().cloned(), Label::Made(at), at, Box::pin(work));
        self.made_from(captures.anything).make(output)
    }

    /// Null where this is absent. The null keeps the dependencies and the secrecy of what lacks it.
    pub(crate) fn or_null(&self, at: Place) -> Source {
        self.adjust(at, |resolution| {
            resolution.or_else(|failure| failure.fill_in(Value::Null))
        })
    }
}

impl Author {
    /// The record of the user's closure. A component that it may give children to is told of it.
    fn closure(&self, run: &Run, at: Place) -> Option<Arc<Closure>> {
        let (trigger, captures, parent) = match self {
            Author::User(captures) => (Trigger::Apply, captures, None),
            Author::Spawner(captures, parent) => (Trigger::Spawn, captures, Some(parent.clone())),
            Author::Runtime => return None,
        };
        let closure = Closure::new(run, at, trigger, captures.hold);
        let held = captures.hold.then(|| run.likely_parents(trigger));
        for parent in parent.into_iter().chain(held.into_iter().flatten()) {
            parent.expect_children(&closure);
            lineage::note_secret(|| None);
        }
        Some(closure)
    }
}

/// Gives the function's result, and the input that led to it.
async fn call(
    source: Source,
    run: Option<&Run>,
    at: Place,
    user: Option<&(Arc<Closure>, Run)>,
    function: Function,
) -> Result<(Resolved, Expr), Failure> {
    let skip = |code: Box<dyn Send>, input: Resolution| {
        if let Some((_, run)) = user {
            run.skip(at, code, input);
        }
    };
    let mut input = match source.resolve().await {
        Ok(input) => input,
        Err(failure) => {
            skip(Box::new(function), Err(failure.clone().into_error()));
            return Err(failure);
        }
    };
    let value = std::mem::take(&mut input.value);
    if value.contains_unknown() {
        let unknown = Resolved::new(Value::Unknown).after(&input);
        skip(Box::new(function), Ok(unknown));
        return Ok((input, Value::Unknown.into()));
    }
    if let (true, Some(run)) = (input.secret, run) {
        run.hide_secret(&value);
    }
    let secret = input.secret.then(|| Arc::clone(&value));
    let code = pin!(async {
        match function(Plain::seen(Arc::unwrap_or_clone(value), source))? {
            Next::Now(result) => Ok(result),
            Next::Later(future) => future.await,
            Next::Unreadable(failure, code) => {
                skip(code, Err(failure.clone()));
                Err(failure)
            }
        }
    });
    let result = match user {
        Some((closure, run)) => {
            if input.secret {
                closure.see_secret();
            }
            if closure.saw_secret() {
                run.note_exposed(closure.has_hold);
            }
            closure.run(run, code).await
        }
        None => run::catch(at, code).await,
    };
    let hide = |failure: Failure| match &secret {
        Some(secret) => failure.reworded(|message| redact::without_parts(message, secret)),
        None => failure,
    };
    match result {
        Ok(result) => Ok((input, result)),
        Err(failure) => Err(hide(failure).after(&input)),
    }
}

/// The step that a known key or index stands for.
fn step(key: &Value) -> Result<Step, Failure> {
    match (
        key.unwrapped(),
        key.unwrapped().as_i64().map(usize::try_from),
    ) {
        (Value::String(key), _) => Ok(Step::Key(key.clone())),
        (_, Some(Ok(index))) => Ok(Step::Index(index)),
        (_, Some(Err(_))) => Err(Failure::new("an index is negative")),
        (other, None) => Err(Failure::new(format!(
            "a key or an index is {}",
            other.kind()
        ))),
    }
}
