//! A journal on this machine, with an entry for each create whose answer the engine does not have yet.
//!
//! After a crash, the next `up` takes the same name and `requestId` from it, and Compute answers
//! with the first operation. An id that is derived from the inputs would do that too, but it would
//! also answer a replacement with the very resource that the engine then deletes.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use pulumi_provider::{Properties, Value};
use serde::{Deserialize, Serialize};

use super::AUTONAMED;
use crate::config::Config;
use crate::files::write_whole;
use crate::values;

/// After this, an entry is ignored: the stack may have been repaired from another machine.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// A hash of the inputs, without a generated name.
    inputs: String,
    pub name: String,
    pub request_id: String,
}

/// The place of one resource's entry.
pub struct Journal(PathBuf);

impl Journal {
    pub fn new(config: &Config, urn: &str) -> Journal {
        let name = values::digest(format!("{} {urn}", config.endpoint));
        Journal(
            config
                .home
                .join("creating-1")
                .join(name)
                .with_extension("json"),
        )
    }

    /// The entry, unless the process that wrote it is still at work.
    fn read(&self) -> Option<Entry> {
        let file = File::open(&self.0).ok()?;
        file.try_lock_shared().ok()?;
        let age = file.metadata().ok()?.modified().ok()?.elapsed();
        let entry = serde_json::from_reader(io::BufReader::new(file)).ok();
        entry.filter(|_| age.unwrap_or_default() < LIFETIME)
    }

    /// The entry of an interrupted create that had these inputs.
    pub fn find(&self, inputs: &Properties) -> Option<Entry> {
        self.read().filter(|entry| entry.inputs == digest(inputs))
    }

    /// Records a create. The entry is in use until the file is dropped, or the process ends.
    pub fn begin(&self, inputs: &Properties, request_id: &str) -> io::Result<File> {
        let entry = Entry {
            inputs: digest(inputs),
            name: values::text(inputs, "name").unwrap_or_default().into(),
            request_id: request_id.into(),
        };
        let file = write_whole(&self.0, &serde_json::to_vec(&entry)?)?;
        file.try_lock()?;
        Ok(file)
    }

    pub fn end(&self) {
        // An entry that stays costs one repeated request at most, and expires.
        let _ = std::fs::remove_file(&self.0);
    }

    /// Drops the entry about a resource that the stack turns out to hold.
    pub fn forget(&self, name: &str) {
        if self
            .read()
            .is_some_and(|entry| [name, ""].contains(&entry.name.as_str()))
        {
            self.end();
        }
    }
}

fn digest(inputs: &Properties) -> String {
    let mut inputs = values::revealed(inputs);
    if inputs.contains_key(AUTONAMED) {
        inputs.remove("name");
    }
    let json = Value::Object(inputs).to_json();
    values::digest(json.unwrap_or_default().to_string())
}
