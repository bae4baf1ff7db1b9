//! Answers a program's requests to build a binary and pack it.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{self, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use pulumi_artifacts::image::{self, Base, Settings};
use pulumi_artifacts::{Executable, Login, Packed, Pins, Platform, Store};
use pulumi_value::wire::{self, Writer};
use pulumi_value::{Archive, Asset, Properties, Secret, Value};
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::build::binary::{self, Recipe};
use crate::project::Project;
use crate::{blocking, image_plugin, progress};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    kind: Kind,
    binary: Recipe,
    image: Image,
    base_login: Option<(String, String)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Asset,
    LambdaZip,
    Image,
}

#[derive(Deserialize)]
struct Image {
    base: Option<String>,
    platforms: Option<Vec<Platform>>,
    #[serde(flatten)]
    settings: Settings,
}

/// A zip or an image that a run has been given.
pub struct Made {
    /// The zip's path or the image's digest, in which any reference to it ends.
    pub place: String,
    pub binary: String,
    pub platforms: Vec<Platform>,
}

/// Builds for one run. When the run ends, it deletes what earlier ones left.
pub struct Builder {
    project: Project,
    /// The folder that the program and the providers run in.
    dir: PathBuf,
    store: Store,
    /// The builds that have failed, whose errors are not to be printed again.
    failed: Mutex<HashSet<Recipe>>,
    made: sync::Mutex<Vec<Made>>,
}

impl Builder {
    pub fn new(project: Project, dir: PathBuf) -> Builder {
        let store = Store::of(&dir);
        Builder {
            project,
            dir,
            store,
            failed: Mutex::default(),
            made: sync::Mutex::default(),
        }
    }

    /// Returns the zips and images so far.
    pub fn made(&self) -> MutexGuard<'_, Vec<Made>> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers a request to `frame::BUILD`.
    pub async fn answer(&self, request: &[u8]) -> Result<Bytes> {
        let request = Value::from(wire::decode_properties(request)?).revealed();
        let request: Request = serde_json::from_value(request.to_json()?)?;
        let recipe = &request.binary;
        let properties = match request.kind {
            Kind::Asset => {
                let packed = self.pack(recipe, pulumi_artifacts::asset).await?;
                describe(&packed, Asset::file(packed.path()).into())?
            }
            Kind::LambdaZip => {
                let packed = self.pack(recipe, pulumi_artifacts::lambda_zip).await?;
                self.made().push(Made {
                    place: packed.path(),
                    binary: recipe.name.clone(),
                    platforms: vec![recipe.platform],
                });
                describe(&packed, Archive::path(packed.path()).into())?
            }
            Kind::Image => [("digest".into(), self.image(request).await?.into())].into(),
        };
        let mut answer = Writer::default();
        answer.bytes(1, &wire::encode_properties(&properties)?);
        Ok(answer.into_bytes().into())
    }

    /// Builds a binary, and packs it before another build can replace it.
    async fn pack<T: Send + 'static>(
        &self,
        recipe: &Recipe,
        pack: impl FnOnce(&Store, &Executable) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut failed = self.failed.lock().await;
        ensure!(!failed.contains(recipe), "its build has failed");
        let built = binary::build(&self.project.package()?.dir, recipe).await;
        let built = built.inspect_err(|_| failed.extend([recipe.clone()]))?;
        let (store, name, platform) = (self.store.clone(), recipe.name.clone(), recipe.platform);
        blocking::run(move || {
            let _lock = built.lock;
            let executable = Executable::open(&name, &built.path, platform)?;
            progress::during(&format!("Packing {name}"), || pack(&store, &executable))
        })
        .await
    }

    async fn image(&self, request: Request) -> Result<String> {
        let (mut recipe, image) = (request.binary, request.image);
        let login = request.base_login.map(|(username, password)| Login {
            username,
            password: Secret::new(password),
        });
        let is_sandbox = std::env::var_os(pulumi_sandbox::ROOT_VAR).is_some();
        if !is_sandbox {
            blocking::run(image_plugin::install).await?;
        }
        let mut platforms = image.platforms.unwrap_or(vec![recipe.platform]);
        platforms.sort();
        platforms.dedup();

        let mut manifests = Vec::new();
        for &platform in &platforms {
            // First, since a missing pin is found at once and a build may take minutes.
            let base = match &image.base {
                None => Base::empty(),
                Some(_) if is_sandbox => Base::unread(),
                Some(name) => (self.base(name, login.clone(), platform).await)
                    .with_context(|| format!("the base `{name}`"))?,
            };
            recipe.platform = platform;
            let (dir, settings) = (self.dir.clone(), image.settings.clone());
            let assemble = move |store: &Store, executable: &Executable| {
                image::assemble(store, &dir, &settings, &base, executable)
            };
            manifests.push(self.pack(&recipe, assemble).await?);
        }
        let digest = image::join(&self.store, &manifests)?;
        self.made().push(Made {
            place: digest.clone(),
            binary: recipe.name,
            platforms,
        });
        Ok(digest)
    }

    async fn base(&self, name: &str, login: Option<Login>, platform: Platform) -> Result<Base> {
        let pins = Pins::read(&self.project.root)?;
        let tell = |what: &str| drop(writeln!(std::io::stderr(), "Downloading {what}..."));
        Base::pull(&self.store, &pins, name, login, platform, tell).await
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        self.store.prune();
    }
}

fn describe(packed: &Packed, file: Value) -> Result<Properties> {
    Ok(Properties::from([
        ("file".into(), file),
        ("path".into(), packed.path().into()),
        ("sha256".into(), packed.sha256().into()),
        ("sha256Base64".into(), packed.sha256_base64()?.into()),
    ]))
}
