//! Closures, and the `apply` that gives one the values of outputs.

use std::collections::BTreeMap;

use crate::code::{Form, Precedence, Ty, Val, Var, Wait, call, codes, text};
use crate::writer::Writer;

/// A closure. Its body is an owned value, which it returns in a `Result` if it is fallible.
pub(crate) fn closure(head: &str, before: &str, body: &Val) -> String {
    let (statements, tail) = match &body.form {
        Form::Block(statements, tail) => (format!("{before}{statements}"), tail.clone()),
        _ => (before.into(), body.code.clone()),
    };
    let whole = matches!(body.form, Form::Block(..)) || body.precedence == Precedence::Postfix;
    let tail = match tail.strip_suffix('?') {
        _ if !body.fallible => tail,
        Some(result) if whole => result.into(),
        _ if tail.is_empty() => "Ok(())".into(),
        _ => text::call("Ok", &[tail]),
    };
    // These take any input as it is, so the closure around one would add nothing.
    let generic = [
        "Output::",
        "Asset::",
        "Archive::",
        "Value::from",
        "pulumi::",
    ];
    if let Some(function) = tail.strip_suffix(&format!("({})", head.trim_matches('|')))
        && statements.is_empty()
        && generic.iter().any(|start| function.starts_with(start))
        && !function.contains(['(', '!'])
    {
        return function.into();
    }
    let opens = tail.split('\n').next().unwrap_or_default();
    match statements.is_empty() && (text::is_short(&tail) || opens.ends_with(['[', '('])) {
        true => format!("{head} {tail}"),
        false => {
            let body = format!("{}\n{tail}", statements.trim_end());
            format!("{head} {}", text::block(body.trim()))
        }
    }
}

/// What a `move` closure takes from around it.
pub(crate) struct Captures {
    /// The clones to make for it.
    pub outside: String,
    /// What turns the clones of references back into references.
    pub inside: String,
    pub any: bool,
}

impl Captures {
    /// The closure, after the clones that it takes.
    pub(crate) fn around(&self, closure: String) -> String {
        match self.outside.is_empty() {
            true => closure,
            false => text::block(&format!("{}{closure}", self.outside)),
        }
    }
}

impl Writer<'_, '_> {
    /// Finds what a closure must clone. With `again`, the closure is made each time that an
    /// enclosing one is called.
    pub(crate) fn captures(&self, body: &Val, again: bool) -> Captures {
        let by_name: BTreeMap<_, &Var> = body.uses.iter().map(|var| (&var.name, &**var)).collect();
        let (mut outside, mut inside) = (String::new(), String::new());
        for (name, var) in &by_name {
            let copy = match (&var.form, &var.ty) {
                (Form::Array, Ty::List(item)) => item.is_copy(),
                (Form::Ref, _) => false,
                (Form::Last, _) if self.depth == 0 && !again => true,
                _ => var.ty.is_copy(),
            };
            let clone = match var.form {
                _ if copy => continue,
                Form::Ref => {
                    inside += &format!("let {name} = &{name};\n");
                    Val::new(*name, var.ty.clone())
                        .with_form(Form::Ref)
                        .owned()
                        .code
                }
                // An update fails if it skips a closure that could have registered something.
                _ if var.ty == self.ctx.ty && !self.registering => format!("{name}.detached()"),
                _ => format!("{name}.clone()"),
            };
            outside += &format!("let {name} = {clone};\n");
        }
        Captures {
            outside,
            inside,
            any: !by_name.is_empty(),
        }
    }

    /// The plain value of whatever is or holds an output, for use in the `apply` that
    /// [`in_apply`](Self::in_apply) will write.
    pub(crate) fn wait(&mut self, val: Val) -> Val {
        if !val.ty.has_output() {
            return self.materialize(val);
        }
        let source = self.in_apply(val);
        let source = self.for_output(source);
        let name = source.hint.clone().unwrap_or_else(|| "value".into());
        let parameter = self.fresh(&name);
        let mut val = Val::variable(Var::new(&parameter, source.ty.resolved(), Form::Last));
        val.waits.push(Wait { parameter, source });
        val
    }

