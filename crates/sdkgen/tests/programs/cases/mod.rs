//! What is particular to each of the corpus's case schemas. The probes cover every item's name.

mod names;
mod presets;
mod values;
