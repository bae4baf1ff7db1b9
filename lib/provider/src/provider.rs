//! Defines the untyped provider trait.

use crate::{
    CallRequest, CallResponse, CheckRequest, CheckResponse, ConfigureRequest, ConstructRequest,
    ConstructResponse, Context, CreateRequest, CreateResponse, DeleteRequest, DiffRequest,
    DiffResponse, Error, InvokeRequest, InvokeResponse, ListRequest, ListResponse,
    ParameterizeRequest, ParameterizeResponse, ReadRequest, ReadResponse, Result, SchemaRequest,
    UpdateRequest, UpdateResponse,
};

/// A resource provider. Write each operation as an `async fn`.
///
/// Operations run concurrently, each to its end even if the engine stops waiting. Any value may be
/// a secret, and in a preview any input may be unknown. The engine does not restore secrecy that a
/// provider drops: an output made from a secret must be returned as a secret.
#[allow(unused_variables)]
pub trait Provider: Send + Sync + 'static {
    /// The plugin's semantic version.
    fn version(&self) -> &str;

    /// The package's schema, as JSON.
    fn schema(
        &self,
        context: &Context,
        request: SchemaRequest,
    ) -> impl Future<Output = Result<String>> + Send {
        async { Err(Error::unsupported("this provider has no schema")) }
    }

    /// Makes the provider serve another package. It comes before any configuration.
    fn parameterize(
        &self,
        context: &Context,
        request: ParameterizeRequest,
    ) -> impl Future<Output = Result<ParameterizeResponse>> + Send {
        async { Err(Error::unsupported("this provider takes no parameters")) }
    }

    /// Checks the provider's own inputs. Values from a stack's configuration arrive as strings,
    /// and the engine adds `version`. By default they are accepted as they are.
    fn check_config(
        &self,
        context: &Context,
        request: CheckRequest,
    ) -> impl Future<Output = Result<CheckResponse>> + Send {
        async { Ok(CheckResponse::new(request.inputs)) }
    }

    /// Compares the provider's own inputs. Replacing a provider replaces all of its resources, so
    /// by default it is never replaced.
    fn diff_config(
        &self,
        context: &Context,
        request: DiffRequest,
    ) -> impl Future<Output = Result<DiffResponse>> + Send {
        async { Ok(DiffResponse::undecided()) }
    }

    /// Takes the provider's checked inputs, before any work on resources or functions.
    fn configure(
        &self,
        context: &Context,
        request: ConfigureRequest,
    ) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Checks a resource's inputs and fills in their defaults. Later operations get the inputs
    /// that it returns. By default they are accepted as they are.
    fn check(
        &self,
        context: &Context,
        request: CheckRequest,
    ) -> impl Future<Output = Result<CheckResponse>> + Send {
        async { Ok(CheckResponse::new(request.inputs)) }
    }

    /// Says what new inputs would change. By default the engine compares them with the old ones,
    /// and any difference is an update.
    fn diff(
        &self,
        context: &Context,
        request: DiffRequest,
    ) -> impl Future<Output = Result<DiffResponse>> + Send {
        async { Ok(DiffResponse::undecided()) }
    }

    /// Creates a resource, or in a preview predicts its state. If it fails once the resource
    /// exists, it must return [`Error::with_state`], or the resource is lost to the stack.
    fn create(
        &self,
        context: &Context,
        request: CreateRequest,
    ) -> impl Future<Output = Result<CreateResponse>> + Send {
        async move { Err(cannot("create", &request.target.token)) }
    }

    /// Reads a resource for a refresh, an import or a `get`; `None` if it does not exist. By
    /// default what the engine knows stands, and with nothing known it is an error.
    fn read(
        &self,
        context: &Context,
        request: ReadRequest,
    ) -> impl Future<Output = Result<Option<ReadResponse>>> + Send {
        async move {
            if request.state.is_empty() && request.inputs.is_empty() {
                return Err(cannot("read", &request.target.token));
            }
            Ok(Some(ReadResponse::new(request.id, request.state)))
        }
    }

    /// Updates a resource in place, or in a preview predicts its state. If it fails part of the
    /// way, it should return [`Error::with_state`].
    fn update(
        &self,
        context: &Context,
        request: UpdateRequest,
    ) -> impl Future<Output = Result<UpdateResponse>> + Send {
        async move { Err(cannot("update", &request.target.token)) }
    }

    /// Deletes a resource. One that is already gone is a success.
    fn delete(
        &self,
        context: &Context,
        request: DeleteRequest,
    ) -> impl Future<Output = Result<()>> + Send {
        async move { Err(cannot("delete", &request.target.token)) }
    }

    /// Gives a page of the resources of one type that could be imported.
    fn list(
        &self,
        context: &Context,
        request: ListRequest,
    ) -> impl Future<Output = Result<ListResponse>> + Send {
        async move { Err(cannot("list", &request.token)) }
    }

    /// The providers of another tool, such as `terraform`, for which there is a [mapping](Self::mapping).
    fn mappings(
        &self,
        context: &Context,
        key: &str,
    ) -> impl Future<Output = Result<Vec<String>>> + Send {
        async { Ok(Vec::new()) }
    }

    /// The data with which `pulumi convert` maps another tool's provider to this package.
    fn mapping(
        &self,
        context: &Context,
        key: &str,
        provider: &str,
    ) -> impl Future<Output = Result<Option<Vec<u8>>>> + Send {
        async { Ok(None) }
    }

    /// Runs a function.
    fn invoke(
        &self,
        context: &Context,
        request: InvokeRequest,
    ) -> impl Future<Output = Result<InvokeResponse>> + Send {
        async move { Err(cannot("invoke", &request.token)) }
    }

    /// Registers a component and its children with the resource monitor.
    fn construct(
        &self,
        context: &Context,
        request: ConstructRequest,
    ) -> impl Future<Output = Result<ConstructResponse>> + Send {
        async move { Err(cannot("construct", &request.token)) }
    }

    /// Runs a method of a resource.
    fn call(
        &self,
        context: &Context,
        request: CallRequest,
    ) -> impl Future<Output = Result<CallResponse>> + Send {
        async move { Err(cannot("call", &request.token)) }
    }
}

fn cannot(verb: &str, token: &str) -> Error {
    Error::unsupported(format!("this provider cannot {verb} `{token}`"))
}