    /// Does what [`wait`](Self::wait) does, but a list or a map of outputs stays as it is.
    pub(crate) fn wait_for_shape(&mut self, val: Val) -> Val {
        let val = self.materialize(val);
        match val.ty.is_output() {
            true => self.wait(val),
            false => val,
        }
    }

    /// Converts a value to a type that an output can hold, which a struct or a component is not.
    pub(crate) fn for_output(&mut self, val: Val) -> Val {
        let val = match val.ty.is_opaque() {
            true => {
                let wanted = val.ty.resolved();
                self.fit(
                    val,
                    if wanted.is_opaque() {
                        &Ty::Value
                    } else {
                        &wanted
                    },
                )
            }
            false => val,
        };
        self.materialize(val)
    }

    /// Gathers a value, and any outputs inside it, into one output.
    pub(crate) fn one_output(&mut self, val: Val) -> Val {
        let val = self.in_apply(val);
        let val = self.for_output(val);
        let ty = val.ty.output();
        match val.ty.is_output() {
            true => val,
            false => call("pulumi::all", &[val.by_ref()], ty),
        }
    }

    /// Writes the `apply` that a value waits in, if it does.
    pub(crate) fn in_apply(&mut self, val: Val) -> Val {
        if val.waits.is_empty() {
            return val;
        }
        let val = self.optional(val);
        let mut body = self.for_output(val).owned();
        let waits = std::mem::take(&mut body.waits);
        let parameter = |wait: &Wait| {
            let used = body.uses.iter().any(|var| var.name == wait.parameter);
            if used { &wait.parameter } else { "_" }.to_owned()
        };
        let parameters: Vec<_> = waits.iter().map(parameter).collect();
        body.uses.retain(|var| !parameters.contains(&var.name));

        let mut sources: Vec<_> = waits.into_iter().map(|wait| wait.source).collect();
        let receiver = match sources.len() {
            1 => self.one_output(sources.remove(0)),
            _ => {
                let sources: Vec<_> = sources.into_iter().map(Val::by_ref).collect();
                let all = text::call("pulumi::all", &[text::tuple(&codes(&sources))]);
                Val::of(all, Ty::Value, &sources)
            }
        };
        if parameters == [body.code.as_str()] {
            return receiver;
        }
        let captures = self.captures(&body, false);
        let keyword = if captures.any { "move " } else { "" };
        let head = format!("{keyword}|{}|", text::tuple(&parameters));
        let function = captures.around(closure(&head, &captures.inside, &body));
        let method = if body.fallible {
            ".try_apply"
        } else {
            ".apply"
        };
        body.fallible = false;
        let suffix = text::call(method, &[function]);
        let mut applied = receiver.then_with(suffix, body.ty.output(), [&body]);
        applied.hint = None;
        applied
    }

    /// Runs `write` for the body of a loop, or of a closure that may be called more than once.
    pub(crate) fn repeated<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let written = write(self);
        self.depth -= 1;
        written
    }

    /// Changes what is in an `Option`.
    pub(crate) fn map_option(
        &mut self,
        option: Val,
        change: impl FnOnce(&mut Self, Val) -> Val,
    ) -> Val {
        let name = option.hint.as_deref().unwrap_or("value");
        let present = self.bind(name, option.ty.present().clone(), Form::Ref);
        let body = change(self, present.clone());
        let body = self.in_apply(body);
        let body = self.optional(body);
        let mut body = self.materialize(body).owned();
        body.uses.retain(|var| var.name != present.code);
        let (option, nested) = (
            option.then(".as_ref()", Ty::Value),
            matches!(body.ty, Ty::Option(_)),
        );
        let ty = Ty::Option(Box::new(body.ty.present().clone()));
        let head = format!("|{}|", present.code);
        let suffix = match (body.fallible, nested) {
            (false, false) => text::call(".map", &[closure(&head, "", &body)]),
            (false, true) => text::call(".and_then", &[closure(&head, "", &body)]),
            (true, _) => {
                let result = text::block(closure("", "", &body).trim());
                let flatten = if nested { ".flatten()" } else { "" };
                format!(".map({head} -> Result<_> {result}).transpose()?{flatten}")
            }
        };
        option.then_with(suffix, ty, [&body])
    }
}
