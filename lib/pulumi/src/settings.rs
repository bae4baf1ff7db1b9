//! Turns the inputs of a service's settings into environment variables.

use std::fmt;
use std::panic::Location;

use pulumi_settings::__private::{
    Linked, Problem, Program, Runtime, Takes, TakesOptional, Variable, write_list,
};
use pulumi_value::Value;

use crate::Map;
use crate::context::Context;
use crate::expr::{Author, Expr, Key, Next, Plain, Source};
use crate::output::{Accepts, Always, Bag, Input, IntoOutput, Later, MapInput};
use crate::output::{OptionalInput, Output};
use crate::resource::Component;
use crate::run::{Failure, Resolved};
use crate::task::Place;

/// The type of the component that records a service's variables, for `cargo pulumi run`.
const RECORD: &str = "rust:index:Settings";

/// The version of that component's inputs, which stacks store.
const RECORD_VERSION: i64 = 1;

/// The environment variables of a service, which the builder of its settings has made.
#[derive(Clone, Debug)]
pub struct Environment(Variables);

impl Environment {
    /// Returns the variables of the fields that are no `Secret`. None of their values is secret.
    pub fn plain(&self) -> Variables {
        self.filter(false)
    }

    /// Returns the variables of the `Secret` fields, for a secret store. Each value is secret.
    pub fn secrets(&self) -> Variables {
        self.filter(true)
    }

    /// Returns both together. Only the values of the `Secret` fields are secret.
    pub fn all(&self) -> Variables {
        self.0.clone()
    }

    fn filter(&self, is_secret: bool) -> Variables {
        let mut variables = self.all();
        variables.entries.retain(|it| it.is_secret == is_secret);
        variables
    }
}

/// Some environment variables. They are an input wherever a map of strings is.
///
/// A preview knows their names even where it does not know their values. An optional setting whose
/// output turns out to be absent has no variable.
#[derive(Clone)]
pub struct Variables {
    declared: &'static [Variable],
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    name: String,
    value: Output<String>,
    is_secret: bool,
    is_required: bool,
}

impl Entry {
    fn into_field(self) -> (Key, Expr) {
        let value = Expr::from(self.value.source().clone());
        match self.is_required {
            true => (self.name.into(), value),
            false => (self.name.into(), value.optional()),
        }
    }
}

impl Variables {
    /// Adds a variable that is none of the settings, such as `RUST_LOG`, in place of any earlier one.
    /// To name a setting's variable is an error where the result is used.
    #[must_use]
    #[track_caller]
    pub fn with(mut self, name: impl Into<String>, value: impl Input<String>) -> Variables {
        let name = name.into();
        let value = match self.declared.iter().find(|it| it.name == name) {
            Some(Variable { field, .. }) => Expr::invalid(format_args!(
                "{name} is the variable of the setting `{field}`: set that on the builder"
            )),
            None => value.into_expr(),
        };
        self.entries.retain(|it| it.name != name);
        self.entries.push(Entry {
            name,
            value: Output::from_source(value.into_source(Location::caller())),
            is_secret: false,
            is_required: true,
        });
        self
    }

    /// Returns each name with its value, as for making a resource for each. The value of an optional
    /// setting is absent if the output that it was given is.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Output<String>)> {
        self.entries.iter().map(|it| (it.name.as_str(), &it.value))
    }

    /// Makes a list with an item for each variable, for an input that takes names and values as
    /// objects. The item of a variable that turns out to be absent is left out.
    #[track_caller]
    pub fn list<V: IntoOutput>(
        &self,
        mut item: impl FnMut(&str, &Output<String>) -> V,
    ) -> Output<Vec<V::Type>> {
        let (mut items, mut fields) = (Vec::new(), Vec::new());
        for entry in &self.entries {
            items.push(OptionalInput::<V::Type>::into_expr(item(
                &entry.name,
                &entry.value,
            )));
            fields.push(entry.clone().into_field().1);
        }
        let work = |items: Expr| async move {
            let (mut kept, mut origin) = (Vec::new(), Resolved::default());
            for (item, field) in items.children().cloned().zip(fields).collect::<Vec<_>>() {
                let value = field.resolve().await?;
                if *value.value.unwrapped() != Value::Null {
                    kept.push(item);
                }
                // An item may name a secret's variable without holding its value.
                let secret = false;
                origin = origin.after(&Resolved { secret, ..value });
            }
            origin.leading_to(Expr::list(kept).resolve().await)
        };
        let list = Expr::list(items).compute(Location::caller(), |items| Box::pin(work(items)));
        Output::from_source(list)
    }
}

impl<T: Accepts<Map<String>>> OptionalInput<T> for Variables {
    type Presence = Always;
    type Timing = Later;

    fn into_expr(self) -> Expr {
        // Unlike a map, an object leaves out what is absent.
        Expr::object(
            self.entries.into_iter().map(Entry::into_field).collect(),
            &[],
        )
    }
}

