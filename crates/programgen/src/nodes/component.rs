//! Components: a module for each definition, and a call for each instance.

use std::rc::Rc;

use heck::ToUpperCamelCase;
use pulumi_pcl::{Component, ComponentProgram, Config, Input, NodeKind};
use pulumi_sdkgen::names::Owner;

use super::{DeferredInput, description};
use crate::code::{Form, Scope, Ty, Val, Var, call, text};
use crate::expr::Setters;
use crate::writer::{Interface, Member, Writer};

/// The names in a component's module that its struct must not hide.
const TAKEN: &str = "Alias Archive AsResource Asset Component Context Err Input IntoOutput Map \
    None Ok Option OptionalInput Output PlainObject Resource Result Self Some StackReference \
    String Value Vec FnOnce";

/// The type that the engine records, which is named as Pulumi's other languages name it.
fn token(component: &ComponentProgram) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    };
    let name: String = component
        .name()
        .split(['-', '.', ' '])
        .map(capitalized)
        .collect();
    format!("components:index:{name}")
}

impl<'p> Writer<'_, 'p> {
    pub(crate) fn component_file(mut self) {
        let Some(component) = self.component else {
            return;
        };
        let module = self.shared.modules.claim(component.name());
        let mut name = module.to_upper_camel_case();
        if TAKEN.split_whitespace().any(|taken| taken == name) {
            name += "Component";
        }
        let inputs = self.parameters();
        let header = self.registration(component, &name, &inputs);
        let body = self.statements();
        let (outputs, footer) = self.results();
        let body = self.preamble(&format!("{body}\n{footer}")) + &body;
        let body = body.trim_end().to_owned();

        let fields = |w: &mut Self, members: &[Member]| {
            let field = |member: &Member| {
                let docs = text::comments("///", description(&w.nodes[member.node]));
                format!("{docs}pub {}: {},\n", member.name, w.type_name(&member.ty))
            };
            members.iter().map(field).collect::<String>()
        };
        let mut code = String::new();
        let mut parameters = vec!["ctx: &Context".to_owned(), "name: &str".into()];
        if !inputs.is_empty() {
            let fields = text::block(fields(&mut self, &inputs).trim_end());
            code += &format!("/// The inputs of [`{name}`].\npub struct {name}Args {fields}\n\n");
            parameters.push(format!("args: {name}Args"));
        }
        let options = "pulumi::ResourceOptions<Resource>";
        parameters.push(format!("options: impl FnOnce({options}) -> {options}"));
        let own = text::block(&(fields(&mut self, &outputs) + "component: Component,"));
        let ctx = match super::mentions(&format!("{body}{footer}"), "ctx") {
            true => "\nlet ctx = component.context();",
            false => "",
        };
        let sections = [header + ctx, body, footer];
        let body = sections
            .into_iter()
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>();
        let new = format!(
            "/// Registers the component and what is in it.\n{} -> Result<Self> {}",
            text::list("pub fn new(", &parameters, ")"),
            text::block(&body.join("\n\n"))
        );
        let as_resource =
            "fn as_resource(&self) -> &Resource {\n    self.component.as_resource()\n}";
        code += &format!(
            "#[derive(Clone)]\npub struct {name} {own}\n\nimpl {name} {}\n\nimpl AsResource for {name} {}\n",
            text::block(&new),
            text::block(as_resource)
        );
        self.save(&module, &[], &code);
        let interface = Interface {
            module,
            name,
            inputs,
            outputs,
        };
        self.shared
            .interfaces
            .insert(component.path.clone(), Rc::new(interface));
    }

    /// Declares a variable for each input.
    fn parameters(&mut self) -> Vec<Member> {
        let mut members = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let NodeKind::Config(config) = &node.kind else {
                continue;
            };
            let mut ty =
                match node.ty.is_output() || self.facts.output_inputs.contains(&self.key(index)) {
                    true => Ty::of(&node.ty).output(),
                    false => Ty::declared(&node.ty),
                };
            self.subject = &node.name;
            self.type_name(&ty);
            if config.default.is_some() {
                ty = Ty::Option(Box::new(ty));
            }
            self.introduce(index, ty.clone(), Form::Place, false);
            members.push(Member {
                logical_name: node.logical_name.clone(),
                name: self.names[index].clone(),
                ty,
                node: index,
            });
        }
        members
    }

    /// The statements that take the arguments apart and register the component itself.
    fn registration(
        &mut self,
        component: &ComponentProgram,
        name: &str,
        inputs: &[Member],
    ) -> String {
        let (mut patterns, mut secrets, mut calls) = (Vec::new(), String::new(), Vec::new());
        for member in inputs {
            let Member { name, node, .. } = member;
            // Its children wait for the component, so it cannot itself wait for what they give.
            let recorded = !self.facts.deferred.contains(&self.key(*node));
            let config = match &self.nodes[*node].kind {
                NodeKind::Config(config) => config,
                _ => continue,
            };
            let used =
                recorded || self.uses(*node) > 0 || config.default.is_some() || config.secret;
            patterns.push(text::field(name, if used { name } else { "_" }));
            match (config.secret, &member.ty) {
                (false, _) => {}
                (true, Ty::Option(_)) => {
                    secrets += &format!("let {name} = {name}.map(pulumi::secret);\n")
                }
                (true, _) => secrets += &format!("let {name} = pulumi::secret({name});\n"),
            }
            if recorded {
                let value = Val::new(name, member.ty.clone()).with_form(Form::Place);
                let value = self.argument(value, &Ty::Value);
                calls.push(text::call(
                    ".set",
                    &[text::string(&member.logical_name), value.code],
                ));
            }
        }
        calls.push(".register_with(ctx, name, options)".into());
        let builder = text::call("Component::builder", &[text::string(&token(component))]);
        let arguments = match patterns.is_empty() {
            true => String::new(),
            false => text::list(&format!("let {name}Args {{ "), &patterns, " } = args;\n"),
        };
        format!(
            "{arguments}{secrets}let component = {};",
            text::chain(&builder, &calls)
        )
    }

    /// Gives an input its default.
    pub(super) fn argument_default(&mut self, index: usize, config: &Config) -> String {
        let (Some(default), Some(given)) = (&config.default, self.declared.get(&index)) else {
            return String::new();
        };
        let given = Val::new(&given.code, given.ty.clone());
        let mut default = self.applied(default);
        if config.secret {
            let output = self.coerce(default, given.ty.present()).by_ref();
            default = call("pulumi::secret", &[output], given.ty.present().clone());
        }
        let value = self.or_default(given, default);
        self.declare(index, value)
    }

    /// The outputs, and the statements that record and return them.
    fn results(&mut self) -> (Vec<Member>, String) {
        let (mut members, mut fields, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        let mut names = Scope::with(&["component"]);
        for (index, node) in self.nodes.iter().enumerate() {
            let NodeKind::Output(value) = &node.kind else {
                continue;
            };
            let value = self.applied(value);
            let value = self.optional(value);
            let value = self.for_output(value);
            let value = match value.ty.resolved().has_name() {
                true => self.one_output(value),
                false => self.coerce(value, &Ty::Value.output()),
            };
            let (value, name) = (value.owned(), names.claim(&node.name));
            self.emit(&value);
            fields.push(text::field(&name, &value.code));
            entries.push((text::string(&node.logical_name), name.clone()));
            members.push(Member {
                logical_name: node.logical_name.clone(),
                name,
                ty: value.ty,
                node: index,
            });
        }
        fields.push("component".into());
        let this = self.scope.claim("this");
        let entry = |(key, name)| format!("{key} => &{this}.{name}");
        let entries: Vec<_> = entries.into_iter().map(entry).collect();
        let footer = format!(
            "let {this} = {};\n{this}.component.register_outputs({});\nOk({this})",
            text::list("Self { ", &fields, " }"),
            text::list("map! { ", &entries, " }")
        );
        (members, footer)
    }

    /// The statements for a `component` block.
    pub(super) fn instance(
        &mut self,
        index: usize,
        component: &'p Component,
        deferred: &mut Vec<DeferredInput<'p>>,
    ) -> String {
        let Some(program) = &component.program else {
            return self.ranged(index, component.range.as_ref(), &mut |w, name| {
                let token = Val::text(component.token.as_deref().unwrap_or_default());
                let mut setters = Setters::new(None, Owner::ResourceInputs);
                w.set_all(&mut setters, &component.inputs);
                let options = w.options(&component.options, None);
                let last = options.call(".register", vec![w.ctx.clone().borrowed(), name]);
                let builder = call("Component::builder", &[token], Ty::Unit);
                options.around(setters.finish(builder, Some(last), Ty::Runtime("Component")))
            });
        };
        let interface = self.interface(program);
        let given = |member: &Member| {
            component
                .inputs
                .iter()
                .find(|input| input.name == member.logical_name)
        };

        let (mut before, mut placeholders) = (String::new(), Vec::new());
        for member in &interface.inputs {
            let later = given(member).and_then(|input| Some((input, input.deferred_until?)));
            placeholders.push(later.map(|(input, after)| {
                let name = self
                    .scope
                    .claim(&format!("{}_{}", self.names[index], member.name));
                let resolver = self.scope.claim(&format!("{name}_resolver"));
                let ty = member.ty.present().resolved();
                before += &format!(
                    "let ({name}, {resolver}) = ctx.deferred::<{}>();\n",
                    self.type_name(&ty)
                );
                self.shared
                    .found
                    .deferred
                    .insert((Some(program.path.clone()), member.node));
                let form = if component.range.is_some() {
                    Form::Place
                } else {
                    Form::Last
                };
                let placeholder = Val::variable(Var::new(&name, ty.output(), form));
                deferred.push(DeferredInput {
                    after: after.0,
                    resolver,
                    value: &input.value,
                    ty,
                });
                placeholder
            }));
        }

        let root = if self.component.is_some() {
            "crate::"
        } else {
            ""
        };
        let path = format!("{root}{}::{}", interface.module, interface.name);
        let statements = self.ranged(index, component.range.as_ref(), &mut |w, name| {
            let mut arguments = vec![w.ctx.clone().borrowed(), name.borrowed()];
            let field = |(member, placeholder): (&Member, &Option<Val>)| {
                let value =
                    w.component_argument(program, member, given(member), placeholder.clone());
                let comments = given(member).map(|input| text::comments("//", &input.comments));
                let code = comments.unwrap_or_default() + &text::field(&member.name, &value.code);
                Val::of(code, Ty::Unit, [&value])
            };
            let fields: Vec<_> = interface
                .inputs
                .iter()
                .zip(&placeholders)
                .map(field)
                .collect();
            if !fields.is_empty() {
                let code = text::list(
                    &format!("{path}Args {{ "),
                    &crate::code::codes(&fields),
                    " }",
                );
                arguments.push(Val::of(code, Ty::Unit, &fields));
            }
            let options = w.options(&component.options, None);
            let made = options
                .call_with(&format!("{path}::new"), arguments)
                .with_try();
            options.around(Val {
                ty: Ty::Component(program.clone()),
                ..made
            })
        });
        before + &statements
    }

    fn component_argument(
        &mut self,
        program: &ComponentProgram,
        member: &Member,
        input: Option<&Input>,
        placeholder: Option<Val>,
    ) -> Val {
        let value = placeholder.or_else(|| input.map(|input| self.lower(&input.value)));
        let value = value.unwrap_or_else(Val::null);
        let mut value = match (&value.form, &member.ty) {
            (Form::Null, Ty::Option(_)) => return Val::new("None", Ty::Unit),
            (_, ty) => self.coerce(value, ty).owned(),
        };
        if !std::mem::take(&mut value.waits).is_empty() {
            // The next pass makes the field an output.
            self.shared
                .found
                .output_inputs
                .insert((Some(program.path.clone()), member.node));
        }
        value
    }
}
