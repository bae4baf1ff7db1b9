//! The plugin that the engine starts.

fn main() -> Result<(), pulumi_provider::ServeError> {
    pulumi_provider::serve(pulumi_resource_linode::package())
}
