//! Reads the names of images, repositories and tags.

use std::net::Ipv4Addr;

use anyhow::{Context, Result, ensure};
use oci_client::Reference;

/// Reads the name of an image as Docker does, for which `debian` is on Docker Hub.
pub fn image(name: &str) -> Result<Reference> {
    (name.parse()).context("it is not a name such as `registry.example/team/image:tag`")
}

/// Reads the name of a repository to push to. It must name its registry, so that no slip sends a
/// service to Docker Hub, where a new repository is public.
pub fn repository(name: &str) -> Result<Reference> {
    let (host, path) = name.split_once('/').unwrap_or_default();
    let names_registry = host.contains(['.', ':']) || host == "localhost";
    let parsed = name.parse().ok();
    ensure!(
        names_registry && !path.contains([':', '@']) && parsed.is_some(),
        "must be a registry and a path in lower case, such as `registry.example/team/api` or \
         `docker.io/team/api`, with no scheme, tag or digest"
    );
    parsed.context("is not a repository")
}

/// Returns whether the distribution specification allows a tag.
pub fn is_tag(tag: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=128).contains(&tag.len()) && !tag.starts_with(['.', '-']) && tag.bytes().all(is_allowed)
}

/// Returns whether a registry is on this machine, where it needs no TLS.
pub fn is_loopback(registry: &str) -> bool {
    let host = registry.split(':').next().unwrap_or_default();
    host == "localhost" || host.parse().is_ok_and(|it: Ipv4Addr| it.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_names_its_registry_and_nothing_after_its_path() {
        for name in [
            "a.example/api",
            "localhost/api",
            "127.0.0.1:5000/a/b",
            "docker.io/a/b",
        ] {
            assert!(repository(name).is_ok(), "{name}");
        }
        for name in [
            "",
            "api",
            "team/api",
            "a.example/api:1",
            "https://a.example/api",
            "a.b/Api",
        ] {
            assert!(repository(name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_tag_cannot_change_its_url() {
        assert!(is_tag("v1.2_rc-3"));
        for tag in ["", "-a", "a/b", "a?b", "../a", &"a".repeat(129)] {
            assert!(!is_tag(tag), "{tag}");
        }
    }

    #[test]
    fn only_this_machine_goes_without_tls() {
        assert!(is_loopback("localhost:5000") && is_loopback("127.0.0.2"));
        assert!(!is_loopback("localhost.example") && !is_loopback("127.0.0.1.example:80"));
    }
}
