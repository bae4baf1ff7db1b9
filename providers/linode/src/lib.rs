//! A provider for Linode's instances and placement groups, and the worked example of
//! `pulumi_provider`. Read `placement_group.rs` first: it is one whole resource.
//!
//! Tokens, properties and settings are those of Pulumi's own `linode` package, so a program can
//! move between the two. It must never create a thing twice, take over a thing that it did not
//! create, or accept a property that it does not act on.

mod api;
mod assignment;
mod config;
mod get_placement_groups;
mod instance;
mod label;
mod placement_group;

use pulumi_provider::Package;

pub use self::api::Api;
pub use self::config::DEFAULT_URL;

/// Builds the provider, to serve or to test.
pub fn package() -> Package<Api> {
    Package::new("linode", pulumi_provider_http::VERSION)
        .metadata("pluginDownloadURL", pulumi_provider_http::DOWNLOAD_URL)
        .description("Linode's instances and placement groups.")
        .resource::<placement_group::PlacementGroup>()
        .resource::<instance::Instance>()
        .resource::<assignment::PlacementGroupAssignment>()
        .function::<get_placement_groups::GetPlacementGroups>()
}
