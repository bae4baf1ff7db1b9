//! A stack is where operations start.

use std::fmt;
use std::sync::Arc;

use pulumi::Context;

use crate::cli::{Call, Cli};
use crate::engine::{Program, Request};
use crate::jobs::last_part;
use crate::operation::{Destroy, Import, Preview, Refresh, Up};
use crate::settings::stack_file;
use crate::{Error, ErrorKind, ImportResource, Operation, Result, Settings, lock};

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

    /// Reads its `Pulumi.STACK.yaml`, which is empty if there is no such file.
    pub async fn settings(&self) -> Result<Settings> {
        let name = self.name.clone();
        let read = move |cli: &Cli| Settings::load(&stack_file(&cli.dir, &name)?);
        self.cli.in_turn(Some(&self.name), read).await
    }

    /// Replaces its `Pulumi.STACK.yaml`.
    pub async fn save_settings(&self, settings: &Settings) -> Result<()> {
        let (name, settings) = (self.name.clone(), settings.clone());
        let save = move |cli: &Cli| settings.save(&stack_file(&cli.dir, &name)?);
        self.cli.in_turn(Some(&self.name), save).await
    }

    /// Renames it, with its settings file, its history and its tags, and returns a handle that has
    /// the new name and the same program.
    ///
    /// A resource that the program names after the stack is replaced by the next update.
    pub async fn rename(&self, name: &str) -> Result<Stack> {
        let mut renamed = Stack::new(&self.cli, name)?;
        renamed.program = self.program.clone();
        self.ensure_settings_last("rename")?;
        let (old, new) = (self.clone(), renamed.clone());
        let rename = move |cli: &Cli| {
            // The engine would write over it, though it may be that of a stack in another backend.
            let (from, to) = (
                stack_file(&cli.dir, &old.name)?,
                stack_file(&cli.dir, &new.name)?,
            );
            if from != to && from.exists() && to.exists() {
                let message = format!("cannot rename `{}`: {} exists", old.name, to.display());
                return Err(Error::new(ErrorKind::StackExists, message));
            }
            let tags = old.read_tags(cli)?;
            cli.capture(&old.call("stack rename").operand(&new.name))?;
            let mut passphrases = lock(&cli.passphrases);
            let passphrase = passphrases.remove(last_part(&old.name));
            passphrases.extend(passphrase.map(|it| (last_part(&new.name).to_owned(), it)));
            drop(passphrases);
            new.restore_tags(cli, tags)
        };
        self.cli.in_turn(Some(&self.name), rename).await?;
        Ok(renamed)
    }

    /// Refuses a change that leaves the stack unusable without its new settings file, if that file
    /// would be lost with a temporary clone.
    pub(crate) fn ensure_settings_last(&self, action: &str) -> Result<()> {
        if self.cli.scratch.is_none() || self.cli.is_inline {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "cannot {action} the stack `{}` in a temporary clone, since the repository would keep \
             its old settings. Use `Workspace::local` in a checkout, and commit the change",
            self.name
        )))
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
