//! What the provider manages. It also counts the points that an update passes, and kills at one.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use anyhow::{Context, bail};
use testbed::Result;

use super::processes::Tree;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Victim {
    Program,
    Host,
    Provider,
}

/// What happens during one update.
#[derive(Debug, Default)]
pub struct Round {
    /// Whom to kill at the first point, from this one on, at which it runs.
    pub plan: Option<(Victim, usize)>,
    pub points: Vec<String>,
    pub killed_at: Option<usize>,
    /// Whether the provider was the victim, or was run by it.
    pub provider_died: bool,
    pub deleted: BTreeSet<String>,
    pub created: BTreeSet<String>,
    /// Every process that has been seen.
    pub processes: BTreeSet<u32>,
    /// The process of the program and that of the provider.
    callers: BTreeMap<String, u32>,
    pub trouble: Option<anyhow::Error>,
}

#[derive(Default)]
pub struct Cloud {
    /// The content of each entry, by its id.
    pub entries: BTreeMap<String, String>,
    pub round: Round,
}

impl Cloud {
    /// Serves one call at a time, and gives its address.
    pub fn start() -> Result<(Arc<Mutex<Cloud>>, String)> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let address = listener.local_addr()?.to_string();
        let cloud = Arc::<Mutex<Cloud>>::default();
        let served = Arc::clone(&cloud);
        std::thread::spawn(move || {
            for caller in listener.incoming().flatten() {
                let mut cloud = served.lock().unwrap();
                if let Err(error) = cloud.serve(&caller) {
                    cloud.round.trouble = Some(error);
                }
            }
        });
        Ok((cloud, address))
    }

    /// Returns once all earlier calls have been served.
    pub fn settle(address: &str) -> Result<()> {
        let mut call = TcpStream::connect(address)?;
        call.shutdown(Shutdown::Write)?;
        Ok(call.read_to_end(&mut Vec::new()).map(drop)?)
    }

    fn serve(&mut self, caller: &TcpStream) -> Result<()> {
        let mut line = String::new();
        if BufReader::new(caller).read_line(&mut line).is_err() || !line.ends_with('\n') {
            // The caller has been killed, or had nothing to say.
            return Ok(());
        }
        let [role, process, operation, id, content] = Vec::from_iter(line.split(' '))[..] else {
            bail!("cannot read {line:?}");
        };
        let process = process.parse()?;
        self.round.callers.insert(role.into(), process);
        self.round.processes.insert(process);
        self.round.pass(format!("{role}: {operation} {id}"))?;
        if !["create", "update", "delete"].contains(&operation) {
            return Ok(());
        }
        // A call may be lost with its caller, or be done with nobody to hear of it.
        if self.round.killed_at.is_some() && !Tree::now()?.has(process) {
            return Ok(());
        }
        if operation == "delete" {
            self.entries.remove(id);
            self.round.deleted.insert(id.into());
        } else if (self.entries.insert(id.into(), content.trim().into())).is_none() {
            self.round.created.insert(id.into());
        }
        self.round.pass(format!("{role}: {operation} {id} is done"))
    }
}

impl Round {
    pub fn new(plan: Option<(Victim, usize)>) -> Round {
        Round {
            plan,
            ..Round::default()
        }
    }

    fn pass(&mut self, point: String) -> Result<()> {
        let number = self.points.len();
        self.points.push(point);
        let due = |(_, from): &(Victim, usize)| self.killed_at.is_none() && number >= *from;
        let Some((victim, _)) = self.plan.filter(due) else {
            return Ok(());
        };
        let role = match victim {
            Victim::Provider => "provider",
            Victim::Program | Victim::Host => "program",
        };
        let Some(&caller) = self.callers.get(role) else {
            return Ok(());
        };
        let tree = Tree::now()?;
        self.processes.extend(tree.family_of(caller)?);
        self.killed_at = Some(number);
        let line = tree.up_to_engine(caller)?;
        let id = line.get(usize::from(victim == Victim::Host));
        let id = *id.context("the program has no host")?;
        if let Some(provider) = self.callers.get("provider") {
            self.provider_died = tree.up_to_engine(*provider)?.contains(&id);
        }
        tree.kill(id)
    }
}
