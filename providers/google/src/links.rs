//! The many ways to write a link to one resource.

/// A link without its scheme, host and version, if it has them.
pub fn relative(link: &str) -> &str {
    let hosts = [
        "https://www.googleapis.com/",
        "https://compute.googleapis.com/",
    ];
    let versioned = hosts.iter().find_map(|host| link.strip_prefix(host));
    (versioned.and_then(|path| path.strip_prefix("compute/")?.split_once('/')))
        .map(|(_version, path)| path)
        .or_else(|| link.strip_prefix("//compute.googleapis.com/"))
        .unwrap_or(link)
}

/// The path in a link from Compute itself, whose host may be any.
pub fn below_version(link: &str) -> &str {
    let versioned = link.split_once("://").and_then(|(_, rest)| {
        let (_host, path) = rest.split_once("/compute/")?;
        path.split_once('/')
    });
    versioned.map_or(relative(link), |(_version, path)| path)
}

pub fn last_part(link: &str) -> &str {
    link.rsplit('/').next().unwrap_or(link)
}

/// Whether two strings name one thing, for a resource in `project`.
pub fn same(one: &str, other: &str, project: &str) -> bool {
    let own = format!("projects/{project}/");
    let path = |link| {
        let link = relative(link);
        match link.split_once('/')?.0 {
            "projects" => Some(link.to_owned()),
            "global" | "regions" | "zones" => Some(format!("{own}{link}")),
            _ => None,
        }
    };
    let names = |path: &str, name| path.starts_with(&own) && last_part(path) == name;
    match (path(one), path(other)) {
        (Some(one), Some(other)) => one == other,
        (Some(path), None) => names(&path, other),
        (None, Some(path)) => names(&path, one),
        (None, None) => one == other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_the_same_only_when_they_name_one_resource() {
        let link = "https://www.googleapis.com/compute/v1/projects/p/global/networks/n";
        for (other, expected) in [
            (
                "https://compute.googleapis.com/compute/beta/projects/p/global/networks/n",
                true,
            ),
            (
                "//compute.googleapis.com/projects/p/global/networks/n",
                true,
            ),
            ("projects/p/global/networks/n", true),
            ("global/networks/n", true),
            ("n", true),
            ("projects/q/global/networks/n", false),
            ("global/networks/m", false),
            ("regions/r/subnetworks/n", false),
            (
                "https://example.com/compute/v1/projects/p/global/networks/n",
                false,
            ),
        ] {
            assert_eq!(same(link, other, "p"), expected, "{other}");
            assert_eq!(same(other, link, "p"), expected, "{other}");
        }
        assert!(!same(link, "n", "another-project"));
    }
}
