//! Keeps a secret secret where a closure passes it on by another way than its result.

use pulumi_value::Value;

use super::{Expr, Kind};
use crate::run::{Exposure, Run};

impl Run {
    pub(crate) fn may_see_secrets(&self) -> bool {
        self.exposure() != Exposure::None
    }

    /// Makes a value secret if the running code may have made it from a secret.
    pub(crate) fn conceal(&self, value: &mut Expr) {
        let is_secret = match self.exposure() {
            Exposure::None => false,
            Exposure::Certain => value.has_own_data(),
            Exposure::Possible => self.is_quoted_in(value),
        };
        if is_secret {
            *value = std::mem::take(value).secret();
        }
    }

    /// Like [`conceal`](Run::conceal), but only if the value has a secret's text in it. This is for
    /// what may be an id or an alias: the state holds those as plain text, so a secret is refused.
    pub(crate) fn conceal_quoted(&self, value: &mut Expr) {
        if self.may_see_secrets() && self.is_quoted_in(value) {
            *value = std::mem::take(value).secret();
        }
    }

    /// Why the running code cannot give this name to a resource or an export.
    pub(crate) fn secret_name(&self, name: &str) -> Option<String> {
        (self.may_see_secrets() && self.redact(name) != name).then(|| {
            "its name holds a secret, and the state keeps names as plain text: if that is safe, \
             pass the secret through `pulumi::unsecret` first. If the name only happens to hold \
             that text, use it from `main` or `ctx.spawn`"
                .into()
        })
    }

    fn is_quoted_in(&self, expr: &Expr) -> bool {
        let quotes = |text: &str| self.redact(text) != text;
        let mut in_value = |value: &Value| match value {
            Value::String(text) => quotes(text),
            Value::Object(fields) => fields.keys().any(|key| quotes(key)),
            Value::Asset(_) | Value::Archive(_) => quotes(&format!("{value:?}")),
            _ => false,
        };
        match &expr.kind {
            Kind::Value(value) => value.any(&mut in_value),
            Kind::Output(source) => source.constant().is_some_and(|it| it.any(&mut in_value)),
            Kind::Map(entries) if entries.iter().any(|(key, _)| quotes(key)) => true,
            Kind::Secret(_) => false,
            _ => expr.children().any(|child| self.is_quoted_in(child)),
        }
    }
}

impl Expr {
    /// Whether it has anything but resources and their outputs, which know their own secrecy.
    fn has_own_data(&self) -> bool {
        match &self.kind {
            Kind::Value(_) | Kind::Map(_) => true,
            Kind::Output(source) => !source.is_of_resource(),
            Kind::Secret(_) => false,
            _ => self.children().any(Expr::has_own_data),
        }
    }
}
