//! Decides which provider serves a resource or a function.

use std::collections::BTreeMap;
use std::sync::Arc;

use pulumi_value::Value;

use crate::engine::{Package, Target};
use crate::expr::Expr;
use crate::run::{Dependencies, Failure, Providers, Resource, Run};
use crate::task::Place;

const PROVIDER_PREFIX: &str = "pulumi:providers:";

impl Resource {
    pub(crate) fn is_provider(&self) -> bool {
        self.token().starts_with(PROVIDER_PREFIX)
    }
}

/// A provider that `Context::with_provider` has chosen.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub serial: usize,
    pub provider: Expr,
    /// The context's parent at the time, whose provider it takes the place of.
    pub parent: Resource,
}

/// The options that bear on the choice of a provider.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routing {
    pub parent: Option<Resource>,
    /// The context's providers. A later one wins.
    pub choices: Vec<Choice>,
    /// The providers in the options, which win over all others.
    pub providers: Vec<Expr>,
    pub provider: Expr,
    pub version: Option<String>,
    pub download_url: Option<String>,
}

pub(crate) struct Route {
    pub parent: Option<Arc<str>>,
    pub target: Target,
    /// What children inherit.
    pub providers: Arc<Providers>,
    /// The package of a provider that was given for this very request, but does not serve it.
    pub other_package: Option<String>,
}

impl Route {
    /// The providers as a request names them.
    pub(crate) fn references(&self) -> BTreeMap<String, String> {
        let reference = |(name, (it, _)): (&String, &(String, _))| (name.clone(), it.clone());
        let mut references = BTreeMap::new();
        references.extend(self.providers.iter().map(reference));
        references
    }
}

/// The providers in an input: each one's package, and its `URN::ID`.
async fn providers_in(run: &Run, given: &Expr) -> Result<Vec<(String, String)>, Failure> {
    let (found, _) = referenced(run, given.clone()).await?;
    let mut all = Vec::new();
    for provider in
        found.ok_or_else(|| Failure::new("a provider must be known during a preview"))?
    {
        let not_one = || Failure::new(format!("{provider} is given as a provider, but is none"));
        let name = provider.token().strip_prefix(PROVIDER_PREFIX);
        let name = name.ok_or_else(not_one)?.to_owned();
        all.push((name, provider.provider_reference().await?));
    }
    Ok(all)
}

impl Routing {
    /// The nearest choice wins: the options', then the parent's, then the context's. But a context
    /// is nearer than a parent which has only inherited a choice that the context has replaced.
    pub(crate) async fn resolve(
        self,
        run: &Run,
        at: Place,
        token: &str,
        package: Option<&'static Package>,
    ) -> Result<Route, Failure> {
        let parent = match &self.parent {
            Some(parent) => Some(parent.identity().await?),
            None => None,
        };
        let mut providers = parent
            .map(|parent| parent.providers.clone())
            .unwrap_or_default();
        for choice in &self.choices {
            let replaced = &choice.parent.identity().await?.providers;
            for (name, reference) in providers_in(run, &choice.provider).await? {
                let is_replaced = |inherited: &(String, usize)| {
                    replaced.get(&name) == Some(inherited)
                        || self.choices.iter().any(|it| it.serial == inherited.1)
                };
                if providers.get(&name).is_none_or(is_replaced) {
                    Arc::make_mut(&mut providers).insert(name, (reference, choice.serial));
                }
            }
        }
        let mut last = None;
        for given in self.providers.iter().chain([&self.provider]) {
            last = None;
            if given.is_set() {
                for (name, reference) in providers_in(run, given).await? {
                    last = Some(name.clone());
                    Arc::make_mut(&mut providers).insert(name, (reference, run.next_serial()));
                }
            }
        }

        let own = || match package {
            Some(package) => package.provider_name(),
            None => token.split(':').next().unwrap_or(token),
        };
        let mut target = Target::default();
        if !providers.is_empty() && !token.starts_with(PROVIDER_PREFIX) {
            target.provider = providers
                .get(own())
                .map(|it| it.0.clone())
                .unwrap_or_default();
        }
        if let Some(package) = package {
            target.package_ref = run.package_ref(at, package).await?;
            if package.parameterization.is_none() {
                (target.version, target.download_url) =
                    (package.version.into(), package.download_url.into());
            }
        }
        target.version = self.version.unwrap_or(target.version);
        target.download_url = self.download_url.unwrap_or(target.download_url);
        Ok(Route {
            parent: parent.map(|parent| parent.urn.clone()),
            target,
            providers,
            other_package: last.filter(|name| name != own()),
        })
    }
}

/// The resources in an input, or `None` if a preview cannot know them; and what it depends on.
pub(crate) async fn referenced(
    run: &Run,
    input: Expr,
) -> Result<(Option<Vec<Resource>>, Dependencies), Failure> {
    let resolved = input.resolve().await?;
    let mut found = Vec::new();
    let unknown = resolved.value.any(&mut |value| {
        if let Value::Resource(reference) = value {
            found.push(Resource::from_reference(run, reference));
        }
        matches!(value, Value::Unknown)
    });
    let dependencies =
        Dependencies::union([&resolved.dependencies, &Dependencies::of(found.clone())]);
    Ok((Some(found).filter(|_| !unknown), dependencies))
}

/// Text that the engine stores unencrypted: empty if it is unset, and `None` if it is unknown.
pub(crate) async fn known_text(
    input: Expr,
    what: &str,
) -> Result<(Option<String>, Dependencies), Failure> {
    let resolved = input.resolve().await?;
    let text = match &*resolved.value {
        _ if resolved.secret => {
            let hint = "if that is safe, pass it through `pulumi::unsecret`";
            return Err(Failure::new(format!(
                "{what} is secret, but the state holds it as plain text: {hint}"
            )));
        }
        Value::Unknown => None,
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        other => {
            return Err(Failure::new(format!(
                "{what} should be a string, but is {}",
                other.kind()
            )));
        }
    };
    Ok((text, resolved.dependencies))
}
