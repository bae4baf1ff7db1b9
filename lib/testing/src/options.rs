use std::time::Duration;

use pulumi::internal::Registration;
use pulumi::{Map, Value};
use pulumi_value::Hooks;

/// `Options` holds a resource's options as they take effect: with what it inherits, what its schema
/// adds and what transforms change. Its parent, provider and dependencies are on
/// [`Registered`](crate::Registered).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Whether it cannot be deleted.
    pub protect: bool,
    /// Whether deleting it leaves it in the cloud.
    pub retain_on_delete: bool,
    /// The URN of the resource whose deletion deletes it.
    pub deleted_with: Option<String>,
    /// Whether it is deleted before its replacement is made. `None` leaves that to the provider.
    pub delete_before_replace: Option<bool>,
    /// The paths whose change replaces it.
    pub replace_on_changes: Vec<String>,
    /// The URNs of the resources whose replacement replaces it.
    pub replace_with: Vec<String>,
    /// The value whose change replaces it.
    pub replacement_trigger: Option<Value>,
    /// The paths whose changes are ignored.
    pub ignore_changes: Vec<String>,
    /// The paths whose changes are not shown.
    pub hide_diffs: Vec<String>,
    /// The outputs that are made secret.
    pub additional_secret_outputs: Vec<String>,
    /// Its former URNs, sorted.
    pub aliases: Vec<String>,
    /// The id of the resource that it adopts.
    pub import: Option<String>,
    /// How long its creation may take.
    pub create_timeout: Option<Duration>,
    /// How long an update of it may take.
    pub update_timeout: Option<Duration>,
    /// How long its deletion may take.
    pub delete_timeout: Option<Duration>,
    /// How long reading it may take.
    pub read_timeout: Option<Duration>,
    /// For a component: the URN of its children's provider, by package.
    pub providers: Map<String>,
    /// The version of its plugin, which is its SDK's unless the program says otherwise.
    pub version: Option<String>,
    /// Where its plugin comes from.
    pub plugin_download_url: Option<String>,
    /// For a provider: how its environment variables are mapped.
    pub env_var_mappings: Map<String>,
    /// The hooks that are bound to it.
    pub hooks: Hooks,
    /// How many state migrations it has.
    pub state_migrations: usize,
}

impl Options {
    pub(crate) fn new(
        resource: &Registration,
        aliases: Vec<String>,
        provider_urn: fn(&str) -> &str,
    ) -> Options {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let policy = resource.policy.clone();
        let [create_timeout, update_timeout, delete_timeout, read_timeout] = policy.timeouts;
        Options {
            protect: policy.protect.unwrap_or_default(),
            retain_on_delete: policy.retain_on_delete.unwrap_or_default(),
            deleted_with: given(&resource.deleted_with),
            delete_before_replace: policy.delete_before_replace,
            replace_on_changes: policy.replace_on_changes,
            replace_with: resource.replace_with.clone(),
            replacement_trigger: resource.replacement_trigger.clone(),
            ignore_changes: policy.ignore_changes,
            hide_diffs: policy.hide_diffs,
            additional_secret_outputs: policy.secret_outputs,
            aliases,
            import: given(&resource.import_id),
            create_timeout,
            update_timeout,
            delete_timeout,
            read_timeout,
            providers: (resource.providers.iter())
                .map(|(package, provider)| (package.clone(), provider_urn(provider).into()))
                .collect(),
            version: given(&resource.target.version),
            plugin_download_url: given(&resource.target.download_url),
            env_var_mappings: policy.env_var_mappings,
            hooks: Hooks::from_lists(resource.hooks.clone()),
            state_migrations: resource.migrations.len(),
        }
    }
}
