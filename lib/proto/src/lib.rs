//! Pulumi's gRPC protocol, and the transport that every plugin needs.
//!
//! Each `google.protobuf.Struct` and `Value` is bytes here, which `pulumi_value::wire` reads and
//! writes. Messages have no `Debug`, because they carry secrets in the clear. A user's program must
//! never depend on this crate, and no released API may expose its types.

mod callbacks;
mod monitor;
pub mod output;
mod raw;
mod token;
mod transport;
mod upstream;

pub use monitor::MonitorClient;
pub use raw::{RawClient, RawCodec};
pub use token::Token;
pub use transport::{Listener, MAX_MESSAGE, TransportError, connect, engine_address, engine_gone};
pub use upstream::Upstream;

/// The engine, resource monitor, language runtime, provider, analyzer and callbacks services.
#[allow(missing_docs, clippy::all, rustdoc::all)]
pub mod pulumirpc {
    include!("generated/pulumirpc.rs");

    /// Diagnostics from the code generators.
    pub mod codegen {
        include!("generated/pulumirpc.codegen.rs");
    }

    /// The service of the conformance runner.
    pub mod testing {
        include!("generated/pulumirpc.testing.rs");
    }
}

/// The schema loader.
#[allow(missing_docs, clippy::all, rustdoc::all)]
pub mod codegen {
    include!("generated/codegen.rs");
}

/// Raises a generated client's or server's message limits, 4 MiB by default, to the engine's.
#[macro_export]
macro_rules! with_limits {
    ($service:expr) => {
        $service
            .max_decoding_message_size($crate::MAX_MESSAGE)
            .max_encoding_message_size($crate::MAX_MESSAGE)
    };
}

#[cfg(test)]
mod tests;
