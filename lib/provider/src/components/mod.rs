//! Serves derived components to programs in any language.

mod requests;

use pulumi::Construct;
use pulumi::derived::{Method, Served};
use pulumi::internal::Reply;
use pulumi_embed::{Addresses, run_part};
use serde_json::{Map, Value as Json, json};

use crate::schema::{Writer, described, link};
use crate::{
    CallRequest, CallResponse, ConstructRequest, ConstructResponse, Context, Deployment, Error,
    Provider, Result, SchemaRequest,
};

/// A package of components, with the schema that their derives give.
///
/// Hand it to [`serve`](crate::serve), or mount it in a package that has resources too.
#[derive(Clone, Debug)]
pub struct Components {
    name: String,
    version: String,
    metadata: Map<String, Json>,
    served: Vec<Served>,
}

impl Components {
    /// An empty package, with a semantic version. Its components' tokens begin with its name.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Components {
        Components {
            name: name.into(),
            version: version.into(),
            metadata: Map::new(),
            served: Vec::new(),
        }
    }

    /// Sets the schema's description.
    #[must_use]
    pub fn description(self, text: impl Into<String>) -> Components {
        self.metadata("description", text.into())
    }

    /// Sets a top-level key of the schema, such as `license`, `namespace` or `language`.
    #[must_use]
    pub fn metadata(mut self, key: &str, value: impl Into<Json>) -> Components {
        self.metadata.insert(key.to_owned(), value.into());
        self
    }

    /// Adds a component, with its methods.
    #[must_use]
    #[track_caller]
    pub fn component<C: Construct>(mut self) -> Components {
        self.served.push(Served::of::<C>());
        self
    }

    fn find(&self, token: &str) -> Option<Served> {
        self.served.iter().find(|it| it.token == token).copied()
    }

    fn lacks(&self, what: &str, token: &str) -> Error {
        let Components { name, version, .. } = self;
        Error::unsupported(format!(
            "{name} {version} has no {what} `{token}`: run `pulumi install` to generate its SDK again"
        ))
    }

    fn write_schema(&self) -> Result<Json> {
        let mut writer = Writer::new(&self.name, true);
        let (mut resources, mut functions) = (Map::new(), Map::new());
        for served @ Served { token, .. } in &self.served {
            writer.check_package(token)?;
            let mut resource = writer.resource(served.inputs, served.outputs)?;
            resource["isComponent"] = true.into();
            for method in served.methods {
                let function = format!("{token}/{}", method.name);
                resource["methods"][method.name] = function.clone().into();
                functions.insert(function, write_method(&mut writer, token, method)?);
            }
            if resources.insert(token.to_string(), resource).is_some() {
                return Err(Error::new(format!("two components are `{token}`")));
            }
        }
        // Without this, an SDK does not say which version of the plugin it was made from.
        let pinned = json!({"respectSchemaVersion": true});
        let mut schema = json!({
            "name": self.name, "version": self.version,
            "language": {"csharp": pinned, "go": pinned, "java": pinned, "nodejs": pinned, "python": pinned},
            "resources": resources, "functions": functions, "types": writer.types,
            "dependencies": Vec::from_iter(writer.dependencies.into_values()),
        });
        for (key, value) in &self.metadata {
            schema[key] = value.clone();
        }
        Ok(schema)
    }
}

fn write_method(writer: &mut Writer, component: &str, method: &Method) -> Result<Json> {
    let (arguments, result) = ((method.arguments)(), (method.result)());
    let mut inputs = described(writer.inputs(arguments)?, arguments.info.docs, None);
    inputs["properties"]["__self__"] = json!({"$ref": link("resources", component)});
    if let Some(required) = inputs["required"].as_array_mut() {
        required.push("__self__".into());
    }
    let mut function = json!({"inputs": inputs});
    if !result.fields.is_empty() {
        function["outputs"] = described(writer.outputs(result)?, result.info.docs, None);
    }
    Ok(described(function, method.docs, None))
}

impl Provider for Components {
    fn version(&self) -> &str {
        &self.version
    }

    async fn schema(&self, _: &Context, _: SchemaRequest) -> Result<String> {
        Ok(self.write_schema()?.to_string())
    }

    async fn construct(
        &self,
        context: &Context,
        mut request: ConstructRequest,
    ) -> Result<ConstructResponse> {
        let served = self.find(&request.token);
        let served = served.ok_or_else(|| self.lacks("component", &request.token))?;
        let deployment = std::mem::take(&mut request.deployment);
        let parent = request.options.parent.take().unwrap_or_default();
        let registration = requests::registration(request)?;
        let code = async move |ctx| served.construct(ctx, registration).await;
        let reply = run(context, deployment, parent, code).await?;
        Ok(ConstructResponse {
            urn: reply.urn,
            state: reply.properties,
            state_dependencies: reply.property_dependencies,
        })
    }

    async fn call(&self, context: &Context, mut request: CallRequest) -> Result<CallResponse> {
        let found = request.token.rsplit_once('/').and_then(|(token, name)| {
            let served = self.find(token)?;
            Some((served, served.methods.iter().find(|it| it.name == name)?))
        });
        let (served, method) = found.ok_or_else(|| self.lacks("method", &request.token))?;
        let deployment = std::mem::take(&mut request.deployment);
        let invocation = requests::invocation(request);
        let code = async move |ctx| served.call(ctx, method, invocation).await;
        let reply = run(context, deployment, String::new(), code).await?;
        Ok(CallResponse {
            result: reply.properties,
            result_dependencies: reply.property_dependencies,
            failures: Vec::new(),
        })
    }
}

/// Runs a component's code as a part of the caller's program, until its work has ended.
async fn run(
    context: &Context,
    deployment: Deployment,
    parent: String,
    code: impl AsyncFnOnce(pulumi::Context) -> pulumi::Result<Reply> + Send + 'static,
) -> Result<Reply> {
    let addresses = Addresses {
        engine: context.engine_address.clone(),
        monitor: deployment.monitor_address.clone(),
    };
    // The errors are logged without a resource. The engine shows this one with the component.
    let outcome = run_part(addresses, requests::settings(deployment), parent, code).await;
    outcome.map_err(|failed| match failed.errors.is_empty() {
        true => Error::new("the engine has ended the update"),
        false => Error::new(failed),
    })
}

#[cfg(test)]
mod tests;
