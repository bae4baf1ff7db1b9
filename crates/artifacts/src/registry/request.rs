//! Sends the requests that the client has no call for.

use oci_client::errors::OciDistributionError as Error;
use oci_client::secrets::RegistryAuth;
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;

use super::{Registry, names};

#[derive(Deserialize)]
struct Token {
    token: Option<String>,
    access_token: Option<String>,
}

impl Registry {
    /// Sends a request for a path under `/v2/`, and again with credentials if it asks for them.
    pub(super) async fn send(&self, method: Method, path: &str) -> Result<(), Error> {
        let host = self.repository.resolve_registry();
        let scheme = if names::is_loopback(host) {
            "http"
        } else {
            "https"
        };
        let url = format!("{scheme}://{host}/v2/{path}");
        let mut answer = self.http.request(method.clone(), &url).send().await?;
        if answer.status() == StatusCode::UNAUTHORIZED {
            let request = self.http.request(method, &url);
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
