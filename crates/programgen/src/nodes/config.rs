//! The configuration of the main program.

use pulumi_pcl::{Config, Node};

use crate::code::{Ty, Val, call};
use crate::writer::Writer;

impl Writer<'_, '_> {
    pub(super) fn config(&mut self, index: usize, node: &Node, config: &Config) -> String {
        let ty = Ty::of(node.ty.inner());
        let scalar = match ty {
            Ty::Str => Some("string"),
            Ty::Int => Some("int"),
            Ty::Num => Some("number"),
            Ty::Bool => Some("bool"),
            _ => None,
        };
        let read = |method: &str, rest: &[Val], ty: Ty| {
            let arguments = [&[Val::text(&node.logical_name)], rest].concat();
            call(&format!("config.{method}"), &arguments, ty).with_try()
        };
        let default = config.default.as_ref().map(|default| self.applied(default));
        if let (Some(scalar), Some(default), false) = (scalar, &default, config.secret)
            && default.ty.resolved() == ty
            && !default.ty.has_output()
            && !default.fallible
        {
            let value = read(&format!("{scalar}_or"), &[default.clone().by_ref()], ty);
            return self.declare(index, value);
        }

        let required = config.required && default.is_none();
        let declared = Ty::declared(node.ty.inner());
        if declared.has_struct() && !declared.any(|ty| *ty == Ty::Value) && !config.secret {
            self.configure(&declared);
            let name = self.type_name(&declared);
            if required {
                return self.declare(index, read(&format!("object::<{name}>"), &[], declared));
            }
            let option = read(&format!("get::<pulumi::Serde<{name}>>"), &[], Ty::Unit);
            let option = option.then(".map(|read| read.0)", declared.option());
            let value = match default {
                Some(default) => self.or_default(option, default),
                None => option,
            };
            return self.declare(index, value);
        }
        let method = match (scalar, config.secret, required) {
            (Some("string"), true, true) => "secret".into(),
            (Some(scalar), false, true) => scalar.into(),
            (Some(scalar), false, false) => format!("optional_{scalar}"),
            (_, secret, _) => {
                let verb = if required { "require" } else { "get" };
                let suffix = if secret { "_secret" } else { "" };
                format!("{verb}{suffix}::<{}>", self.type_name(&ty))
            }
        };
        let present = if config.secret {
            ty.output()
        } else {
            ty.clone()
        };
        if required {
            return self.declare(index, read(&method, &[], present));
        }
        let option = read(&method, &[], Ty::Option(Box::new(present)));
        let value = match default {
            Some(default) if config.secret => {
                let default = self.coerce(default, &ty.output()).by_ref();
                self.or_default(option, call("pulumi::secret", &[default], ty.output()))
            }
            Some(default) => self.or_default(option, default),
            None if config.secret => self.one_output(option),
            None if ty == Ty::Value => option.then(".unwrap_or_default()", ty),
            None => option,
        };
        self.declare(index, value)
    }
}
