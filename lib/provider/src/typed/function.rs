//! Defines and runs the functions of a typed package.

use std::sync::Arc;

use super::{Check, Client, Object, Pending, property, secrecy};
use crate::{Context, Error, InvokeResponse, Properties, Result, Value, panics};

/// A function of a package. The type itself is the arguments: its doc comment describes the
/// function, and its token is the function's, by default its name in `camelCase`.
pub trait Function: Object {
    /// The configured provider, or `()`.
    type Client: Client;

    /// What it gives.
    type Output: Object;

    /// Runs it, as an `async fn`. Previews run it too, so it must change nothing.
    fn invoke(
        self,
        context: &Context,
        client: &Self::Client,
    ) -> impl Future<Output = Result<Self::Output>> + Send;
}

pub(super) fn invoke<F: Function>(
    client: Arc<F::Client>,
    context: Context,
    args: Properties,
) -> Pending<'static, InvokeResponse> {
    Box::pin(async move {
        let checked = Check::<F>::run(&context, "", args, Properties::new(), |_| ()).await;
        if !checked.failures.is_empty() {
            return Ok(InvokeResponse::failed(checked.failures));
        }
        let (args, shape) = (checked.inputs, F::Output::object_shape());
        if args.values().any(Value::contains_unknown) {
            let names = shape.fields.iter().map(|field| field.name.to_owned());
            let unknowns = names.map(|name| (name, Value::Unknown));
            return Ok(InvokeResponse::new(unknowns.collect()));
        }
        let context = context.with_secrets([&args]);
        let function: F = property::decode(&args, "the arguments")?;
        let work = async { function.invoke(&context, &client).await };
        let output = tokio::select! {
            output = panics::catch(Some(&context.secrets), work) => output,
            () = context.cancelled() => Err(Error::new("the function was cancelled")),
        };
        let output = output.map_err(|error| context.redact(error))?;
        let mut result = property::encode(&output, "the function's result")?;
        secrecy::propagate(shape, &args, &context.secrets, &mut result);
        Ok(InvokeResponse::new(result))
    })
}
