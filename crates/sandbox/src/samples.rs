//! Makes up scalars. Each depends only on its seed, and is in a form that programs can parse.

use std::hash::Hasher;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use fnv::FnvHasher;
use pulumi_schema::Property;

/// A `Seed` is a hash of a value's place. It must never be fed a secret.
#[derive(Clone, Copy)]
pub struct Seed(u64);

impl Seed {
    pub fn new(text: &str) -> Seed {
        let mut hasher = FnvHasher::default();
        hasher.write(text.as_bytes());
        Seed(hasher.finish())
    }

    #[must_use]
    pub fn and(self, text: &str) -> Seed {
        let mut hasher = FnvHasher::with_key(self.0);
        hasher.write(&[0xff]);
        hasher.write(text.as_bytes());
        Seed(hasher.finish())
    }

    pub fn hex(self) -> String {
        format!("{:016x}", self.0)
    }

    /// Returns an id of nine digits, which fits a 32-bit integer.
    pub fn id(self) -> u32 {
        100_000_000 + self.below(900_000_000)
    }

    fn below(self, limit: u32) -> u32 {
        (self.0 % u64::from(limit)) as u32
    }
}

/// Returns the last word of a property's name, in the singular: `id` for both `subnetIds` and
/// `subnet_id`.
fn last_word(name: &str) -> String {
    let start = name.char_indices().rev().find_map(|(at, c)| {
        let after_lower = name[..at].ends_with(|c: char| !c.is_uppercase());
        match c {
            '_' | '-' => Some(at + 1),
            _ => (c.is_uppercase() && after_lower).then_some(at),
        }
    });
    let word = name[start.unwrap_or(0)..].to_lowercase();
    let singular = (word.strip_suffix("sses").map(|stem| format!("{stem}ss"))).or_else(|| {
        Some(
            word.strip_suffix('s')
                .filter(|w| !w.ends_with('s'))?
                .to_owned(),
        )
    });
    singular.unwrap_or(word)
}

pub fn integer(name: &str, seed: Seed) -> f64 {
    f64::from(match last_word(name).as_str() {
        "id" => seed.id(),
        _ => 1 + seed.below(64),
    })
}

/// Makes up text to suit a property's name. Addresses and hosts are reserved ones that lead
/// nowhere.
pub fn string(name: &str, seed: Seed) -> String {
    let tag = &seed.hex()[8..];
    let host = 1 + seed.below(254);
    match last_word(name).as_str() {
        "id" => seed.id().to_string(),
        "ip" | "ipv4" | "address" => format!("192.0.2.{host}"),
        "ipv6" => format!("2001:db8::{host:x}"),
        "cidr" | "block" => format!("10.{host}.0.0/16"),
        "url" | "uri" | "link" | "endpoint" => format!("https://{tag}.sandbox.invalid"),
        "host" | "hostname" | "domain" | "fqdn" => format!("{tag}.sandbox.invalid"),
        "at" | "date" | "time" | "timestamp" | "created" | "updated" => {
            "2000-01-01T00:00:00Z".to_owned()
        }
        "json" => "{}".to_owned(),
        _ => format!("sandbox-{name}-{tag}"),
    }
}

/// Makes up encoded text, if a property's name or first sentence says that it is in base64.
pub fn base64(property: &Property, seed: Seed) -> Option<String> {
    let summary = property.description.split(". ").next().unwrap_or_default();
    let says_so = |text: &str| {
        let text = text.to_lowercase().replace([' ', '-'], "");
        text.contains("base64")
    };
    let is_encoded = says_so(&property.name) || says_so(summary);
    is_encoded.then(|| BASE64.encode(string(&property.name, seed)))
}

/// Returns a physical name in the style of Pulumi's auto-naming.
pub fn auto_name(logical_name: &str, seed: Seed) -> String {
    let low_bits = (seed.0 << 36).to_be_bytes();
    pulumi_provider::internal::auto_name(logical_name, usize::MAX, &low_bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_in_its_last_word() {
        for (name, word) in [
            ("subnetIds", "id"),
            ("vpc_id", "id"),
            ("clientID", "id"),
            ("valid", "valid"),
            ("ipAddresses", "address"),
            ("ipAddress", "address"),
            ("ipv4s", "ipv4"),
            ("größeÄ", "ä"),
            ("", ""),
        ] {
            assert_eq!(last_word(name), word);
        }
    }

    /// Stored files are found by these hashes.
    #[test]
    fn a_seed_is_the_same_in_every_release() {
        assert_eq!(Seed::new("a").hex(), "af63dc4c8601ec8c");
        assert_eq!(Seed::new("a").and("b").hex(), "e57da31903de37b1");
    }
}
