use std::collections::BTreeSet;
use std::fmt;

use crate::policy::Definition;
use crate::{Level, Policy, Trial};

const LONGEST_NAME: usize = 100;

/// A `Pack` is a named set of policies.
#[derive(Clone)]
#[must_use]
pub struct Pack {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) description: String,
    pub(crate) display_name: String,
    pub(crate) readme: String,
    pub(crate) provider: String,
    pub(crate) tags: Vec<String>,
    pub(crate) repository: String,
    pub(crate) level: Level,
    pub(crate) policies: Vec<Definition>,
}

/// A `PackError` means that a pack or its configuration is invalid, or that a remediation failed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PackError(pub(crate) String);

/// Shows just the message, since a test that returns an error prints it with `Debug`.
impl fmt::Debug for PackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Pack {
    /// Makes an empty pack. Its name has at most 100 letters, digits, `-`, `_` and `.`.
    pub fn new(name: impl Into<String>) -> Pack {
        Pack {
            name: name.into(),
            version: String::new(),
            description: String::new(),
            display_name: String::new(),
            readme: String::new(),
            provider: String::new(),
            tags: Vec::new(),
            repository: String::new(),
            level: Level::Advisory,
            policies: Vec::new(),
        }
    }

    /// Sets its version, as to `env!("CARGO_PKG_VERSION")`. One in `PulumiPolicy.yaml` wins.
    pub fn version(mut self, version: impl Into<String>) -> Pack {
        self.version = version.into();
        self
    }

    /// Says what it is for.
    pub fn description(mut self, description: impl Into<String>) -> Pack {
        self.description = description.into();
        self
    }

    /// Sets the name that Pulumi Cloud shows for it.
    pub fn display_name(mut self, name: impl Into<String>) -> Pack {
        self.display_name = name.into();
        self
    }

    /// Sets its documentation in Markdown, as to `include_str!("../README.md")`.
    pub fn readme(mut self, text: impl Into<String>) -> Pack {
        self.readme = text.into();
        self
    }

    /// Names the cloud or platform that it is for, such as `aws`.
    pub fn provider(mut self, name: impl Into<String>) -> Pack {
        self.provider = name.into();
        self
    }

    /// Sets the URL of its source.
    pub fn repository(mut self, url: impl Into<String>) -> Pack {
        self.repository = url.into();
        self
    }

    /// Adds a keyword to find it by.
    pub fn tag(mut self, tag: impl Into<String>) -> Pack {
        self.tags.push(tag.into());
        self
    }

    /// Sets the level of the policies that have none of their own, which is otherwise advisory.
    pub fn level(mut self, level: Level) -> Pack {
        self.level = level;
        self
    }

    /// Adds a policy. Remediations run in the order in which they were added.
    pub fn policy<C>(mut self, policy: Policy<C>) -> Pack {
        self.policies.push(policy.0);
        self
    }

    /// Starts a unit test of the pack.
    pub fn test(&self) -> Trial {
        Trial::new(self.clone())
    }

    pub(crate) fn validate(&self) -> Result<(), PackError> {
        let name = &self.name;
        let legal = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(legal) {
            return Err(PackError(format!(
                "{name:?} cannot name a policy pack: use 1 to {LONGEST_NAME} letters, digits, \
                 `-`, `_` and `.`"
            )));
        }
        let mut names = BTreeSet::new();
        for policy in &self.policies {
            let of_resources = !policy.checks.is_empty() || !policy.remediations.is_empty();
            let problem = match (policy.name.as_str(), &policy.schema) {
                ("", _) => "it needs a name",
                ("all", _) => "in a pack's configuration, that name stands for every policy",
                (name, _) if !names.insert(name) => "another policy has the same name",
                (_, Some(Err(problem))) => problem,
                _ => match (of_resources, !policy.stack_checks.is_empty()) {
                    (false, false) => "it checks nothing: call `check` or `check_stack`",
                    (true, true) => "it is for both resources and the stack: make two policies",
                    _ => continue,
                },
            };
            return Err(PackError(format!(
                "{}:{}: policy {:?} cannot be used: {problem}",
                policy.at.file(),
                policy.at.line(),
                policy.name
            )));
        }
        Ok(())
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pack({:?})", self.name)
    }
}
