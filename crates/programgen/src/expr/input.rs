//! Conversions to what a setter takes, which is much wider than one Rust type.

use crate::code::{Field, Form, Literal, Precedence, Ty, Val, codes, text};
use crate::writer::{Member, Writer};

/// The number of items past which `value!` would recurse too deeply unless each is a single token.
const LONG: usize = 32;

impl Writer<'_, '_> {
    /// An output that is `None`, and does not fail, where an optional property is not there.
    pub(crate) fn optional(&mut self, val: Val) -> Val {
        match &val.ty {
            Ty::Output(value) if val.absent && !matches!(**value, Ty::Option(_)) => {
                let ty = Ty::Output(Box::new(Ty::Option(value.clone())));
                val.then(".to_option()", ty)
            }
            _ => val,
        }
    }

    /// Changes as little as it takes for an input of type `wanted` to accept the value. A union
    /// that does not accept it gets it as it is.
    pub(crate) fn fit(&mut self, val: Val, wanted: &Ty) -> Val {
        self.converting(wanted, |w| w.fit_step(val, wanted))
    }

    fn fit_step(&mut self, val: Val, wanted: &Ty) -> Val {
        let present = wanted.present();
        if let (Form::Map(fields), Ty::Object(object)) = (&val.form, present)
            && fields.iter().all(|field| field.key.as_text().is_some())
        {
            return self.build(object, fields.clone());
        }
        if val.is_literal_collection() {
            if let Some(item) = item_type(&val, present) {
                return self.fit_items(val, &item);
            }
            let val = match val.form {
                Form::Map(fields) => self.map_literal(fields, Ty::Value),
                _ => val,
            };
            let val = self.materialize(val);
            return self.fit(val, wanted);
        }
        let nullable = matches!(wanted, Ty::Option(_) | Ty::Value);
        let val = if nullable { self.optional(val) } else { val };
        match (&val.ty, present) {
            (given, _) if wanted.accepts(given) => val,
            (Ty::Struct(shape), _) => {
                let spread = self.spread(&val, shape);
                self.fit(spread, wanted)
            }
            (Ty::Component(component), Ty::Value) => {
                let interface = self.interface(component);
                let field = |output: &Member| {
                    let value = val.then(format!(".{}", output.name), output.ty.clone());
                    Field::named(&output.logical_name, value.with_form(Form::Place))
                };
                self.map_literal(interface.outputs.iter().map(field).collect(), Ty::Value)
            }
            (Ty::Component(_) | Ty::Runtime(_), _) => self.coerce(val, &Ty::Resource(None)),
            (Ty::Option(_), _) if !nullable => {
                let val = self.required(val);
                self.fit(val, wanted)
            }
            (Ty::Output(value), _) => {
                let value = Ty::clone(value);
                self.fit_output(val, &value, wanted)
            }
            (_, Ty::Union(_)) => val,
            (Ty::Option(_), _) if !val.ty.is_data() || !wanted.is_readable() => {
                self.map_option(val, |w, value| w.fit(value, present))
            }
            (Ty::List(_), Ty::List(item)) | (Ty::Map(_), Ty::Map(item))
                if !val.ty.is_data() || !wanted.is_readable() =>
            {
                self.map_items(val, |w, value| w.fit(value, item))
            }
            (Ty::List(_) | Ty::Map(_), Ty::Value) => {
                self.map_items(val, |w, value| w.fit(value, present))
            }
            // The shapes differ, which a lenient conversion leaves to fail when the program runs.
            (given, _) if given.has_struct() && *present != Ty::Value => {
                let untyped = self.fit(val, &Ty::Value);
                self.fit(untyped, wanted)
            }
            (given, _) if given.has_output() || !wanted.is_readable() && !given.is_scalar() => {
                let output = self.one_output(val);
                self.fit(output, wanted)
            }
            (Ty::Option(_) | Ty::Value, _) => self.coerce(val, wanted),
            _ => self.coerce(val, present),
        }
    }

