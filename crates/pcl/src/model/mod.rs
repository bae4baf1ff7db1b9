//! A bound program.

mod builtin;
mod expr;
mod members;
mod nodes;
mod options;
mod types;

pub use builtin::Builtin;
pub use expr::{
    BinaryOp, Entry, Expr, ExprKind, For, HookArgument, Invoke, MethodCall, Recover, UnaryOp,
    Variable,
};
pub use members::{EnumRef, FunctionRef, ObjectRef, ResourceRef};
pub use nodes::{
    Component, ComponentProgram, Config, Hook, HookKind, Input, Node, NodeId, NodeKind, Program,
    Range, RangeKind, Resource,
};
pub use options::{Alias, HookEvent, Options, PathStep, PropertyPath, Timeouts};
pub use types::Type;
