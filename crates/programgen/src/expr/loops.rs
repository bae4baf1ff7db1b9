//! Iteration: `for` expressions, splats and `range`.

use pulumi_pcl::{Builtin, Expr, ExprKind, For};

use super::closures::closure;
use crate::code::{Field, Form, Literal, Precedence, Ty, Val, call, text};
use crate::writer::Writer;

/// A plain collection, and the variables for each of its entries.
pub(crate) struct Loop {
    source: Val,
    pub key: Val,
    pub value: Val,
}

impl Loop {
    /// A count from zero, whose key and value are both the index.
    pub(crate) fn count(count: Val, index: Val) -> Loop {
        let code = format!("0..{}", count.operand(Precedence::Sum));
        Loop {
            source: Val::of(code, Ty::Unit, [&count]).at(Precedence::Loose),
            key: index.clone(),
            value: index,
        }
    }

    /// The iterator that gives no more than `bodies` use, and the pattern for its items.
    pub(crate) fn iterator(&self, bodies: &[&Val]) -> (Val, String) {
        let used = |variable: &Val| bodies.iter().any(|body| body.mentions(variable));
        let (source, pair) = (&self.source, self.pattern(true, bodies));
        let (suffix, paired) = match (&source.ty, used(&self.key), used(&self.value)) {
            (Ty::Unit, ..) => return (source.clone(), self.pattern(false, bodies)),
            (Ty::List(_), true, false) => {
                let code = format!("0..{}.len()", source.operand(Precedence::Postfix));
                let indexes = Val::of(code, Ty::Unit, [source]).at(Precedence::Loose);
                return (indexes, self.key.code.clone());
            }
            (Ty::List(_), true, true) => (".iter().enumerate()", true),
            (Ty::List(_), false, _) => (".iter()", false),
            (Ty::Map(_), true, false) => (".keys()", false),
            (Ty::Map(_), false, _) => (".values()", false),
            _ => (".iter()", true),
        };
        let pattern = if paired {
            pair
        } else {
            self.pattern(false, bodies)
        };
        (source.then(suffix, Ty::Unit), pattern)
    }

    fn pattern(&self, paired: bool, bodies: &[&Val]) -> String {
        let name = |variable: &Val| {
            let used = bodies.iter().any(|body| body.mentions(variable));
            used.then(|| variable.code.clone())
        };
        let (key, value, unused) = (name(&self.key), name(&self.value), || "_".to_owned());
        match paired {
            true => format!(
                "({}, {})",
                key.unwrap_or_else(unused),
                value.unwrap_or_else(unused)
            ),
            false => value.or(key).unwrap_or_else(unused),
        }
    }

    /// The head of a `for` statement, and what it uses.
    pub(crate) fn head(&self, bodies: &[&Val]) -> Val {
        let (iterator, pattern) = self.iterator(bodies);
        Val::of(
            format!("for {pattern} in {}", iterator.code),
            Ty::Unit,
            [&iterator],
        )
    }

    /// Forgets the uses of its variables, in code that holds the whole loop.
    pub(crate) fn end_scope(&self, mut val: Val) -> Val {
        (val.uses).retain(|var| var.name != self.key.code && var.name != self.value.code);
        val
    }
}

/// What a `for` makes of each entry.
struct Row {
    condition: Option<Val>,
    key: Option<Val>,
    value: Val,
    group: bool,
}

impl Writer<'_, '_> {
    /// Starts a loop, with variables that are named after `key` and `value`.
    pub(crate) fn iterate(&mut self, collection: Val, key: &str, value: &str) -> Loop {
        let source = match (&collection.form, &collection.ty) {
            (Form::List(items), Ty::List(item)) if !items.is_empty() => {
                self.array(items.clone(), item)
            }
            (_, Ty::Struct(_)) => self.fit(collection, &Ty::Value),
            _ => self.optional(collection),
        };
        let mut source = self.wait_for_shape(source);
        if let Ty::Option(collection) = &source.ty {
            let ty = Ty::clone(collection);
            source = source.owned().then(".unwrap_or_default()", ty);
        }
        let (key, item) = match &source.ty {
            Ty::List(item) => (self.bind(key, Ty::Size, Form::Place), Ty::clone(item)),
            Ty::Map(item) => (self.bind(key, Ty::Str, Form::Ref), Ty::clone(item)),
            _ => {
                let dynamic = self.coerce(source, &Ty::Value).borrowed();
                source = call(&self.builtin_path("entries"), &[dynamic], Ty::Value).with_try();
                (self.bind(key, Ty::Value, Form::Ref), Ty::Value)
            }
        };
        let value = self.bind(value, item, Form::Ref);
        Loop { source, key, value }
    }

