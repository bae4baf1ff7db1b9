//! Pieces of Rust code, with their types and names. Nothing here knows the program being written.

mod scope;
pub(crate) mod text;
mod ty;

use std::rc::Rc;

use pulumi_pcl::ObjectRef;
pub(crate) use scope::Scope;
pub(crate) use ty::{MAX_FIELDS, Shape, Ty, has_sdk};

/// An expression in Rust.
#[derive(Clone, Debug)]
pub(crate) struct Val {
    /// The code, which is empty for a literal list or map until it is materialized.
    pub code: String,
    pub ty: Ty,
    pub form: Form,
    pub precedence: Precedence,
    /// Whether it has a `?`, which is always on a `pulumi::Result`.
    pub fallible: bool,
    /// Whether it is an output that fails if the schema's optional property is not there.
    pub absent: bool,
    /// The number that it is, if it has only literals, which rustc would take for `i32`.
    pub constant: Option<f64>,
    /// What to call a variable that holds it.
    pub hint: Option<String>,
    /// Its variables, once for each use.
    pub uses: Vec<Rc<Var>>,
    /// The outputs whose values it uses. With any, it is the body of an `apply` yet to be written.
    pub waits: Vec<Wait>,
}

/// Who owns a value, or how it is written.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    Owned,
    /// A variable, a field or an item, which must be borrowed or cloned.
    Place,
    /// A variable at its last use.
    Last,
    /// A variable that holds a list as an array.
    Array,
    Ref,
    Null,
    /// Statements and the expression after them.
    Block(String, String),
    /// A literal, whose code depends on whether an input or a Rust collection is wanted.
    List(Vec<Val>),
    Map(Vec<Field>),
    /// An owned input that has a shorter form inside `new!`.
    Literal(Rc<Literal>),
}

/// The parts that an input is written from inside `new!`.
#[derive(Debug)]
pub(crate) enum Literal {
    /// An object's type, and its code from the opening brace on.
    Object(ObjectRef, String),
    /// The items, each after the `for … =>` that repeats it if there is one.
    List(Vec<(String, Val)>),
    /// The values, each after its comments, key and colon.
    Map(Vec<(String, Val)>),
}

/// An entry of a literal map or struct.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub key: Val,
    pub value: Val,
    pub comments: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    /// A block, an `if`, a range or a cast, which is safe nowhere but on its own.
    Loose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// A variable of the generated code.
#[derive(Debug)]
pub(crate) struct Var {
    pub name: String,
    pub ty: Ty,
    pub form: Form,
    /// The node that it stands for.
    pub node: Option<usize>,
}

/// A parameter of an `apply`, and its output.
#[derive(Clone, Debug)]
pub(crate) struct Wait {
    pub parameter: String,
    pub source: Val,
}

impl Field {
    pub(crate) fn named(name: &str, value: Val) -> Field {
        Field {
            key: Val::text(name),
            value,
            comments: String::new(),
        }
    }
}

impl Var {
    pub(crate) fn new(name: &str, ty: Ty, form: Form) -> Var {
        Var {
            name: name.into(),
            ty,
            form,
            node: None,
        }
    }
}

impl Val {
    pub(crate) fn new(code: impl Into<String>, ty: Ty) -> Val {
        Val {
            code: code.into(),
            ty,
            form: Form::Owned,
            precedence: Precedence::Postfix,
            fallible: false,
            absent: false,
            constant: None,
            hint: None,
            uses: Vec::new(),
            waits: Vec::new(),
        }
    }

