//! Resources, functions and methods.

#[doc(hidden)]
#[macro_export]
macro_rules! __resource {
    ($(#[$meta:meta])* $name:ident, component, $($rest:tt)*) => {
        $crate::__resource!(@define $(#[$meta])* $name, Remote, $($rest)*);
    };
    ($(#[$meta:meta])* $name:ident, provider, $($rest:tt)*) => {
        $crate::__resource!(@define $(#[$meta])* $name, Custom, $($rest)*);
        $crate::__resource!(@id $name);

        #[diagnostic::do_not_recommend]
        impl $crate::sdk::Accepts<self::$name> for $crate::AnyProvider {}
    };
    ($(#[$meta:meta])* $name:ident, custom, $($rest:tt)*) => {
        $crate::__resource!(@define $(#[$meta])* $name, Custom, $($rest)*);
        $crate::__resource!(@id $name);

        impl self::$name {
            /// Reads an existing resource by its id. The stack does not manage it.
            #[track_caller]
            pub fn get(
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
                id: impl $crate::Input<$crate::sdk::String>,
            ) -> Self {
                Self::get_with(ctx, name, id, ::core::convert::identity)
            }

            /// Like [`get`](Self::get), with options.
            #[track_caller]
            pub fn get_with(
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
                id: impl $crate::Input<$crate::sdk::String>,
                options: impl ::core::ops::FnOnce($crate::ResourceOptions<Self>) -> $crate::ResourceOptions<Self>,
            ) -> Self {
                $crate::sdk::get(ctx, name.as_ref(), id.into_expr(), $crate::sdk::Bag::new(&[]), options)
            }

            /// Whether a resource of this type exists with this id.
            #[track_caller]
            pub fn exists(
                ctx: &$crate::Context,
                id: impl $crate::Input<$crate::sdk::String>,
            ) -> $crate::Output<::core::primitive::bool> {
                Self::exists_with(ctx, id, ::core::convert::identity)
            }

            /// Like [`exists`](Self::exists), with options.
            #[track_caller]
            pub fn exists_with(
                ctx: &$crate::Context,
                id: impl $crate::Input<$crate::sdk::String>,
                options: impl ::core::ops::FnOnce($crate::InvokeOptions) -> $crate::InvokeOptions,
            ) -> $crate::Output<::core::primitive::bool> {
                $crate::sdk::exists::<Self>(ctx, id.into_expr(), $crate::sdk::Bag::new(&[]), options)
            }
        }
    };
    (@id $name:ident) => {
        impl<__M: $crate::sdk::Live> self::$name<__M> {
            /// The id that its provider gave it.
            pub fn id(&self) -> $crate::Output<$crate::sdk::String> {
                $crate::sdk::id(self.0.source())
            }
        }
    };
    (@define $(#[$meta:meta])* $name:ident, $kind:ident, inputs: $inputs:ty, $info:expr $(,)?) => {
        $crate::__view!($(#[$meta])* $name, Handle);

        impl<__M: $crate::sdk::Live> self::$name<__M> {
            /// Its URN.
            pub fn urn(&self) -> $crate::Output<$crate::sdk::String> {
                $crate::sdk::urn(self.0.source())
            }
        }

        impl self::$name {
            /// The resource without its type. Its `output` reads what the schema does not list.
            #[inline]
            pub fn untyped(&self) -> &$crate::Resource {
                &self.0
            }

            /// Whether a resource is of this type.
            pub fn is_instance(resource: &(impl $crate::AsResource + ?::core::marker::Sized)) -> ::core::primitive::bool {
                resource.as_resource().downcast::<Self>().is_some()
            }
        }

        impl $crate::AsResource for self::$name {
            #[inline]
            fn as_resource(&self) -> &$crate::Resource {
                &self.0
            }
        }

        impl $crate::ResourceType for self::$name {
            type Inputs = $inputs;
            type Outputs = Self;
        }

        impl $crate::TypedResource for self::$name {
            const INFO: &'static $crate::sdk::ResourceInfo = &$info;
            const KIND: $crate::sdk::Kind = $crate::sdk::Kind::$kind;
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __resource_builder {
    ($(#[$meta:meta])* $name:ident for $resource:ty, missing: $missing:ty, complete: $complete:ty, presets: $presets:expr $(,)?) => {
        $crate::__builder!(
            $(#[$meta])*
            #[must_use = "nothing is deployed until `.register(&ctx, name)` is called"]
            $name, $complete
        );

        impl $resource {
            /// Starts a resource of this type. Set its inputs, and then call `register`.
            #[inline]
            #[track_caller]
            pub fn builder() -> self::$name<$missing> {
                self::$name($crate::sdk::Bag::watched(<Self as $crate::TypedResource>::INFO.token, $presets))
            }
        }

        impl<__S> self::$name<__S> {
            /// Declares the resource, and returns its handle at once.
            #[track_caller]
            pub fn register(self, ctx: &$crate::Context, name: impl ::core::convert::AsRef<::core::primitive::str>) -> $resource
            where
                __S: $crate::sdk::Given<$resource>,
            {
                self.register_with(ctx, name, ::core::convert::identity)
            }

            /// Like [`register`](Self::register), with options: `|o| o.protect(true)`.
            #[track_caller]
            pub fn register_with(
                self,
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
                options: impl ::core::ops::FnOnce($crate::ResourceOptions<$resource>) -> $crate::ResourceOptions<$resource>,
            ) -> $resource
            where
                __S: $crate::sdk::Given<$resource>,
            {
                $crate::sdk::register(ctx, name.as_ref(), self.0.restate(), options)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __resource_state {
    ($(#[$meta:meta])* $name:ident for $resource:ty $(,)?) => {
        $crate::__builder!($(#[$meta])* #[must_use = "nothing is read until `.get(&ctx, name, id)` is called"] $name, ());

        impl $resource {
            /// Starts a [`get`](Self::get) with state that helps the provider to find the resource.
            #[inline]
            pub fn state_builder() -> self::$name {
                self::$name($crate::sdk::Bag::new(&[]))
            }
        }

        impl self::$name {
            /// Reads an existing resource by its id. The stack does not manage it.
            #[track_caller]
            pub fn get(
                self,
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
                id: impl $crate::Input<$crate::sdk::String>,
            ) -> $resource {
                self.get_with(ctx, name, id, ::core::convert::identity)
            }

            /// Like [`get`](Self::get), with options.
            #[track_caller]
            pub fn get_with(
                self,
                ctx: &$crate::Context,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
                id: impl $crate::Input<$crate::sdk::String>,
                options: impl ::core::ops::FnOnce($crate::ResourceOptions<$resource>) -> $crate::ResourceOptions<$resource>,
            ) -> $resource {
                $crate::sdk::get(ctx, name.as_ref(), id.into_expr(), self.0, options)
            }

            /// Whether a resource of this type exists with this id.
            #[track_caller]
            pub fn exists(
                self,
                ctx: &$crate::Context,
                id: impl $crate::Input<$crate::sdk::String>,
            ) -> $crate::Output<::core::primitive::bool> {
                self.exists_with(ctx, id, ::core::convert::identity)
            }

            /// Like [`exists`](Self::exists), with options.
            #[track_caller]
            pub fn exists_with(
                self,
                ctx: &$crate::Context,
                id: impl $crate::Input<$crate::sdk::String>,
                options: impl ::core::ops::FnOnce($crate::InvokeOptions) -> $crate::InvokeOptions,
            ) -> $crate::Output<::core::primitive::bool> {
                $crate::sdk::exists::<$resource>(ctx, id.into_expr(), self.0, options)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __function {
    ($(#[$meta:meta])* $name:ident -> $result:ty, complete: $complete:ty, $info:expr $(,)?) => {
        $crate::__builder!($(#[$meta])* #[must_use = "nothing is called until `.invoke(&ctx)` is"] $name, $complete);

        impl<__S> self::$name<__S> {
            const __INFO: &'static $crate::sdk::FunctionInfo = &$info;

            pub(crate) fn __new() -> Self {
                Self($crate::sdk::Bag::new(&[]))
            }

            /// Calls the function once its arguments are known, and gives the result as an output.
            #[track_caller]
            pub fn invoke(self, ctx: &$crate::Context) -> $crate::Output<$result>
            where
                __S: $crate::sdk::Given<self::$name>,
            {
                self.invoke_with(ctx, ::core::convert::identity)
            }

            /// Like [`invoke`](Self::invoke), with options.
            #[track_caller]
            pub fn invoke_with(
                self,
                ctx: &$crate::Context,
                options: impl ::core::ops::FnOnce($crate::InvokeOptions) -> $crate::InvokeOptions,
            ) -> $crate::Output<$result>
            where
                __S: $crate::sdk::Given<self::$name>,
            {
                $crate::sdk::invoke(ctx, Self::__INFO, self.0.restate(), options)
            }

            /// Calls the function, for the program to `.await` the plain result and decide by it.
            ///
            /// A plain value can be neither secret nor dependent on a resource, so it is an error if
            /// an argument is, or to read a secret part of the result.
            #[track_caller]
            pub fn fetch(self, ctx: &$crate::Context) -> $crate::sdk::Fetch<$result>
            where
                __S: $crate::sdk::Given<self::$name>,
            {
                self.fetch_with(ctx, ::core::convert::identity)
            }

            /// Like [`fetch`](Self::fetch), with options.
            #[track_caller]
            pub fn fetch_with(
                self,
                ctx: &$crate::Context,
                options: impl ::core::ops::FnOnce($crate::InvokeOptions) -> $crate::InvokeOptions,
            ) -> $crate::sdk::Fetch<$result>
            where
                __S: $crate::sdk::Given<self::$name>,
            {
                $crate::sdk::fetch(ctx, Self::__INFO, self.0.restate(), options)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __method {
    ($(#[$meta:meta])* $name:ident -> $result:ty, complete: $complete:ty, $info:expr $(,)?) => {
        $crate::__builder!(
            $(#[$meta])* #[must_use = "nothing is called until `.call()` is"] $name, $complete
        );

        impl<__S> self::$name<__S> {
            pub(crate) fn __new(receiver: &impl $crate::sdk::Live) -> Self {
                Self($crate::sdk::Bag::for_method(receiver.source()))
            }

            /// Calls the method, and gives the result as an output.
            #[track_caller]
            pub fn call(self) -> $crate::Output<$result>
            where
                __S: $crate::sdk::Given<self::$name>,
            {
                const INFO: &$crate::sdk::FunctionInfo = &$info;
                $crate::sdk::call(INFO, self.0.restate())
            }
        }
    };
}
