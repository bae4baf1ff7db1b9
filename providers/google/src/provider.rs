//! The provider's side of the protocol. It finds a token's document, and hands the work on.

use std::sync::{Arc, PoisonError, RwLock};

use pulumi_provider::{
    CheckRequest, CheckResponse, ConfigureRequest, Context, CreateRequest, CreateResponse,
    DeleteRequest, DiffRequest, DiffResponse, Error, InvokeRequest, InvokeResponse, Properties,
    Provider, ReadRequest, ReadResponse, Result, SchemaRequest, UpdateRequest, UpdateResponse,
};

use crate::api::Api;
use crate::config::{Config, Environment, SETTINGS};
use crate::discovery::{Document, Documents, Kind, VERSIONS};
use crate::resource::Handler;
use crate::{PACKAGE, VERSION, functions, schema};

/// The provider.
pub struct Google {
    environment: Environment,
    documents: Arc<Documents>,
    api: RwLock<Option<Arc<Api>>>,
}

impl Default for Google {
    fn default() -> Google {
        Google::new()
    }
}

impl Google {
    /// A provider whose settings default to this process's environment.
    pub fn new() -> Google {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let environment = std::env::vars_os().filter_map(text).collect();
        Google::within(environment, Arc::default())
    }

    pub(crate) fn within(environment: Environment, documents: Arc<Documents>) -> Google {
        Google {
            environment,
            documents,
            api: RwLock::default(),
        }
    }

    fn connect(&self, inputs: &Properties) -> Result<Arc<Api>> {
        match Config::new(inputs, &self.environment) {
            Ok(config) => Ok(Arc::new(Api::new(config))),
            Err(it) => Err(Error::new(format!("{PACKAGE}:{} {}", it.path, it.reason))),
        }
    }

    /// The configured client. The engine asks for the schema before it configures anything.
    fn api(&self) -> Result<Arc<Api>> {
        let api = self.api.read().unwrap_or_else(PoisonError::into_inner);
        (api.clone()).map_or_else(|| self.connect(&Properties::new()), Ok)
    }

    async fn open<'a>(&self, context: &'a Context, token: &'a str) -> Result<Opened<'a>> {
        let module = token.strip_prefix(&format!("{PACKAGE}:compute/"));
        let (version, name) = (module.and_then(|rest| rest.split_once(':')))
            .filter(|(version, _)| VERSIONS.contains(version))
            .ok_or_else(|| unserved(token, "it serves only Compute alpha, beta and v1"))?;
        let api = self.api()?;
        Ok(Opened {
            document: self.documents.get(context, &api.config, version).await?,
            api,
            context,
            name,
        })
    }
}

/// What an operation on one token needs.
struct Opened<'a> {
    context: &'a Context,
    api: Arc<Api>,
    document: Arc<Document>,
    name: &'a str,
}

impl Opened<'_> {
    /// The type of resource to which `naming` gives the token's name.
    fn handler_by(&self, naming: fn(&Kind) -> String) -> Result<Handler<'_>> {
        let document = &self.document;
        let kind = document.kinds().find(|kind| naming(kind) == self.name);
        let kind = kind.ok_or_else(|| {
            let why = match self.name.contains("Iam") {
                true => "IAM policies are not implemented".into(),
                false => format!("revision {} of the API has none", document.revision),
            };
            unserved(&document.token(self.name), &why)
        })?;
        Ok(Handler {
            context: self.context,
            api: &self.api,
            kind,
        })
    }

    fn handler(&self) -> Result<Handler<'_>> {
        self.handler_by(|kind| kind.name())
    }
}

fn unserved(token: &str, why: &str) -> Error {
    Error::new(format!("this provider does not serve `{token}`: {why}"))
}

impl Provider for Google {
    fn version(&self) -> &str {
        VERSION
    }

    async fn schema(&self, context: &Context, _: SchemaRequest) -> Result<String> {
        let api = self.api()?;
        let mut documents = Vec::new();
        for version in VERSIONS {
            documents.push(self.documents.get(context, &api.config, version).await?);
        }
        Ok(schema::package(&documents).to_string())
    }

    async fn check_config(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        let mut inputs = request.inputs;
        for setting in SETTINGS.iter().filter(|setting| setting.secret) {
            if let Some(value) = inputs.get_mut(setting.name) {
                *value = std::mem::take(value).into_secret();
            }
        }
        let failure = Config::new(&inputs, &self.environment).err();
        Ok(CheckResponse::new(inputs).with_failures(failure.into_iter().collect()))
    }

    async fn configure(&self, _: &Context, request: ConfigureRequest) -> Result<()> {
        let api = self.connect(&request.inputs)?;
        *self.api.write().unwrap_or_else(PoisonError::into_inner) = Some(api);
        Ok(())
    }

    async fn check(&self, context: &Context, request: CheckRequest) -> Result<CheckResponse> {
        let opened = self.open(context, &request.target.token).await?;
        Ok(opened.handler()?.check(&request))
    }

    async fn diff(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let opened = self.open(context, &request.target.token).await?;
        opened.handler()?.diff(&request).await
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        let opened = self.open(context, &request.target.token).await?;
        opened.handler()?.create(&request).await
    }

    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let opened = self.open(context, &request.target.token).await?;
        opened.handler()?.read(&request).await
    }

    async fn update(&self, context: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        let opened = self.open(context, &request.target.token).await?;
        opened.handler()?.update(&request).await
    }

    async fn delete(&self, context: &Context, request: DeleteRequest) -> Result<()> {
        let opened = self.open(context, &request.target.token).await?;
        opened.handler()?.delete(&request).await
    }

    async fn invoke(&self, context: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        match request.token.as_str() {
            functions::CLIENT_CONFIG => Ok(functions::client_config(&self.api()?.config)),
            functions::CLIENT_TOKEN => functions::client_token(&*self.api()?).await,
            token => {
                let opened = self.open(context, token).await?;
                match opened.handler_by(functions::list_name) {
                    Ok(handler) => functions::list(handler, &request.args).await,
                    Err(_) => {
                        let handler = opened.handler_by(functions::get_name)?;
                        functions::get(handler, &request.args).await
                    }
                }
            }
        }
    }
}
