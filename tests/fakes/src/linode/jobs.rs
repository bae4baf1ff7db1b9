//! The jobs that work on an instance after its request is answered, and their events.

use crate::kit::{Fate, Operation, Progress};
use serde_json::{Value, json};

use crate::linode::account::{Account, Call};
use crate::linode::error::Answer;
use crate::linode::listing::page;

/// Work on one instance. A job that fails leaves its instance as it was.
pub struct Job {
    /// The instance's status while the job runs.
    status: &'static str,
    pub effect: Effect,
    operation: Option<Operation>,
    /// How many more reads of the instance find the job still queued.
    pub queued_reads: u32,
}

/// What a job changes when it succeeds.
pub enum Effect {
    Create { boots: bool },
    Power(bool),
    Resize(Value),
    Migrate(String),
    Password(String),
    Delete,
}

/// An entry of the account's event log.
pub struct Event {
    instance: u64,
    action: &'static str,
    /// `finished` or `failed`, once its job has ended.
    outcome: Option<&'static str>,
}

impl Job {
    /// The status that it gives its instance. A queued job gives none.
    pub fn status(&self) -> Option<&'static str> {
        (self.queued_reads == 0).then_some(self.status)
    }

    fn progress(&self) -> Progress {
        match &self.operation {
            _ if self.queued_reads > 0 => Progress::Running,
            Some(operation) => operation.progress(),
            None => Progress::Done,
        }
    }
}

impl Account {
    pub fn start_job(
        &mut self,
        id: u64,
        status: &'static str,
        effect: Effect,
        call: &Call,
    ) -> Answer {
        let actions: &[&str] = match effect {
            Effect::Create { boots: true } => &["linode_create", "linode_boot"],
            Effect::Create { boots: false } => &["linode_create"],
            Effect::Power(true) => &["linode_boot"],
            Effect::Power(false) => &["linode_shutdown"],
            Effect::Resize(_) => &["linode_resize"],
            Effect::Migrate(_) => &["linode_migrate_datacenter"],
            Effect::Password(_) => &["password_reset"],
            Effect::Delete => &["linode_delete"],
        };
        let job = Job {
            status,
            effect,
            operation: call.fate.as_ref().map(Fate::start),
            queued_reads: call.fate.as_ref().map_or(0, |_| self.queued_reads),
        };
        self.instance_mut(id)?.job = Some(job);
        self.events.extend(actions.iter().map(|action| Event {
            instance: id,
            action,
            outcome: None,
        }));
        Ok(json!({}))
    }

    /// Applies the effects of the jobs that have ended.
    pub fn finish_jobs(&mut self) {
        let ended = self.instances.iter_mut().filter_map(|(&id, instance)| {
            let job = (instance.job).take_if(|job| job.progress() != Progress::Running)?;
            Some((id, (job.progress() == Progress::Done).then_some(job.effect)))
        });
        for (id, effect) in ended.collect::<Vec<_>>() {
            let outcome = effect.as_ref().map_or("failed", |_| "finished");
            for event in self.events.iter_mut().filter(|event| event.instance == id) {
                event.outcome.get_or_insert(outcome);
            }
            let mut instance = self.instances.remove(&id).expect("it was just seen");
            match effect {
                Some(Effect::Delete) => continue,
                Some(Effect::Create { boots: on } | Effect::Power(on)) => instance.running = on,
                Some(Effect::Resize(plan)) => instance.plan = plan,
                Some(Effect::Migrate(region)) => {
                    (instance.region, instance.address) = (region, self.next_id() as u32);
                }
                Some(Effect::Password(password)) => instance.root_password = Some(password),
                None => {}
            }
            self.leave_groups(id, Some(&instance.region));
            self.instances.insert(id, instance);
        }
    }

    /// Lists events, newest first.
    pub fn list_events(&self, call: &Call) -> Answer {
        let events = self.events.iter().enumerate().rev().map(|(index, event)| {
            let job = self.instances.get(&event.instance);
            let running = job.and_then(|instance| instance.job.as_ref()?.status());
            json!({
                "id": index + 1,
                "action": event.action,
                "status": event.outcome.unwrap_or(running.map_or("scheduled", |_| "started")),
                "created": "2025-01-01T00:00:00",
                "entity": { "id": event.instance, "type": "linode" },
                "message": "",
            })
        });
        page(call, &["action", "entity.id", "entity.type"], events)
    }
}
