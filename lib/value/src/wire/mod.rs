//! Values as the bytes of `google.protobuf.Struct` and `google.protobuf.Value`.
//!
//! Values go straight to bytes and back, with no tree of protobuf messages between. That keeps a
//! protobuf crate out of every program's build, and frees us from prost's limit of 100 nested
//! messages, which is 33 nested objects.

mod decode;
mod encode;
mod protobuf;

use std::fmt;

pub use decode::{decode_properties, decode_value};
pub use encode::{encode_properties, encode_value, write_properties, write_property, write_value};
pub use protobuf::{Field, Reader, Writer};

/// The key that marks an object as a secret, an asset or another special value.
pub const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
/// What a secret has under that key, here and in the engine's JSON.
pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const RESOURCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
const BYTE_STRING: &str = "803fd3297a5875dc03ca845dda5d2a98";
const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";

/// The string that stands for an unknown value, and for a provider's unknown id.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/// The engine has one such string for each type of value.
const UNKNOWNS: [&str; 7] = [
    UNKNOWN,
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];

/// Why a value could not be encoded or decoded. It never shows the value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WireError {
    /// The bytes are not the message that was expected.
    Malformed(&'static str),
    /// The value is nested deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).
    TooDeep,
    /// A map has the key that marks special values, so the engine would not read it as a map.
    ReservedKey,
    /// A number is infinite or not a number, which the engine cannot save in state.
    NotFinite,
}

impl fmt::Display for WireError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            WireError::Malformed(what) => write!(f, "a message is malformed: {what}"),
            WireError::TooDeep => {
                write!(
                    f,
                    "a value is nested more than {} levels deep",
                    crate::MAX_DEPTH
                )
            }
            WireError::ReservedKey => write!(
                f,
                "a map has the key `{SIGNATURE}`, which the engine reserves: rename the key"
            ),
            WireError::NotFinite => f.write_str("a number is infinite or not a number"),
        }
    }
}

impl std::error::Error for WireError {}

/// The depth of what lies inside a value at `depth`.
fn deeper(depth: usize) -> Result<usize, WireError> {
    Some(depth + 1)
        .filter(|next| *next <= crate::MAX_DEPTH)
        .ok_or(WireError::TooDeep)
}

#[cfg(test)]
mod tests;