    fn fit_output(&mut self, output: Val, given: &Ty, wanted: &Ty) -> Val {
        match (given, wanted) {
            (Ty::Option(value), _) if !matches!(wanted, Ty::Option(_)) && value.has_name() => {
                let output = self.cast(output, value);
                self.fit(output, wanted)
            }
            (Ty::Str, _) if matches!(wanted.present(), Ty::Int | Ty::Num | Ty::Bool) => {
                let method = match wanted.present() {
                    Ty::Int => ".to_int()",
                    Ty::Num => ".to_number()",
                    _ => ".to_bool()",
                };
                output.then(method, wanted.present().output())
            }
            _ if !wanted.has_name() => output,
            _ if given.present().base().is_data()
                && wanted.is_readable()
                && (given.present() != &Ty::Value || wanted.present().is_scalar()) =>
            {
                // A short parameter keeps this on its line, which rustfmt cannot break in a macro.
                let plain = self.wait(Val {
                    hint: None,
                    ..output
                });
                let nullable = matches!(given, Ty::Option(_) | Ty::Value);
                self.coerce(plain, if nullable { wanted } else { wanted.present() })
            }
            _ => self.cast(output, wanted),
        }
    }

    fn fit_items(&mut self, val: Val, wanted: &Ty) -> Val {
        let mut fit = |item| {
            let item = self.fit(item, wanted);
            self.in_apply(item)
        };
        match val.form {
            Form::List(items) => {
                let items = items.into_iter().map(fit).collect();
                self.list_literal(items, wanted.clone())
            }
            Form::Map(fields) => {
                let field = |field: Field| Field {
                    value: fit(field.value),
                    ..field
                };
                let fields = fields.into_iter().map(field).collect();
                self.map_literal(fields, wanted.clone())
            }
            _ => val,
        }
    }

    /// Whether an input of type `wanted` takes a value that has been [fitted](Self::fit) to it.
    pub(crate) fn fits(val: &Val, wanted: &Ty) -> bool {
        match (&val.form, item_type(val, wanted.present())) {
            (Form::List(items), Some(ty)) => items.iter().all(|item| Self::fits(item, &ty)),
            (Form::Map(fields), Some(ty)) => fields.iter().all(|f| Self::fits(&f.value, &ty)),
            _ => wanted.accepts(&val.ty),
        }
    }

    /// The argument for an input of type `wanted`.
    pub(crate) fn argument(&mut self, val: Val, wanted: &Ty) -> Val {
        let val = self.fit(val, wanted);
        self.input(val, wanted)
    }

    /// The argument for a value that has been [fitted](Self::fit) to `wanted`.
    pub(crate) fn input(&mut self, val: Val, wanted: &Ty) -> Val {
        let val = self.in_apply(val);
        let Some(item) = item_type(&val, wanted.present()) else {
            return self.materialize(val).by_ref();
        };
        let ty = val.ty.clone();
        let uniform = |items: &[Val]| {
            let borrowed =
                |item: &Val| matches!(item.form, Form::Ref) || item.code.starts_with('&');
            let kind = |item: &Val| (item.ty.clone(), borrowed(item));
            // The references to a `str` and to a `String` are of different types.
            let sure = |item: &Val| !borrowed(item) || item.ty != Ty::Str;
            !items.is_empty() && (items.iter()).all(|i| kind(i) == kind(&items[0]) && sure(i))
        };
        match val.form {
            Form::List(items)
                if !items.iter().any(Val::is_literal_collection)
                    || *wanted.present() != Ty::Value =>
            {
                let nested = items.iter().any(Val::is_literal_collection);
                let arrays = items.iter().any(|item| matches!(item.form, Form::Array));
                let items: Vec<_> = items.into_iter().map(|v| self.input(v, &item)).collect();
                let open = match uniform(&items) && !nested && !arrays {
                    true => "[",
                    false => "list![",
                };
                let list = Val::of(text::list(open, &codes(&items), "]"), ty, &items);
                let items = items.into_iter().map(|item| (String::new(), item));
                list.with_literal(Literal::List(items.collect()))
            }
            Form::Map(fields) if *wanted.present() != Ty::Value => {
                let (mut entries, mut nested, mut parts) = (Vec::new(), Vec::new(), Vec::new());
                for field in fields {
                    let is_quoted = field.key.as_text().is_some();
                    let key = match field.key.ty {
                        Ty::Lit => field.key.owned(),
                        _ => field.key.by_ref(),
                    };
                    let value = self.input(field.value, &item);
                    entries.push(format!("{}{} => {}", field.comments, key.code, value.code));
                    let before = match is_quoted {
                        true => format!("{}{}: ", field.comments, key.code),
                        false => format!("{}({}): ", field.comments, key.code),
                    };
                    nested.push((before, value.clone()));
                    parts.extend([key, value]);
                }
                Val::of(text::list("map! { ", &entries, " }"), ty, &parts)
                    .with_literal(Literal::Map(nested))
            }
            _ => {
                let json = self.json(val, false);
                Val::of(format!("pulumi::value!({})", json.code), ty, [&json])
            }
        }
    }

