//! A service's settings as one struct, which its Pulumi program fills and the service loads.
//!
//! ```
//! use pulumi_settings::{Secret, Settings};
//!
//! #[derive(Settings, Debug)]
//! pub struct Settings {
//!     pub database_url: Secret<String>,
//!     #[pulumi(default = 8080)]
//!     pub port: u16,
//! }
//!
//! // A service calls `Settings::from_env()`.
//! let settings = Settings::from_vars([("DATABASE_URL", "postgres://db")])?;
//! assert_eq!(settings.database_url.reveal(), "postgres://db");
//! # Ok::<(), pulumi_settings::Error>(())
//! ```
//!
//! Services link this crate, so it must never depend on the runtime, under any feature, and never
//! show a secret. The runtime depends on it instead, with its feature `settings`.

mod error;
mod load;
mod program;
mod variable;

pub use error::Error;
pub use pulumi_derive::Settings;
pub use pulumi_value::Secret;

/// For the derive and the runtime. Nothing here is covered by the promise of compatibility.
#[doc(hidden)]
pub mod __private {
    pub use crate::load::Loader;
    pub use crate::program::{Given, Linked, Program, Runtime, Set, Takes, TakesOptional};
    pub use crate::variable::{Problem, Variable, parse, parse_list, write_list};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/settings.md")]
struct Manual;
