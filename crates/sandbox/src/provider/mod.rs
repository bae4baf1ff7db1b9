//! Implements the provider that simulates all the others.

mod component;
mod functions;
mod resources;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pulumi_provider::{
    CallRequest, CallResponse, CheckRequest, CheckResponse, ConstructRequest, ConstructResponse,
    Context, CreateRequest, CreateResponse, DeleteRequest, DiffRequest, DiffResponse, Error,
    InvokeRequest, InvokeResponse, ParameterizeRequest, ParameterizeResponse, Provider,
    ReadRequest, ReadResponse, Result, SchemaRequest, Severity, UpdateRequest, UpdateResponse,
};

use crate::catalog::Catalog;
use crate::store::Store;
use crate::{check, diff, files};
use resources::ResourceType;

/// A `Sandbox` is a simulated cloud: some packages' schemas, and a folder of their resources.
///
/// It keeps nothing about any one provider resource, so one server answers for all of them.
#[derive(Clone)]
pub struct Sandbox {
    catalog: Arc<Catalog>,
    store: Arc<Store>,
}

impl Sandbox {
    /// Reads the schemas and opens the folder, which is made if it is missing.
    pub fn open(folder: &Path, schemas: &[PathBuf]) -> Result<Sandbox, crate::Error> {
        Ok(Sandbox {
            catalog: Arc::new(Catalog::load(schemas)?),
            store: Arc::new(Store::open(folder)?),
        })
    }

    /// Returns the names of the plugins that the engine would start for these packages.
    pub fn plugins(&self) -> BTreeSet<&str> {
        self.catalog.plugins().map(|(name, _)| name).collect()
    }

    /// Returns the provider that takes the place of a plugin.
    pub fn provider(&self, plugin: &str) -> impl Provider + use<> {
        let versions = self.catalog.plugins().filter(|(name, _)| *name == plugin);
        let newest = versions.filter_map(|(_, version)| version).max();
        SimulatedProvider {
            sandbox: self.clone(),
            plugin: plugin.to_owned(),
            version: newest.map_or("0.0.0".to_owned(), ToString::to_string),
        }
    }

    pub(crate) fn package_names(&self) -> BTreeSet<&str> {
        self.catalog.packages().map(|p| p.name.as_str()).collect()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    fn kind(&self, token: &str) -> Result<ResourceType<'_>> {
        let found = (self.catalog.resource(token)).or_else(|| self.catalog.overlay_for(token));
        let (scope, resource) = found.ok_or_else(|| no_schema(token))?;
        Ok(ResourceType::new(scope, resource))
    }
}

fn no_schema(what: &str) -> Error {
    Error::new(format!(
        "the sandbox has no schema with `{what}`: check the spelling, add the package with \
         `pulumi package add`, or give its schema with `cargo pulumi sandbox --schema FILE`"
    ))
}

struct SimulatedProvider {
    sandbox: Sandbox,
    plugin: String,
    version: String,
}

impl Provider for SimulatedProvider {
    fn version(&self) -> &str {
        &self.version
    }

    async fn schema(&self, _: &Context, request: SchemaRequest) -> Result<String> {
        let name = request.package.as_ref().map_or(&self.plugin, |p| &p.name);
        let text = self.sandbox.catalog.file_of(name).map(files::read);
        text.transpose()?.flatten().ok_or_else(|| no_schema(name))
    }

    async fn parameterize(
        &self,
        _: &Context,
        request: ParameterizeRequest,
    ) -> Result<ParameterizeResponse> {
        let ParameterizeRequest::Value { name, version, .. } = request else {
            return Err(Error::new(
                "only the real provider can make a package from arguments",
            ));
        };
        match self.sandbox.catalog.file_of(&name) {
            Some(_) => Ok(ParameterizeResponse::new(name, version)),
            None => Err(no_schema(&name)),
        }
    }

    async fn check_config(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        let mut inputs = request.inputs;
        // The base of an extension may have no schema here.
        let Ok(kind) = self.sandbox.kind(&request.target.token) else {
            return Ok(CheckResponse::new(inputs));
        };
        let failures = check::config(kind.inputs, &inputs);
        kind.cursor.mark_secrets(&mut inputs);
        Ok(CheckResponse::new(inputs).with_failures(failures))
    }

    async fn diff_config(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let Ok(kind) = self.sandbox.kind(&request.target.token) else {
            return Ok(DiffResponse::undecided());
        };
        let (old, new) = (&request.old_inputs, &request.inputs);
        let changes = diff::changes(&kind.cursor, old, new, &request.ignore_changes);
        Ok(DiffResponse::new(changes))
    }

    async fn check(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        let kind = self.sandbox.kind(&request.target.token)?;
        let mut inputs = request.inputs;
        let failures = kind.check(&inputs);
        kind.cursor.mark_secrets(&mut inputs);
        Ok(CheckResponse::new(inputs).with_failures(failures))
    }

    async fn diff(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        self.sandbox.diff(&request)
    }

    async fn create(&self, _: &Context, request: CreateRequest) -> Result<CreateResponse> {
        self.sandbox.create(request)
    }

    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let (token, id) = (&request.target.token, &request.id);
        if request.inputs.is_empty() && self.sandbox.store.is_foreign(token, id) {
            let warning = format!("the sandbox has never held `{id}`, so it makes the resource up");
            context.log(Severity::Warning, warning).await;
        }
        self.sandbox.read(request)
    }

    async fn update(&self, _: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        self.sandbox.update(request)
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        Ok(self
            .sandbox
            .store
            .delete(&request.target.token, &request.id)?)
    }

    async fn invoke(&self, _: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        Ok(
            match self
                .sandbox
                .function_result(&request.token, &request.args)?
            {
                Ok(result) => InvokeResponse::new(result),
                Err(failures) => InvokeResponse::failed(failures),
            },
        )
    }

    async fn call(&self, _: &Context, request: CallRequest) -> Result<CallResponse> {
        Ok(
            match self
                .sandbox
                .function_result(&request.token, &request.args)?
            {
                Ok(result) => CallResponse::new(result),
                Err(failures) => CallResponse::failed(failures),
            },
        )
    }

    async fn construct(&self, _: &Context, request: ConstructRequest) -> Result<ConstructResponse> {
        self.sandbox.construct(request).await
    }
}
