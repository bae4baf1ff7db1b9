//! Calls of providers' functions and of resources' methods.

use super::access::property_names;
use super::inputs::{Given, Signature};
use super::{Binder, suggestion};
use crate::syntax::{self, Kind};
use crate::*;

impl Binder<'_> {
    pub(super) fn invoke(&mut self, arguments: &[syntax::Expr], location: &Location) -> Expr {
        let Some((written, at)) = arguments
            .first()
            .and_then(|it| Some((it.as_str()?, &it.location)))
        else {
            return self.invalid(
                location,
                "the first argument of `invoke` must be a token, as a string literal",
            );
        };
        let Some(token) = self.token(written, at) else {
            return Expr::new(ExprKind::Null, Type::Dynamic, location);
        };
        let function = self
            .packages
            .function(&token)
            .map_err(|why| self.type_error(at, why))
            .ok();
        let signature = function.as_ref().map(|it| {
            self.uses(&it.package);
            self.signature(&it.package, &it.token, &it.get().inputs)
        });
        let mut rest = arguments[1..].iter();
        let given = match function
            .as_ref()
            .map(FunctionRef::get)
            .filter(|it| it.positional)
        {
            Some(it) => {
                let pairs = it
                    .inputs
                    .iter()
                    .zip(&mut rest)
                    .filter(|(_, value)| !matches!(value.kind, Kind::Null));
                pairs
                    .map(|(input, value)| Given::named(&input.name, self.expr(value)))
                    .collect()
            }
            None => rest
                .next()
                .map(|it| self.named_arguments(it, signature.as_ref()))
                .unwrap_or_default(),
        };
        let inputs = self.inputs(given, signature.as_ref(), location);
        let options = rest
            .next()
            .map(|it| self.invoke_options(it))
            .unwrap_or_default();
        if let Some(extra) = rest.next() {
            self.error(&extra.location, "`invoke` takes nothing after its options");
        }
        let ty = function
            .as_ref()
            .map_or(Type::Dynamic, |it| self.result_type(it))
            .output();
        let token = function
            .as_ref()
            .map_or_else(|| token.full(), |it| it.token.to_string());
        Expr::new(
            ExprKind::Invoke(Box::new(Invoke {
                token,
                function,
                inputs,
                options,
            })),
            ty,
            location,
        )
    }

    pub(super) fn method_call(&mut self, arguments: &[syntax::Expr], location: &Location) -> Expr {
        let [receiver, method, arguments] = arguments else {
            return self.invalid(
                location,
                "`call` takes 3 arguments: a resource, a method's name and an object",
            );
        };
        let receiver = self.expr(receiver);
        let Type::Resource(Some(schema)) = &receiver.ty else {
            let message = format!(
                "`call` needs one resource of a known type, but this is {}",
                receiver.ty.quoted()
            );
            return self.invalid(&receiver.location, message);
        };
        let Some(name) = method.as_str() else {
            return self.invalid(
                &method.location,
                "the method's name must be a string literal",
            );
        };
        let methods = &schema.get().methods;
        let Some(token) = methods
            .get(name)
            .filter(|it| schema.package.functions.contains_key(*it))
        else {
            let hint = suggestion(name, methods.keys().map(String::as_str));
            return self.invalid(
                &method.location,
                format!("`{}` has no method `{name}`{hint}", schema.token),
            );
        };
        let function = FunctionRef {
            package: schema.package.clone(),
            token: token.as_str().into(),
        };
        let signature = self.signature(&function.package, token, &function.get().inputs);
        let given = self.named_arguments(arguments, Some(&signature));
        let inputs = self.inputs(given, Some(&signature), location);
        let ty = self.result_type(&function).output();
        let call = MethodCall {
            receiver,
            method: name.to_owned(),
            function,
            inputs,
        };
        Expr::new(ExprKind::Call(Box::new(call)), ty, location)
    }

    /// The arguments in an object. One that is not a literal is read from once for each.
    fn named_arguments(
        &mut self,
        written: &syntax::Expr,
        signature: Option<&Signature>,
    ) -> Vec<Given> {
        let location = &written.location;
        let object = self.expr(written);
        let is_literal = object.fixed_entries().is_some();
        let object = match object.kind {
            ExprKind::Object(entries) if is_literal => {
                return entries.into_iter().map(Given::from_entry).collect();
            }
            ExprKind::Null => return Vec::new(),
            _ => object,
        };
        let is_input = |name: &&str| signature.is_none_or(|it| it.parameters.contains_key(*name));
        // Each name, and whether the object may turn out not to have it.
        let names: Vec<(&str, bool)> = match (object.ty.inner(), signature) {
            (ty @ (Type::Record(_) | Type::Object(_)), _) => {
                let is_passed = |name: &&str| matches!(ty, Type::Record(_)) || is_input(name);
                let names = property_names(ty).into_iter().filter(is_passed);
                names.map(|name| (name, false)).collect()
            }
            (Type::Map(_) | Type::Dynamic, Some(it)) => {
                let all = it.parameters.iter();
                all.map(|(name, it)| (&**name, !it.required)).collect()
            }
            (other, _) => {
                self.error(
                    location,
                    format!(
                        "expected an object of arguments, but this is {}",
                        other.quoted()
                    ),
                );
                Vec::new()
            }
        };
        let given = names.into_iter().map(|(name, may_lack)| {
            let copy = self.copy(&object);
            let mut value = self.property(copy, name, location);
            if may_lack {
                value = self.builtin(Builtin::Try, vec![value, Expr::null(location)], location);
            }
            Given::named(name, value)
        });
        given.collect()
    }
}
