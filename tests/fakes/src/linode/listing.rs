//! Pages of a collection, and the `X-Filter` header.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::linode::account::Call;
use crate::linode::error::{Answer, ApiError};

#[derive(Default, Deserialize)]
pub struct Paging {
    page: Option<usize>,
    page_size: Option<usize>,
}

/// The page that `call` asks for. Of the filter's language, only equality is served, and
/// `all` keeps its order whatever `+order` says.
pub fn page(call: &Call, filterable: &[&str], all: impl Iterator<Item = Value>) -> Answer {
    let (page, size) = (call.paging.page, call.paging.page_size);
    let (page, size) = (page.unwrap_or(1), size.unwrap_or(100));
    if page == 0 {
        return Err(ApiError::field("page", "Must be greater than 0"));
    }
    if !(25..=500).contains(&size) {
        return Err(ApiError::field("page_size", "Must be 25-500"));
    }
    let filter = call.filter.as_object().into_iter().flatten();
    let filter: Vec<_> = filter
        .filter(|(key, _)| !key.starts_with("+order"))
        .collect();
    if let Some((key, _)) = filter.iter().find(|(k, _)| !filterable.contains(&&***k)) {
        return Err(ApiError::field(
            "X-Filter",
            format!("Cannot filter on {key}"),
        ));
    }

    let matches = |item: &Value| {
        let field = |key: &str| key.split('.').fold(item, |value, name| &value[name]);
        filter.iter().all(|(key, value)| field(key) == *value)
    };
    let matching: Vec<_> = all.filter(matches).collect();
    Ok(json!({
        "data": matching.chunks(size).nth(page - 1).unwrap_or_default(),
        "page": page,
        "pages": matching.len().div_ceil(size).max(1),
        "results": matching.len(),
    }))
}
