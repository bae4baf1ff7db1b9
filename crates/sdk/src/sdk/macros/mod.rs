//! The items that every generated type of one kind has.
//!
//! An SDK expands these thousands of times, so each function body in them costs build time. They
//! name nothing but `$crate` paths and `self::` items, since a schema may shadow any other name.

mod data;
mod operations;
