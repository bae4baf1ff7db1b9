//! Pulumi's gRPC protocol.
