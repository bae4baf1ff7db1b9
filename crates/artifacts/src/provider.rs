//! The provider `rust`, whose one resource is an image in a registry.
//!
//! The language host has packed the image by the time that it is registered, so the inputs name it
//! by its digest. The engine starts the provider in the program's folder, where the store is.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use pulumi_provider::{
    Check, Diff, Error, Field, Object, Operation, Package, Preview, Resource, Result, Secret,
    Severity,
};

use crate::Store;
use crate::registry::{self, Login, Registry};

/// The name of the package and of its plugin.
pub const NAME: &str = "rust";

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The engine never hides an id, and the repository may be a secret.
const ID: &str = "image";

/// The images that this update's program declares, each as its [`identity`]. A resource that is
/// renamed or replaced is deleted after its successor is made, and they may be one image.
static DECLARED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Returns the provider.
pub fn package() -> Package {
    Package::new(NAME, VERSION).resource::<Image>()
}

/// Returns a provider that plans as the real one does, and reaches no registry.
pub fn simulated() -> Package {
    Package::new(NAME, VERSION).resource::<Simulated>()
}

#[derive(Clone, Object)]
struct ImageArgs {
    /// Where it goes, such as `registry.example/team/api`.
    repository: String,
    /// The digest of its manifest or index.
    digest: String,
    /// Its tags, beside the one that is made from its digest.
    tags: Option<Vec<String>>,
    /// The user that pushes it. With none, Docker's configuration is asked.
    #[pulumi(write_only)]
    username: Option<String>,
    /// That user's password.
    #[pulumi(write_only)]
    password: Option<Secret<String>>,
    /// Whether deleting the resource deletes the image.
    delete_from_registry: Option<bool>,
}

/// An image of one of the workspace's binaries, in a registry.
#[derive(Object)]
struct Image {
    #[pulumi(flatten)]
    args: ImageArgs,
    /// The image as `repository@digest`.
    #[pulumi(derived_from = ["repository", "digest"])]
    reference: String,
}

impl Resource for Image {
    type Client = ();
    type Inputs = ImageArgs;

    async fn create(op: Operation<Self>, args: ImageArgs) -> Result<(String, Self)> {
        Ok((ID.into(), Image::update(op, args).await?))
    }

    async fn update(op: Operation<Self>, args: ImageArgs) -> Result<Self> {
        let push = async {
            let (store, tags) = (Store::of(".".as_ref()), args.tags());
            let registry = args.connect(args.login()).await?;
            (registry.push(&store, &args.digest, tags, |it| op.status(it))).await
        };
        tokio::select! {
            pushed = push => pushed.map_err(failure)?,
            // A push that stops part of the way leaves nothing that needs a record.
            stopped = op.stopped() => return Err(stopped),
        }
        let reference = reference(&args.repository, &args.digest);
        Ok(Image { args, reference })
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        if op.is_import() {
            return Err(Error::new(
                "an image cannot be imported; `pulumi up` finds it if it is there",
            ));
        }
        let (args, mut image) = (&op.old_inputs()?, op.state()?);
        match args.with_any_login(|it| args.find(it)).await {
            Ok(None) => return Ok(None),
            Ok(Some(tags)) => image.args.tags = args.tags.as_ref().map(|_| tags),
            // A stored token has usually expired, and that must not stop the stack's refresh.
            Err(error) if registry::is_denied(&error) => {
                let warning = format!("the image was not refreshed: {error:#}");
                op.log(Severity::Warning, warning).await;
            }
            Err(error) => return Err(failure(error)),
        }
        Ok(Some(image))
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        let args = &op.old_inputs()?;
        let is_needed = |digest: &str| declared().contains(&identity(&args.repository, digest));
        if args.delete_from_registry != Some(true) || is_needed(&args.digest) {
            return Ok(());
        }
        let delete = |registry: Registry| async move {
            registry.delete(&args.digest, args.tags(), is_needed).await
        };
        args.with_any_login(delete).await.map_err(failure)
    }

    fn check(_: &(), check: &mut Check<ImageArgs>) {
        validate(check);
        let known = (check.get(ImageArgs::REPOSITORY)).zip(check.get(ImageArgs::DIGEST));
        if let Some((repository, digest)) = known {
            let manifest = Store::of(".".as_ref()).read(&digest).unwrap_or_default();
            let all = registry::parts(&manifest).into_iter().chain([digest]);
            declared().extend(all.map(|digest| identity(&repository, &digest)));
        }
    }

    fn diff(diff: &mut Diff<Self>) {
        compare(diff);
    }

    fn preview(preview: &mut Preview<Self>) {
        predict(preview, Image::REFERENCE);
    }
}

