//! Says what a run that has stalled is waiting for.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::Run;
use crate::engine::{OWN_THREAD, Request, Severity};
use crate::task::{Activity, Place, lock};

/// Sets the seconds after which any stall is explained. With 0, none is.
const EXPLAIN_AFTER: &str = "PULUMI_RUST_EXPLAIN_AFTER";

/// Without that, only the program's own stalls are. The engine shows what it is working on.
const USUAL: Duration = Duration::from_secs(30);

/// How many things of each kind are named.
const NAMED: usize = 10;

impl Run {
    /// Watches until the result is dropped, from a thread, since the program may be blocking its own.
    pub(super) fn watch_for_stalls(&self, main: Place) -> Option<Sender<()>> {
        let chosen = std::env::var(EXPLAIN_AFTER).ok();
        let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
        let Some(period) = chosen.as_deref().map_or(Some(USUAL), seconds) else {
            let message = format!("{EXPLAIN_AFTER} should be a number of seconds");
            self.log(main, Severity::Warning, &message, None);
            return None;
        };
        if period.is_zero() {
            return None;
        }
        let (stop, stopped) = mpsc::channel();
        let run = self.clone();
        let watch = move || {
            let (mut seen, mut explained) = (None, None);
            loop {
                let progress = Some(run.0.scheduler.progress());
                if progress == seen && progress != explained {
                    explained = progress;
                    if let Some(causes) = run.explain(main, chosen.is_some()) {
                        let text = format!("nothing has finished for {period:?}.{causes}");
                        // It is sent at once, and nothing can be done if that fails.
                        let log = Request::Log(Severity::Info, run.redact(&text), None);
                        drop(run.0.engine.send(&log));
                    }
                }
                seen = progress;
                if stopped.recv_timeout(period) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        };
        let thread = std::thread::Builder::new().name(OWN_THREAD.into());
        thread.spawn(watch).ok().map(|_| stop)
    }

    fn explain(&self, main: Place, even_the_engine: bool) -> Option<String> {
        let tasks = self.0.scheduler.activities();
        let places = |wanted: &[Activity]| {
            let doing = tasks.iter().filter(|(_, doing)| wanted.contains(doing));
            let mut places = BTreeSet::<Place>::new();
            places.extend(doing.map(|(at, _)| *at));
            places
        };
        let asking = places(&[Activity::Asking]);
        let mut own = places(&[Activity::Applying, Activity::Spawned]);
        if own.is_empty() && asking.is_empty() {
            own.insert(main);
        }
        if own.is_empty() && !even_the_engine {
            return None;
        }

        let place = |at: &Place| at.to_string();
        let resources: Vec<_> = (self.registry().unsettled())
            .map(|resource| format!("{resource} at {}", resource.place()))
            .collect();
        let exports: Vec<_> = (lock(&self.0.exports).iter())
            .filter(|(_, (_, value))| value.is_pending())
            .map(|(name, _)| format!("`{name}`"))
            .collect();
        let mut text = String::new();
        for (title, items) in [
            (
                "Your code is still running at",
                own.iter().map(place).collect(),
            ),
            (
                "The engine has yet to answer the requests from",
                asking.iter().map(place).collect(),
            ),
            ("The outputs of these resources have not come:", resources),
            ("These exports wait:", exports),
        ] {
            if !items.is_empty() {
                text += &format!("\n{title} {}", items[..items.len().min(NAMED)].join(", "));
            }
            if items.len() > NAMED {
                text += &format!(", and {} more", items.len() - NAMED);
            }
        }
        Some(text)
    }
}
