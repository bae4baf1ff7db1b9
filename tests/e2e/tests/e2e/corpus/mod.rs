//! Programs on SDKs generated from real providers' schemas, in `../shared/corpus`.

mod linode;
mod parity;
mod three_clouds;
