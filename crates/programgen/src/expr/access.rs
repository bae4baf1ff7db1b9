//! Properties and items.

use pulumi_pcl::{Expr, ExprKind, Type};
use pulumi_sdkgen::names::Owner;

use crate::code::{Form, Ty, Val, call};
use crate::sdk::member;
use crate::writer::Writer;

impl Writer<'_, '_> {
    /// Lowers an expression. If it is `needed`, a null on the way to it is an error and is not
    /// passed along.
    pub(crate) fn access(&mut self, expr: &Expr, needed: bool) -> Val {
        let (operand, key) = match &expr.kind {
            // The program fails before it could read the property.
            ExprKind::Property(operand, _) if expr.ty == Type::Dynamic && is_invalid(operand) => {
                return self.access(operand, needed);
            }
            ExprKind::Property(operand, name) => (operand, Val::text(name)),
            ExprKind::Index(operand, key) => (operand, self.lower(key)),
            _ => return self.lower(expr),
        };
        let needed = needed || self.in_try;
        let owner = self.access(operand, needed);
        // An attribute of type `any` may be left out of a config object too.
        let is_attribute = owner.ty == Ty::Value
            && matches!(
                (operand.ty.inner(), &expr.ty),
                (Type::Record(_), Type::Dynamic)
            );
        let lenient = !needed && (expr.ty.is_optional() || is_attribute);
        let ty = match lenient {
            true => expr.ty.awaited(),
            false => expr.ty.inner(),
        };
        let mut found = self.step(owner, key, ty, lenient);
        found.absent |= lenient && found.ty.is_output();
        found
    }

    /// What `owner` has at `key`, which PCL knows to be a `ty`.
    pub(crate) fn step(&mut self, owner: Val, key: Val, ty: &Type, lenient: bool) -> Val {
        let name = key.as_text().map(str::to_owned);
        if let (Form::Map(fields), Some(_)) = (&owner.form, &name)
            && let Some(field) = fields.iter().find(|f| f.key.as_text() == name.as_deref())
        {
            return self.narrow(field.value.clone(), ty);
        }
        let owner = self.materialize(owner);
        let owner = match &owner.ty {
            Ty::Output(_) => self.in_apply(owner),
            _ => owner,
        };
        let getter = name.as_ref().and_then(|name| self.getter(&owner, name, ty));
        let mut found = match (getter, owner.ty.clone()) {
            (Some(found), _) => found,
            (_, Ty::Option(_)) if lenient => {
                return self.map_option(owner, |w, owner| w.step(owner, key, ty.inner(), false));
            }
            (_, Ty::Option(_)) => {
                let owner = self.required(owner);
                return self.step(owner, key, ty, false);
            }
            (_, Ty::Output(value)) => self.lifted_item(owner, value.present(), key),
            (_, Ty::List(_) | Ty::Map(_)) => self.plain_item(owner, key, lenient),
            (_, Ty::Resource(Some(_))) if name.is_some() => {
                let suffix = format!(".untyped().output({})", key.code);
                owner.then(suffix, Ty::Value.output())
            }
            (_, Ty::Resource(_) | Ty::Builder(_)) => {
                let owner = self.one_output(owner);
                self.lifted_item(owner, &Ty::Value, key)
            }
            _ => {
                let owner = self.fit(owner, &Ty::Value);
                let owner = self.coerce(owner, &Ty::Value).borrowed();
                let key = self.wait(key).by_ref();
                let found = call(&self.builtin_path("get"), &[owner, key], Ty::Value);
                match lenient {
                    true => found.then(".cloned().unwrap_or_default()", Ty::Value),
                    false => found.with_try().with_form(Form::Ref),
                }
            }
        };
        found.hint = name.or(found.hint);
        self.narrow(found, ty)
    }

    /// Gives a dynamic value the type that PCL knows it to have.
    pub(super) fn narrow(&mut self, val: Val, ty: &Type) -> Val {
        let wanted = Ty::of(ty);
        match &val.ty {
            _ if wanted == Ty::Value || !wanted.has_name() => val,
            Ty::Output(value) if **value == Ty::Value => self.cast(val, &wanted),
            Ty::Value if wanted.is_readable() => self.coerce(val, &wanted),
            _ => val,
        }
    }

