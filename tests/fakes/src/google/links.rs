//! Links between resources. Compute takes partial ones, and answers with whole ones.

use serde_json::Value;

use crate::google::json;

const ROOT: &str = "https://www.googleapis.com/compute/";

/// The link that is stored for a path.
pub fn whole(path: &str) -> String {
    format!("{ROOT}v1/{path}")
}

/// A link without its host and version.
pub fn relative(link: &str) -> &str {
    let roots = [ROOT, "https://compute.googleapis.com/compute/"];
    let rest = roots.iter().find_map(|root| link.strip_prefix(root));
    rest.and_then(|rest| rest.split_once('/'))
        .map_or(link, |(_, path)| path)
}

/// The `projects/P` of a path.
pub fn project(path: &str) -> String {
    path.split('/').take(2).collect::<Vec<_>>().join("/")
}

/// The `projects/P/global`, `projects/P/regions/R` or `projects/P/zones/Z` of a path.
pub fn scope(path: &str) -> String {
    let parts: Vec<_> = path.split('/').collect();
    let global = parts.iter().position(|part| *part == "global");
    parts[..global.map_or(4, |at| at + 1).min(parts.len())].join("/")
}

/// Makes each link in a resource whole, and gives their fields and paths.
pub fn expand(owner: &str, body: &mut Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    json::strings("", body, &mut |field, text| {
        let path = match relative(text).split_once('/') {
            _ if ["description", "value"].contains(&field) => return,
            Some(("projects", _)) => relative(text).to_owned(),
            Some(("global" | "regions" | "zones", _)) => format!("{}/{text}", project(owner)),
            _ => return,
        };
        *text = whole(&path);
        found.push((field.to_owned(), path));
    });
    found
}

/// Makes each stored link point to one version of the API.
pub fn show(version: &str, body: &mut Value) {
    let stored = whole("");
    json::strings("", body, &mut |_, text| {
        if let Some(path) = text.strip_prefix(&stored) {
            *text = format!("{ROOT}{version}/{path}");
        }
    });
}
