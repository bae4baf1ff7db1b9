//! Places in the program, as the engine records them in state.

use std::fmt::Write;
use std::path::Path;

use super::Run;
use crate::engine::Position;
use crate::task::{Place, lock};

impl Run {
    /// It has no frame where the source is not at hand, as with a prebuilt binary.
    pub(crate) fn position(&self, at: Place) -> Position {
        // The compiler's paths start at the Cargo workspace, which is the program's folder or above.
        let find = || {
            let mut candidates = self
                .settings()
                .program_directory
                .ancestors()
                .map(|above| above.join(at.file()));
            candidates
                .find(|path| path.is_absolute() && path.is_file())
                .map(|path| file_url(&path).into())
        };
        let url = lock(&self.0.files)
            .entry(at.file())
            .or_insert_with(find)
            .clone();
        Position {
            frames: match url {
                Some(url) => vec![(url, at.line(), at.column())],
                None => Vec::new(),
            },
            caller: self.settings().caller.clone(),
        }
    }
}

fn file_url(path: &Path) -> String {
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let mut url = String::from("file:///");
    for byte in path.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) {
            url.push(byte.into());
        } else {
            // Writing to a string cannot fail.
            let _ = write!(url, "%{byte:02X}");
        }
    }
    url
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_text_in_its_url() {
        let url = super::file_url("/my infra/100%/é#?.rs".as_ref());
        assert_eq!(url, "file:///my%20infra/100%25/%C3%A9%23%3F.rs");
    }
}