    /// A property that has a method or a field of its own.
    fn getter(&mut self, owner: &Val, name: &str, ty: &Type) -> Option<Val> {
        let value = Ty::of(ty.inner());
        let (lifted, subject) = match &owner.ty {
            Ty::Output(value) => (true, value.present()),
            other => (matches!(other, Ty::Resource(_)), other),
        };
        let (property, getter) = match subject {
            Ty::Resource(resource) => {
                let resource = resource.as_ref().map(|resource| resource.get());
                if name == "urn" || name == "id" && resource.is_none_or(|r| !r.is_component) {
                    let owner = match &owner.ty {
                        Ty::Output(value) if resource.is_none() => {
                            self.cast(owner.clone(), value.present())
                        }
                        _ => owner.clone(),
                    };
                    return Some(owner.then(format!(".{name}()"), Ty::Str.output()));
                }
                if resource.is_none() && !owner.ty.is_output() {
                    let suffix = format!(".output({})", Val::text(name).code);
                    return Some(owner.then(suffix, Ty::Value.output()));
                }
                member(&resource?.outputs, name, Owner::Resource)?
            }
            Ty::Object(object) => member(&object.get().properties, name, Owner::Object)?,
            Ty::Struct(shape) => return Self::struct_field(owner, shape, name),
            Ty::Runtime("Stash") if matches!(name, "input" | "output") => {
                return Some(owner.then(format!(".{name}()"), Ty::Value.output()));
            }
            Ty::Component(component) => {
                let interface = self.interface(component);
                let found = interface.outputs.iter().find(|o| o.logical_name == name);
                let Some(output) = found else {
                    let resource = self.coerce(owner.clone(), &Ty::Resource(None));
                    return self.getter(&resource, name, ty);
                };
                let field = owner.then(format!(".{}", output.name), output.ty.clone());
                return Some(field.with_form(Form::Place));
            }
            Ty::Runtime(_) => {
                let resource = self.coerce(owner.clone(), &Ty::Resource(None));
                return self.getter(&resource, name, ty);
            }
            _ => return None,
        };
        self.note_deprecation(name, &property.deprecation);
        let suffix = format!(".{getter}()");
        Some(match (lifted, property.required) {
            (true, _) => Val {
                absent: owner.absent || !property.required && !property.computed,
                ..owner.then(suffix, value.output())
            },
            (false, true) => owner.then(suffix, value),
            (false, false) if value == Ty::Value => {
                owner.then(suffix + ".unwrap_or_default()", value)
            }
            (false, false) if property.computed && !ty.is_optional() => {
                self.required(owner.then(suffix, value.option()))
            }
            (false, false) => owner.then(suffix, value.option()),
        })
    }

    fn lifted_item(&mut self, owner: Val, collection: &Ty, key: Val) -> Val {
        let numeric = matches!(key.ty.resolved(), Ty::Int | Ty::Num);
        let (collection, item, by_index) = match collection {
            Ty::List(item) => (collection, &**item, true),
            Ty::Map(item) => (collection, &**item, false),
            _ => (&Ty::Value, &Ty::Value, numeric),
        };
        let (method, key) = match by_index {
            true => ("index", self.argument(key, &Ty::Int)),
            // The runtime steps by whichever kind of key it turns out to be.
            false if *collection == Ty::Value && key.ty.resolved() == Ty::Value => {
                let key = self.one_output(key);
                ("get", self.cast(key, &Ty::Str))
            }
            false => ("get", self.argument(key, &Ty::Str)),
        };
        let (absent, owner) = (owner.absent, self.cast(owner, collection));
        let suffix =
            crate::code::text::call(&format!(".{method}"), std::slice::from_ref(&key.code));
        Val {
            absent,
            ..owner.then_with(suffix, item.output(), [&key])
        }
    }

    fn plain_item(&mut self, owner: Val, key: Val, lenient: bool) -> Val {
        let (item, key) = self.item_and_key(&owner.ty, key);
        if self.in_try || lenient {
            let get = match &*key.code {
                "0" => ".first()".into(),
                key => format!(".get({key})"),
            };
            let found = owner.then_with(get, item.clone(), [&key]);
            return match (lenient, &item) {
                (false, _) => {
                    let function = self.builtin_path("required");
                    call(&function, &[found], item)
                        .with_try()
                        .with_form(Form::Ref)
                }
                (_, Ty::Value | Ty::Option(_)) => found.then(".cloned().unwrap_or_default()", item),
                _ if item.is_copy() => found.then(".copied()", item.option()),
                _ => found.then(".cloned()", item.option()),
            };
        }
        let found = owner.then_with(format!("[{}]", key.code), item, [&key]);
        found.with_form(Form::Place)
    }

    /// The type of a plain collection's items, and a key as its `get` takes one.
    pub(super) fn item_and_key(&mut self, collection: &Ty, key: Val) -> (Ty, Val) {
        match collection {
            Ty::List(item) => (Ty::clone(item), self.coerce(key, &Ty::Size).owned()),
            Ty::Map(item) if key.ty == Ty::Lit => (Ty::clone(item), key.owned()),
            Ty::Map(item) => (Ty::clone(item), self.coerce(key, &Ty::Str).borrowed()),
            _ => (Ty::Value, key),
        }
    }
}

/// Whether this is an expression that makes no sense, or a property of one.
fn is_invalid(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Property(operand, _) => is_invalid(operand),
        other => matches!(other, ExprKind::Invalid(_)),
    }
}
