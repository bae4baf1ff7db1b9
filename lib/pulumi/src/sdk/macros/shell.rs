//! Objects, resources, functions and methods.

/// The struct of an object, a resource or a call, and its default mode.
#[doc(hidden)]
#[macro_export]
macro_rules! __shell {
    ($(#[$meta:meta])* $name:ident = $default:ty $(, $info:expr)? $(; $($items:tt)+)?) => {
        $(#[$meta])*
        #[derive(::core::clone::Clone)]
        pub struct $name<__M = $default> {
            pub(crate) inner: __M,
        }

        #[doc(hidden)]
        impl<__M> $crate::sdk::Generated for $name<__M> {
            type Mode = __M;
            type With<__N: $crate::sdk::Portable> = $name<__N>;
            $(const RESOURCE: $crate::sdk::Option<$crate::sdk::ResourceInfo> = $crate::sdk::Option::Some($info);)?

            fn wrap<__N: $crate::sdk::Portable>(inner: __N) -> $name<__N> {
                $name { inner }
            }

            fn mode(&self) -> &__M {
                &self.inner
            }

            $($($items)+)?
        }

        impl<__M: ::core::fmt::Debug> ::core::fmt::Debug for $name<__M> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                self.inner.fmt(f)
            }
        }
    };
}

/// Makes a struct an input in the modes that allow it. This cannot be one impl for all structs in
/// the runtime: it would then be a candidate for every type, and the compiler would no longer say
/// which input is missing deep inside a list.
#[doc(hidden)]
#[macro_export]
macro_rules! __shell_input {
    ($name:ident) => {
        impl<__T, __M: $crate::sdk::Feeds<Self, __T>> $crate::OptionalInput<__T> for $name<__M> {
            type Presence = $crate::sdk::Always;
            type Timing = $crate::sdk::Now;

            fn into_expr(self) -> $crate::sdk::Expr {
                self.inner.into_expr()
            }
        }

        impl<__M: $crate::sdk::Yields<Self>> $crate::IntoOutput for $name<__M> {
            type Type = __M::Type;
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __object {
    ($(#[$meta:meta])* $name:ident $(, inputs: [$($flat:literal),*], nested: [$($key:literal: $nested:ty),*])?) => {
        $crate::__shell!($(#[$meta])* $name = $crate::sdk::Read<$crate::sdk::Plain> $(;
            #[inline]
            fn retain_inputs(value: &mut $crate::Value) {
                $crate::sdk::retain(value, &[$($flat),*], &[$(($key, <$nested as $crate::sdk::Type>::retain_inputs)),*]);
            }
        )?);
        $crate::__shell_input!($name);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __object_builder {
    ($(#[$meta:meta])* $name:ident for $object:ident, missing: $missing:ty, complete: $complete:ty, presets: &[$($($preset:tt)+)?] $(,)?) => {
        $(#[$meta])*
        pub type $name<__S = $complete> = self::$object<$crate::sdk::Fields<__S>>;

        impl $object {
            /// Starts a value of this type, to give as an input.
            #[inline]
            pub fn builder() -> $name<$missing> {
                $name { inner: $crate::sdk::Bag::new(&[$($($preset)+)?]) }
            }
        }

        #[doc(hidden)]
        impl $crate::sdk::Buildable for $object {
            type Missing = $missing;
            $(const PRESETS: &'static [$crate::sdk::Preset] = &[$($preset)+];)?
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __resource {
    ($(#[$meta:meta])* $name:ident, component, $info:expr $(,)?) => {
        $crate::__resource!(@define $(#[$meta])* $name, $info);
    };
    ($(#[$meta:meta])* $name:ident, provider, $info:expr $(,)?) => {
        $crate::__resource!(@define $(#[$meta])* $name, $info);

        impl $crate::CustomResource for $name {}

        #[diagnostic::do_not_recommend]
        impl $crate::sdk::Accepts<$name> for $crate::AnyProvider {}
    };
    ($(#[$meta:meta])* $name:ident, custom, $info:expr $(,)?) => {
        $crate::__resource!(@define $(#[$meta])* $name, $info);

        impl $crate::CustomResource for $name {}
    };
    (@define $(#[$meta:meta])* $name:ident, $info:expr) => {
        $crate::__shell!($(#[$meta])* $name = $crate::sdk::Read<$crate::sdk::Handle>, $info);
        $crate::__shell_input!($name);

        impl $crate::TypedResource for $name {}
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __resource_builder {
    ($(#[$meta:meta])* $name:ident for $resource:ident, missing: $missing:ty, complete: $complete:ty, presets: $presets:expr $(,)?) => {
        $(#[$meta])*
        pub type $name<__S = $complete> = self::$resource<$crate::sdk::Declared<__S>>;

        impl $resource {
            /// Starts a resource of this type. Set its inputs, and then call
            /// [`register`](::pulumi::Register::register).
            #[inline]
            #[track_caller]
            #[must_use = "nothing is deployed until `.register(&ctx, name)` is called"]
            pub fn builder() -> $name<$missing> {
                $name { inner: $crate::sdk::Bag::watched(<Self as $crate::TypedResource>::INFO.token, $presets) }
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __function {
    ($(#[$meta:meta])* $name:ident -> $result:ty, complete: $complete:ty, $info:expr $(,)?) => {
        $crate::__shell!($(#[$meta])* #[must_use] $name = $complete);

        #[doc(hidden)]
        impl $crate::sdk::Signature for $name<()> {
            type Complete = $name;
            type Result = $result;
            const INFO: $crate::sdk::FunctionInfo = $info;
        }
    };
}
