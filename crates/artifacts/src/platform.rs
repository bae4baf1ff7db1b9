//! The systems that an executable is built for.

use std::fmt;

use serde::Deserialize;

/// An operating system and a processor.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Platform {
    /// Linux on x86-64.
    #[serde(rename = "linux/amd64")]
    LinuxAmd64,
    /// Linux on 64-bit Arm.
    #[serde(rename = "linux/arm64")]
    LinuxArm64,
}

impl Platform {
    /// Returns the processor as an image names it.
    pub(crate) fn architecture(self) -> &'static str {
        match self {
            Platform::LinuxAmd64 => "amd64",
            Platform::LinuxArm64 => "arm64",
        }
    }

    /// Returns the start of its targets' names in Rust, without the C library.
    pub fn target_prefix(self) -> &'static str {
        match self {
            Platform::LinuxAmd64 => "x86_64-unknown-linux",
            Platform::LinuxArm64 => "aarch64-unknown-linux",
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "linux/{}", self.architecture())
    }
}
