//! Conversions to one exact Rust type, as a field, an operand or a branch needs.

use crate::code::{Field, Form, Precedence, Ty, Val, call, codes, text, with_suffix};
use crate::writer::Writer;

impl Writer<'_, '_> {
    /// Gives a literal list or map the code of a Rust collection.
    pub(crate) fn materialize(&mut self, val: Val) -> Val {
        let ty = val.ty.clone();
        match val.is_literal_collection() {
            true => self.coerce(val, &ty),
            false => val,
        }
    }

    /// Converts to `wanted`. If that is plain and the value is not, the result waits.
    pub(crate) fn coerce(&mut self, val: Val, wanted: &Ty) -> Val {
        self.converting(wanted, |w| w.coerce_step(val, wanted))
    }

    fn coerce_step(&mut self, val: Val, wanted: &Ty) -> Val {
        match (&val.form, wanted) {
            (Form::Map(_), Ty::Struct(shape)) => return self.construct(val, shape),
            (Form::Null, Ty::Option(value)) if value.has_name() || value.has_struct() => {
                return Val::new(format!("None::<{}>", self.type_name(value)), wanted.clone());
            }
            (Form::List(_), Ty::List(_) | Ty::Value) | (Form::Map(_), Ty::Map(_) | Ty::Value) => {
                return self.collection(val, wanted);
            }
            _ if val.ty == *wanted && !val.is_literal_collection() => return val,
            _ => {}
        }
        match (&val.ty, wanted) {
            (_, Ty::Output(value)) => self.output_of(val, value),
            (Ty::Option(_), Ty::Option(value)) if value.is_output() => {
                self.map_option(val, |w, present| w.coerce(present, value))
            }
            (_, Ty::Option(value)) if value.is_output() || val.is_literal_collection() => {
                let present = self.coerce(val, value).owned();
                call("Some", &[present], wanted.clone())
            }
            (Ty::Option(_), Ty::Option(value)) if value.has_struct() => {
                self.map_option(val, |w, present| w.coerce(present, value))
            }
            (given, Ty::Option(value)) if value.has_struct() && !given.is_output() => {
                let present = self.coerce(val, value).owned();
                call("Some", &[present], wanted.clone())
            }
            (Ty::Option(_), _) if wanted.has_struct() => {
                let present = self.required(val);
                self.coerce(present, wanted)
            }
            (_, Ty::Struct(shape)) => self.construct(val, shape),
            (_, Ty::List(item) | Ty::Map(item)) if item.has_struct() => {
                let (shape, keyed) = (self.wait_for_shape(val), matches!(wanted, Ty::Map(_)));
                let shape = match shape.ty {
                    Ty::List(_) | Ty::Map(_) => shape,
                    _ if keyed => self.coerce(shape, &Ty::Value.map()),
                    _ => self.coerce(shape, &Ty::Value.list()),
                };
                self.map_items(shape, |w, value| w.coerce(value, item))
            }
            (_, Ty::Option(value)) if value.has_struct() => {
                let plain = self.wait(val);
                self.coerce(plain, wanted)
            }
            (given, _) if given.has_struct() => {
                let spread = self.fit(val, wanted);
                self.coerce(spread, wanted)
            }
            (given, _) if given.has_output() => {
                let val = match wanted {
                    Ty::Option(_) | Ty::Value => self.optional(val),
                    _ => val,
                };
                let val = match wanted.is_readable() && val.ty.resolved().is_data() {
                    true => val,
                    false => self.fit(val, wanted),
                };
                let plain = self.wait(val);
                self.coerce(plain, wanted)
            }
            _ => {
                let val = self.materialize(val);
                self.plain(val, wanted)
            }
        }
    }

    fn output_of(&mut self, val: Val, wanted: &Ty) -> Val {
        let val = match val.form {
            Form::Null => self.coerce(val, wanted),
            _ => self.fit(val, wanted),
        };
        let (val, ty) = (self.in_apply(val), Ty::Output(Box::new(wanted.clone())));
        if val.ty == ty && !val.is_literal_collection() {
            return val;
        }
        if !wanted.has_name() {
            return self.one_output(val);
        }
        let input = self.input(val, wanted);
        let function = format!("Output::<{}>::new", self.type_name(wanted));
        call(&function, &[input], ty)
    }

    /// A literal as a `Vec`, a `Map` or a `Value`.
    fn collection(&mut self, val: Val, wanted: &Ty) -> Val {
        if let (Ty::Value, Ty::List(item) | Ty::Map(item)) = (wanted, &val.ty)
            && item.is_opaque()
        {
            let fitted = self.fit(val, wanted);
            return self.collection(fitted, wanted);
        }
        if *wanted == Ty::Value && val.ty.has_output() {
            let output = self.output_of(val, wanted);
            return self.wait(output);
        }
        let item = match wanted {
            Ty::List(item) | Ty::Map(item) => item,
            _ => &Ty::Value,
        };
        let (collection, variant) = match val.form {
            Form::List(items) if items.is_empty() => {
                let code = format!("Vec::<{}>::new()", self.type_name(item));
                (Val::new(code, wanted.clone()), "Value::List")
            }
            Form::Map(fields) if fields.is_empty() => {
                let code = format!("Map::<{}>::new()", self.type_name(item));
                (Val::new(code, wanted.clone()), "Value::Object")
            }
            Form::List(items) => {
                let items = self.items(items, item);
                let code = text::list("vec![", &codes(&items), "]");
                (Val::of(code, wanted.clone(), &items), "Value::List")
            }
            Form::Map(fields) => {
                let (mut pairs, mut parts) = (Vec::new(), Vec::new());
                for (position, field) in fields.into_iter().enumerate() {
                    let Field { key, value, .. } = field;
                    let key = self.coerce(key, &Ty::Str).owned();
                    let value = self.coerce(value, item).owned();
                    let value = if position == 0 {
                        with_suffix(value)
                    } else {
                        value
                    };
                    let pair = text::tuple(&[key.code.clone(), value.code.clone()]);
                    pairs.push(field.comments + &pair);
                    parts.extend([key, value]);
                }
                let code = text::list("Map::from([", &pairs, "])");
                (Val::of(code, wanted.clone(), &parts), "Value::Object")
            }
            _ => return val,
        };
        match wanted {
            Ty::Value => call(variant, &[collection], Ty::Value),
            _ => collection,
        }
    }

