//! Random schemas that are valid, and as awkward as that allows.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::words::{self, pick};

/// A module that makes an SDK large enough to be divided among crates. It is never compiled.
pub const BALLAST: &str = "ballast";

const SCALARS: [&str; 4] = ["string", "integer", "number", "boolean"];

/// The schema of the package `rSEED`. Of each three seeds, the second refers to the first, and the
/// third is divided.
pub fn random(seed: u64) -> Value {
    let mut maker = Maker::new(seed);
    if seed % 3 == 1 {
        let other = Maker::new(seed - 1);
        let outside = |local| format!("/{}/v1.0.0/schema.json{local}", other.package);
        maker.outside = other.references().into_iter().map(outside).collect();
    }
    let mut schema = maker.schema();
    if seed % 3 == 2 {
        let fields = (0..=4_000).map(|n| (format!("p{n}"), json!({"type": "boolean"})));
        schema["types"][format!("r{seed}:{BALLAST}:Wide")] =
            json!({"properties": Map::from_iter(fields)});
    }
    schema
}

struct Maker {
    rng: Rng,
    package: String,
    stems: Vec<String>,
    modules: Vec<String>,
    objects: Vec<String>,
    /// Each with the type of its values.
    enums: Vec<(String, &'static str)>,
    resources: Vec<String>,
    /// References to another package.
    outside: Vec<String>,
    functions: Map<String, Value>,
}

fn reference(section: &str, token: &str) -> String {
    format!("#/{section}/{}", token.replace('%', "%25"))
}

impl Maker {
    /// Chooses the tokens first, so that anything can refer to anything.
    fn new(seed: u64) -> Maker {
        let mut rng = Rng::with_seed(seed);
        let mut maker = Maker {
            stems: words::stems(&mut rng),
            rng,
            package: format!("r{seed}"),
            modules: vec!["index".into()],
            objects: Vec::new(),
            enums: Vec::new(),
            resources: Vec::new(),
            outside: Vec::new(),
            functions: Map::new(),
        };
        for _ in 0..maker.rng.usize(..4) {
            let module = Vec::from_iter((0..maker.rng.usize(1..3)).map(|_| maker.name()));
            maker.modules.push(module.join("/"));
        }
        for token in maker.tokens(12) {
            match maker.rng.usize(..12) {
                kind @ 0..4 => maker.enums.push((token, SCALARS[kind])),
                _ => maker.objects.push(token),
            }
        }
        maker.resources = maker.tokens(6);
        // In the root module, that name is taken.
        let is_free = |token: &String| !token.to_lowercase().ends_with(":provider");
        maker.resources.retain(is_free);
        maker
    }

    fn chance(&mut self, one_in: u8) -> bool {
        self.rng.u8(..one_in) == 0
    }

    fn name(&mut self) -> String {
        words::name(&mut self.rng, &self.stems).replace(':', ";")
    }

    fn tokens(&mut self, most: usize) -> Vec<String> {
        let tokens = (0..self.rng.usize(1..=most)).map(|_| {
            let (module, name) = (pick(&mut self.rng, &self.modules), self.name());
            format!("{}:{module}:{name}", self.package)
        });
        Vec::from_iter(BTreeSet::from_iter(tokens))
    }

    fn references(&self) -> Vec<String> {
        let types = (self.objects.iter()).chain(self.enums.iter().map(|(token, _)| token));
        (types.map(|token| reference("types", token)))
            .chain(self.resources.iter().map(|it| reference("resources", it)))
            .chain(["#/provider".into()])
            .collect()
    }

    fn schema(&mut self) -> Value {
        let mut schema = json!({"name": self.package, "version": "1.0.0"});
        for (position, token) in self.objects.clone().into_iter().enumerate() {
            schema["types"][token] = self.object(position);
        }
        for (token, kind) in self.enums.clone() {
            schema["types"][token] = self.enumeration(kind);
        }
        for token in self.resources.clone() {
            schema["resources"][&token] = self.resource(&token);
        }
        schema["provider"] = self.resource(&format!("pulumi:providers:{}", self.package));
        for token in self.tokens(5) {
            let function = self.function();
            self.functions.entry(token).or_insert(function);
        }
        schema["functions"] = std::mem::take(&mut self.functions).into();
        let config = self.bag();
        schema["config"] =
            json!({"variables": config["properties"], "defaults": config["required"]});
        self.settings(&mut schema);
        self.describe(schema)
    }

