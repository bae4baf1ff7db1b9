//! The framing of the connection between a program and its language host.
//!
//! A program has no gRPC stack, which would be most of its cold build. It sends the host the
//! protobuf bytes of each request, and the host relays them to the engine unread. Prebuilt programs
//! meet newer hosts, so this format must not change without a new [`VERSION`].
//!
//! The host listens on loopback and starts the program with [`ADDRESS_VAR`] and [`TOKEN_VAR`] set.
//! Every frame is a [`Header`] and a body:
//!
//! | from | `id` | `tag` | body |
//! |---|---|---|---|
//! | the program, first | 0 | [`VERSION`] | the token |
//! | the host, first | 0 | 0 | the engine's `RunRequest` |
//! | the program | not 0, nor that of an unanswered request | the length of a gRPC method's path | that path, then the request |
//! | the host | the request's | a gRPC status code | the response if the code is 0, else the status message |
//!
//! The engine calls a program's hooks and transforms at the address that a request to [`LISTEN`]
//! gives. The host passes each such call on:
//!
//! | from | `id` | `tag` | body |
//! |---|---|---|---|
//! | the host | 0 | unique, not 0 | the engine's `CallbackInvokeRequest` |
//! | the program | 0 | the call's | the byte 0 and the callback's response, or the byte 1 and an error's text |
//!
//! On its way to the engine, each callback's token gets a random key in front, which the host
//! checks and removes when the engine calls.
//!
//! Requests are concurrent, and their answers come in any order. Paths that start with
//! `/pulumirpc.Engine/` go to the engine's address, and others to the resource monitor's.

/// The version of this format.
pub const VERSION: u32 = 1;

/// The environment variable that holds the host's `IP:PORT`.
pub const ADDRESS_VAR: &str = "PULUMI_RUST_HOST";

/// The environment variable that holds the token which tells the host's own child from other
/// local processes.
pub const TOKEN_VAR: &str = "PULUMI_RUST_TOKEN";

/// The environment variable that the host sets for a plugin whose output it reads. It holds
/// `IP:PORT TOKEN`. The plugin greets the host there as a program does, gets no `RunRequest`, and
/// sends only [`HIDE`].
pub const PLUGIN_VAR: &str = "PULUMI_RUST_PLUGIN_HOST";

/// The environment variable that holds the folder of a plugin that runs from source.
pub const SOURCE_VAR: &str = "PULUMI_RUST_PLUGIN_SOURCE";

/// The path of the request that the host answers itself, with the `IP:PORT` at which it serves
/// `pulumirpc.Callbacks` for the program.
pub const LISTEN: &str = "/rust/Listen";

/// The path of the request that tells the host of secrets, each a string in field 1. The host cuts
/// them, and their parts, from what the program prints after its answer.
pub const HIDE: &str = "/rust/Hide";

/// The path of the request that has the host build a binary and pack it. The request is a
/// `google.protobuf.Struct`, and the answer has one in field 1.
pub const BUILD: &str = "/rust/Build";

/// The exit code of a program that has already told the engine why it failed.
pub const EXIT_REPORTED: u8 = 32;

/// The size of the largest message that the engine sends or accepts.
pub const MAX_MESSAGE: usize = 400 * 1024 * 1024;

/// What precedes a frame's body: three little-endian 32-bit numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// Pairs an answer with its request.
    pub id: u32,
    /// Depends on the kind of frame.
    pub tag: u32,
    /// The size of the body.
    pub length: u32,
}

impl Header {
    /// The size of an encoded header.
    pub const SIZE: usize = 12;

    /// Encodes the header.
    pub fn to_bytes(self) -> [u8; Header::SIZE] {
        let [a, b, c, d] = self.id.to_le_bytes();
        let [e, f, g, h] = self.tag.to_le_bytes();
        let [i, j, k, l] = self.length.to_le_bytes();
        [a, b, c, d, e, f, g, h, i, j, k, l]
    }

    /// Decodes a header.
    pub fn from_bytes(bytes: [u8; Header::SIZE]) -> Header {
        let [a, b, c, d, e, f, g, h, i, j, k, l] = bytes;
        Header {
            id: u32::from_le_bytes([a, b, c, d]),
            tag: u32::from_le_bytes([e, f, g, h]),
            length: u32::from_le_bytes([i, j, k, l]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_fixed() {
        let header = Header {
            id: 1,
            tag: 258,
            length: 3,
        };
        assert_eq!(header.to_bytes(), [1, 0, 0, 0, 2, 1, 0, 0, 3, 0, 0, 0]);
        assert_eq!(Header::from_bytes(header.to_bytes()), header);
    }
}
