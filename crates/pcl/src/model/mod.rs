//! A bound program.

mod builtin;
mod expr;
mod members;
mod nodes;
mod options;
mod types;

pub use builtin::Builtin;
pub use expr::{
    BinaryOp, Entry, Expr, ExprKind, For, Invoke, MethodCall, Recover, UnaryOp, Variable,
};
pub use members::{EnumRef, FunctionRef, ObjectRef, ResourceRef, must_be_given};
pub use nodes::{
    Component, ComponentProgram, Config, Hook, HookKind, Input, Node, NodeId, NodeKind, Program,
    Range, RangeKind, Resource,
};
pub use options::Options;
pub use pulumi_value::{PropertyPath, Segment};
pub use types::Type;
