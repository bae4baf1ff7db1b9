//! Holds the bulk of the service, which an edit to `main.rs` links again but does not compile.

pub static PAYLOAD: &[u8] = include_bytes!("payload.bin");
