//! Parses a policy's configuration, and derives its schema.

use std::any::Any;
use std::sync::Arc;

use pulumi::Value;
use pulumi::internal::inspect::type_name;
use pulumi_value::Properties;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

pub(crate) type Config = Arc<dyn Any + Send + Sync>;

/// `Schema` holds all that the engine takes of a JSON schema.
#[derive(Clone)]
pub(crate) struct Schema {
    pub properties: Properties,
    pub required: Vec<String>,
}

pub(crate) fn schema<C: JsonSchema>() -> Result<Schema, String> {
    // The engine validates by draft 7, and has no place for definitions.
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut root = settings
        .into_generator()
        .into_root_schema_for::<C>()
        .to_value();
    let refuse = |problem: &str| format!("its configuration, {}, {problem}", type_name::<C>());
    if root["type"] != "object" {
        return Err(refuse("is not a struct with named fields"));
    }
    let mut properties = Properties::new();
    let declared = root["properties"].take();
    for (name, schema) in declared.as_object().into_iter().flatten() {
        if name == "enforcementLevel" {
            return Err(refuse(
                "has the field `enforcementLevel`, which is the engine's",
            ));
        }
        // A field that takes anything has the schema `true`, and the engine takes only objects.
        let schema = match schema.as_object() {
            Some(_) => Value::from_json(schema.clone()),
            None => Ok(Properties::new().into()),
        };
        let schema = schema.map_err(|error| refuse(&format!("has the field `{name}`: {error}")))?;
        let mut refers = |part: &Value| {
            let reference = part.as_object().and_then(|keywords| keywords.get("$ref"));
            reference.is_some_and(|target| target.as_str().is_some())
        };
        if schema.any(&mut refers) {
            return Err(refuse(&format!("has the recursive field `{name}`")));
        }
        properties.insert(name.clone(), schema);
    }
    let required = root["required"].as_array().into_iter().flatten();
    Ok(Schema {
        properties,
        required: required.filter_map(Json::as_str).map(Into::into).collect(),
    })
}

pub(crate) fn parse<C: DeserializeOwned + Send + Sync + 'static>(
    given: Json,
) -> Result<Config, String> {
    match serde_path_to_error::deserialize::<_, C>(given) {
        Ok(config) => Ok(Arc::new(config)),
        Err(error) => Err(error.to_string()),
    }
}
