//! A secret whose value is at hand, as in a provider, a service or automation.

use std::fmt;

/// A value that `Debug` does not show, and that cannot be printed or serialized until it is revealed.
///
/// In a provider's types it is a secret in the schema and in the stack. In a service's settings it is
/// a secret in the stack. In automation it is the only type that a secret output can be read into.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Makes the value a secret.
    pub fn new(value: T) -> Secret<T> {
        Secret(value)
    }

    /// Returns the value, which must reach no log and no error.
    pub fn reveal(&self) -> &T {
        &self.0
    }
}

impl<T> From<T> for Secret<T> {
    fn from(value: T) -> Secret<T> {
        Secret(value)
    }
}

impl From<&str> for Secret<String> {
    fn from(text: &str) -> Secret<String> {
        Secret(text.to_owned())
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

#[cfg(feature = "serde")]
mod serde {
    use std::fmt;
    use std::marker::PhantomData;

    use serde_core::de::{Deserialize, Deserializer, Visitor};

    use super::Secret;

    impl Secret<()> {
        /// The name of the newtype by which a deserializer knows that it is asked for a secret.
        #[doc(hidden)]
        pub const NEWTYPE: &str = "pulumi_value::Secret";
    }

    struct Content<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Content<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a secret")
        }

        fn visit_newtype_struct<D: Deserializer<'de>>(self, reader: D) -> Result<T, D::Error> {
            T::deserialize(reader)
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Secret<T> {
        fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
            (reader.deserialize_newtype_struct(Secret::NEWTYPE, Content(PhantomData))).map(Secret)
        }
    }
}
