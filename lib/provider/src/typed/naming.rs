//! Physical names, and other things made from entropy.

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
        None => {
            let entropy = match request.random_seed.first_chunk() {
                Some(seed) => u32::from_be_bytes(*seed),
                None => random()? as u32,
            };
            let name = &request.target.name;
            let stem = &name[..name.floor_char_boundary(longest.saturating_sub(SUFFIX))];
            Ok(format!("{stem}-{:07x}", entropy >> 4))
        }
    }
}

/// A UUID of version 4.
pub fn uuid() -> Result<String> {
    let bytes = random()?.to_be_bytes();
    Ok(uuid::Builder::from_random_bytes(bytes)
        .into_uuid()
        .to_string())
}

fn random() -> Result<u128> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::new(format!("no entropy: {error}")))?;
    Ok(u128::from_be_bytes(bytes))
}