    /// What moves items to other modules, and what names the plugin.
    fn settings(&mut self, schema: &mut Value) {
        if self.chance(4) {
            schema["meta"]["moduleFormat"] = "(.*)(?:/[^/]*)".into();
        }
        if self.chance(4) {
            let module = pick(&mut self.rng, &self.modules);
            schema["language"]["go"]["moduleToPackage"][module] = self.name().into();
        }
        if self.chance(4) {
            schema["pluginDownloadURL"] = words::text(&mut self.rng).into();
            // The parameter's bytes are a quote, a backslash, NUL, CR, LF and 0xff.
            schema["parameterization"] =
                json!({"baseProvider": {"name": "base", "version": "2"}, "parameter": "IlwADQr/"});
        }
    }

    fn describe(&mut self, mut item: Value) -> Value {
        for (key, one_in) in [("description", 3), ("deprecationMessage", 10)] {
            if self.chance(one_in) {
                item[key] = words::text(&mut self.rng).into();
            }
        }
        item
    }

    /// What a named item may have besides its properties.
    fn finish(&mut self, mut item: Value) -> Value {
        item["isOverlay"] = self.chance(25).into();
        self.describe(item)
    }

    fn scalar(&mut self, kind: &str) -> Value {
        let rng = &mut self.rng;
        match kind {
            "boolean" => rng.bool().into(),
            "integer" => pick(rng, &[0, 1, -1, 1 << 31, 1 << 53, -(1_i64 << 53)]).into(),
            "number" => pick(rng, &[0.0, -0.0, 1.0, -1.5, 1e21, 5e-324, f64::MAX]).into(),
            _ if rng.u8(..4) == 0 => words::text(rng).into(),
            _ if rng.u8(..10) == 0 => "".into(),
            _ => self.name().into(),
        }
    }

    fn enumeration(&mut self, kind: &str) -> Value {
        let values = Vec::from_iter((0..self.rng.usize(..6)).map(|_| {
            let name = self.chance(3).then(|| self.name());
            let value = json!({"name": name, "value": self.scalar(kind)});
            self.describe(value)
        }));
        self.finish(json!({"type": kind, "enum": values}))
    }

    fn ty(&mut self, depth: usize) -> Value {
        match self.rng.u8(..if depth < 3 { 14 } else { 8 }) {
            0..3 => json!({"type": pick(&mut self.rng, &SCALARS)}),
            3 if self.chance(4) => {
                let lost = ["#/types/a:b:Gone", "/absent/v1.0.0/schema.json#/provider"];
                json!({"$ref": pick(&mut self.rng, &lost)})
            }
            3 => {
                let builtin = pick(&mut self.rng, &["Any", "Json", "Asset", "Archive"]);
                json!({"$ref": format!("pulumi.json#/{builtin}")})
            }
            4 | 5 if !self.outside.is_empty() => {
                json!({"$ref": pick(&mut self.rng, &self.outside)})
            }
            4..8 => {
                let references = self.references();
                json!({"$ref": pick(&mut self.rng, &references)})
            }
            8 | 9 => json!({"type": "array", "items": self.ty(depth + 1)}),
            10 => json!({"type": "object", "additionalProperties": self.ty(depth + 1)}),
            _ => self.union(depth),
        }
    }

    fn union(&mut self, depth: usize) -> Value {
        let members = Vec::from_iter((0..self.rng.usize(1..5)).map(|_| self.ty(depth + 1)));
        let mut union = json!({"oneOf": members});
        if self.chance(3) {
            let targets = members.iter().filter_map(|member| member.get("$ref"));
            let mapping = Map::from_iter(targets.map(|target| (self.name(), target.clone())));
            union["discriminator"] = json!({"propertyName": self.name(), "mapping": mapping});
        }
        union
    }