    pub(crate) fn items(&mut self, items: Vec<Val>, ty: &Ty) -> Vec<Val> {
        let item = |(position, item)| match (position, self.coerce(item, ty).owned()) {
            (0, first) => with_suffix(first),
            (_, item) => item,
        };
        items.into_iter().enumerate().map(item).collect()
    }

    fn plain(&mut self, val: Val, wanted: &Ty) -> Val {
        let (given, ty) = (val.ty.clone(), wanted.clone());
        match (&given, wanted) {
            _ if given == *wanted => val,
            (Ty::Lit, Ty::Str) => val.owned().then(".to_owned()", ty),
            (Ty::Int, Ty::Num) if val.code.parse::<i64>().is_ok() => Val {
                code: val.code + ".0",
                ty,
                ..val
            },
            (Ty::Int, Ty::Size) if val.code.parse::<usize>().is_ok() => Val { ty, ..val },
            (Ty::Int | Ty::Size, Ty::Int | Ty::Size | Ty::Num) => {
                let val = val.owned();
                let code = format!(
                    "{} as {}",
                    val.operand(Precedence::Prefix),
                    self.type_name(&ty)
                );
                Val::of(code, ty, [&val]).at(Precedence::Loose)
            }
            (_, Ty::Size) => {
                let integer = self.coerce(val, &Ty::Int);
                self.plain(integer, wanted)
            }
            (Ty::Bool | Ty::Int | Ty::Size | Ty::Num | Ty::Enum(_), Ty::Str) => {
                val.then(".to_string()", ty)
            }
            (Ty::Enum(_), _) if wanted.present() != &given => {
                let form = match given.base() {
                    Ty::Str => Form::Ref,
                    _ => Form::Owned,
                };
                self.plain(val.then(".value()", given.base()).with_form(form), wanted)
            }
            (_, Ty::Enum(_)) => {
                let base = self.coerce(val, &wanted.base()).owned();
                call(&format!("{}::from", self.type_name(wanted)), &[base], ty)
            }
            (Ty::Asset | Ty::Archive, Ty::Either) => {
                call("pulumi::AssetOrArchive::from", &[val.owned()], ty)
            }
            (Ty::Resource(_) | Ty::Component(_) | Ty::Runtime(_), Ty::Resource(None)) => {
                val.then(".as_resource()", ty).with_form(Form::Ref)
            }
            (Ty::Object(_), Ty::Value) => val.then(".untyped()", ty).with_form(Form::Ref),
            (Ty::Bool | Ty::Num | Ty::Str | Ty::Lit | Ty::Asset | Ty::Archive, Ty::Value) => {
                call("Value::from", &[val.owned()], ty)
            }
            (Ty::Int, Ty::Value) if val.code.parse::<i32>().is_ok() => {
                call("Value::from", &[val], ty)
            }
            (_, Ty::Value) if given.is_data() => {
                call(&self.builtin_path("to_value"), &[val.borrowed()], ty)
            }
            (Ty::Option(_), _) if !matches!(wanted, Ty::Option(_) | Ty::Value) => {
                let present = self.required(val);
                self.coerce(present, wanted)
            }
            (_, Ty::Option(value)) if !matches!(given, Ty::Option(_) | Ty::Value) => {
                let present = self.coerce(val, value).owned();
                call("Some", &[present], ty)
            }
            _ if given.is_data() && wanted.is_readable() => {
                let function = format!("convert::<{}>", self.type_name(wanted));
                call(&self.builtin_path(&function), &[val.borrowed()], ty).with_try()
            }
            (Ty::Option(_), Ty::Option(value)) if **value != Ty::Value => {
                self.map_option(val, |w, present| w.coerce(present, value))
            }
            // Only an output can change its type to or from one of an SDK.
            _ => {
                let output = self.one_output(val);
                let output = self.cast(output, wanted);
                let mut plain = self.wait(output);
                plain.ty = ty;
                plain
            }
        }
    }

    /// What is in an `Option` that must not be `None`.
    pub(crate) fn required(&mut self, option: Val) -> Val {
        let (ty, hint) = (option.ty.present().clone(), option.hint.clone());
        let (option, form) = match option.form {
            Form::Place | Form::Ref if !ty.is_copy() => {
                (option.then(".as_ref()", Ty::Value), Form::Ref)
            }
            _ => (option.owned(), Form::Owned),
        };
        let present = call(&self.builtin_path("required"), &[option], ty).with_try();
        Val {
            hint,
            ..present.with_form(form)
        }
    }

    /// An output as one of another type, with no check.
    pub(crate) fn cast(&mut self, output: Val, wanted: &Ty) -> Val {
        let suffix = match wanted {
            _ if output.ty == wanted.output() => return output,
            Ty::Value => ".untyped()".into(),
            _ => format!(".cast::<{}>()", self.type_name(wanted)),
        };
        Val {
            absent: output.absent,
            ..output.then(suffix, wanted.output())
        }
    }
}
