//! From PCL's expressions to Rust's.

mod access;
mod builtins;
mod calls;
mod closures;
mod convert;
mod fallbacks;
mod input;
mod literals;
mod loops;
mod nested;
mod operators;
mod options;
mod records;

pub(crate) use calls::Setters;
use heck::ToSnakeCase;
pub(crate) use literals::Piece;
pub(crate) use loops::Loop;
pub(crate) use options::TODO_RESOURCE;
use pulumi_pcl::{Expr, ExprKind, Type};

use crate::code::{Field, Form, Ty, Val, call};
use crate::writer::Writer;

impl Writer<'_, '_> {
    /// The value of an expression, which may wait for outputs.
    pub(crate) fn lower(&mut self, expr: &Expr) -> Val {
        self.location.clone_from(&expr.location);
        match &expr.kind {
            ExprKind::Null => Val::null(),
            ExprKind::Bool(flag) => Val::new(flag.to_string(), Ty::Bool),
            ExprKind::Int(number) => literals::integer(*number),
            ExprKind::Number(number) => self.number(*number),
            ExprKind::String(text) => Val::text(text),
            ExprKind::EnumValue(index) => self.enum_value(&expr.ty, *index),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::List(items) => self.list(items, &expr.ty),
            ExprKind::Object(entries) => self.object(entries, &expr.ty),
            ExprKind::Node(id) => match self.in_scope(self.declared.get(&id.0).cloned()) {
                val if self.depth > 0 && matches!(val.form, Form::Last) => {
                    val.with_form(Form::Place)
                }
                val => val,
            },
            ExprKind::Variable(variable) => {
                self.in_scope(self.variables.get(&variable.id).cloned())
            }
            ExprKind::RangeKey => self.in_scope(self.range.clone().map(|(key, _)| key)),
            ExprKind::RangeValue => self.in_scope(self.range.clone().map(|(_, value)| value)),
            ExprKind::HookArgument(name) => self.hook_argument(name, &expr.ty),
            ExprKind::Property(..) | ExprKind::Index(..) => self.access(expr, false),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Conditional(condition, yes, no) => {
                self.conditional(condition, [yes, no], &expr.ty)
            }
            ExprKind::For(each) => self.comprehension(each),
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, &expr.ty),
            ExprKind::Invoke(invoke) => self.invoke(invoke, &expr.ty),
            ExprKind::Call(method) => self.method(method, &expr.ty),
            ExprKind::Recover(recover) => self.recover(recover, &expr.ty),
            ExprKind::Convert(operand) => self.convert(operand, &expr.ty),
            ExprKind::Invalid(reason) => self.not_implemented(Val::text(reason)),
        }
    }

    /// The value of an expression, as an output if it waits for any.
    pub(crate) fn applied(&mut self, expr: &Expr) -> Val {
        let val = self.lower(expr);
        self.in_apply(val)
    }

    /// The plain value of an expression as exactly this type.
    pub(crate) fn typed(&mut self, expr: &Expr, ty: &Ty) -> Val {
        let val = self.lower(expr);
        self.coerce(val, ty)
    }

    /// An expression as the argument for an input of type `wanted`.
    pub(crate) fn input_of(&mut self, expr: &Expr, wanted: &Ty) -> Val {
        let val = self.lower(expr);
        self.argument(val, wanted)
    }

    /// The plain value of an expression as text of either kind.
    pub(crate) fn as_string(&mut self, expr: &Expr) -> Val {
        match self.lower(expr) {
            val if val.ty == Ty::Lit => val,
            val => self.coerce(val, &Ty::Str),
        }
    }

    /// Checks that a value which Rust's API wants at once does not wait.
    pub(crate) fn require_plain(&mut self, val: Val, what: &str) -> Val {
        if !val.waits.is_empty() {
            self.error(format!(
                "{what} must be known at once, so it cannot be an output or a secret"
            ));
        }
        val
    }

    fn in_scope(&mut self, val: Option<Val>) -> Val {
        val.unwrap_or_else(|| {
            self.error(
                "this has no value yet: an input that waits for a later component cannot use `range`",
            );
            Val::null()
        })
    }

    fn hook_argument(&mut self, name: &str, ty: &Type) -> Val {
        let getter = match name {
            "type" => ".token()".into(),
            _ => format!(".{}()", name.to_snake_case()),
        };
        let event = self.in_scope(self.event.clone());
        event.then(getter, Ty::of(ty)).with_form(Form::Ref)
    }

    fn convert(&mut self, operand: &Expr, ty: &Type) -> Val {
        let wanted = Ty::of(ty);
        let nullable = matches!(wanted, Ty::Option(_) | Ty::Value);
        let val = match nullable {
            true => self.lower(operand),
            false => self.access(operand, true),
        };
        if let (Type::Record(fields), Ty::Map(_), Ty::Object(object)) =
            (&operand.ty, &val.ty, wanted.present())
        {
            let field = |(key, ty): (&String, &Type)| {
                Field::named(key, self.step(val.clone(), Val::text(key), ty, false))
            };
            let fields = fields.iter().map(field).collect();
            return self.build(object, fields);
        }
        match wanted {
            // Whatever uses the value converts it as it needs, and may make use of its type.
            _ if wanted == Ty::Value || wanted.any(|ty| matches!(ty, Ty::Union(_))) => val,
            Ty::List(item) | Ty::Map(item)
                if *item == Ty::Value && val.ty.resolved() != Ty::Value =>
            {
                val
            }
            _ if val.absent && val.ty.resolved() == *wanted.present() => val,
            _ => self.fit(val, &wanted),
        }
    }

    fn not_implemented(&mut self, what: Val) -> Val {
        let function = self.builtin_path("not_implemented");
        call(&function, &[what.borrowed()], Ty::Value).with_try()
    }
}
