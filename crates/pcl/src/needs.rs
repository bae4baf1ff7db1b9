//! Which packages a program needs, worked out from its syntax alone.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use pulumi_schema::{Dependency, Parameter, Version};

use crate::Diagnostic;
use crate::packages::{ENGINE, Token};
use crate::syntax::{Block, Body, Expr, Item, Kind};

/// The packages that the folders use, by name.
pub(crate) fn packages(folders: &[(String, Body)]) -> Result<Vec<Dependency>, Diagnostic> {
    let mut used = Used::default();
    let mut declared = BTreeMap::new();
    // The main program is last, so its `package` blocks win.
    for item in folders.iter().flat_map(|(_, body)| body) {
        match item {
            Item::Block(block) if block.kind == "package" => {
                let package = declaration(block)?;
                declared.insert(package.package_name().to_owned(), package);
            }
            _ => used.item(item),
        }
    }
    used.0.remove(ENGINE);
    let used = used.0.into_iter();
    Ok(used
        .map(|(name, inferred)| declared.remove(&name).unwrap_or(inferred))
        .collect())
}

#[derive(Default)]
struct Used(BTreeMap<String, Dependency>);

impl Used {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Attribute(attribute) => self.expr(&attribute.value),
            Item::Block(block) => {
                if let ("resource" | "read", [_, (token, _)]) =
                    (block.kind.as_str(), &block.labels[..])
                {
                    let option = |name| block.option(name).and_then(Expr::as_str);
                    self.token(token, option("version"), option("pluginDownloadURL"));
                }
                block.body.iter().for_each(|item| self.item(item));
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        if let Kind::Call(name, arguments) = &expr.kind
            && matches!(name.as_str(), "invoke" | "resourceExists")
            && let Some(token) = arguments.first().and_then(Expr::as_str)
        {
            self.token(token, None, None);
        }
        expr.children()
            .into_iter()
            .for_each(|child| self.expr(child));
    }

    /// Notes a token's package. It is asked for at the highest version named, unless some use names
    /// none.
    fn token(&mut self, token: &str, version: Option<&str>, download_url: Option<&str>) {
        let Some(token) = Token::parse(token) else {
            return;
        };
        let named = Dependency {
            name: token.package.to_owned(),
            version: version.and_then(|it| parse_version(it).ok()),
            download_url: download_url.map(str::to_owned),
            parameterization: None,
        };
        let known = self
            .0
            .entry(named.name.clone())
            .or_insert_with(|| named.clone());
        if known.version.is_some() && (named.version.is_none() || named.version > known.version) {
            *known = named;
        } else if known.version.is_none() && known.download_url != named.download_url {
            known.download_url = None;
        }
    }
}

fn parse_version(text: &str) -> Result<Version, String> {
    Version::parse(text.strip_prefix('v').unwrap_or(text)).map_err(|error| error.to_string())
}

/// Reads a `package` block.
fn declaration(block: &Block) -> Result<Dependency, Diagnostic> {
    let text = |text: &str| Ok(text.to_owned());
    let label = block.labels.first().map(|(label, _)| label.clone());
    let parameterization = block.block("parameterization").map(|block| {
        let decode = |value: &str| {
            BASE64_STANDARD
                .decode(value)
                .map_err(|error| format!("not base64: {error}"))
        };
        Ok(Parameter {
            name: field(block, "name", text)?.ok_or_else(|| missing(block, "name"))?,
            version: field(block, "version", parse_version)?
                .ok_or_else(|| missing(block, "version"))?,
            value: field(block, "value", decode)?.unwrap_or_default(),
        })
    });
    Ok(Dependency {
        name: field(block, "baseProviderName", text)?
            .or(label)
            .ok_or_else(|| missing(block, "baseProviderName"))?,
        version: field(block, "baseProviderVersion", parse_version)?,
        download_url: field(block, "baseProviderDownloadUrl", text)?,
        parameterization: parameterization.transpose()?,
    })
}

/// Reads a string attribute. An empty one counts as absent.
fn field<T>(
    block: &Block,
    name: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>, Diagnostic> {
    let Some(value) = block.attribute(name) else {
        return Ok(None);
    };
    let parsed = match value.as_str() {
        Some("") => Ok(None),
        Some(text) => parse(text).map(Some),
        None => Err("it must be a string literal".to_owned()),
    };
    parsed.map_err(|why| Diagnostic::new(&value.location, format!("`{name}` is not valid: {why}")))
}

fn missing(block: &Block, name: &str) -> Diagnostic {
    Diagnostic::new(
        &block.location,
        format!("this `{}` block needs `{name}`", block.kind),
    )
}
