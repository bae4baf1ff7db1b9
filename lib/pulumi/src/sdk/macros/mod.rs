//! The items that every generated type of one kind has.
//!
//! An SDK expands these thousands of times, so each item in them costs time and memory. They
//! name nothing but `$crate` paths and `self::` items, since a schema may shadow any other name.

mod shell;
mod sums;
