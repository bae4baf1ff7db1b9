//! Pulumi package schemas, parsed, bound and checked.
