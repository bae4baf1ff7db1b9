//! The `range` option, which makes none, one or many of a resource or a component.

use pulumi_pcl::{ExprKind, Range, RangeKind, Type};

use crate::code::{Form, Precedence, Ty, Val, Var, text};
use crate::expr::Loop;
use crate::writer::Writer;

/// Gives the expression that registers one instance under a name.
pub(super) type Register<'r, 'w, 'p> = &'r mut dyn FnMut(&mut Writer<'w, 'p>, Val) -> Val;

impl<'w, 'p> Writer<'w, 'p> {
    /// The statements that register a node's instances.
    pub(super) fn ranged(
        &mut self,
        index: usize,
        range: Option<&Range>,
        register: Register<'_, 'w, 'p>,
    ) -> String {
        let Some(range) = range else {
            let name = self.logical_name(&self.nodes[index], None);
            let instance = register(self, name);
            return self.declare_effect(index, instance);
        };
        let source = match &range.value.kind {
            ExprKind::Convert(operand) if operand.ty.inner() == range.value.ty.inner() => operand,
            _ => &range.value,
        };
        let source = self.lower(source);
        let source = self.optional(source);
        let (before, all) = match range.kind {
            RangeKind::Condition => (
                String::new(),
                self.conditional_instance(index, source, register),
            ),
            kind => self.repeated_instances(index, kind, source, register),
        };
        self.range = None;
        match &all.form {
            Form::Block(statements, _) if all.waits.is_empty() => {
                self.emit(&all);
                self.introduce(index, all.ty.clone(), self.form(index), false);
                statements.clone()
            }
            _ => {
                self.registering = true;
                let all = self.in_apply(all);
                self.registering = false;
                before + &self.declare_effect(index, all)
            }
        }
    }

    /// A plain value of type `ty`, which is its default where the range is null.
    fn or_none(&mut self, source: Val, ty: Ty) -> Val {
        match source.ty.resolved() {
            Ty::Option(_) => {
                let option = self.coerce(source, &ty.clone().option()).owned();
                option.then(".unwrap_or_default()", ty)
            }
            _ => self.coerce(source, &ty).owned(),
        }
    }

    /// An instance as the collection keeps it. What is made in an `apply` must fit in an output.
    fn instance_in(&mut self, instance: Val, later: bool) -> Val {
        if !later || !instance.ty.is_opaque() {
            return instance;
        }
        let made = self.bind("instance", instance.ty.clone(), Form::Place);
        let held = self.for_output(made.clone()).owned();
        let statement = format!("let {} = {};", made.code, instance.code);
        Val::block(statement, held.code, held.ty, [&instance])
    }

    fn conditional_instance(
        &mut self,
        index: usize,
        source: Val,
        register: Register<'_, 'w, 'p>,
    ) -> Val {
        let test = self.or_none(source, Ty::Bool);
        self.range = Some((Val::null(), Val::new("true", Ty::Bool)));
        let name = self.logical_name(&self.nodes[index], None);
        let instance = register(self, name);
        let instance = self.instance_in(instance, !test.waits.is_empty() && self.uses(index) > 0);
        let (head, ty) = (test.operand(Precedence::Or), instance.ty.clone().option());
        if self.uses(index) == 0 {
            let statement = format!("if {head} {}", text::block(&format!("{};", instance.code)));
            return self.unused(Val::block(statement, String::new(), ty, [&test, &instance]));
        }
        let some = text::block(&text::call("Some", std::slice::from_ref(&instance.code)));
        let code = format!("if {head} {some} else {}", text::block("None"));
        Val::of(code, ty, [&test, &instance]).at(Precedence::Loose)
    }

    /// Gives the type of an output to statements whose value is unused, if they are in an `apply`.
    fn unused(&mut self, statements: Val) -> Val {
        match statements.waits.is_empty() || statements.ty.resolved() == Ty::Unit {
            true => statements,
            false if statements.ty.is_opaque() => Val {
                ty: Ty::Value,
                ..statements
            },
            false => statements,
        }
    }

    fn repeated_instances(
        &mut self,
        index: usize,
        kind: RangeKind,
        source: Val,
        register: Register<'_, 'w, 'p>,
    ) -> (String, Val) {
        let (mut before, mut source) = (String::new(), source);
        if matches!(source.ty, Ty::Struct(_)) {
            source = self.fit(source, &Ty::Value);
        }
        let mut lifted = None;
        let shaped = matches!(source.ty.present(), Ty::List(_) | Ty::Map(_));
        if kind != RangeKind::Count
            && (source.ty.has_output() && !shaped || !source.waits.is_empty())
        {
            // Each item is read from the output again, and so keeps its secrecy and dependencies.
            source = self.one_output(source);
            if source
                .uses
                .first()
                .is_none_or(|var| var.name != source.code)
            {
                let name = self.scope.claim(source.hint.as_deref().unwrap_or("items"));
                let output = source.owned();
                self.emit(&output);
                before = format!("let {name} = {};\n", output.code);
                source = Val::variable(Var::new(&name, output.ty, Form::Place));
            }
            source.hint = Some("items".into());
            lifted = Some(source.clone());
        }
        let each = match kind {
            RangeKind::Count => {
                let ty = if source.ty == Ty::Size {
                    Ty::Size
                } else {
                    Ty::Int
                };
                let count = crate::code::with_suffix(self.or_none(source, ty.clone()));
                Loop::count(count, self.bind("index", ty, Form::Place))
            }
            RangeKind::List => self.iterate(source, "index", "item"),
            _ => self.iterate(source, "key", "value"),
        };
        let later = !each.head(&[]).waits.is_empty();
        let (instance, key) = self.repeated(|w| {
            let value = match lifted {
                Some(output) => w.step(output, each.key.clone(), &Type::Dynamic, false),
                None => each.value.clone(),
            };
            w.range = Some((each.key.clone(), value));
            let name = w.logical_name(&w.nodes[index], Some(each.key.clone()));
            let instance = register(w, name);
            let key =
                (kind == RangeKind::Map).then(|| w.coerce(each.key.clone(), &Ty::Str).owned());
            (w.instance_in(instance, later && w.uses(index) > 0), key)
        });

        let (name, head) = (self.names[index].clone(), each.head(&[&instance]));
        let (kind, add, ty) = match &key {
            Some(_) => ("Map", "insert", instance.ty.clone().map()),
            None => ("Vec", "push", instance.ty.clone().list()),
        };
        if instance.code.contains(&format!("[{}]", each.key.code)) && head.code.contains("..") {
            let because = "one index serves several lists";
            (self.shared.allowed).insert(("clippy::needless_range_loop", because));
        }
        let all = match self.uses(index) {
            0 => {
                let body = text::block(&format!("{};", instance.code));
                let statement = format!("{} {body}", head.code);
                self.unused(Val::block(statement, String::new(), ty, [&head, &instance]))
            }
            _ => {
                let entry = Vec::from_iter(key.iter().chain([&instance]).map(|it| it.code.clone()));
                let body = text::block(&(text::call(&format!("{name}.{add}"), &entry) + ";"));
                let statements = format!("let mut {name} = {kind}::new();\n{} {body}", head.code);
                Val::block(statements, name, ty, [&head, &instance])
            }
        };
        (before, each.end_scope(all))
    }
}
