//! The provider against the stand-in, which holds every message against the vendor's spec.

mod cluster;
mod corpus;
mod faults;
mod node_group;
mod sign_in;
mod stored;
mod supporting;
mod world;
