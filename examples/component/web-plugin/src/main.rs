//! Serves the components of `web` to programs in any language.

use pulumi_provider::{Components, ServeError};

fn main() -> Result<(), ServeError> {
    let package = Components::new("web", env!("CARGO_PKG_VERSION"))
        .description("Web services on the Acme cloud.")
        .component::<web::Service>();
    pulumi_provider::serve(package)
}
