//! Operators and conditionals.

use pulumi_pcl::{BinaryOp, Expr, ExprKind, Type, UnaryOp};

use crate::code::{Form, Precedence, Ty, Val, text, with_suffix};
use crate::writer::Writer;

fn infix(left: Val, symbol: &str, right: Val, precedence: Precedence, ty: Ty) -> Val {
    let tighter = match precedence {
        Precedence::Or => Precedence::And,
        Precedence::And => Precedence::Comparison,
        Precedence::Comparison => Precedence::Sum,
        Precedence::Sum => Precedence::Product,
        _ => Precedence::Prefix,
    };
    let chains = precedence != Precedence::Comparison;
    let code = format!(
        "{} {symbol} {}",
        left.operand(if chains { precedence } else { tighter }),
        right.operand(tighter)
    );
    Val::of(code, ty, [&left, &right]).at(precedence)
}

fn not(val: Val) -> Val {
    if let Some(flag) = val.as_bool() {
        return Val::new((!flag).to_string(), Ty::Bool);
    }
    let code = format!("!{}", val.operand(Precedence::Prefix));
    Val::of(code, Ty::Bool, [&val]).at(Precedence::Prefix)
}

impl Writer<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Val {
        match (op, &operand.kind) {
            (UnaryOp::Not, ExprKind::Unary(UnaryOp::Not, inner)) => self.lower(inner),

            // PCL has no NaN, so every comparison has an opposite.
            (UnaryOp::Not, ExprKind::Binary(op, a, b)) if let Some(op) = opposite(*op) => {
                self.binary(op, a, b)
            }
            (UnaryOp::Not, _) => not(self.typed(operand, &Ty::Bool).owned()),
            (UnaryOp::Negate, _) => {
                let ty = numeric(&operand.ty);
                let val = self.typed(operand, &ty).owned();
                let code = match val.code.starts_with('-') {
                    true => format!("-({})", val.code),
                    false => format!("-{}", val.operand(Precedence::Prefix)),
                };
                Val {
                    constant: val.constant.map(|number| -number),
                    ..Val::of(code, ty, [&val]).at(Precedence::Prefix)
                }
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Val {
        let (symbol, precedence): (_, _) = match op {
            BinaryOp::Equal => return self.equality(true, left, right),
            BinaryOp::NotEqual => return self.equality(false, left, right),
            BinaryOp::And => return self.logic(true, left, right),
            BinaryOp::Or => return self.logic(false, left, right),
            BinaryOp::Add => ("+", Precedence::Sum),
            BinaryOp::Subtract => ("-", Precedence::Sum),
            BinaryOp::Multiply => ("*", Precedence::Product),
            BinaryOp::Divide => ("/", Precedence::Product),
            BinaryOp::Remainder => ("%", Precedence::Product),
            BinaryOp::Less => ("<", Precedence::Comparison),
            BinaryOp::LessOrEqual => ("<=", Precedence::Comparison),
            BinaryOp::Greater => (">", Precedence::Comparison),
            BinaryOp::GreaterOrEqual => (">=", Precedence::Comparison),
        };
        let ty = match (op, numeric(&left.ty)) {
            (BinaryOp::Divide, _) | (_, Ty::Num) => Ty::Num,
            _ => numeric(&right.ty),
        };
        let (left, right) = (
            self.typed(left, &ty).owned(),
            self.typed(right, &ty).owned(),
        );
        if precedence == Precedence::Comparison {
            return infix(left, symbol, right, precedence, Ty::Bool);
        }
        match (op, left.constant, right.constant) {
            (BinaryOp::Add, Some(0.0), _) | (BinaryOp::Multiply, Some(1.0), _) => return right,
            (BinaryOp::Add | BinaryOp::Subtract, _, Some(0.0))
            | (BinaryOp::Multiply, _, Some(1.0)) => return left,
            _ => {}
        }
        let constant = left.constant.zip(right.constant).map(|(a, b)| match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            _ => a % b,
        });
        match constant.is_some_and(|number| number.abs() > i32::MAX.into()) {
            true => infix(with_suffix(left), symbol, right, precedence, ty),
            false => Val {
                constant,
                ..infix(left, symbol, right, precedence, ty)
            },
        }
    }

    /// `&&` if `both`, and otherwise `||`.
    fn logic(&mut self, both: bool, left: &Expr, right: &Expr) -> Val {
        let left = self.typed(left, &Ty::Bool).owned();
        let right = self.lower(right);
        // The left side may be what keeps the right from failing, so it is waited for first.
        let reads = |wait: &crate::code::Wait| {
            let Val { code, absent, .. } = &wait.source;
            *absent
                || [".get(", ".index(", "apply("]
                    .iter()
                    .any(|step| code.contains(step))
        };
        let right = self.coerce(right, &Ty::Bool).owned();
        if left.as_bool().is_none() && right.waits.iter().any(reads) {
            let (right, settled) = (
                self.in_apply(right),
                Val::new((!both).to_string(), Ty::Bool),
            );
            let branches = if both {
                [right, settled]
            } else {
                [settled, right]
            };
            return self.choose(left, branches, Ty::Bool);
        }
        match (left.as_bool(), right.as_bool()) {
            (Some(flag), _) if flag == both => right,
            (Some(_), _) => left,
            (_, Some(flag)) if flag == both => left,
            _ if both => infix(left, "&&", right, Precedence::And, Ty::Bool),
            _ => infix(left, "||", right, Precedence::Or, Ty::Bool),
        }
    }

    /// A plain value to compare, which is `None` where an optional property is not there.
    fn comparable(&mut self, expr: &Expr) -> Val {
        let val = self.lower(expr);
        let val = self.optional(val);
        let val = self.wait(val);
        match &val.ty {
            Ty::Size | Ty::Enum(_) => {
                let base = val.ty.resolved().base();
                self.coerce(val, &base)
            }
            _ => val,
        }
    }

    fn equality(&mut self, equal: bool, left: &Expr, right: &Expr) -> Val {
        let symbol = if equal { "==" } else { "!=" };
        let compare = |a, b| infix(a, symbol, b, Precedence::Comparison, Ty::Bool);
        // Behind a reference, a value is compared where it lies.
        let place = |val: Val| match val.form {
            Form::Ref => {
                let code = format!("*{}", val.operand(Precedence::Prefix));
                Val::of(code, val.ty.clone(), [&val]).at(Precedence::Prefix)
            }
            _ => val,
        };
        if left.is_null() || right.is_null() {
            let val = self.lower(if left.is_null() { right } else { left }.peeled());
            let val = self.optional(val);
            let val = self.wait_for_shape(val);
            return match &val.ty {
                Ty::Option(value) if **value != Ty::Value => {
                    val.then(if equal { ".is_none()" } else { ".is_some()" }, Ty::Bool)
                }
                Ty::Option(_) => compare(val.then(".unwrap_or_default()", Ty::Value), Val::null()),
                Ty::Value => compare(place(val), Val::null()),
                _ => Val::new((!equal).to_string(), Ty::Bool),
            };
        }
        let (left, right) = (self.comparable(left), self.comparable(right));
        let (left, right) = match (left.as_bool(), &right.ty) {
            (Some(_), _) | (_, Ty::Option(_)) => (right, left),
            _ => (left, right),
        };
        match (left.ty.resolved(), right.ty.resolved(), right.as_bool()) {
            (Ty::Bool, _, Some(flag)) if flag == equal => left.owned(),
            (Ty::Bool, _, Some(_)) => not(left.owned()),
            (Ty::Str, Ty::Str, _) if right.as_text() == Some("") => {
                let empty = left.then(".is_empty()", Ty::Bool);
                if equal { empty } else { not(empty) }
            }
            (Ty::Str, Ty::Str, _) => {
                let is_reference = |val: &Val| val.ty == Ty::Lit || matches!(val.form, Form::Ref);
                match is_reference(&left) || is_reference(&right) {
                    true if is_reference(&left) && is_reference(&right) => {
                        compare(left.borrowed(), right.borrowed())
                    }
                    true => compare(place(left), place(right)),
                    false => compare(left, right),
                }
            }
            (Ty::Option(_), Ty::Str, _) if left.ty == Ty::Str.option() && right.ty == Ty::Lit => {
                let some = crate::code::call("Some", &[right.owned()], Ty::Value);
                compare(left.then(".as_deref()", Ty::Value), some)
            }
            (a, b, _) => {
                let ty = match (&a, &b) {
                    (Ty::Int, Ty::Num) | (Ty::Num, Ty::Int) => Ty::Num,
                    _ if a.present() == b.present() && a.present().is_scalar() => a,
                    _ => Ty::Value,
                };
                compare(
                    place(self.coerce(left, &ty)),
                    place(self.coerce(right, &ty)),
                )
            }
        }
    }

    pub(super) fn conditional(&mut self, condition: &Expr, arms: [&Expr; 2], ty: &Type) -> Val {
        let test = self.typed(condition, &Ty::Bool).owned();
        if let Some(flag) = test.as_bool() {
            return self.lower(arms[usize::from(!flag)]);
        }
        if let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), value, null) =
            &condition.kind
            && null.is_null()
            && let [set, unset] = if *op == BinaryOp::Equal {
                [arms[1], arms[0]]
            } else {
                arms
            }
            && is_same(value.peeled(), set.peeled())
            && !unset.ty.is_optional()
            && !unset.is_null()
            && Ty::of(value.ty.inner()) == Ty::of(ty.inner())
        {
            let (option, default) = (self.applied(value.peeled()), self.applied(unset));
            let option = self.optional(option);
            if matches!(option.ty.resolved(), Ty::Option(_)) {
                return self.or_default(option, default);
            }
        }
        let branches = arms.map(|arm| self.applied(arm));
        self.choose(test, branches, Ty::of(ty))
    }

    /// An `if`. `otherwise` is its type if its branches differ in theirs.
    pub(crate) fn choose(&mut self, test: Val, branches: [Val; 2], otherwise: Ty) -> Val {
        let branches = branches.map(|branch| self.optional(branch));
        let ty = Ty::join(branches.iter().map(|branch| &branch.ty), otherwise);
        let [yes, no] = branches.map(|branch| self.coerce(branch, &ty).owned());
        match (yes.as_bool(), no.as_bool()) {
            (Some(true), Some(false)) => return test,
            (Some(false), Some(true)) => return not(test),
            _ => {}
        }
        let body = |branch: &Val| match &branch.form {
            Form::Block(..) => branch.code.clone(),
            _ => text::block(&branch.code),
        };
        let (yes, test_code) = (with_suffix(yes), test.operand(Precedence::Or));
        let line = format!("if {test_code} {{ {} }} else {{ {} }}", yes.code, no.code);
        let code = match text::is_short(&line) {
            true => line,
            false if no.code.starts_with("if ") => {
                format!("if {test_code} {} else {}", body(&yes), no.code)
            }
            false => format!("if {test_code} {} else {}", body(&yes), body(&no)),
        };
        Val::of(code, ty, [&test, &yes, &no]).at(Precedence::Loose)
    }
}

fn opposite(op: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match op {
        Equal => NotEqual,
        NotEqual => Equal,
        Less => GreaterOrEqual,
        GreaterOrEqual => Less,
        Greater => LessOrEqual,
        LessOrEqual => Greater,
        _ => return None,
    })
}

fn numeric(ty: &Type) -> Ty {
    match ty.inner() {
        Type::Int => Ty::Int,
        _ => Ty::Num,
    }
}

/// Whether two expressions name one variable, or one property of it.
fn is_same(left: &Expr, right: &Expr) -> bool {
    match (&left.kind, &right.kind) {
        (ExprKind::Node(a), ExprKind::Node(b)) => a == b,
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a.id == b.id,
        (ExprKind::Property(a, one), ExprKind::Property(b, other)) => one == other && is_same(a, b),
        _ => false,
    }
}
