//! The evidence that the stand-ins behave as the clouds do, and our providers together against them.

mod clouds;
mod google;
mod kit;
mod linode;
mod yandex_sdk;
