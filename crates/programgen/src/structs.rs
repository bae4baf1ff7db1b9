//! The names and definitions of the structs for the object types that a program makes up.

use heck::ToUpperCamelCase;

use crate::code::{Scope, Shape, Ty, text};
use crate::writer::Writer;

/// A struct that the program needs.
pub(crate) struct Record {
    shape: Shape,
    name: String,
    /// Whether it is read from the stack's configuration.
    configured: bool,
}

pub(crate) fn identifiers(shape: &Shape) -> Vec<String> {
    let mut scope = Scope::default();
    shape.iter().map(|(key, _)| scope.claim(key)).collect()
}

impl Writer<'_, '_> {
    /// The struct's path. Its name comes from the first declaration that needs it.
    pub(crate) fn struct_path(&mut self, shape: &Shape) -> String {
        let known = self
            .shared
            .records
            .iter()
            .find(|record| record.shape == *shape);
        let name = known.map(|record| record.name.clone()).unwrap_or_else(|| {
            let stem = self
                .shared
                .record_names
                .claim(&format!("{}_data", self.subject));
            let (shape, name) = (shape.clone(), stem.to_upper_camel_case());
            self.shared.records.push(Record {
                shape,
                name: name.clone(),
                configured: false,
            });
            name
        });
        match self.component {
            Some(_) => format!("crate::{name}"),
            None => name,
        }
    }

    /// Notes that the structs in a type are read from the stack's configuration.
    pub(crate) fn configure(&mut self, ty: &Ty) {
        match ty {
            Ty::List(inner) | Ty::Map(inner) | Ty::Option(inner) => self.configure(inner),
            Ty::Struct(shape) => {
                self.struct_path(shape);
                let records = self.shared.records.iter_mut();
                (records.filter(|record| record.shape == *shape))
                    .for_each(|record| record.configured = true);
                self.shared.generated.uses_serde = true;
                shape.iter().for_each(|(_, field)| self.configure(field));
            }
            _ => {}
        }
    }

    /// The definitions of all structs, each after a blank line.
    pub(crate) fn struct_definitions(&mut self) -> String {
        let (mut code, mut next) = (String::new(), 0);
        // Spelling a field's type may add a struct.
        while let Some(record) = self.shared.records.get(next) {
            let (shape, name, configured) =
                (record.shape.clone(), record.name.clone(), record.configured);
            let field = |((key, ty), name): (&(String, Ty), String)| {
                let rename = match configured && *key != name {
                    true => format!("#[serde(rename = {})]\n", text::string(key)),
                    false => String::new(),
                };
                format!("{rename}pub {name}: {},", self.type_name(ty))
            };
            let fields: Vec<_> = shape.iter().zip(identifiers(&shape)).map(field).collect();
            let serde = if configured {
                ", serde::Deserialize"
            } else {
                ""
            };
            let fields = text::block(&fields.join("\n"));
            code += &format!("\n#[derive(Clone{serde})]\npub struct {name} {fields}\n");
            next += 1;
        }
        code
    }
}
