//! What the crates that test and check programs need of the runtime's insides. It is all generic
//! or inline, so a program that uses none of them pays for no machine code.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use pulumi_value::Value;

pub use crate::engine::protocol::{encode, transform_options};
pub use crate::engine::{Callback, Lifecycle, Message, Target};
pub use crate::expr::type_name;
pub use crate::output::finite::to_json;
pub use pulumi_value::redact::without_parts;

use crate::expr::{Expr, Plain, Source};
use crate::output::{Bag, Type};
use crate::run::Resolved;

/// Gives a known value a type, and sees through its secrets.
pub fn read<T: Type>(value: Value) -> Result<T, String> {
    let origin = Source::ready(None, Ok(Resolved::default()));
    T::read(Plain::seen(value, origin)).map_err(|failure| failure.message().to_owned())
}

/// The value of an input that waits for nothing, or `None` if it is unset.
#[inline]
pub fn constant(input: Expr) -> Result<Option<Value>, String> {
    match pin!(input.into_state()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value.map_err(|failure| failure.message().to_owned()),
        Poll::Pending => Err("it is an output of a program that is running".into()),
    }
}

/// What a builder has been given, as an object.
pub fn given<S, K>(bag: &Bag<S, K>) -> Expr {
    bag.clone().restate::<(), ()>().into_expr()
}
