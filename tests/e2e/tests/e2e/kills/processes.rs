//! The processes that this test has started, directly or not.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, ensure};
use testbed::{CommandExt, Result};

/// The parent of each process that is alive.
pub struct Tree(BTreeMap<u32, u32>);

impl Tree {
    pub fn now() -> Result<Tree> {
        let columns = ["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="];
        let list = Command::new("ps").args(columns).capture()?.ok()?.stdout;
        let mut parents = BTreeMap::new();
        for line in list.lines() {
            if let [id, parent, state] = Vec::from_iter(line.split_whitespace())[..]
                && !state.starts_with('Z')
            {
                parents.insert(id.parse()?, parent.parse()?);
            }
        }
        Ok(Tree(parents))
    }

    pub fn has(&self, id: u32) -> bool {
        self.0.contains_key(&id)
    }

    /// A process and those above it.
    fn line(&self, id: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(id), |id| self.0.get(id).copied()).take(self.0.len())
    }

    /// The processes from this one up to the engine that it works for, which the test has started.
    pub fn up_to_engine(&self, id: u32) -> Result<Vec<u32>> {
        let line = Vec::from_iter(self.line(id));
        let test = line.iter().position(|id| *id == std::process::id());
        let test = test.with_context(|| format!("{id} does not descend from this test"))?;
        Ok(line[..test].to_vec())
    }

    /// The engine that this process works for, and all its descendants.
    pub fn family_of(&self, id: u32) -> Result<Vec<u32>> {
        let engine = self.up_to_engine(id)?.pop();
        let is_below = |id: &u32| self.line(*id).any(|above| Some(above) == engine);
        Ok(self.0.keys().copied().filter(is_below).collect())
    }

    /// Kills a descendant of an engine, and waits for its end.
    pub fn kill(&self, id: u32) -> Result<()> {
        ensure!(self.up_to_engine(id)?.len() > 1, "{id} is no plugin");
        let mut kill = Command::new("kill");
        kill.args(["-KILL", &id.to_string()]).capture()?.ok()?;
        await_end(&[id])
    }
}

pub fn await_end(ids: &[u32]) -> Result<()> {
    crate::host::processes::until(&format!("the end of all of {ids:?}"), || {
        let tree = Tree::now()?;
        Ok(!ids.iter().any(|id| tree.has(*id)))
    })
}
