//! Hooks, which run commands.

use pulumi_pcl::{Hook, HookKind, Node};

use crate::code::{Form, Ty, Val, call, codes, text};
use crate::writer::Writer;

impl Writer<'_, '_> {
    pub(super) fn hook(&mut self, node: &Node, hook: &Hook) -> Val {
        let mut steps = Vec::new();
        for (method, flag) in [
            (".on_preview", &hook.on_dry_run),
            (".ignore_errors", &hook.ignore_errors),
        ] {
            if let Some(flag) = flag {
                let flag = self.typed(flag, &Ty::Bool).owned();
                steps.push(call(
                    method,
                    &[self.require_plain(flag, "a hook's setting")],
                    Ty::Unit,
                ));
            }
        }

        let event = self.bind("event", Ty::Runtime("HookEvent"), Form::Place);
        self.event = Some(event.clone());
        let command = self.repeated(|w| {
            let command = w.lower(&hook.command);
            match command.form {
                Form::List(words) if command.ty == Ty::Lit.list() => w.array(words, &Ty::Lit),
                Form::List(words) if !words.is_empty() => w.array(words, &Ty::Str),
                _ => w.coerce(command, &Ty::Str.list()).owned(),
            }
        });
        let mut command = self.require_plain(command, "a hook's command");
        let parameter = if command.mentions(&event) {
            &event.code
        } else {
            "_"
        };
        command.uses.retain(|var| var.name != event.code);

        let words = std::slice::from_ref(&command.code);
        let (method, ty, body) = match hook.kind {
            HookKind::Resource => {
                let run = text::call(&self.builtin_path("run"), words);
                (".register", "Hook", run + ".await")
            }
            HookKind::Error => {
                let run = text::call(&self.builtin_path("succeeds"), words);
                (
                    ".register_on_error",
                    "ErrorHook",
                    format!("Ok({run}.await)"),
                )
            }
        };
        // The hook may run many times, and each run takes its own copy of what it uses.
        let (once, each) = (
            self.captures(&command, false),
            self.captures(&command, true),
        );
        let future = format!("async move {}", text::block(&(each.inside.clone() + &body)));
        let function = format!(
            "move |{parameter}| {}",
            match each.outside.is_empty() {
                true => future,
                false => text::block(&format!("{}{}{future}", once.inside, each.outside)),
            }
        );
        let mut function = Val::of(once.around(function), Ty::Unit, [&command]);
        function.fallible = false;
        steps.push(call(
            method,
            &[self.ctx.clone().borrowed(), function],
            Ty::Unit,
        ));

        let builder = call(
            "pulumi::Hook::builder",
            &[self.logical_name(node, None)],
            Ty::Unit,
        );
        let code = text::chain(&builder.code, &codes(&steps));
        Val::of(code, Ty::Runtime(ty), [&builder].into_iter().chain(&steps))
    }
}
