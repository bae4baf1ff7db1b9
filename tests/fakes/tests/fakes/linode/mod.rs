//! The evidence that the stand-in behaves as Linode does.

mod corpus;
mod linodego;
