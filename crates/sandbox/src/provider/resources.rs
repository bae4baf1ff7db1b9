//! Simulates the life cycle of custom resources.

use pulumi_provider::{
    CreateRequest, CreateResponse, DiffRequest, DiffResponse, Error, Failure, ReadRequest,
    ReadResponse, Result, Target, UpdateRequest, UpdateResponse,
};
use pulumi_schema::{Property, Resource, Type};
use pulumi_value::Properties;

use super::Sandbox;
use crate::cursor::Cursor;
use crate::fill::Filler;
use crate::samples::{self, Seed};
use crate::shape::{Fields, Scope, is_set};
use crate::store::{Lookup, Record};
use crate::{check, diff};

/// A `ResourceType` is the inputs and outputs that the schema gives one type of resource.
pub struct ResourceType<'a> {
    pub inputs: Fields<'a>,
    pub outputs: Fields<'a>,
    pub cursor: Cursor<'a>,
    /// Whether it takes and echoes inputs that the schema does not list, as an overlay does.
    is_open: bool,
}

impl<'a> ResourceType<'a> {
    pub fn new(scope: Scope<'a>, resource: &'a Resource) -> ResourceType<'a> {
        let (inputs, outputs) = (
            scope.fields(&resource.inputs),
            scope.fields(&resource.outputs),
        );
        ResourceType {
            inputs,
            outputs,
            cursor: Cursor::new([inputs, outputs]),
            is_open: resource.is_overlay,
        }
    }

    /// Returns everything that is wrong with a resource's inputs.
    pub fn check(&self, inputs: &Properties) -> Vec<Failure> {
        if !self.is_open {
            return check::inputs(self.inputs, inputs);
        }
        let mut listed = inputs.clone();
        listed.retain(|name, _| self.inputs.get(name).is_some());
        check::inputs(self.inputs, &listed)
    }

    /// Returns made-up values for the required inputs.
    pub fn sample_inputs(&self, seed: Seed) -> Properties {
        let none = Properties::new();
        let mut inputs = Filler::default().complete(self.inputs, &none, seed, &|p| p.required);
        self.cursor.mark_secrets(&mut inputs);
        inputs
    }

    /// Returns a resource's outputs. With no id yet, what the program did not give is unknown.
    fn state(&self, record: &Record) -> Properties {
        let seed = Seed::new(&record.token).and(&record.id);
        let mut filler = Filler::default();
        filler.unknown = record.id.is_empty();
        // An optional input that the program left out stays out, as it would in a cloud.
        let wanted = |output: &Property| {
            let is_always_set = output.required || output.computed || self.is_open;
            is_always_set || record.imported || self.inputs.get(&output.name).is_none()
        };
        let mut state = match self.is_open {
            true => record.inputs.clone(),
            false => Properties::new(),
        };
        state.extend(filler.complete(self.outputs, &record.inputs, seed, &wanted));

        let is_given = |name: &str| record.inputs.get(name).filter(is_set).is_some();
        if !filler.unknown {
            let auto_name = samples::auto_name(&Target::new(&record.urn).name, seed);
            for (name, text) in [("id", record.id.clone()), ("name", auto_name)] {
                let is_text = self.outputs.get(name).is_some_and(|p| p.ty == Type::String);
                if is_text && !is_given(name) {
                    state.insert(name.to_owned(), text.into());
                }
            }
        }
        let stored = record.outputs.iter().filter(|(name, _)| !is_given(name));
        state.extend(stored.map(|(name, value)| (name.clone(), value.clone())));
        self.cursor.mark_secrets(&mut state);
        state
    }
}

fn record(target: Target, id: String, inputs: Properties) -> Record {
    Record {
        token: target.token,
        id,
        urn: target.urn,
        inputs,
        ..Record::default()
    }
}

impl Sandbox {
    pub(super) fn diff(&self, request: &DiffRequest) -> Result<DiffResponse> {
        let token = &request.target.token;
        let (old, new) = (&request.old_inputs, &request.inputs);
        let cursor = self.kind(token)?.cursor;
        let mut changes = diff::changes(&cursor, old, new, &request.ignore_changes);
        // An import's old inputs were made up, so they are no reason to replace it.
        if changes.iter().any(|c| c.replace) && self.store.is_foreign(token, &request.id) {
            changes.iter_mut().for_each(|change| change.replace = false);
        }
        Ok(DiffResponse::new(changes))
    }

    pub(super) fn create(&self, request: CreateRequest) -> Result<CreateResponse> {
        let kind = self.kind(&request.target.token)?;
        let mut record = record(request.target, String::new(), request.inputs);
        if request.preview {
            return Ok(CreateResponse::preview(kind.state(&record)));
        }
        record.id = self.store.new_id(&record.token, &record.urn)?;
        let state = self.save(&kind, &mut record)?;
        Ok(CreateResponse::new(record.id, state))
    }

    pub(super) fn read(&self, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let kind = self.kind(&request.target.token)?;
        let record = match self.store.find(&request.target.token, &request.id)? {
            Lookup::Gone => return Ok(None),
            Lookup::Found(record) => record,
            // A read cannot tell whether it is part of a preview, so nothing is stored.
            Lookup::Foreign => {
                let is_refresh_or_hinted = !request.state.is_empty() || !request.inputs.is_empty();
                let mut record = record(request.target, request.id, request.state);
                record.imported = true;
                if is_refresh_or_hinted {
                    return Ok(Some(ReadResponse::new(&record.id, kind.state(&record))));
                }
                record.inputs = kind.sample_inputs(Seed::new(&record.token).and(&record.id));
                record
            }
        };
        let response = ReadResponse::new(&record.id, kind.state(&record));
        let mut inputs = record.inputs;
        kind.cursor.mark_secrets(&mut inputs);
        Ok(Some(response.with_inputs(inputs)))
    }

    pub(super) fn update(&self, request: UpdateRequest) -> Result<UpdateResponse> {
        let kind = self.kind(&request.target.token)?;
        let mut record = record(request.target, request.id, request.inputs);
        match self.store.find(&record.token, &record.id)? {
            Lookup::Found(old) => (record.outputs, record.imported) = (old.outputs, old.imported),
            Lookup::Foreign => record.imported = true,
            Lookup::Gone if request.preview => {}
            Lookup::Gone => {
                return Err(Error::new(format!(
                    "`{}` is no longer in the sandbox: run `refresh`, and then `up`",
                    record.id
                )));
            }
        }
        Ok(UpdateResponse::new(match request.preview {
            true => kind.state(&record),
            false => self.save(&kind, &mut record)?,
        }))
    }

    /// Stores a resource with the outputs that were made up for it, and gives all of its outputs.
    fn save(&self, kind: &ResourceType<'_>, record: &mut Record) -> Result<Properties> {
        kind.cursor.mark_secrets(&mut record.inputs);
        let state = kind.state(record);
        record.outputs = state.clone();
        let inputs = &record.inputs;
        (record.outputs).retain(|name, _| inputs.get(name).filter(is_set).is_none());
        self.store.save(record)?;
        Ok(state)
    }
}
