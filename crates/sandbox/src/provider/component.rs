//! Simulates remote components.
//!
//! A schema does not say what a component creates. It does say which types of resource its outputs
//! refer to, so the component gets one child of each, and a program can read through those.

use pulumi_proto::pulumirpc as rpc;
use pulumi_proto::{connect, with_limits};
use pulumi_provider::{Alias, AliasParent, ConstructRequest, ConstructResponse, Error, Result};
use pulumi_value::{ResourceRef, Value, wire};
use rpc::resource_monitor_client::ResourceMonitorClient;

use super::Sandbox;
use super::resources::ResourceType;
use crate::check;
use crate::fill::Filler;
use crate::samples::Seed;

impl Sandbox {
    pub(super) async fn construct(&self, request: ConstructRequest) -> Result<ConstructResponse> {
        let kind = self.kind(&request.token)?;
        let failures = check::inputs(kind.inputs, &request.inputs);
        if !failures.is_empty() {
            let reasons: Vec<_> = failures.into_iter().map(|f| f.reason).collect();
            let (token, name, reasons) = (&request.token, &request.name, reasons.join("; "));
            return Err(Error::new(format!(
                "{token} '{name}' has a problem: {reasons}"
            )));
        }
        let channel = connect(&request.deployment.monitor_address)?;
        let mut monitor = with_limits!(ResourceMonitorClient::new(channel));
        let registered = monitor.register_resource(registration(&request)).await?;
        let urn = registered.into_inner().urn;

        // Made-up values depend only on the URN, so a preview knows them too. The first pass
        // finds which children the second one needs.
        let seed = Seed::new(&urn);
        let mut filler = Filler::default();
        filler.complete(kind.outputs, &request.inputs, seed, &|_| true);
        let mut children = Vec::new();
        for token in std::mem::take(&mut filler.missing) {
            let Some(child) = self.child(&request, &urn, token)? else {
                continue;
            };
            let (custom, package_version) = (child.custom, child.version.clone());
            let child = monitor.register_resource(child).await?.into_inner();
            children.push(child.urn.clone());
            let id = if child.id == wire::UNKNOWN {
                String::new()
            } else {
                child.id
            };
            let reference = ResourceRef {
                urn: child.urn,
                id: custom.then_some(id),
                package_version,
            };
            filler
                .references
                .insert(token, Value::Resource(Box::new(reference)));
        }
        let mut state = filler.complete(kind.outputs, &request.inputs, seed, &|_| true);
        kind.cursor.mark_secrets(&mut state);

        let outputs = rpc::RegisterResourceOutputsRequest {
            urn: urn.clone(),
            outputs: Some(wire::encode_properties(&state)?),
        };
        monitor.register_resource_outputs(outputs).await?;
        let mut response = ConstructResponse::new(urn, state);
        for name in response.state.keys() {
            let echoed = request.input_dependencies.get(name).into_iter().flatten();
            let urns = children.iter().chain(echoed).cloned().collect();
            response.state_dependencies.insert(name.clone(), urns);
        }
        Ok(response)
    }

    /// Returns the child that stands for a type of resource, if the sandbox can make one.
    fn child(
        &self,
        component: &ConstructRequest,
        parent: &str,
        token: &str,
    ) -> Result<Option<rpc::RegisterResourceRequest>> {
        let found = self.catalog.resource(token);
        let Some((scope, resource)) = found.filter(|(s, _)| s.package.parameterization.is_none())
        else {
            return Ok(None);
        };
        let kind = ResourceType::new(scope, resource);
        let inputs = kind.sample_inputs(Seed::new(parent).and(token));
        if !check::inputs(kind.inputs, &inputs).is_empty() {
            return Ok(None);
        }
        let provider = component.options.providers.get(&scope.package.name);
        let provider = provider.filter(|_| !resource.is_provider && !resource.is_component);
        let version = scope.package.version.as_ref();
        Ok(Some(rpc::RegisterResourceRequest {
            r#type: token.to_owned(),
            name: component.name.clone(),
            parent: parent.to_owned(),
            custom: !resource.is_component,
            object: Some(wire::encode_properties(&inputs)?),
            provider: provider.cloned().unwrap_or_default(),
            version: version.map(ToString::to_string).unwrap_or_default(),
            // A real component's children are made from its inputs.
            dependencies: dependencies(component),
            accept_secrets: true,
            accept_resources: true,
            ..Default::default()
        }))
    }
}

fn dependencies(request: &ConstructRequest) -> Vec<String> {
    let of_inputs = request.input_dependencies.values().flatten();
    let mut urns: Vec<_> = of_inputs
        .chain(&request.options.depends_on)
        .cloned()
        .collect();
    urns.sort();
    urns.dedup();
    urns
}

fn registration(request: &ConstructRequest) -> rpc::RegisterResourceRequest {
    let options = request.options.clone();
    rpc::RegisterResourceRequest {
        r#type: request.token.clone(),
        name: request.name.clone(),
        parent: options.parent.unwrap_or_default(),
        dependencies: dependencies(request),
        providers: options.providers,
        protect: options.protect,
        retain_on_delete: options.retain_on_delete,
        deleted_with: options.deleted_with.unwrap_or_default(),
        replace_with: options.replace_with,
        aliases: options.aliases.into_iter().map(alias).collect(),
        alias_specs: true,
        accept_secrets: true,
        accept_resources: true,
        ..Default::default()
    }
}

fn alias(alias: Alias) -> rpc::Alias {
    use rpc::alias::spec::Parent;
    let alias = match alias {
        Alias::Urn(urn) => rpc::alias::Alias::Urn(urn),
        Alias::Parts {
            name,
            token,
            stack,
            project,
            parent,
        } => rpc::alias::Alias::Spec(rpc::alias::Spec {
            name: name.unwrap_or_default(),
            r#type: token.unwrap_or_default(),
            stack: stack.unwrap_or_default(),
            project: project.unwrap_or_default(),
            parent: match parent {
                AliasParent::Same => None,
                AliasParent::None => Some(Parent::NoParent(true)),
                AliasParent::Urn(urn) => Some(Parent::ParentUrn(urn)),
            },
        }),
    };
    rpc::Alias { alias: Some(alias) }
}
