//! Changes what encrypts a stack's secrets.

use crate::cli::{Call, Cli};
use crate::jobs::last_part;
use crate::settings::{all_or_nothing, stack_file};
use crate::{Error, Result, Settings, Stack, lock};

/// The engine reads a new passphrase as one line, and takes a longer one than this for empty.
const LONGEST_PASSPHRASE: usize = (64 << 10) - 2;

impl Stack {
    /// Encrypts its configuration and its state again with another provider, such as
    /// `awskms://alias/stacks`, or `default` for the backend's own. To name its present provider
    /// rotates the key.
    pub async fn change_secrets_provider(&self, provider: &str) -> Result<()> {
        if provider == "passphrase" {
            let why = "to encrypt a stack with a passphrase, call `change_passphrase`";
            return Err(Error::invalid(why));
        }
        let call = self.call("stack change-secrets-provider");
        self.encrypt_again(call.operand(provider), None).await
    }

    /// Encrypts its configuration and its state again with a new passphrase, whatever its provider
    /// was. From then on, this workspace uses that passphrase for this stack.
    pub async fn change_passphrase(&self, passphrase: impl Into<String>) -> Result<()> {
        let new = passphrase.into();
        let is_one_line = new.trim() == new && !new.contains(['\n', '\0']);
        if !is_one_line || !(1..=LONGEST_PASSPHRASE).contains(&new.len()) {
            return Err(Error::invalid(
                "a new passphrase must be one line of under 64 KiB that is not empty, and has no \
                 space at either end",
            ));
        }
        let call = self.call("stack change-secrets-provider");
        let call = call.operand("passphrase").secret_input(new.clone());
        self.encrypt_again(call, Some(new)).await
    }

    async fn encrypt_again(&self, mut call: Call, passphrase: Option<String>) -> Result<()> {
        self.ensure_settings_last("change the secrets provider of")?;
        let name = self.name().to_owned();
        let change = move |cli: &Cli| {
            let file = stack_file(&cli.dir, &name)?;
            // Coming from a key service, the engine takes the new passphrase from its environment.
            let old: Option<String> = Settings::load(&file)?.get("secretsprovider")?;
            if let (Some(new), true) = (&passphrase, old.is_some_and(|it| it.contains("://"))) {
                call = call.passphrase(new.clone());
            }
            // The engine writes the new key to the file before it has opened or locked the state.
            all_or_nothing(&file, || cli.capture(&call).map(drop))?;
            lock(&cli.passphrases).extend(passphrase.map(|new| (last_part(&name).to_owned(), new)));
            Ok(())
        };
        self.cli.in_turn(Some(self.name()), change).await?;

        // The next inline workspace restores the configuration of the latest operation, whose secrets
        // have the old key. So this records an operation that touches no resource.
        if self.cli.is_inline && !self.history(1).await?.is_empty() {
            let record = self.refresh().exclude(["**"]);
            let recorded = record.message("Change the secrets provider").await;
            recorded.map_err(|error| {
                let advice = "the key has changed, but no other workspace can read the stack's \
                              secret configuration until this one has run an operation";
                Error::new(error.kind(), format!("{advice}: {error}"))
            })?;
        }
        Ok(())
    }
}
