//! Polls long-running operations, and reads lists page by page.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use prost::Message;
use pulumi_provider::{Error, Result};
use tonic::Code;
use yandex_api::Call;
use yandex_api::operation::{GetOperationRequest, Operation, operation};

use super::{CallError, Cloud, Mutation};

const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How many polls may miss a new operation, which takes a while to reach every replica.
const NOT_FOUND_RETRIES: u32 = 3;

/// A request for a page of a list.
pub trait Paged: Call {
    type Item;
    /// The request for a page of what the resource `id` has.
    fn new(id: &str, token: String) -> Self;
    /// The items, and the token of the next page.
    fn into_items(reply: Self::Reply) -> (Vec<Self::Item>, String);
}

macro_rules! impl_paged {
    ($request:ty, $id:ident => $items:ident: $item:ty) => {
        impl $crate::cloud::Paged for $request {
            type Item = $item;

            #[allow(clippy::needless_update)]
            fn new(id: &str, page_token: String) -> Self {
                Self {
                    $id: id.into(),
                    page_size: 1000,
                    page_token,
                    ..Default::default()
                }
            }

            fn into_items(reply: Self::Reply) -> (Vec<$item>, String) {
                (reply.$items, reply.next_page_token)
            }
        }
    };
}
pub(crate) use impl_paged as paged;

impl Cloud {
    /// Every item of a list that the resource `id` has.
    pub async fn list<P: Paged>(&self, id: &str) -> Result<Vec<P::Item>, CallError> {
        let (mut all, mut seen, mut token) = (Vec::new(), BTreeSet::new(), String::new());
        loop {
            let (items, next) = P::into_items(self.call(&P::new(id, token), None).await?);
            all.extend(items);
            if next.is_empty() {
                return Ok(all);
            }
            if !seen.insert(next.clone()) {
                let text = format!("{}: the pages go round in a circle", P::PATH);
                return Err(CallError::Other(Error::new(text)));
            }
            token = next;
        }
    }

    /// Polls an operation until it is done, however it ends. `NotFound` means that the cloud no
    /// longer knows the operation.
    pub async fn wait(&self, mut operation: Operation) -> Result<Operation, CallError> {
        let operation_id = operation.id.clone();
        let request = bytes::Bytes::from(GetOperationRequest { operation_id }.encode_to_vec());
        let (start, mut misses, mut hint) = (Instant::now(), 0, None);
        while !operation.done {
            tokio::time::sleep(pause(start.elapsed(), hint)).await;
            match (self.call_with_retries(GetOperationRequest::PATH, request.clone(), None)).await {
                Ok(reply) => {
                    let header = reply.metadata().get("x-operation-poll-interval");
                    hint = header.and_then(|it| it.to_str().ok()?.parse().ok());
                    let decoded = Operation::decode(reply.into_inner());
                    operation = decoded.map_err(|error| CallError::Other(error.into()))?;
                }
                Err(CallError::NotFound(_)) if misses < NOT_FOUND_RETRIES => {
                    (misses, hint) = (misses + 1, Some(1))
                }
                Err(failed) => return Err(failed),
            }
        }
        Ok(operation)
    }

    /// Waits for an operation to succeed.
    pub async fn finish(&self, operation: Operation) -> Result<(), CallError> {
        let failure = failure(&self.wait(operation).await?);
        failure.map_or(Ok(()), |error| Err(CallError::Other(error)))
    }

    /// Sends a request that deletes something, and waits until it has gone. If the cloud loses
    /// track of the operation, `exists` tells how it ended.
    pub async fn delete(
        &self,
        request: impl Call<Reply = Operation>,
        mutation: Option<Mutation<'_>>,
        exists: impl Future<Output = Result<bool>>,
    ) -> Result<()> {
        let Some(started) = CallError::if_found(self.call(&request, mutation).await)? else {
            return Ok(());
        };
        match self.finish(started).await {
            Err(CallError::NotFound(error)) => match exists.await? {
                true => Err(error),
                false => Ok(()),
            },
            finished => Ok(finished?),
        }
    }
}

/// The seconds that the server asks for, or else a share of the time waited so far.
fn pause(waited: Duration, hint: Option<u16>) -> Duration {
    let hinted = hint.map(|seconds| Duration::from_secs(seconds.into()));
    (hinted.unwrap_or(LONGEST_PAUSE.min(waited / 4))).max(SHORTEST_PAUSE)
}

/// Why an operation failed, if it did.
pub fn failure(operation: &Operation) -> Option<Error> {
    let operation::Result::Error(status) = operation.result.as_ref()? else {
        return None;
    };
    let (id, message, code) = (&operation.id, &status.message, Code::from(status.code));
    let text = format!("operation {id} failed: {message} ({code:?})");
    Some(Error::new(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polls_slow_down_and_follow_the_servers_hint_but_never_spin() {
        let millis = |waited, hint| pause(Duration::from_secs(waited), hint).as_millis();
        assert_eq!([0, 2, 600].map(|it| millis(it, None)), [20, 500, 5000]);
        assert_eq!([0, 1, 9].map(|it| millis(2, Some(it))), [20, 1000, 9000]);
    }
}
