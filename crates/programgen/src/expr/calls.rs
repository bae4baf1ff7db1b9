//! Builders, and the functions and methods that they call.

use pulumi_pcl::{
    Expr, ExprKind, FunctionRef, Input, Invoke, MethodCall, ObjectRef, Type, must_be_given,
};
use pulumi_schema::Property;
use pulumi_sdkgen::names::Owner;

use super::nested::Nested;
use crate::code::{Field, Form, Literal, Precedence, Ty, Val, call, codes, text};
use crate::sdk::member;
use crate::writer::Writer;

/// A method call in a chain, from its dot on.
pub(crate) type Step = Val;

/// The calls that give a builder its inputs. If an input holds an object, they become a `new!`.
pub(crate) struct Setters<'s> {
    /// `None` for a builder that has no schema.
    properties: Option<&'s [Property]>,
    owner: Owner,
    /// The required inputs that no typed setter has been called for.
    missing: Vec<&'s str>,
    steps: Vec<Step>,
    /// The name and the code of a field for each call of a typed setter.
    fields: Vec<(String, String)>,
    /// The code of the other calls.
    others: Vec<String>,
    nests: bool,
}

impl<'s> Setters<'s> {
    pub(crate) fn new(properties: Option<&'s [Property]>, owner: Owner) -> Setters<'s> {
        let required = properties
            .into_iter()
            .flatten()
            .filter(|p| must_be_given(p));
        Setters {
            properties,
            owner,
            missing: required.map(|p| &*p.name).collect(),
            steps: Vec::new(),
            fields: Vec::new(),
            others: Vec::new(),
            nests: false,
        }
    }

    /// Marks a builder that requires nothing, whatever the schema says.
    pub(crate) fn all_optional(mut self) -> Self {
        self.missing.clear();
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The whole chain, from the builder to the call that uses it.
    pub(crate) fn finish(mut self, builder: Val, last: Option<Step>, ty: Ty) -> Val {
        let complete = (!self.missing.is_empty()).then(|| Val::new(".assume_complete()", Ty::Unit));
        for step in complete.into_iter().chain(last) {
            self.add_call(step);
        }
        let start = builder.operand(Precedence::Postfix);
        let fields: Vec<_> = self.fields.into_iter().map(|(_, code)| code).collect();
        let braces = text::list("{ ", &fields, " }");
        let code = match (self.nests, self.owner) {
            (false, _) => text::chain(&start, &codes(&self.steps)),
            (true, owner) => {
                let is_type = matches!(owner, Owner::Object | Owner::ResourceInputs);
                let head = start.strip_suffix("::builder()").filter(|_| is_type);
                let line = format!("new!({} {braces})", head.unwrap_or(&start));
                text::chain_after_braces(&line, &self.others)
            }
        };
        let val = Val::of(code, ty, [&builder].into_iter().chain(&self.steps));
        match val.ty.clone() {
            Ty::Builder(object) => {
                let braces = text::chain_after_braces(&braces, &self.others);
                val.with_literal(Literal::Object(object, braces))
            }
            _ => val,
        }
    }

    /// Adds a call that no field can stand for.
    fn add_call(&mut self, step: Step) {
        self.others.push(step.code.clone());
        self.steps.push(step);
    }

    /// Adds the call of a typed setter, and the field that stands for it.
    fn add_field(&mut self, comments: &str, setter: &str, argument: Val, value: Nested) {
        let name = setter.trim_start_matches("r#");
        let field = format!("{comments}{}", text::field(name, &value.code));
        self.fields.retain(|(earlier, _)| earlier != name);
        self.fields.push((name.into(), field));
        self.nests |= value.omits_type;
        let call = call(&format!("{comments}.{setter}"), &[argument], Ty::Unit);
        self.steps.push(call);
    }
}

impl Writer<'_, '_> {
    pub(crate) fn set_all(&mut self, setters: &mut Setters, inputs: &[Input]) {
        for input in inputs {
            self.set(setters, &input.name, &input.value, &input.comments);
        }
    }

    /// Sets one input: by its own setter where that takes the value, and otherwise by its name.
    pub(crate) fn set(
        &mut self,
        setters: &mut Setters,
        name: &str,
        expr: &Expr,
        comments: &[String],
    ) {
        // A provider may take, and `pulumi import` then prints, what its schema rules out.
        let (val, ty) = match has_wrong_literal(expr) {
            true => (self.as_written(expr), None),
            false => (self.lower(expr), Some(Ty::of(expr.ty.inner()))),
        };
        self.set_value(setters, name, val, ty, text::comments("//", comments));
    }

    /// A literal with the types that it was written with.
    fn as_written(&mut self, expr: &Expr) -> Val {
        match &expr.peeled().kind {
            ExprKind::List(items) => {
                let items = items.iter().map(|item| self.as_written(item)).collect();
                self.list_literal(items, Ty::Value)
            }
            ExprKind::Object(entries) if has_wrong_literal(expr) => {
                let fields = self.fields(entries, Self::as_written);
                self.map_literal(fields, Ty::Value)
            }
            _ => self.applied(expr.peeled()),
        }
    }

    /// An object of an SDK, from the fields of one that the program made up.
    pub(crate) fn build(&mut self, object: &ObjectRef, fields: Vec<Field>) -> Val {
        let builder = Val::new(
            format!("{}::builder()", self.object_path(object)),
            Ty::Value,
        );
        let mut setters = Setters::new(Some(&object.get().properties), Owner::Object);
        for field in fields {
            let name = field.key.as_text().unwrap_or_default();
            let ty = object
                .get()
                .property(name)
                .and_then(|it| simple_type(&it.ty));
            self.set_value(&mut setters, name, field.value, ty, field.comments);
        }
        setters.finish(builder, None, Ty::Builder(object.clone()))
    }

    /// Adds the call that sets one input. `ty` is the type that the input's own setter takes, if
    /// that is known.
    fn set_value(
        &mut self,
        setters: &mut Setters,
        name: &str,
        val: Val,
        ty: Option<Ty>,
        comments: String,
    ) {
        let found = (setters.properties).and_then(|all| member(all, name, setters.owner));
        let by_name = |w: &mut Self, method: &str, val: Val, secret: bool| {
            let mut value = w.argument(val, &Ty::Value);
            if secret {
                let output = call("Output::<Value>::new", &[value], Ty::Value);
                value = call("pulumi::secret", &[output], Ty::Value);
            }
            call(method, &[Val::text(name), value], Ty::Unit)
        };
        let mut step = match found {
            _ if matches!(val.form, Form::Null) && setters.properties.is_some() => return,
            None if setters.properties.is_none() => by_name(self, ".set", val, false),
            None => by_name(self, ".untyped", val, false),
            // The SDK sends these constants by itself.
            Some((property, _)) if property.constant.is_some() => {
                if property.required || setters.owner == Owner::ResourceInputs {
                    return;
                }
                by_name(self, ".untyped", val, property.secret)
            }
            Some((property, _)) if ty.is_none() => by_name(self, ".untyped", val, property.secret),
            Some((property, setter)) => {
                let wanted = wanted(
                    ty.unwrap_or(Ty::Value),
                    property,
                    setters.missing.contains(&name),
                );
                let val = self.fit(val, &wanted);
                let val = self.in_apply(val);
                if Self::fits(&val, &wanted) && !(property.plain && val.ty.is_output()) {
                    self.note_deprecation(name, &property.deprecation);
                    setters.missing.retain(|missing| *missing != name);
                    let argument = self.input(val, &wanted);
                    let value = self.nested(&argument, &[&property.ty]);
                    return setters.add_field(&comments, &setter, argument, value);
                }
                by_name(self, ".untyped", val, property.secret)
            }
        };
        step.code.insert_str(0, &comments);
        setters.add_call(step);
    }

    /// A builder for a function or a method of an SDK, and the setters of its arguments.
    fn start<'f>(
        &mut self,
        path: &str,
        function: &'f FunctionRef,
        inputs: &[Input],
    ) -> (Val, Setters<'f>) {
        let function = function.get();
        let owner = match function.method_of {
            Some(_) => Owner::Method,
            None => Owner::Function,
        };
        let mut setters = Setters::new(Some(&function.inputs), owner);
        if !function.positional {
            self.set_all(&mut setters, inputs);
            return (call(path, &[], Ty::Value), setters);
        }
        let sent = |property: &&Property| property.constant.is_none() || !property.required;
        let argument = |property: &Property| {
            let required = setters.missing.contains(&&*property.name);
            let given = inputs.iter().find(|input| input.name == property.name);
            match given.map(|input| (self.lower(&input.value), &input.value)) {
                Some((val, expr)) if !matches!(val.form, Form::Null) => {
                    self.argument(val, &wanted(Ty::of(expr.ty.inner()), property, required))
                }
                _ if required => {
                    self.error(format!("the argument `{}` is required", property.name));
                    Val::null()
                }
                _ => {
                    let ty = self.schema_type(&property.ty);
                    Val::new(format!("None::<{ty}>"), Ty::Value)
                }
            }
        };
        let arguments: Vec<_> = function.inputs.iter().filter(sent).map(argument).collect();
        (call(path, &arguments, Ty::Value), setters.all_optional())
    }

    /// A type for a `None` that an argument of this type takes.
    fn schema_type(&mut self, ty: &pulumi_schema::Type) -> String {
        use pulumi_schema::Type::*;
        match ty {
            Boolean => "bool".into(),
            Integer => "i64".into(),
            Number => "f64".into(),
            String | Any | Json => "&str".into(),
            Asset | Archive => "Archive".into(),
            Array(item) => format!("Vec<{}>", self.schema_type(item)),
            Map(item) => format!("Map<{}>", self.schema_type(item)),
            Union(union) => self.schema_type(&union.members[0]),
            _ => {
                self.error("give this call a value for each argument that is of a named type");
                "Value".into()
            }
        }
    }

    pub(super) fn invoke(&mut self, invoke: &Invoke, ty: &Type) -> Val {
        let function = invoke.function.as_ref();
        let typed = function.and_then(|f| Some((f, self.function_path(f)?)));
        let (builder, setters, result) = match typed {
            Some((function, path)) => {
                let (builder, setters) = self.start(&path, function, &invoke.inputs);
                (builder, setters, result(function, ty))
            }
            None => {
                let mut setters = Setters::new(None, Owner::Function);
                self.set_all(&mut setters, &invoke.inputs);
                let builder = call(
                    "pulumi::Function::new",
                    &[Val::text(&invoke.token)],
                    Ty::Value,
                );
                (builder, setters, Ty::Value)
            }
        };
        let options = self.options(&invoke.options, None);
        let last = options.call(".invoke", vec![self.ctx.clone().borrowed()]);
        options.around(setters.finish(builder, Some(last), result.output()))
    }

    pub(super) fn method(&mut self, method: &MethodCall, ty: &Type) -> Val {
        let receiver = self.access(method.receiver.peeled(), true);
        let receiver = match receiver.ty {
            Ty::Option(_) => self.required(receiver),
            _ => self.in_apply(receiver),
        };
        let Some(name) = self.function_path(&method.function) else {
            self.error(format!("the SDK has no method `{}`", method.method));
            return Val::null();
        };
        let (start, setters) = self.start(&format!(".{name}"), &method.function, &method.inputs);
        let builder = receiver.then_with(&start.code, Ty::Value, [&start]);
        let ty = result(&method.function, ty).output();
        setters.finish(builder, Some(Val::new(".call()", Ty::Unit)), ty)
    }
}

/// Whether this is a scalar that its type cannot hold, or a literal list or map with one in it.
fn has_wrong_literal(expr: &Expr) -> bool {
    use ExprKind::*;
    match (&expr.kind, expr.ty.inner()) {
        // The binder rewrites a literal that does convert.
        (Convert(operand), Type::Bool | Type::Int | Type::Number) => {
            matches!(operand.kind, Bool(_) | Int(_) | Number(_) | String(_))
        }
        (List(items), _) => items.iter().any(has_wrong_literal),
        (Object(entries), Type::Map(_)) => {
            entries.iter().all(|entry| entry.key.as_str().is_some())
                && entries.iter().any(|entry| has_wrong_literal(&entry.value))
        }
        _ => false,
    }
}

fn result(function: &FunctionRef, ty: &Type) -> Ty {
    match function.get().returns {
        pulumi_schema::Returns::Nothing => Ty::Unit,
        _ => Ty::of(ty.inner()),
    }
}

/// The type that a setter takes. The binder has given the value that type, or one member of it.
fn wanted(given: Ty, property: &Property, required: bool) -> Ty {
    let ty = match &property.ty {
        pulumi_schema::Type::Any | pulumi_schema::Type::Json => Ty::Value,
        _ => given,
    };
    if required { ty } else { ty.option() }
}

/// The Rust type for one of a schema's that names no other.
fn simple_type(ty: &pulumi_schema::Type) -> Option<Ty> {
    use pulumi_schema::Type::*;
    Some(match ty {
        Boolean => Ty::Bool,
        Integer => Ty::Int,
        Number => Ty::Num,
        String => Ty::Str,
        Array(item) => simple_type(item)?.list(),
        Map(item) => simple_type(item)?.map(),
        _ => return None,
    })
}
