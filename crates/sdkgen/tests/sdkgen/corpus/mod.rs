//! Checks on the public schemas that are kept beside the checkout. `cargo xtask corpus` runs them.

mod cases;
mod providers;