/// An image that is in no registry.
#[derive(Object)]
#[pulumi(token = "index:Image")]
struct Simulated {
    #[pulumi(flatten)]
    args: ImageArgs,
    #[pulumi(derived_from = ["repository", "digest"])]
    reference: String,
}

impl Resource for Simulated {
    type Client = ();
    type Inputs = ImageArgs;

    async fn create(op: Operation<Self>, args: ImageArgs) -> Result<(String, Self)> {
        Ok((ID.into(), Simulated::update(op, args).await?))
    }

    async fn update(_: Operation<Self>, args: ImageArgs) -> Result<Self> {
        let reference = reference(&args.repository, &args.digest);
        Ok(Simulated { args, reference })
    }

    fn diff(diff: &mut Diff<Self>) {
        compare(diff);
    }

    // It has no check, since the sandbox makes up the names of repositories.
    fn preview(preview: &mut Preview<Self>) {
        predict(preview, Simulated::REFERENCE);
    }
}

impl ImageArgs {
    fn tags(&self) -> &[String] {
        self.tags.as_deref().unwrap_or_default()
    }

    fn login(&self) -> Option<Login> {
        let (username, password) = self.username.clone().zip(self.password.clone())?;
        Some(Login { username, password })
    }

    async fn connect(&self, login: Option<Login>) -> anyhow::Result<Registry> {
        Registry::connect(&registry::repository(&self.repository)?, login).await
    }

    /// Returns those of its tags that still stand for the image, if that is in the registry.
    async fn find(&self, registry: Registry) -> anyhow::Result<Option<Vec<String>>> {
        if registry.digest(&registry.at(&self.digest)).await?.is_none() {
            return Ok(None);
        }
        let mut kept = Vec::new();
        for tag in self.tags() {
            kept.extend(
                registry
                    .is_tagged(&self.digest, tag)
                    .await?
                    .then(|| tag.clone()),
            );
        }
        Ok(Some(kept))
    }

    /// Tries the stored credentials, and then Docker's: a refresh or a deletion may come long after
    /// a token has expired.
    async fn with_any_login<T, F>(&self, work: impl Fn(Registry) -> F) -> anyhow::Result<T>
    where
        F: Future<Output = anyhow::Result<T>>,
    {
        match work(self.connect(self.login()).await?).await {
            Err(error) if registry::is_denied(&error) && self.login().is_some() => {
                match self.connect(None).await {
                    Ok(registry) => work(registry).await,
                    Err(_) => Err(error),
                }
            }
            done => done,
        }
    }
}

fn validate(check: &mut Check<ImageArgs>) {
    let repository = check.get(ImageArgs::REPOSITORY);
    if let Some(Err(error)) = repository.map(|it| registry::repository(&it)) {
        check.fail(ImageArgs::REPOSITORY, error.to_string());
    }
    let tags = check.get(ImageArgs::TAGS).unwrap_or_default();
    if !tags.iter().all(|tag| registry::is_tag(tag)) {
        let rule =
            "must each be up to 128 letters, digits and `_.-`, and start with neither `.` nor `-`";
        check.fail(ImageArgs::TAGS, rule);
    }
}

fn compare<R: Resource<Inputs = ImageArgs>>(diff: &mut Diff<R>) {
    // A token such as ECR's is new in every run. The engine stores it even with no change.
    diff.ignore(ImageArgs::USERNAME);
    diff.ignore(ImageArgs::PASSWORD);
    // The engine deletes what was replaced last, when nothing runs the old image any more.
    let deletes = ImageArgs::DELETE_FROM_REGISTRY;
    if diff.old(deletes.clone()).zip(diff.new(deletes)) == Some((true, true)) {
        diff.replace(ImageArgs::REPOSITORY);
        diff.replace(ImageArgs::DIGEST);
    }
}

fn predict<R: Resource<Inputs = ImageArgs>>(preview: &mut Preview<R>, field: Field<R, String>) {
    let known = (preview.input(ImageArgs::REPOSITORY)).zip(preview.input(ImageArgs::DIGEST));
    if let Some((repository, digest)) = known {
        preview.set(field, reference(&repository, &digest));
    }
}

fn reference(repository: &str, digest: &str) -> String {
    format!("{repository}@{digest}")
}

/// Names an image without its registry, since one registry may have several names.
fn identity(repository: &str, digest: &str) -> String {
    let path = repository.split_once('/').map_or(repository, |it| it.1);
    reference(path, digest)
}

fn declared() -> std::sync::MutexGuard<'static, BTreeSet<String>> {
    DECLARED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failure(error: anyhow::Error) -> Error {
    Error::new(format!("{error:#}"))
}