    /// A value that has been fitted to `Value`, in the syntax of `value!` and `json!`.
    pub(crate) fn json(&mut self, val: Val, sorted: bool) -> Val {
        let item = |w: &mut Self, item: Val, count: usize| {
            let single = item.is_literal_collection() || item.ty == Ty::Lit && item.uses.is_empty();
            let mut item = w.json(item, sorted);
            let word = item.code.chars().all(|c| c.is_alphanumeric() || c == '_');
            if count > LONG && !single && !word && item.precedence != Precedence::Loose {
                item.code = format!("({})", item.code);
            }
            item
        };
        match val.form {
            Form::Null => Val::new("null", Ty::Value),
            Form::List(items) => {
                let count = items.len();
                let items: Vec<_> = items.into_iter().map(|v| item(self, v, count)).collect();
                Val::of(text::list("[", &codes(&items), "]"), val.ty, &items)
            }
            Form::Map(mut fields) => {
                if sorted && fields.iter().all(|field| field.key.as_text().is_some()) {
                    fields.sort_by(|left, right| left.key.hint.cmp(&right.key.hint));
                }
                let (count, mut entries, mut parts) = (fields.len(), Vec::new(), Vec::new());
                for field in fields {
                    let value = item(self, field.value, count);
                    let key = match field.key.as_text() {
                        Some(_) => field.key.code.clone(),
                        None => format!("({})", field.key.code),
                    };
                    entries.push(format!("{}{key}: {}", field.comments, value.code));
                    parts.extend([field.key, value]);
                }
                Val::of(text::list("{ ", &entries, " }"), val.ty, &parts)
            }
            _ => Val {
                code: val.operand(Precedence::Or),
                ..val
            },
        }
    }

    /// A list of items that wait for nothing. `otherwise` is their type if they differ.
    pub(crate) fn list_literal(&mut self, items: Vec<Val>, otherwise: Ty) -> Val {
        let ty = Ty::join(items.iter().map(|item| &item.ty), otherwise).list();
        Val::new("", ty).with_form(Form::List(items))
    }

    /// A map whose keys are plain text, and whose values wait for nothing.
    pub(crate) fn map_literal(&mut self, fields: Vec<Field>, otherwise: Ty) -> Val {
        let ty = Ty::join(fields.iter().map(|field| &field.value.ty), otherwise).map();
        Val::new("", ty).with_form(Form::Map(fields))
    }
}

/// The type that the items of a literal must have in an input of type `wanted`, if it can be one.
fn item_type(val: &Val, wanted: &Ty) -> Option<Ty> {
    match (&val.form, wanted) {
        (Form::List(_) | Form::Map(_), Ty::Value) => Some(Ty::Value),
        (Form::List(_), Ty::List(item)) | (Form::Map(_), Ty::Map(item)) => Some(Ty::clone(item)),
        (Form::List(_) | Form::Map(_), Ty::Union(members)) => {
            let all = members.iter().filter_map(|member| item_type(val, member));
            let all: Vec<_> = all.collect();
            let fitting = all.iter().find(|item| match &val.ty {
                Ty::List(given) | Ty::Map(given) => item.accepts(given),
                _ => false,
            });
            fitting.or(all.first()).cloned()
        }
        _ => None,
    }
}
