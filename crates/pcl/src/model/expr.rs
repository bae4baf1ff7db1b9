//! Typed expressions.

use crate::{Builtin, FunctionRef, Input, Location, NodeId, Options, Type};

/// An expression and its type.
///
/// Every operation lifts: if an operand that it must look at is an output, so is its result.
/// Only two things need no [`ExprKind::Convert`]: a `T` may stand for an `Output(T)`, and a `T`
/// or a literal `null` for an `Optional(T)`. That happens in the items of a list or a map, the
/// branches of a conditional, and the arguments of `try` and `lookup`.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// What it gives.
    pub ty: Type,
    /// Where it starts.
    pub location: Location,
}

/// What an expression does.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Number(f64),
    /// Text, with its escapes and a heredoc's indentation dealt with.
    String(String),
    /// The value at this index in the values of the expression's [`Type::Enum`].
    EnumValue(usize),
    /// Strings, joined. A `%{if}` is a conditional here, and a `%{for}` is a `join`.
    Template(Vec<Expr>),
    /// A list literal.
    List(Vec<Expr>),
    /// An object literal in source order, whose type is a `Record`, a `Map` or `Args`. Only a
    /// map has keys that are not literal. No literal key occurs twice.
    Object(Vec<Entry>),
    /// The value of a config variable, a local, a resource or a component.
    Node(NodeId),
    /// A variable of an enclosing `for`, splat or `recover`.
    Variable(Variable),
    /// `range.key` in the enclosing resource or component.
    RangeKey,
    /// `range.value` in the enclosing resource or component.
    RangeValue,
    /// A field of `args` in a hook's command, such as `urn` or `newInputs`.
    HookArgument(&'static str),
    /// A property of a record, an object, a resource, a component or a dynamic value.
    /// If the operand is optional, so is the result: null passes through.
    Property(Box<Expr>, String),
    /// An item of a list (by `int`), a map (by `string`) or a dynamic value (by either, or by a
    /// dynamic key). It fails if there is none. An optional operand gives an optional result.
    Index(Box<Expr>, Box<Expr>),
    /// An operator with one operand.
    Unary(UnaryOp, Box<Expr>),
    /// An operator. Both operands have one type, apart from outputs and from a comparison
    /// with `null`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A condition, the value if it holds, and the value if it does not.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A `for` or a splat.
    For(Box<For>),
    /// A call of one of PCL's functions.
    Builtin(Builtin, Vec<Expr>),
    /// `invoke`, which always gives an output.
    Invoke(Box<Invoke>),
    /// `call`, which always gives an output.
    Call(Box<MethodCall>),
    /// `recover`, which always gives an output.
    Recover(Box<Recover>),
    /// The operand as this expression's type, which may fail when the program runs. If the
    /// operand is or holds an output, the result is an output. Literals are not wrapped in this,
    /// but rewritten, unless the type wanted is `Dynamic` or a union with no fitting member.
    Convert(Box<Expr>),
    /// What lenient binding could not make sense of, and why. It fails when it is evaluated.
    Invalid(String),
}

/// A key and its value in an object literal.
#[derive(Clone, Debug)]
pub struct Entry {
    /// A string.
    pub key: Expr,
    /// The value.
    pub value: Expr,
    /// The lines of the comments before it and beside it, without their markers.
    pub comments: Vec<String>,
}

/// A variable that an expression introduces.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Tells it from every other variable in the program.
    pub id: usize,
    /// Its name in the source, which may hide another. A splat's is `item`.
    pub name: String,
    /// Its type.
    pub ty: Type,
}

/// A `for` expression. It gives a map if it has a `key`, and otherwise a list.
///
/// The result is an output if the collection, the key or the condition is one. If only the value
/// is, the result is a plain collection of outputs.
#[derive(Clone, Debug)]
pub struct For {
    /// The index or key of each item.
    pub key_variable: Option<Variable>,
    /// Each item.
    pub value_variable: Variable,
    /// A list, a map (visited in order of key) or a dynamic value, or an output of one.
    pub collection: Expr,
    /// The string to file each value under.
    pub key: Option<Expr>,
    /// The value for each item.
    pub value: Expr,
    /// Which items to keep.
    pub condition: Option<Expr>,
    /// Whether values with one key are gathered into a list.
    pub group: bool,
}

/// A call of a provider's function.
#[derive(Clone, Debug)]
pub struct Invoke {
    /// The token, as the schema spells it if there is one.
    pub token: String,
    /// The function, unless lenient binding did not find it.
    pub function: Option<FunctionRef>,
    /// The arguments by name, even if they were given by position. Arguments that were not
    /// written as a literal are read from that value one by one.
    pub inputs: Vec<Input>,
    /// Only `provider`, `parent`, `depends_on`, `version` and `plugin_download_url` are ever set.
    pub options: Options,
}

/// A call of a resource's method.
#[derive(Clone, Debug)]
pub struct MethodCall {
    /// The resource.
    pub receiver: Expr,
    /// The method's name.
    pub method: String,
    /// Its definition.
    pub function: FunctionRef,
    /// The arguments.
    pub inputs: Vec<Input>,
}

/// An output, and what to use if it fails.
#[derive(Clone, Debug)]
pub struct Recover {
    /// The output.
    pub value: Expr,
    /// The failure's message, which `fallback` may use.
    pub error: Variable,
    /// The value to use instead.
    pub fallback: Expr,
}

/// `-` or `!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-a`
    Negate,
    /// `!a`
    Not,
}

/// An operator with two operands. `Divide` always works on numbers, and never on ints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`
    Divide,
    /// `a % b`
    Remainder,
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessOrEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterOrEqual,
    /// `a && b`
    And,
    /// `a || b`
    Or,
}

impl Expr {
    /// The text, if this is a string literal.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// This expression without the conversions around it.
    pub fn peeled(&self) -> &Expr {
        match &self.kind {
            ExprKind::Convert(operand) => operand.peeled(),
            _ => self,
        }
    }

    /// Whether this is the literal `null`, converted or not.
    pub fn is_null(&self) -> bool {
        matches!(self.peeled().kind, ExprKind::Null)
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Null | Bool(_) | Int(_) | Number(_) | String(_) | EnumValue(_) | Node(_) => Vec::new(),
            Variable(_) | RangeKey | RangeValue | HookArgument(_) | Invalid(_) => Vec::new(),
            Template(items) | List(items) | Builtin(_, items) => items.iter().collect(),
            Object(entries) => entries.iter().flat_map(|e| [&e.key, &e.value]).collect(),
            Property(operand, _) | Unary(_, operand) | Convert(operand) => vec![operand],
            Index(left, right) | Binary(_, left, right) => vec![left, right],
            Conditional(condition, yes, no) => vec![condition, yes, no],
            For(each) => [&each.collection]
                .into_iter()
                .chain(&each.condition)
                .chain(&each.key)
                .chain([&each.value])
                .collect(),
            Invoke(invoke) => {
                let inputs = invoke.inputs.iter().map(|input| &input.value);
                inputs.chain(invoke.options.expressions()).collect()
            }
            Call(call) => {
                let inputs = call.inputs.iter().map(|input| &input.value);
                [&call.receiver].into_iter().chain(inputs).collect()
            }
            Recover(recover) => vec![&recover.value, &recover.fallback],
        }
    }

    /// Calls `visit` with this expression, and then with every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }
}
