//! Where a resource is: the value of each variable in its path.

use pulumi_provider::{Error, Failure, Properties, Result};

use crate::config::Config;
use crate::discovery::{Kind, Method, variable};
use crate::{DEFAULT_DISCOVERY, PACKAGE, links, values};

#[derive(Clone, Debug, PartialEq)]
pub struct Address(Vec<String>);

impl Address {
    /// Takes each of a method's variables from `given`, as a name or as a link.
    pub fn of<'a>(
        method: &Method,
        given: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<Address, Failure> {
        let parts = method.variables().map(|name| {
            let reason = match given(&name).map(links::last_part) {
                Some(part) if is_plain(part) => return Ok(part.to_owned()),
                Some(_) => "is not a valid name".into(),
                None => missing(&name),
            };
            Err(Failure::new(values::path(&name), reason))
        });
        parts.collect::<Result<_, _>>().map(Address)
    }

    /// The collection that inputs name.
    pub fn scope(kind: &Kind, inputs: &Properties) -> Result<Address> {
        Address::of(kind.insert, |name| values::text(inputs, name))
            .map_err(|it| Error::new(format!("`{}` {}", it.path, it.reason)))
    }

    /// The resource that inputs name, unless Compute chooses its name.
    pub fn named(kind: &Kind, inputs: &Properties) -> Result<Option<Address>> {
        let Address(mut parts) = Address::scope(kind, inputs)?;
        let name = values::text(inputs, "name").filter(|_| !kind.is_numbered());
        Ok(name.map(|name| {
            parts.push(name.to_owned());
            Address(parts)
        }))
    }

    /// Reads a link, a path, or the end of a path, whose start then comes from the settings.
    pub fn parse(kind: &Kind, id: &str, config: &Config) -> Result<Address> {
        let template = kind.get.template();
        let mut given = links::below_version(id.trim()).rsplit('/');
        let mut parts = Vec::new();
        let fits = template.rsplit('/').all(|wanted| {
            let part = given.next();
            let Some(name) = variable(wanted) else {
                return part.is_none_or(|part| part == wanted);
            };
            let part = part.or(config.scope(&name)).filter(|part| is_plain(part));
            parts.extend(part.map(str::to_owned));
            part.is_some()
        });
        if !fits || given.next().is_some() {
            let kind = kind.name();
            return Err(Error::new(format!(
                "`{id}` is not the id of a {kind}: give its selfLink, or {template}"
            )));
        }
        parts.reverse();
        Ok(Address(parts))
    }

    /// The path for a method of the resource. Methods give one variable different names, so they
    /// are filled in order.
    pub fn path(&self, method: &Method) -> String {
        let mut parts = self.0.iter();
        let filled = method
            .template()
            .split('/')
            .map(|part| match variable(part) {
                Some(_) => parts.next().map_or(part, String::as_str),
                None => part,
            });
        filled.collect::<Vec<_>>().join("/")
    }

    /// Its `selfLink`, which is its id in a stack.
    pub fn id(&self, kind: &Kind) -> String {
        let version = &kind.document.version;
        format!(
            "{DEFAULT_DISCOVERY}/compute/{version}/{}",
            self.path(kind.get)
        )
    }

    pub fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// The inputs that name its collection.
    pub fn inputs(&self, kind: &Kind) -> Properties {
        let parts = self.0.iter().map(|part| part.as_str().into());
        kind.insert.variables().zip(parts).collect()
    }
}

/// Why a variable that was not given is needed.
pub fn missing(name: &str) -> String {
    match name {
        "project" | "region" | "zone" => {
            format!("is required: give it, or run `pulumi config set {PACKAGE}:{name} VALUE`")
        }
        _ => "is required".into(),
    }
}

/// Whether text stays one part of a path.
pub fn is_plain(part: &str) -> bool {
    !["", ".", ".."].contains(&part)
}
