//! What the stand-ins for cloud APIs share: a [`Server`] on loopback, and a [`Control`] through
//! which a test injects faults, paces operations and reads what was asked.
//!
//! It must never listen beyond loopback, or know anything of one vendor's API.

mod control;
mod operation;
mod server;
mod watch;

pub use control::{Control, Exchange, Fault, NotSeen};
pub use operation::{Fate, Operation, Progress};
pub use server::Server;