    /// What PCL's `entries` gives for the current entry.
    fn entry(&mut self, each: &Loop) -> Val {
        let fields = [("key", &each.key), ("value", &each.value)];
        let fields = fields.map(|(name, value)| Field::named(name, value.clone()));
        self.map_literal(fields.into(), Ty::Value)
    }

    pub(super) fn entries(&mut self, collection: &Expr) -> Val {
        let collection = self.lower(collection.peeled());
        let each = self.iterate(collection, "key", "value");
        let value = self.entry(&each);
        let value = self.repeated(|w| w.stored(value));
        self.collect(&each, Row::list(value))
    }

    pub(super) fn comprehension(&mut self, each: &For) -> Val {
        let key_name = each.key_variable.as_ref().map_or("key", |key| &key.name);
        let (pass, value) = match (&each.collection.peeled().kind, &each.key_variable) {
            // The entries themselves are never made: each is the key and the value of one loop.
            (ExprKind::Builtin(Builtin::Entries, arguments), None) => {
                let collection = self.lower(arguments[0].peeled());
                let pass = self.iterate(collection, "key", "value");
                let entry = self.entry(&pass);
                (pass, entry)
            }
            _ => {
                let collection = self.lower(&each.collection);
                let pass = self.iterate(collection, key_name, &each.value_variable.name);
                let value = pass.value.clone();
                (pass, value)
            }
        };
        self.variables.insert(each.value_variable.id, value);
        (self.variables).extend(
            each.key_variable
                .as_ref()
                .map(|key| (key.id, pass.key.clone())),
        );
        let row = self.repeated(|w| {
            let mut part = |expr: &Expr, ty: Ty| {
                let val = w.typed(expr, &ty).owned();
                w.in_apply(val)
            };
            let condition = (each.condition.as_ref()).map(|condition| part(condition, Ty::Bool));
            let key = each.key.as_ref().map(|key| part(key, Ty::Str));
            let value = w.lower(&each.value);
            Row {
                condition,
                key,
                value: w.stored(value),
                group: each.group,
            }
        });
        let list = match row
            .condition
            .iter()
            .chain(&row.key)
            .any(|part| part.ty.is_output())
        {
            true => self.collect_later(&pass, row),
            false => self.collect(&pass, row),
        };
        self.scope.release(&pass.key.code);
        self.scope.release(&pass.value.code);
        list
    }

    /// A value that a collection can keep.
    fn stored(&mut self, value: Val) -> Val {
        let value = self.in_apply(value);
        self.materialize(value).owned()
    }

    /// Changes each item of a plain list or map.
    pub(crate) fn map_items(
        &mut self,
        val: Val,
        change: impl FnOnce(&mut Self, Val) -> Val,
    ) -> Val {
        let is_map = matches!(val.ty, Ty::Map(_));
        let each = self.iterate(val, "key", "item");
        let value = self.repeated(|w| {
            let value = change(w, each.value.clone());
            w.stored(value)
        });
        let key = is_map.then(|| each.key.clone().owned());
        self.collect(
            &each,
            Row {
                key,
                ..Row::list(value)
            },
        )
    }

    /// Collects rows whose keys or conditions are outputs: it computes them all, and then chooses.
    fn collect_later(&mut self, each: &Loop, row: Row) -> Val {
        let mut columns = vec![self.for_output(row.value).owned()];
        columns.extend(row.key.iter().chain(&row.condition).cloned());
        let ty = Ty::Tuple(columns.iter().map(|column| column.ty.clone()).collect());
        let tuple = Val::of(text::tuple(&crate::code::codes(&columns)), ty, &columns);
        let mut rows = self.collect(each, Row::list(tuple));
        rows.hint = Some("rows".into());
        let rows = self.wait(rows);
        let pass = self.iterate(rows, "index", "row");
        let column = |index: usize| {
            let field = pass
                .value
                .then(format!(".{index}"), columns[index].ty.resolved());
            field.with_form(Form::Place).owned()
        };
        let row = Row {
            value: column(0),
            key: row.key.map(|_| column(1)),
            condition: row.condition.map(|_| column(columns.len() - 1)),
            group: row.group,
        };
        self.collect(&pass, row)
    }

