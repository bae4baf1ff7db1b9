//! Stores the sandbox's resources on disk, one file each. `docs/sandbox.md` describes the format.

mod values;

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pulumi_value::Properties;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::samples::Seed;
use crate::{Error, files};
use values::Codec;

/// The version of the folder's layout and of each resource's file.
const VERSION: u32 = 1;

/// A `Record` is a resource that the sandbox holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub token: String,
    pub id: String,
    pub urn: String,
    /// Whether its id came from outside the sandbox.
    pub imported: bool,
    pub inputs: Properties,
    /// The outputs that do not echo an input.
    pub outputs: Properties,
}

pub enum Lookup {
    Found(Record),
    /// The sandbox held it once.
    Gone,
    /// The sandbox has never held it.
    Foreign,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    r#type: String,
    id: String,
    urn: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
    inputs: Map<String, Json>,
    outputs: Map<String, Json>,
}

pub struct Store {
    folder: PathBuf,
    codec: Codec,
    passphrase: String,
}

impl Store {
    /// Opens a sandbox's folder, and starts one if there is none.
    pub fn open(folder: &Path) -> Result<Store, Error> {
        let _lock = files::lock(folder)?;
        let (version, key) = (folder.join("version"), folder.join("passphrase"));
        match files::read(&version)? {
            Some(text) if text.trim() == VERSION.to_string() => {}
            Some(text) => return Err(unknown_version(&version, text.trim())),
            None => {
                files::write(&folder.join(".gitignore"), "*\n")?;
                if !key.exists() {
                    files::write(&key, &values::new_passphrase()?)?;
                }
                files::write(&version, &format!("{VERSION}\n"))?;
            }
        }
        let passphrase = files::read(&key)?.unwrap_or_default().trim().to_owned();
        let lost = "it is missing or damaged: delete its folder to start the sandbox afresh";
        Ok(Store {
            folder: folder.to_owned(),
            codec: Codec::new(&passphrase).ok_or_else(|| Error::invalid(&key, lost))?,
            passphrase,
        })
    }

    pub fn passphrase(&self) -> &str {
        &self.passphrase
    }

    /// Returns an id that no resource of this type has had. A fresh sandbox gives a URN the same
    /// one.
    pub fn new_id(&self, token: &str, urn: &str) -> Result<String, Error> {
        let mut seed = Seed::new(urn);
        loop {
            let id = seed.id().to_string();
            if self.claim(token, &id)? {
                return Ok(id);
            }
            seed = seed.and("next");
        }
    }

    /// Notes that an id is in use, and says whether it was free.
    fn claim(&self, token: &str, id: &str) -> Result<bool, Error> {
        let folder = self.folder.join("ids");
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let marker = self.marker(token, id);
        match File::create_new(&marker) {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(Error::io(&marker)(error)),
        }
    }

    pub fn find(&self, token: &str, id: &str) -> Result<Lookup, Error> {
        let path = self.file(token, id);
        let Some(text) = files::read(&path)? else {
            return Ok(match self.is_foreign(token, id) {
                true => Lookup::Foreign,
                false => Lookup::Gone,
            });
        };
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let invalid = |error: serde_json::Error| Error::invalid(&path, error);
        let Versioned { version } = serde_json::from_str(&text).map_err(invalid)?;
        if version != VERSION {
            return Err(unknown_version(&path, &version.to_string()));
        }
        let stored: Stored = serde_json::from_str(&text).map_err(invalid)?;
        let decode = |fields| {
            self.codec
                .decode(fields)
                .map_err(|why| Error::invalid(&path, why))
        };
        Ok(Lookup::Found(Record {
            token: token.to_owned(),
            id: id.to_owned(),
            urn: stored.urn,
            imported: stored.imported,
            inputs: decode(stored.inputs)?,
            outputs: decode(stored.outputs)?,
        }))
    }

    /// Returns the id and the file of each resource that was made for a URN.
    pub fn made_for(&self, token: &str, urn: &str) -> Vec<(String, PathBuf)> {
        let entries = fs::read_dir(self.folder_of(token)).into_iter().flatten();
        let made = entries.flatten().filter_map(|entry| {
            let stored: Stored = serde_json::from_str(&files::read(&entry.path()).ok()??).ok()?;
            // A write that was killed leaves its temporary file.
            let is_whole = entry.path() == self.file(token, &stored.id);
            (is_whole && stored.urn == urn).then(|| (stored.id, entry.path()))
        });
        made.collect()
    }

    pub fn is_foreign(&self, token: &str, id: &str) -> bool {
        !self.marker(token, id).exists() && !self.file(token, id).exists()
    }

    pub fn save(&self, record: &Record) -> Result<(), Error> {
        let path = self.file(&record.token, &record.id);
        let encode = |fields| {
            self.codec
                .encode(fields)
                .map_err(|why| Error::invalid(&path, why))
        };
        let stored = Stored {
            version: VERSION,
            r#type: record.token.clone(),
            id: record.id.clone(),
            urn: record.urn.clone(),
            imported: record.imported,
            inputs: encode(&record.inputs)?,
            outputs: encode(&record.outputs)?,
        };
        let text = serde_json::to_string_pretty(&stored).map_err(|e| Error::invalid(&path, e))?;
        files::write(&path, &(text + "\n"))?;
        self.claim(&record.token, &record.id).map(drop)
    }

    pub fn delete(&self, token: &str, id: &str) -> Result<(), Error> {
        // An imported id becomes foreign again, or its program could never run a second time.
        let imported = matches!(self.find(token, id), Ok(Lookup::Found(found)) if found.imported);
        files::remove(&self.file(token, id))?;
        match imported {
            true => files::remove(&self.marker(token, id)),
            false => Ok(()),
        }
    }

    fn folder_of(&self, token: &str) -> PathBuf {
        self.folder.join("resources").join(file_name(token))
    }

    fn file(&self, token: &str, id: &str) -> PathBuf {
        self.folder_of(token).join(file_name(id) + ".json")
    }

    fn marker(&self, token: &str, id: &str) -> PathBuf {
        self.folder.join("ids").join(Seed::new(token).and(id).hex())
    }
}

fn unknown_version(path: &Path, version: &str) -> Error {
    let reason = format!(
        "it is of version {version:?}, and this release reads version {VERSION}: \
         upgrade cargo-pulumi, or delete the sandbox's folder"
    );
    Error::invalid(path, reason)
}

/// Returns a name that is safe and distinct on every file system, whatever the text holds.
fn file_name(text: &str) -> String {
    if (1..=20).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.to_owned();
    }
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let readable: String = text.chars().take(64).map(safe).collect();
    format!("{readable}-{}", Seed::new(text).hex())
}

#[cfg(test)]
mod tests;