    /// Code that is made of `parts`, and so fails, uses and waits as they do.
    pub(crate) fn of<'a>(
        code: impl Into<String>,
        ty: Ty,
        parts: impl IntoIterator<Item = &'a Val>,
    ) -> Val {
        let mut val = Val::new(code, ty);
        for part in parts {
            val.fallible |= part.fallible;
            val.uses.extend(part.uses.iter().cloned());
            val.waits.extend(part.waits.iter().cloned());
        }
        val
    }

    pub(crate) fn variable(var: Var) -> Val {
        let mut val = Val::new(&var.name, var.ty.clone()).with_form(var.form.clone());
        val.uses.push(Rc::new(var));
        val
    }

    pub(crate) fn null() -> Val {
        Val::new("Value::Null", Ty::Value).with_form(Form::Null)
    }

    pub(crate) fn text(text: &str) -> Val {
        let mut val = Val::new(text::string(text), Ty::Lit);
        val.hint = Some(text.into());
        val
    }

    pub(crate) fn block<'a>(
        statements: String,
        tail: String,
        ty: Ty,
        parts: impl IntoIterator<Item = &'a Val>,
    ) -> Val {
        let code = text::block(format!("{statements}\n{tail}").trim());
        (Val::of(code, ty, parts).at(Precedence::Loose)).with_form(Form::Block(statements, tail))
    }

    pub(crate) fn with_form(self, form: Form) -> Val {
        Val { form, ..self }
    }

    pub(crate) fn with_literal(self, literal: Literal) -> Val {
        self.with_form(Form::Literal(Rc::new(literal)))
    }

    pub(crate) fn at(self, precedence: Precedence) -> Val {
        Val { precedence, ..self }
    }

    /// Puts a `?` after it.
    pub(crate) fn with_try(mut self) -> Val {
        self.code.push('?');
        self.fallible = true;
        self
    }

    /// A field or a method call on it, such as `.len()`.
    pub(crate) fn then(&self, suffix: impl AsRef<str>, ty: Ty) -> Val {
        self.then_with(suffix, ty, [])
    }

    pub(crate) fn then_with<'a>(
        &'a self,
        suffix: impl AsRef<str>,
        ty: Ty,
        arguments: impl IntoIterator<Item = &'a Val>,
    ) -> Val {
        let code = self.operand(Precedence::Postfix) + suffix.as_ref();
        let mut val = Val::of(code, ty, [self].into_iter().chain(arguments));
        val.hint.clone_from(&self.hint);
        val
    }

    /// Its code where an operator of this precedence applies to it.
    pub(crate) fn operand(&self, precedence: Precedence) -> String {
        match self.precedence < precedence {
            true => format!("({})", self.code),
            false => self.code.clone(),
        }
    }

    pub(crate) fn is_literal_collection(&self) -> bool {
        matches!(self.form, Form::List(_) | Form::Map(_))
    }

    /// The text, if it is a string literal.
    pub(crate) fn as_text(&self) -> Option<&str> {
        let hint = self.hint.as_deref().filter(|_| self.ty == Ty::Lit);
        hint.filter(|hint| text::string(hint) == self.code)
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.code.parse().ok()
    }

    pub(crate) fn mentions(&self, variable: &Val) -> bool {
        let sources = self.waits.iter().map(|wait| &wait.source);
        self.uses.iter().any(|var| var.name == variable.code)
            || sources.into_iter().any(|source| source.mentions(variable))
    }

    /// Makes it an owned value, with a clone if that is needed.
    pub(crate) fn owned(self) -> Val {
        let ty = self.ty.clone();
        match self.form {
            Form::Ref if ty.is_copy() => {
                let code = format!("*{}", self.operand(Precedence::Prefix));
                Val::of(code, ty, [&self]).at(Precedence::Prefix)
            }
            Form::Ref if ty == Ty::Str => self.then(".to_owned()", ty),
            Form::Array => self.then(".to_vec()", ty),
            Form::Place | Form::Ref if !ty.is_copy() => Val {
                absent: self.absent,
                ..self.then(".clone()", ty)
            },
            Form::Place | Form::Last => self.with_form(Form::Owned),
            _ => self,
        }
    }

    /// Makes it a reference. Text is a `&str` or a `&String`.
    pub(crate) fn borrowed(self) -> Val {
        match self.form {
            _ if self.ty == Ty::Lit => self.owned(),
            Form::Ref => self,
            _ => {
                let code = format!("&{}", self.operand(Precedence::Prefix));
                Val::of(code, self.ty.clone(), [&self]).at(Precedence::Prefix)
            }
        }
    }

    /// Prepares it for a parameter that takes a value or a reference, so that it is never cloned.
    pub(crate) fn by_ref(self) -> Val {
        match self.form {
            Form::Place | Form::Last | Form::Array if !self.ty.is_copy() => self.borrowed(),
            Form::Ref => self,
            _ => self.owned(),
        }
    }
}

/// A call of a function with arguments that are ready to be passed.
pub(crate) fn call(function: &str, arguments: &[Val], ty: Ty) -> Val {
    Val::of(text::call(function, &codes(arguments)), ty, arguments)
}

pub(crate) fn codes(vals: &[Val]) -> Vec<String> {
    vals.iter().map(|val| val.code.clone()).collect()
}

/// Adds `_i64` to an integer that rustc would otherwise take for an `i32`.
pub(crate) fn with_suffix(val: Val) -> Val {
    match val.constant {
        Some(_) if val.ty != Ty::Int => val,
        Some(_) if val.code.parse::<i64>().is_ok() => Val {
            code: val.code + "_i64",
            constant: None,
            ..val
        },
        Some(number) => Val::new(format!("{number}_i64"), Ty::Int).at(val.precedence),
        None => val,
    }
}
