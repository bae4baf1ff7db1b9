//! Makes automatic physical names.

use uuid::Uuid;

use crate::{Autonaming, CheckRequest, Error, Result};

/// A hyphen and seven hexadecimal digits, as Pulumi's own providers add.
const SUFFIX: usize = 8;

/// A name of at most `longest` bytes for a new resource, or why there is none.
pub fn generate(request: &CheckRequest, longest: usize) -> Result<String> {
    match &request.autonaming {
        Some(Autonaming::Disable) => Err(Error::new(
            "is required, since `pulumi:autonaming` turns off automatic names",
        )),
        Some(Autonaming::Enforce(name)) => Ok(name.clone()),
        // Cutting it short might cut off the part that makes it unique.
        Some(Autonaming::Propose(name)) if name.len() > longest => Err(Error::new(format!(
            "cannot be `{name}`, as `pulumi:autonaming` proposes: the limit is {longest} characters"
        ))),
        Some(Autonaming::Propose(name)) => Ok(name.clone()),
        None => Ok(auto_name(
            &request.target.name,
            longest,
            &request.random_seed,
        )),
    }
}

/// The logical name, cut to fit in `longest` bytes, with a suffix from the first 28 bits of `seed`.
/// The suffix is random if there is no seed.
pub fn auto_name(logical: &str, longest: usize, seed: &[u8]) -> String {
    let entropy = match seed.first_chunk() {
        Some(seed) => u32::from_be_bytes(*seed),
        None => Uuid::new_v4().as_u128() as u32,
    };
    let stem = &logical[..logical.floor_char_boundary(longest.saturating_sub(SUFFIX))];
    format!("{stem}-{:07x}", entropy >> 4)
}
