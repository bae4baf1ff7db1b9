//! Outputs computed from other outputs. Everything that derives one goes through here, so this is
//! the one place that carries secrecy, unknowns and dependencies along.

use std::sync::Arc;

use pulumi_value::{Value, redact};

use super::source::{Label, Resolution, Resolved, Source};
use super::typed::step;
use crate::engine::BoxFuture;
use crate::error::{Failure, Place};
use crate::input::Expr;
use crate::run::{self, Activity, Run};
use crate::types::Plain;

/// What a step gives: at once, or after the user's future.
pub(crate) enum Next {
    Now(Expr),
    Later(BoxFuture<'static, Result<Expr, Failure>>),
}

pub(crate) type Function = Box<dyn FnOnce(Plain) -> Result<Next, Failure> + Send>;

/// Who wrote a function, which decides when its failure matters.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// It may have effects, such as registering resources. If it cannot run or fails, the run must
    /// fail, or the engine would delete what it did not register.
    User,
    /// It has no effects, so its failure matters only if the result is read.
    Runtime,
}

impl Source {
    /// Calls `function` with the value once all of it is known.
    pub(crate) fn then(&self, at: Place, author: Author, function: Function) -> Source {
        let source = self.clone();
        let run = self.run().cloned().or_else(Run::current);
        let owner = run.clone();
        let work = async move {
            let outcome = call(source, run.as_ref(), at, author, function).await;
            match (outcome, author) {
                (Err(failure), Author::User) => {
                    let failure = failure.met(at, &"apply").again();
                    run.inspect(|run| run.owe(&failure));
                    Err(failure)
                }
                (outcome, _) => outcome.map_err(Failure::settled),
            }
        };
        Source::compute(owner, Label::Made(at), at, Box::pin(work))
    }

    /// Changes what an output resolves to, even when that is unknown or a failure.
    pub(crate) fn adjust(&self, at: Place, change: fn(Resolution) -> Resolution) -> Source {
        let source = self.clone();
        let work = async move { change(source.resolve().await) };
        Source::compute(self.run().cloned(), Label::Made(at), at, Box::pin(work))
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
                run.guard(&key.value);
            }
            let step = step(&key.value).map_err(|failure| failure.after(&key))?;
            key.leading_to(source.step(step, nullable).resolve().await)
        };
        Source::compute(self.run().cloned(), Label::Made(at), at, Box::pin(work))
    }

    /// This, or else what `fallback` makes of its failure, which then does not fail the run.
    pub(crate) fn or_else(&self, at: Place, fallback: Function) -> Source {
        let source = self.clone();
        let work = async move {
            let failure = match source.resolve().await {
                Err(failure) => failure,
                resolved => return resolved,
            };
            failure.forgive();
            let message = source.run().map_or_else(
                || failure.message().into(),
                |run| run.redact(failure.message()),
            );
            let message = Resolved::new(message.into())
                .after(failure.origin().unwrap_or(&Resolved::default()));
            Source::ready(source.run().cloned(), Ok(message))
                .then(at, Author::User, fallback)
                .resolve()
                .await
        };
        Source::compute(self.run().cloned(), Label::Made(at), at, Box::pin(work))
    }

    /// Null where this is absent. The null keeps the dependencies and the secrecy of what lacks it.
    pub(crate) fn or_null(&self, at: Place) -> Source {
        self.adjust(at, |resolution| {
            resolution.or_else(|failure| match failure.lacking() {
                Some(owner) => Ok(Resolved {
                    value: Arc::default(),
                    ..owner.clone()
                }),
                None => Err(failure),
            })
        })
    }
}

async fn call(
    source: Source,
    run: Option<&Run>,
    at: Place,
    author: Author,
    function: Function,
) -> Resolution {
    let mut input = source.resolve().await?;
    let value = std::mem::take(&mut input.value);
    if value.contains_unknown() {
        if let Some(run) = run {
            run.skip(function);
        }
        return Ok(Resolved::new(Value::Unknown).after(&input));
    }
    if let (true, Some(run)) = (input.secret, run) {
        run.guard(&value);
    }
    let secret = input.secret.then(|| Arc::clone(&value));
    let result = async {
        let _busy = (author == Author::User).then(|| Activity::Applying.begin());
        match function(Plain::seen(Arc::unwrap_or_clone(value), source))? {
            Next::Now(result) => Ok(result),
            Next::Later(future) => future.await,
        }
    };
    let result = run::catch(at, std::pin::pin!(result))
        .await
        .map_err(|failure| match &secret {
            Some(secret) => failure.reworded(|message| redact::without_parts(message, secret)),
            None => failure,
        });
    input.leading_to(match result {
        Ok(result) => result.resolve().await,
        Err(failure) => Err(failure),
    })
}
