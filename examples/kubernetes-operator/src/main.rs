//! Deploys with an operator's own types, from `kube` and `k8s-openapi`.

use k8s_openapi::api::core::v1::Secret;
use kube::CustomResourceExt;
use pulumi::prelude::*;
use pulumi_kubernetes::apiextensions::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// A real project takes these types from the operator's crate.
#[derive(kube::CustomResource, Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Database", namespaced)]
#[kube(status = "DatabaseStatus")]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSpec {
    replicas: i64,
    secret_name: String,
    backup_url: Option<String>,
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    extensions: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct DatabaseStatus {
    endpoint: String,
}

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let definition = CustomResource::from_object(&Database::crd()).register(&ctx, "databases");

    let login = Secret {
        string_data: Some([("user".into(), "orders-admin".into())].into()),
        ..Secret::default()
    };
    let login = CustomResource::from_object(&login)
        .set("stringData.password", config.secret("password")?)
        .register(&ctx, "login");

    let spec = DatabaseSpec {
        replicas: config.int_or("replicas", 1)?,
        extensions: vec!["citext".into()],
        ..DatabaseSpec::default()
    };
    let orders = CustomResource::from_object(&Database::new("orders", spec))
        .set("spec.secretName", login.metadata().name())
        .register_with(&ctx, "orders", |o| o.depends_on(&definition));

    let status = orders.status_as::<DatabaseStatus>().to_option();
    let endpoint = status.apply(|status| status.map(|Serde(status)| status.endpoint));
    ctx.export("endpoint", endpoint);
    Ok(())
}
