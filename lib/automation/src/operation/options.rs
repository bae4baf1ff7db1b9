//! These are the options of operations. Each is a flag of the CLI's command.

use std::path::Path;

use super::{Destroy, Import, Operation, Preview, Refresh, Up};
use crate::paths::absolute;

/// Gives the same methods to several kinds of operation.
macro_rules! options {
    ($($kind:ident),+ => $methods:tt) => {
        $(impl Operation<$kind> $methods)+
    };
}

impl<Kind> Operation<Kind> {
    /// Sets a message for the stack's history.
    pub fn message(self, message: impl AsRef<str>) -> Self {
        self.with(|call| call.option("--message", message.as_ref()))
    }

    /// Sets how many steps may be under way at once.
    pub fn parallel(self, steps: u16) -> Self {
        match steps {
            0 => self.refuse("`parallel` must be at least 1"),
            _ => self.with(|call| call.option("--parallel", steps.to_string())),
        }
    }

    /// Sets whether the display shows each property's change.
    pub fn diff(self, show: bool) -> Self {
        self.switch("--diff", show)
    }

    /// Sets whether debug messages are among the events.
    pub fn debug(self, show: bool) -> Self {
        self.switch("--debug", show)
    }

    /// Sets whether the [permalink](crate::Outcome::permalink) is left out. By default only Pulumi
    /// Cloud gives one. A bucket's is a signed URL, with which anyone can read the state.
    pub fn suppress_permalink(self, suppress: bool) -> Self {
        self.switch("--suppress-permalink", suppress)
    }

    fn switch(self, flag: &'static str, on: bool) -> Self {
        self.with(|call| call.option(flag, on.to_string()))
    }

    fn each(self, flag: &'static str, urns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let add = |operation: Self, urn: &str| operation.with(|call| call.option(flag, urn));
        (urns.into_iter()).fold(self, |operation, urn| add(operation, urn.as_ref()))
    }
}

options!(Up, Preview, Refresh, Destroy => {
    /// Touches only these URNs, in which `*` and `**` are wildcards. An empty list is refused, since
    /// the engine would take it for everything.
    pub fn targets(self, urns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut urns = urns.into_iter().peekable();
        match urns.peek() {
            None => self.refuse("the list of targets is empty"),
            Some(_) => self.each("--target", urns),
        }
    }

    /// Sets whether what depends on a target is a target too.
    pub fn target_dependents(self, too: bool) -> Self {
        self.switch("--target-dependents", too)
    }

    /// Leaves these URNs alone.
    pub fn exclude(self, urns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.each("--exclude", urns)
    }

    /// Sets whether the program runs first, so that a refresh or a destroy has its hooks and its
    /// providers' present configuration.
    pub fn run_program(self, run: bool) -> Self {
        let operation = self.switch("--run-program", run);
        if run { operation.needing_program() } else { operation }
    }
});

options!(Up, Preview, Refresh => {
    /// Sets whether what depends on an excluded resource is left alone too.
    pub fn exclude_dependents(self, too: bool) -> Self {
        self.switch("--exclude-dependents", too)
    }

    /// Sets whether any change is an error. An update or a refresh has made the change by then.
    pub fn expect_no_changes(self, expect: bool) -> Self {
        self.switch("--expect-no-changes", expect)
    }
});

options!(Up, Preview, Destroy => {
    /// Sets whether the state is refreshed first.
    pub fn refresh(self, first: bool) -> Self {
        self.switch("--refresh", first)
    }
});

options!(Up, Preview => {
    /// Replaces these URNs even if nothing requires it.
    pub fn replace(self, urns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.each("--replace", urns)
    }

    /// Enforces the policy pack in a folder.
    pub fn policy_pack(mut self, dir: impl AsRef<Path>) -> Self {
        self.request.policy_packs.push((absolute(dir.as_ref()), None));
        self
    }

    /// Enforces the policy pack in a folder, with the configuration in a JSON file.
    pub fn policy_pack_with_config(mut self, dir: impl AsRef<Path>, file: impl AsRef<Path>) -> Self {
        let pack = (absolute(dir.as_ref()), Some(absolute(file.as_ref())));
        self.request.policy_packs.push(pack);
        self
    }
});

options!(Up, Destroy => {
    /// Sets whether steps that do not depend on a failed one go on. The result is still an error.
    pub fn continue_on_error(self, go_on: bool) -> Self {
        self.switch("--continue-on-error", go_on)
    }
});

options!(Refresh, Destroy, Import => {
    /// Sets whether it only says what it would do.
    pub fn preview_only(mut self, only: bool) -> Self {
        self.request.dry_run = only;
        self
    }
});

impl Operation<Preview> {
    /// Writes the steps to a file, to which [`plan`](Operation::plan) can hold an update.
    pub fn save_plan(self, file: impl AsRef<Path>) -> Self {
        self.with(|call| call.option("--save-plan", absolute(file.as_ref())))
    }
}

impl Operation<Up> {
    /// Refuses any step that is not in the file from [`save_plan`](Operation::save_plan).
    pub fn plan(self, file: impl AsRef<Path>) -> Self {
        self.with(|call| call.option("--plan", absolute(file.as_ref())))
    }
}

impl Operation<Refresh> {
    /// Sets whether creations that a crashed update left pending are forgotten.
    pub fn clear_pending_creates(self, clear: bool) -> Self {
        self.switch("--clear-pending-creates", clear)
    }
}

impl Operation<Destroy> {
    /// Sets whether protected resources are left alone. Otherwise one is an error.
    pub fn exclude_protected(self, exclude: bool) -> Self {
        self.switch("--exclude-protected", exclude)
    }
}

impl Operation<Import> {
    /// Sets whether the resources are protected from deletion. By default they are.
    pub fn protect(self, protect: bool) -> Self {
        self.switch("--protect", protect)
    }

    /// Sets whether the outcome has the [code](crate::Outcome::generated_code) that declares them.
    pub fn generate_code(mut self, generate: bool) -> Self {
        self.request.generate_code = generate;
        self
    }
}
