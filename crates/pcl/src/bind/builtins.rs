//! Calls of PCL's own functions.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::access::key_and_item;
use super::expr::numeric;
use super::unify::{unify, unify_all};
use super::{Binder, suggestion};
use crate::limits::MAX_RANGE;
use crate::syntax;
use crate::*;

fn arity(function: Builtin) -> RangeInclusive<usize> {
    use Builtin::*;
    match function {
        Cwd | Organization | Project | RootDirectory | Stack => 0..=0,
        Element | GetOutput | Join | Split => 2..=2,
        Lookup | ResourceExists => 2..=3,
        Range => 1..=2,
        Max | Min | Try => 1..=usize::MAX,
        _ => 1..=1,
    }
}

impl Binder<'_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[syntax::Expr],
        location: &Location,
    ) -> Expr {
        match name {
            "invoke" => return self.invoke(arguments, location),
            "call" => return self.method_call(arguments, location),
            "recover" => return self.recover(arguments, location),
            _ => {}
        }
        let Some(&function) = Builtin::ALL.iter().find(|it| it.name() == name) else {
            let known = Builtin::ALL
                .iter()
                .map(|it| it.name())
                .chain(["invoke", "call", "recover"]);
            return self.invalid(
                location,
                format!("unknown function `{name}`{}", suggestion(name, known)),
            );
        };
        let arity = arity(function);
        if !arity.contains(&arguments.len()) {
            let expected = match arity.into_inner() {
                (1, 1) => "1 argument".to_owned(),
                (_, usize::MAX) => "at least 1 argument".to_owned(),
                (least, most) if least == most => format!("{least} arguments"),
                (least, most) => format!("{least} or {most} arguments"),
            };
            let given = arguments.len();
            let message = format!("`{name}` takes {expected}, but is given {given}");
            return self.invalid(location, message);
        }
        let was_in_try = self.scope.in_try;
        self.scope.in_try |= matches!(function, Builtin::Try | Builtin::Can);
        let arguments = arguments
            .iter()
            .map(|argument| self.expr(argument))
            .collect();
        self.scope.in_try = was_in_try;
        self.builtin(function, arguments, location)
    }

    /// Refuses a giant range, given as its end or as its start and its end, if those are literals.
    pub(super) fn limit_range(&mut self, bounds: &[Expr]) {
        let literal = |bound: &Expr| match bound.kind {
            ExprKind::Int(number) => Some(number),
            _ => None,
        };
        let (start, end) = match bounds {
            [end] => (Some(0), end),
            [start, end] => (literal(start), end),
            _ => return,
        };
        let count = literal(end)
            .zip(start)
            .map(|(end, start)| end.saturating_sub(start));
        if count.is_some_and(|count| count > MAX_RANGE) {
            self.error(
                &end.location,
                format!("this range has more than {MAX_RANGE} items"),
            );
        }
    }

    /// Binds a call that has the right number of arguments.
    pub(super) fn builtin(
        &mut self,
        function: Builtin,
        mut arguments: Vec<Expr>,
        location: &Location,
    ) -> Expr {
        use Builtin::*;
        let result = match function {
            Cwd | Organization | Project | RootDirectory | Stack => Type::String,
            FileAsset | RemoteAsset | StringAsset => {
                self.convert_arguments(&mut arguments, &[Type::String], Type::Asset)
            }
            FileArchive | RemoteArchive => {
                self.convert_arguments(&mut arguments, &[Type::String], Type::Archive)
            }
            AssetArchive => {
                self.convert_arguments(&mut arguments, &[Type::AssetOrArchive.map()], Type::Archive)
            }
            FileBase64 | FileBase64Sha256 | FromBase64 | ReadFile | Sha1 | ToBase64 => {
                self.convert_arguments(&mut arguments, &[Type::String], Type::String)
            }
            Join => self.convert_arguments(
                &mut arguments,
                &[Type::String, Type::String.list()],
                Type::String,
            ),
            Split => self.convert_arguments(&mut arguments, &[Type::String], Type::String.list()),
            Range => {
                let list = self.convert_arguments(&mut arguments, &[Type::Int], Type::Int.list());
                self.limit_range(&arguments);
                list
            }
            ToJson => self.convert_arguments(&mut arguments, &[Type::Dynamic], Type::String),
            NotImplemented => {
                self.convert_arguments(&mut arguments, &[Type::String], Type::Dynamic)
            }
            ResourceExists => self.convert_arguments(
                &mut arguments,
                &[Type::String, Type::String, Type::Dynamic.map().optional()],
                Type::Bool.output(),
            ),
            Max | Min => {
                let ty = numeric(&arguments);
                self.convert_arguments(&mut arguments, std::slice::from_ref(&ty), ty.clone())
            }
            Secret | Unsecret => arguments[0].ty.clone().output(),
            Can => Type::Bool,
            Try => {
                let ty = unify_all(arguments.iter().map(|it| &it.ty));
                arguments = arguments.into_iter().map(|it| self.fit(it, &ty)).collect();
                ty
            }
            PulumiResourceName | PulumiResourceType | GetOutput => {
                let resource = arguments.remove(0);
                self.convert_arguments(&mut arguments, &[Type::String], Type::String);
                let wanted = match resource.ty.inner() {
                    ty @ (Type::Resource(_) | Type::Component(_)) => ty.clone(),
                    _ => Type::Resource(None),
                };
                arguments.insert(0, self.convert(resource, &wanted));
                if function == GetOutput {
                    Type::Dynamic.output()
                } else {
                    Type::String
                }
            }
            Element | Entries | Length | Lookup | SingleOrNone => {
                self.on_collection(function, &mut arguments)
            }
        };
        let mut lifted = arguments.iter().any(|it| it.ty.contains_output());
        if matches!(function, Length | Element) {
            // Neither looks inside the items, so a list of outputs can be counted at once.
            lifted = arguments.iter().any(|it| it.ty.is_output());
        }
        Expr::new(
            ExprKind::Builtin(function, arguments),
            result.output_if(lifted),
            location,
        )
    }

    /// Converts the arguments to these types, of which the last repeats, and gives `result`.
    fn convert_arguments(
        &mut self,
        arguments: &mut Vec<Expr>,
        types: &[Type],
        result: Type,
    ) -> Type {
        let types = types.iter().chain(types.last().into_iter().cycle());
        let converted = std::mem::take(arguments).into_iter().zip(types);
        *arguments = converted
            .map(|(argument, ty)| self.convert(argument, ty))
            .collect();
        result
    }

    fn on_collection(&mut self, function: Builtin, arguments: &mut Vec<Expr>) -> Type {
        let first = arguments.remove(0);
        let mut first = match first.ty.inner() {
            Type::String | Type::Enum(_) | Type::Int | Type::Number | Type::Bool
                if function == Builtin::Length =>
            {
                self.convert(first, &Type::String)
            }
            _ => self.collection(
                first,
                &format!("`{}` needs a list or a map", function.name()),
            ),
        };
        let (key, mut item) = key_and_item(&first.ty);
        if matches!(function, Builtin::Element | Builtin::SingleOrNone) {
            first = self.convert(first, &item.resolved().list());
            item = key_and_item(&first.ty).1;
        }
        let result = match function {
            Builtin::Element => self.convert_arguments(arguments, &[Type::Int], item),
            Builtin::SingleOrNone => item.optional(),
            Builtin::Entries => Type::Record(Arc::new(
                [("key".to_owned(), key), ("value".to_owned(), item)].into(),
            ))
            .list(),
            Builtin::Lookup => {
                let item = match arguments.get(1) {
                    Some(default) => unify(&item, &default.ty).resolved(),
                    None => item.resolved(),
                };
                first = self.convert(first, &item.clone().map());
                self.convert_arguments(arguments, &[Type::String, item.clone()], item)
            }
            _ => Type::Int,
        };
        arguments.insert(0, first);
        result
    }

    fn recover(&mut self, arguments: &[syntax::Expr], location: &Location) -> Expr {
        let [value, fallback] = arguments else {
            return self.invalid(
                location,
                "`recover` takes 2 arguments: an output, and the value if it fails",
            );
        };
        let value = self.expr(value);
        if !value.ty.is_output() {
            return self.invalid(
                &value.location,
                "the first argument of `recover` must be an output",
            );
        }
        let error = self.variable("error", Type::String);
        let fallback = self.with_variable("error", &error, |binder| binder.expr(fallback));
        let ty = unify(&value.ty, &fallback.ty);
        let recover = Recover {
            value: self.fit(value, &ty),
            error,
            fallback: self.fit(fallback, &ty),
        };
        Expr::new(ExprKind::Recover(Box::new(recover)), ty, location)
    }
}
