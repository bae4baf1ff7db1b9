//! A binary that has been packed as one file.

use std::fmt;
use std::marker::PhantomData;

use pulumi_value::Value;

use crate::expr::Expr;
use crate::output::{Accepts, Always, IntoOutput, Later, OptionalInput, Output, Type};

/// A file that was made from a [`Binary`](crate::Binary). It is an input wherever a `T` is: an
/// [`Asset`](crate::Asset) or an [`Archive`](crate::Archive).
pub struct Artifact<T>(Output<Value>, PhantomData<fn() -> T>);

impl<T> Artifact<T> {
    pub(super) fn new(built: Output<Value>) -> Self {
        Artifact(built, PhantomData)
    }

    /// Its path from the program's folder, for a provider that takes no asset. The path changes
    /// when the content does.
    #[track_caller]
    pub fn path(&self) -> Output<String> {
        self.0.get("path").cast()
    }

    /// Its SHA-256 in hexadecimal digits.
    #[track_caller]
    pub fn sha256(&self) -> Output<String> {
        self.0.get("sha256").cast()
    }

    /// Its SHA-256 in base64, as Lambda's `source_code_hash` takes it.
    #[track_caller]
    pub fn sha256_base64(&self) -> Output<String> {
        self.0.get("sha256Base64").cast()
    }
}

impl<P: Accepts<T>, T> OptionalInput<P> for Artifact<T> {
    type Presence = Always;
    type Timing = Later;

    fn into_expr(self) -> Expr {
        self.0.get("file").source().clone().into()
    }
}

impl<T: Type + Accepts<T>> IntoOutput for Artifact<T> {
    type Type = T;
}

impl<T> Clone for Artifact<T> {
    fn clone(&self) -> Self {
        Artifact::new(self.0.clone())
    }
}

impl<T> fmt::Debug for Artifact<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Artifact").finish_non_exhaustive()
    }
}
