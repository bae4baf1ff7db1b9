#![allow(missing_docs)]
use crate::*;
use pulumi_schema::{Dependency, Package};
use std::{path::Path, sync::Arc};
pub struct Source;
impl Source {
    pub fn read(_dir: &Path) -> Result<Source, Diagnostics> {
        todo!()
    }
    pub fn from_files<'a>(
        _files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Source, Diagnostics> {
        todo!()
    }
    pub fn packages(&self) -> Vec<Dependency> {
        todo!()
    }
}
#[derive(Clone, Default)]
pub struct Packages;
impl Packages {
    pub fn insert(&mut self, _package: Arc<Package>) {
        todo!()
    }
    pub fn unavailable(&mut self, _name: &str, _reason: impl Into<String>) {
        todo!()
    }
    pub fn missing(&self, _source: &Source) -> Option<Dependency> {
        todo!()
    }
    pub fn get(&self, _name: &str) -> Option<&Arc<Package>> {
        todo!()
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    Strict,
    Lenient,
}
pub fn bind(
    _source: &Source,
    _packages: &Packages,
    _strictness: Strictness,
) -> Result<Program, Diagnostics> {
    todo!()
}
