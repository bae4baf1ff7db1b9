//! Binaries of the program's workspace, as files and images to deploy.
//!
//! The language host builds and packs them, so this module only describes what is wanted.

mod binary;
mod file;
mod image;

pub use binary::{Binary, Platform};
pub use file::Artifact;
pub use image::{Image, ImageBuilder};

use std::panic::Location;

use pulumi_value::{Properties, Value};

use crate::context::Context;
use crate::output::{Bag, OptionalInput, Output};
use crate::registration::Call;

/// The fields of a request to `frame::BUILD`, which the host's module `artifacts` reads.
#[derive(Clone, Debug, Default)]
struct Fields(Properties);

impl Fields {
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    fn push(&mut self, key: &str, item: impl Into<Value>) {
        match self.0.get_mut(key) {
            Some(Value::List(items)) => items.push(item.into()),
            _ => self.set(key, vec![item.into()]),
        }
    }
}

/// Has the host build a binary and pack it as `kind`. A failure fails the run.
#[track_caller]
fn build(
    ctx: &Context,
    binary: &Binary,
    kind: &str,
    image: Fields,
    base_login: impl OptionalInput<Value>,
) -> Output<Value> {
    let request = Bag::new(&[])
        .set_untyped("kind", kind)
        .set_untyped("binary", Value::from(binary.fields.0.clone()))
        .set_untyped("image", Value::from(image.0))
        .set_untyped("baseLogin", base_login);
    let subject = format!("the binary `{}`", binary.name);
    Output::from_source(Call::untyped(&ctx.run, Location::caller(), subject, request).build())
}
