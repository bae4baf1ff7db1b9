//! Values that stand in for others: defaults, `try`, `can`, `lookup` and `recover`.

use pulumi_pcl::{Expr, ExprKind, Recover, Type};

use super::closures::closure;
use crate::code::{Form, Precedence, Ty, Val, call, text};
use crate::writer::Writer;

impl Writer<'_, '_> {
    /// What is in an `Option`, or in an output of one, or else `default`.
    pub(crate) fn or_default(&mut self, option: Val, default: Val) -> Val {
        let default = self.in_apply(default);
        if let Ty::Output(value) = &option.ty {
            let ty = value.present().clone();
            let default = self.argument(default, &ty);
            let suffix = text::call(".unwrap_or", std::slice::from_ref(&default.code));
            return option.then_with(suffix, ty.output(), [&default]);
        }
        let present = match &option.ty {
            Ty::Option(value) => Ty::clone(value),
            _ => return option,
        };
        let later = present == Ty::Value && !default.ty.is_data() && !default.ty.has_struct();
        let ty = match default.ty.has_output() && default.ty != present || later {
            true => present.output(),
            false if present == Ty::Lit && default.ty != Ty::Lit => Ty::Str,
            false => present.clone(),
        };
        let (option, default) = (option.owned(), self.coerce(default, &ty).owned());
        if ty == present && !default.fallible {
            let empty = default.code.ends_with(">::new()") && default.uses.is_empty();
            let suffix = match empty && !ty.is_output() {
                true => ".unwrap_or_default()".into(),
                false => text::call(".unwrap_or", std::slice::from_ref(&default.code)),
            };
            return option.then_with(suffix, ty, [&default]);
        }
        let value = self.bind("value", present, Form::Last);
        let set = self.coerce(value.clone(), &ty).owned();
        let arms = format!(
            "Some({}) => {},\nNone => {},",
            value.code, set.code, default.code
        );
        let code = format!("match {} {}", option.code, text::block(&arms));
        Val::of(code, ty, [&option, &default]).at(Precedence::Loose)
    }

    /// An expression as an `Option`, or an output of one, that is `None` where it would fail.
    /// One that cannot fail is returned as the error.
    fn attempt(&mut self, expr: &Expr) -> Result<Val, Box<Val>> {
        let expr = expr.peeled();
        let in_try = std::mem::replace(&mut self.in_try, true);
        let val = self.attempted(expr);
        self.in_try = in_try;
        let val = self.materialize(val);
        if !val.fallible {
            return match val.ty.is_output() && val.waits.is_empty() {
                true => Ok(self.optional(Val {
                    absent: true,
                    ..val
                })),
                false => Err(Box::new(val)),
            };
        }
        let ty = Ty::Option(Box::new(val.ty.clone()));
        let single = val.precedence == Precedence::Postfix && val.code.matches('?').count() == 1;
        let mut option = match (val.code.strip_suffix('?'), &val.form) {
            (Some(result), Form::Ref) if single => {
                let clone = if val.ty.is_copy() { "copied" } else { "cloned" };
                let inner = result.strip_prefix("builtins::required(");
                let code = match inner.and_then(|inner| inner.strip_suffix(')')) {
                    Some(option) if text::is_short(option) => format!("{option}.{clone}()"),
                    _ => format!("{result}.ok().{clone}()"),
                };
                Val::of(code, ty, [&val])
            }
            (Some(result), _) if single => Val::of(format!("{result}.ok()"), ty, [&val]),
            _ => {
                let body = val.owned();
                let code = text::call(&self.builtin_path("attempt"), &[closure("||", "", &body)]);
                Val::of(code + ".ok()", ty, [&body])
            }
        };
        option.fallible = false;
        Ok(option)
    }

    /// Lowers the argument of `try` or `can`. A lifted getter gives null for what a dynamic value
    /// lacks, so such a value is read in an `apply`.
    fn attempted(&mut self, expr: &Expr) -> Val {
        let (operand, key) = match &expr.kind {
            ExprKind::Property(operand, name) => (operand, Val::text(name)),
            ExprKind::Index(operand, key) => (operand, self.lower(key)),
            _ => return self.lower(expr),
        };
        let owner = self.attempted(operand);
        let owner = match owner.ty == Ty::Value.output() {
            true => self.wait(owner),
            false => owner,
        };
        self.step(owner, key, expr.ty.inner(), false)
    }

    pub(super) fn can(&mut self, expr: &Expr) -> Val {
        let Ok(option) = self.attempt(expr) else {
            return Val::new("true", Ty::Bool);
        };
        let mut option = self.wait_for_shape(option);
        for (ending, test) in [(".ok().cloned()", ".is_ok()"), (".ok()", ".is_ok()")] {
            if let Some(result) = option.code.strip_suffix(ending) {
                return Val::of(format!("{result}{test}"), Ty::Bool, [&option]);
            }
        }
        if let Some(found) = option.code.strip_suffix(".cloned()") {
            let call = found
                .rsplit_once(".get(")
                .filter(|(_, key)| key.starts_with('"'));
            if let Some((map, key)) = call.filter(|(_, key)| key.matches('"').count() == 2) {
                return Val::of(format!("{map}.contains_key({key}"), Ty::Bool, [&option]);
            }
            option.code = found.into();
        }
        option.then(".is_some()", Ty::Bool)
    }

