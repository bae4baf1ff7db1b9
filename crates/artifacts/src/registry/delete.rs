//! Deletes an image, for which the client has no call.

use anyhow::Result;
use oci_client::errors::OciDistributionError as Error;
use oci_client::secrets::RegistryAuth;
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{RequestBuilder, Response, StatusCode};
use serde::Deserialize;

use super::push::{own_tag, parts};
use super::{Registry, names};

#[derive(Deserialize)]
struct Token {
    token: Option<String>,
    access_token: Option<String>,
}

impl Registry {
    /// Deletes an image, its platforms' images and those of its tags that have not moved. It leaves
    /// any that `is_needed`.
    pub async fn delete(
        &self,
        digest: &str,
        tags: &[String],
        is_needed: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let Some(manifest) = self.manifest(&self.at(digest)).await? else {
            return Ok(());
        };
        for digest in [digest.to_owned()].into_iter().chain(parts(&manifest)) {
            if is_needed(&digest) {
                continue;
            }
            // Some registries delete no image that has a tag, and others delete no tag. So only
            // the answer for the image counts.
            for tag in tags.iter().map(String::as_str).chain([own_tag(&digest)?]) {
                if self.digest(&self.tagged(tag)).await?.as_ref() == Some(&digest) {
                    let _ = self.delete_manifest(tag).await;
                }
            }
            self.optional(|| self.delete_manifest(&digest)).await?;
        }
        Ok(())
    }

    async fn delete_manifest(&self, name: &str) -> Result<(), Error> {
        let (host, path) = (
            self.repository.resolve_registry(),
            self.repository.repository(),
        );
        let scheme = if names::is_loopback(host) {
            "http"
        } else {
            "https"
        };
        let url = format!("{scheme}://{host}/v2/{path}/manifests/{name}");
        let mut answer = self.http.delete(&url).send().await?;
        if answer.status() == StatusCode::UNAUTHORIZED {
            let request = self.http.delete(&url);
            let request = match self.token(&answer).await? {
                Some(token) => request.bearer_auth(token),
                None => self.with_password(request),
            };
            answer = request.send().await?;
        }
        match answer.status() {
            status if status.is_success() => Ok(()),
            status => Err(Error::ServerError {
                code: status.as_u16(),
                url,
                message: answer.text().await?,
            }),
        }
    }

    /// Gets the token that a refusal asks for, if it asks for one. Its scope is not that of a push.
    async fn token(&self, refusal: &Response) -> Result<Option<String>, Error> {
        let header = refusal.headers().get(WWW_AUTHENTICATE);
        let header = header.and_then(|it| it.to_str().ok()).unwrap_or_default();
        let challenges = http_auth::parse_challenges(header).unwrap_or_default();
        let bearer = challenges
            .iter()
            .find(|it| it.scheme.eq_ignore_ascii_case("bearer"));
        let parameter = |name: &'static str| {
            let found = bearer?
                .params
                .iter()
                .find(|it| it.0.eq_ignore_ascii_case(name));
            Some((name, found?.1.to_unescaped()))
        };
        let Some((_, realm)) = parameter("realm") else {
            return Ok(None);
        };
        let query = Vec::from_iter(["service", "scope"].into_iter().filter_map(parameter));
        let answer = self
            .with_password(self.http.get(realm).query(&query))
            .send();
        let token: Token = answer.await?.error_for_status()?.json().await?;
        Ok(token.token.or(token.access_token))
    }

    fn with_password(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.auth {
            RegistryAuth::Basic(user, password) => request.basic_auth(user, Some(password)),
            _ => request,
        }
    }
}
