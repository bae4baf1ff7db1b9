//! Typed providers, driven through the harness.

mod checking;
mod cloud;
mod configuring;
mod diffing;
mod failing;
mod harness;
mod meeting;
mod packaging;
mod released;
mod secrets;
mod storing;
mod unions;
