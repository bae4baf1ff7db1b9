//! A provider that stands in for any other, given its schema.