    pub(super) fn first_success(&mut self, candidates: &[Expr], ty: &Type) -> Val {
        match candidates {
            [] => Val::null(),
            [last] => self.lower(last),
            [first, others @ ..] => match self.attempt(first) {
                Ok(option) => {
                    let default = self.first_success(others, ty);
                    self.either(option, default, ty)
                }
                Err(certain) => *certain,
            },
        }
    }

    /// Falls back to a default that may be of another type than the option.
    fn either(&mut self, option: Val, default: Val, ty: &Type) -> Val {
        let default = self.in_apply(default);
        let default = self.optional(default);
        let present = match option.ty.resolved() {
            Ty::Option(value) => *value,
            other => other,
        };
        if present.accepts(&default.ty) {
            return self.or_default(option, default);
        }
        if matches!(default.form, Form::Null)
            || matches!(&default.ty, Ty::Option(_)) && default.code.starts_with("None")
        {
            return option;
        }
        let wanted = Ty::of(ty);
        let option = self.wait_for_shape(option);
        let value = self.bind("value", option.ty.present().clone(), Form::Last);
        let ty = Ty::join([&value.ty, &default.ty].into_iter(), wanted);
        let [set, unset] = [value.clone(), default].map(|val| self.coerce(val, &ty).owned());
        let (name, option) = (&value.code, option.owned());
        let arms = format!("Some({name}) => {},\nNone => {},", set.code, unset.code);
        let code = format!("match {} {}", option.code, text::block(&arms));
        let mut chosen = Val::of(code, ty, [&option, &set, &unset]).at(Precedence::Loose);
        chosen.uses.retain(|var| var.name != *name);
        chosen
    }

    pub(super) fn lookup(&mut self, arguments: &[Expr], ty: &Type) -> Val {
        let [map, key, default @ ..] = arguments else {
            return Val::null();
        };
        let (map, key) = (self.lower(map.peeled()), self.lower(key));
        let Some(default) = default.first() else {
            return self.step(map, key, ty, false);
        };
        let map = self.materialize(map);
        let option = match &map.ty {
            Ty::Output(value) if matches!(**value, Ty::Map(_)) => {
                let found = self.step(map, key, &Type::Dynamic, false);
                self.optional(Val {
                    absent: true,
                    ..found
                })
            }
            Ty::Map(_) => {
                let (item, key) = self.item_and_key(&map.ty, key);
                let clone = if item.is_copy() { "copied" } else { "cloned" };
                let suffix = format!(".get({}).{clone}()", key.code);
                map.then_with(suffix, Ty::Option(Box::new(item)), [&key])
            }
            _ => {
                let arguments = [
                    self.coerce(map, &Ty::Value).borrowed(),
                    self.wait(key).by_ref(),
                ];
                let found = call(&self.builtin_path("get"), &arguments, Ty::Value);
                found.then(".ok().cloned()", Ty::Option(Box::new(Ty::Value)))
            }
        };
        let default = self.lower(default);
        self.either(option, default, ty)
    }

    pub(super) fn recover(&mut self, recover: &Recover, ty: &Type) -> Val {
        let wanted = Ty::of(ty);
        let output = self.typed(&recover.value, &wanted.output()).owned();
        let error = self.bind(&recover.error.name, Ty::Str, Form::Place);
        self.variables.insert(recover.error.id, error.clone());
        let fallback = self.lower(&recover.fallback);
        let mut fallback = match fallback.fallible {
            // Only an `apply` may fail, so the fallback is computed in one.
            true => {
                let start = self.one_output(error.clone());
                let start = self.wait(start);
                let fallback = self.coerce(fallback, &wanted).owned();
                let mut fallback = Val::of(fallback.code.clone(), wanted, [&fallback]);
                fallback.waits.extend(start.waits);
                self.in_apply(fallback)
            }
            false => {
                let fallback = self.fit(fallback, &wanted);
                let fallback = self.in_apply(fallback);
                self.materialize(fallback).owned()
            }
        };
        let name = if fallback.mentions(&error) {
            &error.code
        } else {
            "_"
        };
        fallback.uses.retain(|var| var.name != error.code);
        let captures = self.captures(&fallback, false);
        let keyword = if captures.any { "move " } else { "" };
        let function = closure(&format!("{keyword}|{name}|"), &captures.inside, &fallback);
        let arguments = [output.code.clone(), captures.around(function)];
        let code = text::call("pulumi::recover", &arguments);
        Val::of(code, output.ty.clone(), [&output, &fallback])
    }
}
