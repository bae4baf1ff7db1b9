//! Resources to manage and to read.

use pulumi_pcl::Resource;
use pulumi_sdkgen::names::Owner;

use crate::code::{Ty, Val, call, has_sdk};
use crate::expr::Setters;
use crate::writer::Writer;

impl Writer<'_, '_> {
    /// The expression that registers one resource.
    pub(super) fn resource(&mut self, resource: &Resource, name: Val) -> Val {
        let schema = resource.schema.as_ref().filter(|schema| has_sdk(schema));
        let options = self.options(&resource.options, schema);
        let mut arguments = vec![self.ctx.clone().borrowed(), name];
        arguments.extend(
            resource
                .read_id
                .as_ref()
                .map(|id| self.input_of(id, &Ty::Str)),
        );
        let verb = match resource.read_id {
            Some(_) => ".get",
            None => ".register",
        };

        let engine = resource
            .schema
            .as_ref()
            .filter(|schema| schema.package.name == "pulumi");
        let own = match engine.map(|schema| pulumi_schema::name_of(&schema.token)) {
            Some("Stash") => Some(("Stash", "input", Ty::Value)),
            Some("StackReference") => Some(("StackReference", "name", Ty::Str)),
            _ => None,
        };
        if let Some((kind, input, ty)) = own {
            let given = resource.inputs.iter().find(|given| given.name == input);
            let value = match (given, &ty) {
                (Some(given), _) => self.lower(&given.value),
                (None, Ty::Str) => arguments.last().cloned().unwrap_or_else(Val::null),
                (None, _) => Val::null(),
            };
            arguments.truncate(2);
            arguments.push(self.argument(value, &ty));
            let mut made = match kind {
                "Stash" => options.call("pulumi::Stash::new", arguments),
                _ => options.call_with("StackReference::new_with", arguments),
            };
            made.ty = Ty::Runtime(kind);
            return options.around(made);
        }

        let Some(schema) = schema else {
            let remote = resource
                .schema
                .as_ref()
                .is_some_and(|schema| schema.get().is_component);
            let start = if remote {
                "Resource::remote_component"
            } else {
                "Resource::custom"
            };
            let builder = call(start, &[Val::text(&resource.token)], Ty::Unit);
            let mut setters = Setters::new(None, Owner::ResourceInputs);
            self.set_all(&mut setters, &resource.inputs);
            let last = options.call(verb, arguments);
            return options.around(setters.finish(builder, Some(last), Ty::Resource(None)));
        };

        let (path, ty) = (
            self.resource_path(schema),
            Ty::Resource(Some(schema.clone())),
        );
        let definition = schema.get();
        let (start, mut setters) = match (&resource.read_id, &definition.state_inputs) {
            (None, _) => (
                "builder",
                Setters::new(Some(&definition.inputs), Owner::ResourceInputs),
            ),
            (_, state) => {
                let setters = Setters::new(
                    Some(state.as_deref().unwrap_or_default()),
                    Owner::ResourceInputs,
                );
                ("state_builder", setters.all_optional())
            }
        };
        self.set_all(&mut setters, &resource.inputs);
        if resource.read_id.is_some() && setters.is_empty() {
            let found = options.call(&format!("{path}::get"), arguments);
            return options.around(Val { ty, ..found });
        }
        if resource.read_id.is_some() && definition.state_inputs.is_none() {
            self.error(format!("`{}` is read by its id alone", resource.token));
        }
        let builder = Val::new(format!("{path}::{start}()"), Ty::Unit);
        let verb = if start == "builder" { verb } else { ".look_up" };
        options.around(setters.finish(builder, Some(options.call(verb, arguments)), ty))
    }
}
