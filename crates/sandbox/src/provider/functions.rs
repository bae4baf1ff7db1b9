//! Simulates functions and methods.

use pulumi_provider::{Failure, Result};
use pulumi_schema::{Returns, Type};
use pulumi_value::{Properties, Value};

use super::{Sandbox, no_schema};
use crate::check;
use crate::cursor::Cursor;
use crate::fill::Filler;
use crate::samples::Seed;
use crate::shape::Shape;

/// The name under which Pulumi's SDKs look for a method's result that is not an object.
const SCALAR_RESULT: &str = "res";

impl Sandbox {
    /// Returns a result that echoes the arguments and makes up the rest, or what is wrong with
    /// them.
    pub(super) fn function_result(
        &self,
        token: &str,
        args: &Properties,
    ) -> Result<Result<Properties, Vec<Failure>>> {
        let (scope, function) = self
            .catalog
            .function(token)
            .ok_or_else(|| no_schema(token))?;
        let inputs = scope.fields(&function.inputs);
        let failures = check::inputs(inputs, args);
        if !failures.is_empty() {
            return Ok(Err(failures));
        }
        let mut args = args.clone();
        Cursor::new([inputs]).mark_secrets(&mut args);
        let seed = seed_of_fields(Seed::new(token), &args);

        let mut filler = Filler::default();
        filler.unknown = args.values().any(Value::contains_unknown);
        let outputs = match &function.returns {
            Returns::Nothing => return Ok(Ok(Properties::new())),
            Returns::Object(object) => scope.fields(&object.properties),
            Returns::Value(ty) => match (ty, scope.typed(ty).shape()) {
                (Type::Object(_) | Type::External(_), Shape::Object(fields)) => fields,
                _ => {
                    let value = filler.make(scope.typed(ty), "result", seed);
                    let result = (SCALAR_RESULT.to_owned(), value.unwrap_or_default());
                    return Ok(Ok(Properties::from([result])));
                }
            },
        };
        let mut result = filler.complete(outputs, &args, seed, &|_| true);
        Cursor::new([outputs]).mark_secrets(&mut result);
        Ok(Ok(result))
    }
}

fn seed_of_fields(seed: Seed, fields: &Properties) -> Seed {
    (fields.iter()).fold(seed, |seed, (key, value)| seed_of(seed.and(key), value))
}

/// Mixes a value into a seed, so that results differ by argument. Secrets are left out.
fn seed_of(seed: Seed, value: &Value) -> Seed {
    match value {
        Value::Bool(flag) => seed.and(&flag.to_string()),
        Value::Number(number) => seed.and(&number.to_string()),
        Value::String(text) => seed.and(text),
        Value::List(items) => items.iter().fold(seed, seed_of),
        Value::Object(fields) => seed_of_fields(seed, fields),
        Value::Resource(resource) => seed.and(&resource.urn),
        Value::Output(output) => seed_of(seed, &output.value),
        _ => seed,
    }
}
