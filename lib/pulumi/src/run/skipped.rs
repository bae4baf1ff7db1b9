//! Finds out whether a closure that was not called could have registered a resource.

use std::task::Waker;
use std::time::{Duration, Instant};

use super::holders::{WOULD_DELETE, after};
use super::{Holder, Resolution, Run};
use crate::engine::Severity;
use crate::task::{Place, lock};

const MOVE_OUT: &str = "register the resource outside, and give it the output as an input";

/// How long an update keeps its skipped closures while nothing finishes.
const STALL: Duration = Duration::from_secs(10);

/// A closure that will not be called, and the unknown or the failure that it was due.
struct Unused {
    code: Box<dyn Send>,
    at: Place,
    input: Resolution,
}

/// The closures that a run has skipped.
#[derive(Default)]
pub(super) struct Skipped {
    /// They are dropped after all other work, since an `Arc<Context>` shows only as its last owner
    /// goes.
    closures: Vec<Unused>,
    /// When they are dropped anyway, if the run's progress is still this.
    deadline: Option<(Instant, usize)>,
    /// While one of those is dropped: its input, and what it has turned out to hold.
    pub dropping: Option<(Resolution, Option<Holder>)>,
    /// The place of the first.
    pub first: Option<Place>,
    /// The lines that a preview has warned of.
    warned: Vec<Place>,
}

impl Run {
    /// Takes a closure that cannot be called, because its input is unknown or has failed.
    pub(crate) fn skip(&self, at: Place, code: Box<dyn Send>, input: Resolution) {
        let mut holders = lock(&self.0.holders);
        holders.skipped.first.get_or_insert(at);
        holders.skipped.closures.push(Unused { code, at, input });
    }

    /// The input of the skipped closure that is being dropped.
    pub(crate) fn skipped_input(&self) -> Option<Resolution> {
        let holders = lock(&self.0.holders);
        holders
            .skipped
            .dropping
            .as_ref()
            .map(|(input, _)| input.clone())
    }

    /// Whether to drop the skipped closures although other code still waits, as it may for a
    /// channel that one of them holds. If not, `driver` is woken to ask again.
    pub(super) fn is_time_to_drop_skipped(&self, driver: &Waker) -> bool {
        if self.settings().preview || self.has_failed() {
            return true;
        }
        let (now, progress) = (Instant::now(), self.0.scheduler.progress());
        let mut holders = lock(&self.0.holders);
        match holders.skipped.deadline {
            _ if holders.skipped.closures.is_empty() => false,
            Some((deadline, _)) if now < deadline => false,
            Some((_, earlier)) if earlier == progress => true,
            _ => {
                holders.skipped.deadline = Some((now + STALL, progress));
                let driver = driver.clone();
                !after(STALL, Box::new(|| driver.wake()))
            }
        }
    }

    /// Drops the skipped closures to see what they hold, and says whether there were any.
    pub(super) fn drop_skipped(&self) -> bool {
        let skipped = std::mem::take(&mut lock(&self.0.holders).skipped.closures);
        let any = !skipped.is_empty();
        for Unused { code, at, input } in skipped {
            lock(&self.0.holders).skipped.dropping = Some((input, None));
            drop(code);
            let dropped = lock(&self.0.holders).skipped.dropping.take();
            if let Some((input, Some(holder))) = dropped {
                self.report_skipped(at, &holder, input.is_ok());
            }
        }
        any
    }

    fn report_skipped(&self, at: Place, holder: &Holder, is_unknown: bool) {
        let mut holders = lock(&self.0.holders);
        if !is_unknown || !self.settings().preview {
            let problem = format!(
                "this closure holds {{held}} and did not run, {WOULD_DELETE}: its input failed, was \
                 excluded or is unknown"
            );
            holders.gaps.insert(at, holder.explain(&problem, MOVE_OUT));
        } else if !holders.skipped.warned.contains(&at) {
            holders.skipped.warned.push(at);
            drop(holders);
            let problem = "this preview is incomplete: it skips a closure that holds {held}, so a \
                           resource inside `apply` is left out, or shown as deleted";
            let message = format!("{at}: {}", holder.explain(problem, MOVE_OUT));
            self.log(at, Severity::Warning, &message, None);
        }
    }
}