impl IntoOutput for Variables {
    type Type = Map<String>;
}

/// Shows the names.
impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.iter().map(|(name, _)| name);
        f.debug_set().entries(names).finish()
    }
}

#[doc(hidden)]
impl Linked<Context> for Runtime {}

#[doc(hidden)]
impl<V: Input<T>, T> Takes<V, T> for Context {}

#[doc(hidden)]
impl<V: OptionalInput<T>, T> TakesOptional<V, T> for Context {
    fn set(inputs: Bag<()>, variable: &'static Variable, value: V) -> Bag<()> {
        let value = value.into_expr();
        // A secret is marked at once, so that the builder's `Debug` hides it.
        match variable.is_secret && value.is_set() {
            true => inputs.put(variable.field.into(), value.secret()),
            false => inputs.put(variable.field.into(), value),
        }
    }
}

#[doc(hidden)]
impl Program for Context {
    type Inputs = Bag<()>;
    type Environment = Environment;

    fn start() -> Bag<()> {
        Bag::new(&[])
    }

    fn register(&self, name: &str, declared: &'static [Variable], inputs: Bag<()>) -> Environment {
        let (at, (given, _)) = (Location::caller(), inputs.submit());
        let mut entries = Vec::new();
        for variable in declared {
            let given = given.iter().find(|(field, _)| field == variable.field);
            match given.map(|(_, value)| value.clone()).filter(Expr::is_set) {
                Some(mut value) => {
                    self.run.conceal(&mut value);
                    entries.push(Entry {
                        name: variable.name.into(),
                        value: Output::from_source(text_of(variable, value, at)),
                        is_secret: variable.is_secret,
                        is_required: variable.is_required,
                    });
                }
                None => {
                    if let Err(failure) = check_default(variable, at) {
                        self.run.fail(at, &failure);
                    }
                }
            }
        }
        let variables = Variables { declared, entries };
        Component::builder(RECORD)
            .set("version", RECORD_VERSION)
            .set("names", Vec::from_iter(declared.iter().map(|it| it.name)))
            .set("variables", &variables)
            .register(self, name)
            .register_outputs(MapInput::default());
        Environment(variables)
    }
}

fn failure(variable: &Variable, at: Place, problem: &Problem) -> Failure {
    let (field, problem) = (variable.field, variable.describe(problem));
    Failure::at(at, format!("the setting `{field}` {problem}"))
}

/// Checks that the service will start without this variable. A default may be text that it parses.
fn check_default(variable: &Variable, at: Place) -> Result<(), Failure> {
    (variable.check)(None).map_err(|problem| match problem {
        Problem::Missing => failure(variable, at, &problem),
        _ => failure(variable, at, &problem).reworded(|it| format!("the default of {it}")),
    })
}

/// Returns the text of a variable, once the service's own parser has accepted it.
fn text_of(variable: &'static Variable, given: Expr, at: Place) -> Source {
    let field = variable.field;
    let keep_secrets_apart = move |given: Expr| async move {
        let given = match variable.is_required {
            true => given.resolve().await,
            false => given.optional().resolve().await,
        };
        let given = given.map_err(|it| it.with_context(at, &format!("the setting `{field}`")))?;
        if given.secret && !variable.is_secret && *given.value.unwrapped() != Value::Null {
            let message = format!(
                "the setting `{field}` is given a secret, but its field is no `Secret`, so it would \
                 be stored and shown as plain text. Wrap the field's type in `Secret<…>`, or if the \
                 value is public, pass it through `pulumi::unsecret`"
            );
            return Err(Failure::at(at, message).after(&given));
        }
        Ok(given)
    };
    let write = move |value: Plain| {
        if value.is_null() {
            check_default(variable, at)?;
            let absent = Failure::absent(
                format!("the setting `{field}` is absent"),
                &Resolved::default(),
            );
            return Ok(Next::Now(Source::ready(None, Err(absent)).into()));
        }
        let text = text(value.into_value()).and_then(|text| match text.contains('\0') {
            true => Err(Problem::Nul),
            false => (variable.check)(Some(&text)).map(|()| text),
        });
        let text = text.map_err(|problem| failure(variable, at, &problem))?;
        Ok(Next::Now(Value::String(text).into()))
    };
    let given = given.compute(at, |given| Box::pin(keep_secrets_apart(given)));
    given.then(at, Author::Runtime, Box::new(write))
}

fn text(value: Value) -> Result<String, Problem> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        Value::Bool(flag) => Ok(flag.to_string()),
        Value::List(items) => {
            let items: Result<_, _> = items.into_iter().map(text).collect();
            items.map(write_list)
        }
        Value::ByteString(_) => Err(Problem::NotUtf8),
        other => Err(Problem::Invalid(format!("it is {}", other.kind()))),
    }
}
