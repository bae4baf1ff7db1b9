//! A stack is where operations start.

use std::fmt;
use std::sync::Arc;

use pulumi::Context;

use crate::cli::{Call, Cli};
use crate::engine::{Program, Request};
use crate::operation::{Destroy, Import, Preview, Refresh, Up};
use crate::{Error, ImportResource, Operation, Result};

pub(crate) const NAME_RULE: &str = "use 1 to 100 ASCII letters, digits, `-`, `_` and `.`";

/// Checks a name by the engine's rule, and refuses `.` and `..`, which a file backend takes for
/// folders.
pub(crate) fn is_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    name.len() <= 100 && name.bytes().all(allowed) && !["", ".", ".."].contains(&name)
}

/// A `Stack` is one stack of a [`Workspace`](crate::Workspace). Clones are cheap.
#[derive(Clone)]
pub struct Stack {
    pub(crate) cli: Arc<Cli>,
    name: String,
    program: Option<Program>,
}

impl Stack {
    pub(crate) fn new(cli: &Arc<Cli>, name: &str) -> Result<Stack> {
        // The CLI would take an empty name for the selected stack.
        if name.split('/').count() > 3 || !name.split('/').all(is_name) {
            return Err(Error::invalid(format!(
                "{name:?} cannot name a stack: {NAME_RULE}, with `ORGANIZATION/` or \
                 `ORGANIZATION/PROJECT/` before them if need be"
            )));
        }
        Ok(Stack {
            cli: Arc::clone(cli),
            name: name.to_owned(),
            program: None,
        })
    }

    pub(crate) fn call(&self, subcommand: &'static str) -> Call {
        Call::on(subcommand, &self.name)
    }

    fn operation<Kind>(&self, subcommand: &'static str) -> Operation<Kind> {
        Operation::new(Request {
            cli: Arc::clone(&self.cli),
            stack: self.name.clone(),
            program: self.program.clone(),
            call: self.call(subcommand),
            dry_run: false,
            policy_packs: Vec::new(),
            imports: None,
            generate_code: false,
            refusal: None,
        })
    }

    /// Returns its name, as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives this handle an inline program, in place of the project's.
    ///
    /// The closure is what `#[pulumi::main]` would be. It is called once for each operation that
    /// runs the program, on a thread of its own, so its future need not be `Send`.
    #[must_use]
    pub fn with_program(
        mut self,
        program: impl AsyncFn(Context) -> pulumi::Result<()> + Send + Sync + 'static,
    ) -> Stack {
        let program = Arc::new(program);
        self.program = Some(Arc::new(move |ctx| {
            let program = Arc::clone(&program);
            Box::pin(async move { program(ctx).await })
        }));
        self
    }

    /// Creates, updates and deletes resources until they are what the program declares.
    pub fn up(&self) -> Operation<Up> {
        self.operation("up").needing_program()
    }

    /// Says what [`up`](Self::up) would do.
    pub fn preview(&self) -> Operation<Preview> {
        self.operation("preview").needing_program().dry_run()
    }

    /// Reads each resource from its provider into the state.
    pub fn refresh(&self) -> Operation<Refresh> {
        self.operation("refresh")
    }

    /// Deletes the resources. The stack stays until [it is removed](crate::Workspace::remove_stack).
    pub fn destroy(&self) -> Operation<Destroy> {
        self.operation("destroy")
    }

    /// Adopts resources that exist already. They are protected, unless you say otherwise.
    pub fn import(&self, resources: impl IntoIterator<Item = ImportResource>) -> Operation<Import> {
        self.operation("import")
            .importing(resources.into_iter().collect())
    }

    /// Stops the operations that this workspace is running on the stack, and waits until they have
    /// ended, those whose futures were dropped too. Steps that are under way finish first.
    pub async fn stop(&self) {
        self.cli.jobs.stop(Some(&self.name)).await;
    }

    /// Does [`stop`](Self::stop), or `pulumi cancel` if this workspace is running no operation on
    /// the stack.
    ///
    /// On Pulumi Cloud that ends another process's update. On any other backend it only removes the
    /// lock, so be sure that the process which took the lock is dead.
    pub async fn cancel(&self) -> Result<()> {
        if self.cli.jobs.stop(Some(&self.name)).await {
            return Ok(());
        }
        self.cli.run(self.call("cancel").flag("--yes")).await
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stack")
            .field("name", &self.name)
            .field("dir", &self.cli.dir)
            .field("inline", &self.program.is_some())
            .finish()
    }
}
