//! Splits URNs into their parts.

/// The parts of a resource's URN, `urn:pulumi:STACK::PROJECT::PARENT_TYPES$TYPE::NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Urn<'a> {
    /// The stack's name.
    pub stack: &'a str,
    /// The project's name.
    pub project: &'a str,
    /// The types of the resource's ancestors and its own, joined by `$`.
    pub qualified_type: &'a str,
    /// The resource's name, which may itself contain `::`.
    pub name: &'a str,
}

impl<'a> Urn<'a> {
    /// Splits a URN, or gives `None` if the text is not one.
    pub fn parse(urn: &'a str) -> Option<Urn<'a>> {
        let mut parts = urn.strip_prefix("urn:pulumi:")?.splitn(4, "::");
        Some(Urn {
            stack: parts.next()?,
            project: parts.next()?,
            qualified_type: parts.next()?,
            name: parts.next()?,
        })
    }

    /// The resource's own type token.
    pub fn token(&self) -> &'a str {
        let qualified = self.qualified_type;
        qualified
            .rsplit_once('$')
            .map_or(qualified, |(_, token)| token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_the_separator() {
        let urn = Urn::parse("urn:pulumi:dev::web::a:b:Site$aws:s3/bucket:Bucket::x::y").unwrap();
        assert_eq!((urn.stack, urn.project), ("dev", "web"));
        assert_eq!((urn.token(), urn.name), ("aws:s3/bucket:Bucket", "x::y"));
        assert_eq!(Urn::parse("urn:pulumi:dev::web"), None);
    }
}
