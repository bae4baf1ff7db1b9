//! A resource's former identities.

use super::known_text;
use crate::engine::AliasSpec;
use crate::expr::Expr;
use crate::output::Input;
use crate::run::{AsResource, Failure, Run};

/// What a resource was called before, so that a rename or a move does not replace it.
///
/// What an alias does not set is as it is now: `Alias::new().name("old")` is a plain rename.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Alias {
    urn: Expr,
    name: Expr,
    token: Expr,
    stack: Expr,
    project: Expr,
    parent: Expr,
    no_parent: bool,
}

impl Alias {
    /// An alias that differs in nothing yet.
    pub fn new() -> Alias {
        Alias::default()
    }

    /// The whole former URN. It takes the place of every other part.
    pub fn urn(self, urn: impl Input<String>) -> Alias {
        Alias {
            urn: urn.into_expr(),
            ..self
        }
    }

    /// The former name.
    pub fn name(self, name: impl Input<String>) -> Alias {
        Alias {
            name: name.into_expr(),
            ..self
        }
    }

    /// The former type's token.
    pub fn token(self, token: impl Input<String>) -> Alias {
        Alias {
            token: token.into_expr(),
            ..self
        }
    }

    /// The former stack.
    pub fn stack(self, stack: impl Input<String>) -> Alias {
        Alias {
            stack: stack.into_expr(),
            ..self
        }
    }

    /// The former project.
    pub fn project(self, project: impl Input<String>) -> Alias {
        Alias {
            project: project.into_expr(),
            ..self
        }
    }

    /// The former parent.
    pub fn parent(self, parent: &impl AsResource) -> Alias {
        self.parent_urn(parent.as_resource().urn())
    }

    /// The former parent's URN, for a parent that is no longer in the program.
    pub fn parent_urn(self, urn: impl Input<String>) -> Alias {
        Alias {
            parent: urn.into_expr(),
            no_parent: false,
            ..self
        }
    }

    /// Says that it had no parent but the stack.
    pub fn no_parent(self) -> Alias {
        Alias {
            parent: Expr::default(),
            no_parent: true,
            ..self
        }
    }

    pub(super) fn conceal(&mut self, run: &Run) {
        let Alias {
            urn,
            name,
            token,
            stack,
            project,
            parent,
            ..
        } = self;
        for part in [urn, name, token, stack, project, parent] {
            run.conceal_quoted(part);
        }
    }

    /// An alias that is not known would be left out, and the resource replaced, so it is an error.
    pub(super) async fn resolve(self) -> Result<AliasSpec, Failure> {
        let part = async |part: Expr| {
            let known = known_text(part, "an alias").await?.0;
            known.ok_or_else(|| Failure::new("an alias must be known during a preview"))
        };
        Ok(AliasSpec {
            urn: part(self.urn).await?,
            name: part(self.name).await?,
            token: part(self.token).await?,
            stack: part(self.stack).await?,
            project: part(self.project).await?,
            parent: part(self.parent).await?,
            no_parent: self.no_parent,
        })
    }
}
