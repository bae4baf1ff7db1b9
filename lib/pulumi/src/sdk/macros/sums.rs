//! Enums and unions.

/// Makes a generated type an input of its own type.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain_input {
    ($name:ident, $this:ident => $expr:expr) => {
        impl<__T: $crate::sdk::Accepts<self::$name>> $crate::OptionalInput<__T> for self::$name {
            type Presence = $crate::sdk::Always;
            type Timing = $crate::sdk::Now;

            fn into_expr(self) -> $crate::sdk::Expr {
                let $this = self;
                $expr
            }
        }

        impl $crate::IntoOutput for self::$name {
            type Type = Self;
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enumeration {
    ($(#[$meta:meta])* $name:ident: String $variants:tt) => {
        $crate::__enumeration!(@define $(#[$meta])* $name, $crate::sdk::String, &::core::primitive::str, $variants, value => value.as_str());

        impl ::core::convert::From<$crate::sdk::String> for self::$name {
            #[inline]
            fn from(value: $crate::sdk::String) -> Self {
                <Self as ::core::convert::From<&::core::primitive::str>>::from(&value)
            }
        }

        impl ::core::cmp::Eq for self::$name {}
    };
    ($(#[$meta:meta])* $name:ident: $base:ident $variants:tt) => {
        $crate::__enumeration!(@define $(#[$meta])* $name, ::core::primitive::$base, ::core::primitive::$base, $variants, value => *value);
    };
    (@define $(#[$meta:meta])* $name:ident, $owned:ty, $borrowed:ty,
        { $($(#[$variant_meta:meta])* $variant:ident = $value:expr),* $(,)? }, $inner:ident => $borrow:expr
    ) => {
        $(#[$meta])*
        #[derive(::core::clone::Clone)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
            /// A value that the schema does not list.
            Unlisted($owned),
        }

        impl self::$name {
            /// The value as the provider knows it.
            #[inline]
            pub fn value(&self) -> $borrowed {
                match self {
                    $(Self::$variant => $value,)*
                    Self::Unlisted($inner) => $borrow,
                }
            }
        }

        impl ::core::convert::From<$borrowed> for self::$name {
            #[inline]
            fn from(value: $borrowed) -> Self {
                const LISTED: &[self::$name] = &[$(self::$name::$variant),*];
                match LISTED.iter().find(|listed| listed.value() == value) {
                    ::core::option::Option::Some(listed) => ::core::clone::Clone::clone(listed),
                    ::core::option::Option::None => Self::Unlisted(::core::convert::From::from(value)),
                }
            }
        }

        impl ::core::cmp::PartialEq for self::$name {
            #[inline]
            fn eq(&self, other: &Self) -> ::core::primitive::bool {
                self.value() == other.value()
            }
        }

        impl ::core::fmt::Display for self::$name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&self.value(), f)
            }
        }

        impl ::core::fmt::Debug for self::$name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.value(), f)
            }
        }

        impl $crate::Type for self::$name {
            $crate::__opaque_type!();

            #[inline]
            fn read(plain: $crate::sdk::Plain) -> $crate::sdk::Result<Self, $crate::sdk::Failure> {
                <$owned as $crate::Type>::read(plain).map(::core::convert::From::from)
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::sdk::Accepts<self::$name> for self::$name {}
        #[diagnostic::do_not_recommend]
        impl $crate::sdk::Accepts<$owned> for self::$name {}
        #[diagnostic::do_not_recommend]
        impl $crate::sdk::Accepts<self::$name> for $owned {}

        $crate::__plain_input!($name, this => $crate::OptionalInput::<$owned>::into_expr(this.value()));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident($member:ty)
            = $rt:ident::Shape::$shape:ident $(($($arguments:tt)*))? $({$($fields:tt)*})?),* $(,)?
    } accepts: [$($accepted:ty),* $(,)?]) => {
        $(#[$meta])*
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant($member),)*
            /// A value that is none of the members that the schema lists.
            Unlisted($crate::Value),
        }

        impl $crate::Type for self::$name {
            $crate::__opaque_type!();

            #[inline]
            fn read(plain: $crate::sdk::Plain) -> $crate::sdk::Result<Self, $crate::sdk::Failure> {
                let picked = $crate::sdk::Shape::pick(
                    &[$($rt::Shape::$shape $(($($arguments)*))? $({$($fields)*})?),*],
                    &plain,
                );
                let mut positions = 0..;
                $(if positions.next() == picked {
                    return <$member as $crate::Type>::read(plain).map(Self::$variant);
                })*
                $crate::sdk::Result::Ok(Self::Unlisted($crate::sdk::Shape::unlisted(plain)))
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::sdk::Accepts<self::$name> for self::$name {}
        $(impl $crate::sdk::Accepts<$accepted> for self::$name {})*

        $crate::__plain_input!($name, this => match this {
            $(Self::$variant(member) => $crate::OptionalInput::<$member>::into_expr(member),)*
            Self::Unlisted(value) => $crate::OptionalInput::<$crate::Value>::into_expr(value),
        });

        $crate::__union_literal!($name: $($shape $variant $member,)*);
    };
}

/// Lets `new!` start the members of a union that are objects, which the generator lists first.
#[doc(hidden)]
#[macro_export]
macro_rules! __union_literal {
    ($name:ident: $shape:ident $variant:ident $member:ty, $($next:ident $next_variant:ident $next_member:ty,)*) => {
        $crate::__if_object!([$shape $($next)*] {
            const _: () = {
                #[allow(dead_code, missing_docs, non_snake_case)]
                pub struct __Members {
                    pub $variant: $member,
                    $(pub $next_variant: $next_member,)*
                }

                #[diagnostic::do_not_recommend]
                impl $crate::sdk::Union for self::$name {
                    type Members = __Members;
                }
            };

            // Bare braces would be ambiguous if the second member were an object too.
            $crate::__if_object!([$($next)*] {} else {
                // An object that is never an input has no builder. Without `for`, rustc would
                // refuse a bound that does not hold.
                #[diagnostic::do_not_recommend]
                impl $crate::sdk::ObjectOf for self::$name
                where
                    for<'a> $member: $crate::sdk::ObjectOf,
                {
                    type Builder = <$member as $crate::sdk::ObjectOf>::Builder;

                    #[inline]
                    fn start() -> Self::Builder {
                        <$member as $crate::sdk::ObjectOf>::start()
                    }
                }
            });
        } else {});
    };
    ($name:ident:) => {};
}

/// Chooses items by whether the first of some shapes is an object's. A member's shape is `Either`
/// only if several tags pick it.
#[doc(hidden)]
#[macro_export]
macro_rules! __if_object {
    ([Object $($rest:ident)*] {$($yes:tt)*} else $no:tt) => { $($yes)* };
    ([Tagged $($rest:ident)*] {$($yes:tt)*} else $no:tt) => { $($yes)* };
    ([Either $($rest:ident)*] {$($yes:tt)*} else $no:tt) => { $($yes)* };
    ($shapes:tt $yes:tt else {$($no:tt)*}) => { $($no)* };
}
