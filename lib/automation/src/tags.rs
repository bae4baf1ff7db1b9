//! Reads and writes a stack's tags, which its backend keeps.

use std::collections::BTreeMap;

use crate::cli::{Call, Cli};
use crate::{Result, Stack, json};

type Tags = BTreeMap<String, String>;

impl Stack {
    /// Returns its tags, with those that the engine sets, such as `pulumi:project`.
    pub async fn tags(&self) -> Result<BTreeMap<String, String>> {
        let stack = self.clone();
        let read = move |cli: &Cli| stack.read_tags(cli);
        self.cli.in_turn(Some(self.name()), read).await
    }

    /// Returns one tag, if it is set.
    pub async fn tag(&self, name: &str) -> Result<Option<String>> {
        Ok(self.tags().await?.remove(name))
    }

    /// Sets a tag. Tags are not secret.
    pub async fn set_tag(&self, name: &str, value: &str) -> Result<()> {
        self.cli.run(self.set_tag_call(name, value)).await
    }

    /// Removes a tag, if it is set.
    pub async fn remove_tag(&self, name: &str) -> Result<()> {
        self.cli.run(self.call("stack tag rm").operand(name)).await
    }

    fn set_tag_call(&self, name: &str, value: &str) -> Call {
        self.call("stack tag set").operand(name).operand(value)
    }

    pub(crate) fn read_tags(&self, cli: &Cli) -> Result<Tags> {
        let text = cli.capture(&self.call("stack tag ls").flag("--json"))?;
        Ok(json::parse::<Option<Tags>>(text)?.unwrap_or_default())
    }

    /// Sets those of `tags` that it lacks. Only Pulumi Cloud moves them when it renames a stack.
    pub(crate) fn restore_tags(&self, cli: &Cli, tags: Tags) -> Result<()> {
        let kept = self.read_tags(cli)?;
        for (name, value) in tags.iter().filter(|(name, _)| !kept.contains_key(*name)) {
            cli.capture(&self.set_tag_call(name, value))?;
        }
        Ok(())
    }
}
