//! The plugin that the engine starts for the package `google-native`.

fn main() -> Result<(), pulumi_provider::ServeError> {
    pulumi_provider::serve(pulumi_google::Google::new())
}
