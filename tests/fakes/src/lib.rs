//! Stand-ins for the APIs of Google Compute, Linode and Yandex Cloud, which our providers are tested
//! against, and a deployment to all three on the real engine. [`registry`] is a proxy that makes a
//! real container registry fail, or ask for tokens.
//!
//! A stand-in must never listen beyond loopback, or share code with the provider that it judges.

pub mod clouds;
pub mod google;
pub mod kit;
pub mod linode;
pub mod registry;
pub mod yandex;
