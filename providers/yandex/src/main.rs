//! `pulumi-resource-yandex`, which the engine starts.

fn main() -> Result<(), pulumi_provider::ServeError> {
    pulumi_provider::serve(pulumi_resource_yandex::package())
}