    /// The scalar that a default of this type must be, if it can have one.
    fn kind_of(&self, ty: &Value) -> Option<&'static str> {
        let is_it = |(token, _): &&(String, _)| ty["$ref"] == reference("types", token);
        (SCALARS.into_iter().find(|kind| ty["type"] == *kind))
            .or_else(|| Some(self.enums.iter().find(is_it)?.1))
            .or_else(|| (ty["$ref"] == "pulumi.json#/Any").then_some("number"))
            .or_else(|| (ty["oneOf"].as_array()?.iter()).find_map(|it| self.kind_of(it)))
    }

    fn property(&mut self) -> Value {
        let mut property = self.ty(0);
        if let Some(kind) = self.kind_of(&property) {
            for key in ["default", "const"] {
                if self.chance(4) {
                    property[key] = self.scalar(kind);
                }
            }
            if self.chance(6) {
                property["defaultInfo"] = json!({"environment": [self.name()]});
            }
        }
        for flag in ["secret", "plain", "replaceOnChanges"] {
            if self.chance(8) {
                property[flag] = true.into();
            }
        }
        self.describe(property)
    }

    /// Properties that belong to no named type.
    fn bag(&mut self) -> Value {
        self.object(self.objects.len())
    }

    /// It requires only the objects before `position`, since no value could close a cycle.
    fn object(&mut self, position: usize) -> Value {
        let mut properties = Map::new();
        for _ in 0..self.rng.usize(..5) {
            properties.insert(self.name(), self.property());
        }
        let later = self.objects[position..].iter();
        let later = Vec::from_iter(later.map(|token| json!(reference("types", token))));
        let mut required = Vec::new();
        for (name, property) in &properties {
            if self.chance(2) && !later.contains(&property["$ref"]) {
                required.push(name.clone());
            }
        }
        // The tuples that track required inputs nest past twelve.
        if self.chance(30) {
            for name in (0..self.rng.usize(11..15)).map(|n| format!("many{n}")) {
                properties.insert(name.clone(), json!({"type": "string"}));
                required.push(name);
            }
        }
        self.finish(json!({"type": "object", "properties": properties, "required": required}))
    }

    /// The same properties again, or others.
    fn alike(&mut self, bag: &Value) -> Value {
        match self.chance(3) {
            true => bag.clone(),
            false => self.bag(),
        }
    }

    fn resource(&mut self, token: &str) -> Value {
        let inputs = self.bag();
        let outputs = self.alike(&inputs);
        let mut resource = json!({
            "inputProperties": inputs["properties"],
            "requiredInputs": inputs["required"],
            "properties": outputs["properties"],
            "required": outputs["required"],
            "stateInputs": self.chance(2).then(|| self.alike(&inputs)),
            "isComponent": self.chance(4),
        });
        for _ in 0..self.rng.usize(..4).saturating_sub(1) {
            let (name, mut method) = (self.name(), self.function());
            let function = format!("{token}/{name}");
            if !self.functions.contains_key(&function) {
                method["inputs"]["properties"]["__self__"] =
                    json!({"$ref": reference("resources", token)});
                resource["methods"][name] = function.clone().into();
                self.functions.insert(function, method);
            }
        }
        self.finish(resource)
    }

    fn function(&mut self) -> Value {
        let inputs = self.bag();
        let mut order = Vec::from_iter(inputs["properties"].as_object().unwrap().keys());
        self.rng.shuffle(&mut order);
        let order = self.chance(3).then_some(order);
        let mut function = json!({"inputs": inputs, "multiArgumentInputs": order});
        match self.rng.u8(..5) {
            0 => {}
            1 | 2 => function["returnType"] = self.ty(0),
            _ => function["outputs"] = self.alike(&inputs),
        }
        self.finish(function)
    }
}
