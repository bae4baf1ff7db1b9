//! PCL's functions.

use pulumi_pcl::{Builtin, Expr, ExprKind, Type};

use crate::code::{Form, Precedence, Ty, Val, Var, call, codes, text, with_suffix};
use crate::writer::Writer;

impl Writer<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], ty: &Type) -> Val {
        use Builtin::*;
        match (builtin, arguments) {
            (Organization, _) => self.context_variable("organization", "", Form::Ref),
            (Project, _) => self.context_variable("project", "", Form::Ref),
            (Stack, _) => self.context_variable("stack", "", Form::Ref),
            (RootDirectory, _) => {
                self.context_variable("root_directory", ".display().to_string()", Form::Place)
            }
            (Cwd, _) => call(&self.builtin_path("cwd"), &[], Ty::Str).with_try(),
            (FileAsset, [path]) => self.constructor("Asset::file", path, Ty::Asset),
            (StringAsset, [text]) => self.constructor("Asset::text", text, Ty::Asset),
            (RemoteAsset, [uri]) => self.constructor("Asset::remote", uri, Ty::Asset),
            (FileArchive, [path]) => self.constructor("Archive::path", path, Ty::Archive),
            (RemoteArchive, [uri]) => self.constructor("Archive::remote", uri, Ty::Archive),
            (AssetArchive, [entries]) => self.archive(entries),
            (ReadFile, [path]) => self.file("read_file", path),
            (FileBase64, [path]) => self.file("file_base64", path),
            (FileBase64Sha256, [path]) => self.file("file_base64_sha256", path),
            (ToBase64, [text]) => self.of_text("to_base64", text),
            (FromBase64, [text]) => self.of_text("from_base64", text).with_try(),
            (Sha1, [text]) => self.of_text("sha1", text),
            (NotImplemented, [what]) => {
                let what = self.as_string(what);
                self.not_implemented(what)
            }
            (Secret, [value]) => self.of_output("pulumi::secret", value),
            (Unsecret, [value]) => self.of_output("pulumi::unsecret", value),
            (ToJson, [value]) => self.encode_json(value),
            (Join, [separator, list]) => self.join(separator, list),
            (Split, [separator, text]) => self.split(separator, text),
            (Length, [value]) => self.length(value),
            (Element, [list, index]) => {
                let (list, item) = self.plain_list(list);
                let arguments = [list.borrowed(), self.typed(index, &Ty::Int).owned()];
                let element = call(&self.builtin_path("element"), &arguments, item);
                element.with_try().with_form(Form::Ref)
            }
            (SingleOrNone, [list]) => {
                let (list, item) = self.plain_list(list);
                let function = self.builtin_path("single_or_none");
                let found = call(&function, &[list.borrowed()], Ty::Value).with_try();
                match item {
                    Ty::Value | Ty::Option(_) => found.then(".cloned().unwrap_or_default()", item),
                    _ if item.is_copy() => found.then(".copied()", item.option()),
                    _ => found.then(".cloned()", item.option()),
                }
            }
            (Entries, [collection]) => self.entries(collection),
            (Range, [from @ .., to]) => {
                let from = from.first().map(|from| self.typed(from, &Ty::Int).owned());
                let from = from.unwrap_or_else(|| Val::new("0", Ty::Int));
                let to = self.typed(to, &Ty::Int).owned();
                if from.constant.unwrap_or(0.0) >= to.constant.unwrap_or(f64::MAX)
                    && from.uses.is_empty()
                {
                    return self.list_literal(Vec::new(), Ty::Int);
                }
                let [start, end] = [&from, &to].map(|bound| bound.operand(Precedence::Sum));
                let code = format!("({start}..{end}).collect::<Vec<i64>>()");
                Val::of(code, Ty::Int.list(), [&from, &to])
            }
            (Min | Max, _) => {
                let ty = Ty::of(ty.inner());
                let function = format!("{}::{}", self.type_name(&ty), builtin.name());
                let all = arguments
                    .iter()
                    .map(|number| self.typed(number, &ty).owned());
                let all = all.reduce(|best, next| call(&function, &[best, next], ty.clone()));
                all.unwrap_or_else(Val::null)
            }
            (Can, [expr]) => self.can(expr),
            (Try, _) => self.first_success(arguments, ty),
            (Lookup, _) => self.lookup(arguments, ty),
            (GetOutput, [stack, name]) => {
                let (stack, name) = (self.lower(stack.peeled()), self.as_string(name).by_ref());
                let stack = match stack.ty {
                    Ty::Option(_) => self.required(stack),
                    _ => stack,
                };
                if stack.ty != Ty::Runtime("StackReference") {
                    self.error("`getOutput` needs a stack reference that is known at once");
                }
                let suffix = text::call(".output", std::slice::from_ref(&name.code));
                Val {
                    absent: true,
                    ..stack.then_with(suffix, Ty::Value.output(), [&name])
                }
            }
            (PulumiResourceName, [resource]) => self.identity(resource, ".name()"),
            (PulumiResourceType, [resource]) => self.identity(resource, ".token()"),
            (ResourceExists, [token, id, state @ ..]) => self.exists(token, id, state.first()),
            _ => {
                self.error(format!("`{}` cannot take these arguments", builtin.name()));
                Val::null()
            }
        }
    }

    /// A variable for what a getter of the `Context` gives. The runtime takes a closure that holds
    /// the `Context` itself for one that registers resources.
    fn context_variable(&mut self, getter: &'static str, suffix: &str, form: Form) -> Val {
        let (name, _) = (self.preamble.entry(getter))
            .or_insert_with(|| (self.scope.claim(getter), format!("ctx.{getter}(){suffix}")));
        // A loop that has ended may have had the name, which must now outlast the statement.
        self.temporary.retain(|it| it != name);
        Val::variable(Var::new(name, Ty::Str, form))
    }

    fn constructor(&mut self, function: &str, text: &Expr, ty: Ty) -> Val {
        call(function, &[self.as_string(text).by_ref()], ty)
    }

    fn file(&mut self, function: &str, path: &Expr) -> Val {
        let function = self.builtin_path(function);
        self.constructor(&function, path, Ty::Str).with_try()
    }

    fn of_text(&mut self, function: &str, text: &Expr) -> Val {
        let text = self.as_string(text).borrowed();
        call(&self.builtin_path(function), &[text], Ty::Str)
    }

    fn of_output(&mut self, function: &str, value: &Expr) -> Val {
        let value = self.applied(value);
        let value = self.optional(value);
        let value = self.for_output(value);
        let ty = value.ty.output();
        call(function, &[value.by_ref()], ty)
    }

    fn archive(&mut self, entries: &Expr) -> Val {
        let entries = self.lower(entries);
        let Form::Map(fields) = entries.form.clone() else {
            let entries = self.coerce(entries, &Ty::Either.map()).owned();
            return call("Archive::of", &[entries], Ty::Archive);
        };
        let types: Vec<_> = fields.iter().map(|f| f.value.ty.resolved()).collect();
        let ty = match &types[..] {
            [] => return Val::new("Archive::of(Map::<Asset>::new())", Ty::Archive),
            [first, ..]
                if matches!(first, Ty::Asset | Ty::Archive)
                    && types.iter().all(|ty| ty == first) =>
            {
                first
            }
            _ => &Ty::Either,
        };
        let literal = fields.iter().all(|field| field.key.ty == Ty::Lit);
        let pair = |(position, field): (usize, crate::code::Field)| {
            let key = self.coerce(field.key, if literal { &Ty::Lit } else { &Ty::Str });
            let value = match (&field.value.ty, ty) {
                // The first entry has told rustc the type.
                (Ty::Asset | Ty::Archive, Ty::Either) if position > 0 => {
                    field.value.owned().then(".into()", Ty::Either)
                }
                _ => self.coerce(field.value, ty).owned(),
            };
            let pair = [key.owned(), value];
            Val::of(
                field.comments + &text::tuple(&codes(&pair)),
                Ty::Unit,
                &pair,
            )
        };
        let pairs: Vec<_> = fields.into_iter().enumerate().map(pair).collect();
        Val::of(
            text::list("Archive::of([", &codes(&pairs), "])"),
            Ty::Archive,
            &pairs,
        )
    }

    /// Writes `toJSON`. Keys are sorted, as Pulumi's own evaluators sort them: other text would
    /// show as a change.
    fn encode_json(&mut self, value: &Expr) -> Val {
        let value = self.lower(value);
        let value = self.fit(value, &Ty::Value);
        let (function, value) = match value.is_literal_collection() {
            true => ("pulumi::json!", self.json(value, true)),
            false => ("pulumi::to_json", self.input(value, &Ty::Value)),
        };
        Val::of(
            format!("{function}({})", value.code),
            Ty::Str.output(),
            [&value],
        )
    }

    fn join(&mut self, separator: &Expr, list: &Expr) -> Val {
        let (separator, list) = (self.as_string(separator), self.lower(list));
        if let (Form::List(items), Some(between)) = (&list.form, separator.as_text())
            && list.ty.has_output()
        {
            let pieces = items.iter().flat_map(|item| {
                [
                    super::Piece::Text(between.into()),
                    super::Piece::Value(item.clone()),
                ]
            });
            return self.format(pieces.skip(1).collect());
        }
        let list = match (list.ty == Ty::Lit.list(), list.form.clone()) {
            (true, Form::List(items)) => self.array(items, &Ty::Lit),
            (true, _) => list,
            (false, Form::List(items)) if !items.is_empty() => self.array(items, &Ty::Str),
            (false, _) => self.coerce(list, &Ty::Str.list()),
        };
        let separator = separator.borrowed();
        list.then_with(format!(".join({})", separator.code), Ty::Str, [&separator])
    }

    /// A literal list as an array, which needs no allocation.
    pub(crate) fn array(&mut self, items: Vec<Val>, item: &Ty) -> Val {
        let items = self.items(items, item);
        let code = text::list("[", &codes(&items), "]");
        Val::of(code, item.clone().list(), &items).with_form(Form::Array)
    }

    fn split(&mut self, separator: &Expr, text: &Expr) -> Val {
        let (separator, text) = (self.as_string(separator), self.as_string(text));
        // Rust finds an empty separator at both ends too.
        let split = match separator.as_text() {
            Some("") => ".chars()".into(),
            Some(_) => format!(".split({})", separator.code),
            None => format!(".split({})", separator.clone().borrowed().code),
        };
        let calls = [
            split,
            ".map(String::from)".into(),
            ".collect::<Vec<_>>()".into(),
        ];
        let code = text::chain(&text.operand(Precedence::Postfix), &calls);
        Val::of(code, Ty::Str.list(), [&text, &separator])
    }

    fn length(&mut self, value: &Expr) -> Val {
        let value = self.lower(value.peeled());
        let value = self.wait_for_shape(value);
        let value = match value.ty {
            Ty::Option(_) => self.required(value),
            _ => value,
        };
        match value.ty {
            Ty::List(_) | Ty::Map(_) => value.then(".len()", Ty::Size),
            Ty::Str | Ty::Lit => call(
                &self.builtin_path("text_length"),
                &[value.borrowed()],
                Ty::Size,
            ),
            _ => {
                let value = self.coerce(value, &Ty::Value).borrowed();
                call(&self.builtin_path("length"), &[value], Ty::Size).with_try()
            }
        }
    }

    /// A list whose length is known, and the type of its items.
    fn plain_list(&mut self, list: &Expr) -> (Val, Ty) {
        let list = self.lower(list);
        if let (Form::List(items), Ty::List(item)) = (&list.form, &list.ty)
            && !items.is_empty()
        {
            return (self.array(items.clone(), item), Ty::clone(item));
        }
        let list = with_suffix(self.wait_for_shape(list));
        match list.ty.present().clone() {
            Ty::List(item) => (self.coerce(list, &Ty::List(item.clone())), *item),
            _ => (self.coerce(list, &Ty::Value.list()), Ty::Value),
        }
    }

    fn identity(&mut self, resource: &Expr, method: &str) -> Val {
        let resource = self.lower(resource.peeled());
        let resource = self.coerce(resource, &Ty::Resource(None));
        resource.then(method, Ty::Str).with_form(Form::Ref)
    }

    fn exists(&mut self, token: &Expr, id: &Expr, state: Option<&Expr>) -> Val {
        let entries = match state.map(|state| &state.peeled().kind) {
            Some(ExprKind::Object(entries)) => &entries[..],
            Some(ExprKind::Null) | None => &[],
            Some(_) => {
                self.error("write the state for `resourceExists` as an object literal");
                &[]
            }
        };
        let mut setters = super::Setters::new(None, pulumi_sdkgen::names::Owner::ResourceInputs);
        for entry in entries {
            let name = entry.key.as_str().unwrap_or_default();
            self.set(&mut setters, name, &entry.value, &entry.comments);
        }
        let token = self.as_string(token).by_ref();
        let arguments = [self.ctx.clone().borrowed(), self.input_of(id, &Ty::Str)];
        let start = call("Resource::custom", &[token], Ty::Value);
        setters.finish(
            start,
            Some(call(".exists", &arguments, Ty::Value)),
            Ty::Bool.output(),
        )
    }
}
