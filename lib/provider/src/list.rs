//! The request and response of listing the resources that exist.

use crate::Properties;

/// A page of resources to list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListRequest {
    /// Their type token.
    pub token: String,
    /// A filter, as the schema's `listInputs` describes it. Nothing in it is unknown.
    pub query: Properties,
    /// The most to give over all pages.
    pub limit: Option<usize>,
    /// The most to give in this page.
    pub page_size: Option<usize>,
    /// What the page before this one gave.
    pub continuation: Option<String>,
}

impl ListRequest {
    /// A request for all resources of a type.
    pub fn new(token: impl Into<String>) -> ListRequest {
        ListRequest {
            token: token.into(),
            ..ListRequest::default()
        }
    }
}

/// A page of resources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListResponse {
    /// The resources.
    pub items: Vec<Listed>,
    /// What asks for the next page, if there is one.
    pub continuation: Option<String>,
}

impl ListResponse {
    /// The last page.
    pub fn new(items: Vec<Listed>) -> ListResponse {
        ListResponse {
            items,
            continuation: None,
        }
    }

    /// Says how to ask for the next page, if there is one.
    #[must_use]
    pub fn with_continuation(mut self, continuation: Option<String>) -> ListResponse {
        self.continuation = continuation;
        self
    }
}

/// A resource that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The id that imports it.
    pub id: String,
    /// Its name, or empty.
    pub name: String,
}

impl Listed {
    /// A resource with this id and name.
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Listed {
        Listed {
            id: id.into(),
            name: name.into(),
        }
    }
}
