//! The provider against the stand-in, through the framework's harness.

/// Makes a test of each `async fn(&Cloud)`, and a second one that holds its traffic against
/// Linode's OpenAPI document.
macro_rules! scenarios {
    ($($name:ident),* $(,)?) => {
        mod plain {
            $(#[tokio::test]
            async fn $name() {
                crate::cloud::run(super::$name).await;
            })*
        }
        mod corpus {
            $(#[tokio::test]
            #[ignore = "needs ../shared"]
            async fn $name() {
                crate::cloud::run(super::$name).await.assert_traffic_keeps_to_the_spec();
            })*
        }
    };
}

mod assignments;
mod cloud;
mod compatibility;
mod faults;
mod groups;
mod instances;
mod jobs;
mod passwords;
mod python;
