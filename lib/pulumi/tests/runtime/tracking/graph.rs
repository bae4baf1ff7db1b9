//! A random program as it grows.

use std::sync::{Arc, Mutex};

use pulumi::Type;
use pulumi::prelude::*;

use super::model::Fact;

/// An output, and what it must come to.
pub type Node = (Output<Value>, Fact);

pub type Operation = fn(&mut Graph) -> Node;

/// Every secret's text starts with this, and no other text has it.
pub const SECRET: &str = "hush";

pub struct Graph {
    pub ctx: Context,
    pub nodes: Vec<Node>,
    /// The random numbers that the current operation has yet to use.
    pub picks: Vec<u8>,
    /// The values that the program has passed to `unsecret`.
    pub declassified: String,
    /// What the program got from `Debug`, and from messages of failures.
    pub shown: Arc<Mutex<String>>,
    pub names: usize,
}

pub fn node<T: Type>(output: Output<T>, fact: Fact) -> Node {
    (output.untyped(), fact)
}

impl Graph {
    /// A name that nothing else has. That of a resource to be created starts with `new`.
    pub fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}x", self.names)
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[usize::from(self.picks.pop().unwrap()) % among.len()].clone()
    }

    /// Mostly one of the latest nodes that fit, so that chains grow long.
    fn operand<T: Type>(&mut self, fits: fn(&Value) -> bool) -> (Output<T>, Fact) {
        let reach = self.pick(&[1, 2, 3, usize::MAX]);
        let fitting = self.nodes.iter().rev().filter(|it| fits(&it.1.value));
        let fitting = Vec::from_iter(fitting.take(reach).cloned());
        let (output, fact) = self.pick(&fitting);
        (output.cast(), fact)
    }

    pub fn any(&mut self) -> Node {
        self.operand(|_| true)
    }

    /// One that a resource or a function is sent.
    pub fn present(&mut self) -> Node {
        self.operand(|value| *value != Value::Null)
    }

    pub fn text(&mut self) -> (Output<String>, Fact) {
        self.operand(|value| matches!(value, Value::String(_) | Value::Unknown))
    }

    pub fn list(&mut self) -> (Output<Vec<Value>>, Fact) {
        self.operand(|value| matches!(value, Value::List(_) | Value::Unknown))
    }

    pub fn object(&mut self) -> (Output<Map<Value>>, Fact) {
        self.operand(|value| matches!(value, Value::Object(_) | Value::Unknown))
    }

    pub fn show(&self, it: &dyn std::fmt::Debug) {
        *self.shown.lock().unwrap() += &format!("{it:?} {it:#?}\n");
    }

    /// What a provider computes, which a preview does not know.
    pub fn computed(&self, value: impl Into<Value>) -> Fact {
        match self.ctx.is_preview() {
            true => Fact::of(Value::Unknown),
            false => Fact::of(value),
        }
    }
}