    fn collect(&mut self, each: &Loop, row: Row) -> Val {
        let (condition, key, value, group) = (row.condition, row.key, row.value, row.group);
        let parts: Vec<_> = condition.iter().chain(&key).chain([&value]).collect();
        let (kind, ty) = match (&key, group) {
            (None, _) => ("Vec", value.ty.clone().list()),
            (_, false) => ("Map", value.ty.clone().map()),
            (_, true) => ("Map", value.ty.clone().list().map()),
        };
        if group
            || condition
                .as_ref()
                .is_some_and(|condition| condition.fallible)
        {
            let (name, head) = (self.fresh("items"), each.head(&parts));
            let mut add = match &key {
                None => text::call(&format!("{name}.push"), std::slice::from_ref(&value.code)),
                Some(key) if group => {
                    format!(
                        "{name}.entry({}).or_default().push({})",
                        key.code, value.code
                    )
                }
                Some(key) => format!("{name}.insert({}, {})", key.code, value.code),
            } + ";";
            if let Some(condition) = &condition {
                add = format!(
                    "if {} {}",
                    condition.operand(Precedence::Or),
                    text::block(&add)
                );
            }
            let kind = if group { "Map::<Vec<_>>" } else { kind };
            let statements = format!(
                "let mut {name} = {kind}::new();\n{} {}",
                head.code,
                text::block(&add)
            );
            return each.end_scope(Val::block(
                statements,
                name,
                ty,
                [&head].into_iter().chain(parts),
            ));
        }

        let (iterator, pattern) = each.iterator(&parts);
        let paired = pattern.starts_with('(');
        let mut calls = Vec::new();
        if let Some(condition) = &condition {
            // The filter is given a reference to each item, but pairs of a `Vec` are that already.
            let head = match each.pattern(paired, &[condition]) {
                own if own == "_" || each.source.ty == Ty::Value => format!("|{own}|"),
                own => format!("|&{own}|"),
            };
            calls.push(text::call(".filter", &[closure(&head, "", condition)]));
        }
        let item = match &key {
            Some(key) => {
                let pair = text::tuple(&[key.code.clone(), value.code.clone()]);
                Val::of(pair, Ty::Unit, [key, &value])
            }
            None => value.clone(),
        };
        let own = each.pattern(paired, &[&item]);
        let repeated = (key.is_none() && matches!(item.form, Form::Literal(_))).then(|| {
            let source = match calls.is_empty() {
                true => iterator.code.clone(),
                false => text::chain(&iterator.operand(Precedence::Postfix), &calls),
            };
            Literal::List(vec![(format!("for {own} in {source} => "), item.clone())])
        });
        calls.extend(match &item.code {
            code if *code == own => None,
            code if *code == format!("*{own}") => Some(".copied()".into()),
            code if [".clone()", ".to_owned()"]
                .iter()
                .any(|m| *code == format!("{own}{m}")) =>
            {
                Some(match each.value.ty {
                    Ty::Lit => ".map(|&text| text.to_owned())".into(),
                    _ => ".cloned()".into(),
                })
            }
            _ => Some(text::call(
                ".map",
                &[closure(&format!("|{own}|"), "", &item)],
            )),
        });
        if let (Ty::List(_), [".cloned()" | ".copied()"]) = (
            &each.source.ty,
            &Vec::from_iter(calls.iter().map(String::as_str))[..],
        ) {
            return each.source.then(".to_vec()", ty);
        }
        calls.push(match item.fallible {
            true => format!(".collect::<Result<{kind}<_>>>()?"),
            false => format!(".collect::<{kind}<_>>()"),
        });
        let code = text::chain(&iterator.operand(Precedence::Postfix), &calls);
        let all = each.end_scope(Val::of(code, ty, [&iterator].into_iter().chain(parts)));
        repeated.into_iter().fold(all, Val::with_literal)
    }
}

impl Row {
    fn list(value: Val) -> Row {
        Row {
            condition: None,
            key: None,
            value,
            group: false,
        }
    }
}
