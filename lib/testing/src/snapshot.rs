//! Writes and compares the text of a snapshot. Users keep it in files, so format 1 must never
//! change: an option that is added later may only add lines for the resources that use it.

use std::fmt::{self, Write};
use std::path::Path;
use std::{env, fs, io, thread};

use pulumi::{ArchiveSource, AssetOrArchive, AssetSource, Value};
use pulumi_value::Urn;

use crate::resource::{Kind, Record};
use crate::{Deployment, Options};

const HEADER: &str = "# pulumi_testing snapshot, format ";
const FORMAT: u32 = 1;
const UPDATE: &str = "UPDATE_SNAPSHOTS";

/// A `Snapshot` is a deployment's resources, inputs, options, dependencies and exports.
///
/// `Display` gives them as text with one fact on each line. It shows no secret, and does not
/// depend on the order in which work was done. It leaves out ids, outputs and plugin versions.
#[derive(Clone)]
pub struct Snapshot(pub(crate) Deployment);

impl Snapshot {
    /// Compares the text with a file. With `UPDATE_SNAPSHOTS=1` in the environment, it writes the
    /// file instead.
    ///
    /// # Panics
    /// If they differ in more than line ends, or the file is of a newer format, or cannot be read
    /// or written.
    #[track_caller]
    pub fn assert_matches(&self, file: impl AsRef<Path>) {
        let (file, actual) = (file.as_ref(), self.to_string());
        let compare = || -> io::Result<Option<String>> {
            if env::var_os(UPDATE).is_some_and(|value| value == "1") {
                file.parent().map(fs::create_dir_all).transpose()?;
                // A full disk must not truncate the reviewed file, and two tests may share one.
                let staged = file.with_added_extension(format!("{:?}", thread::current().id()));
                let written = fs::write(&staged, &actual).and_then(|()| fs::rename(&staged, file));
                written.inspect_err(|_| drop(fs::remove_file(&staged)))?;
            }
            let saved = fs::read_to_string(file)?;
            let saved = saved.trim_start_matches('\u{feff}');
            Ok(too_new(saved).or_else(|| difference(saved, &actual)))
        };
        if let Some(problem) = compare().unwrap_or_else(|error| Some(error.to_string())) {
            let file = file.display();
            panic!("snapshot {file}: {problem}\nTo record it, run the test with {UPDATE}=1.");
        }
    }
}

fn too_new(saved: &str) -> Option<String> {
    let format = saved.lines().next()?.strip_prefix(HEADER)?;
    (format.trim().parse::<u32>().ok()? > FORMAT).then(|| {
        format!(
            "it is in format {format}, and this release reads format {FORMAT}. Upgrade \
             pulumi-language-rust, and run `pulumi install`."
        )
    })
}

/// Returns the lines from the first that differs to the last.
fn difference(saved: &str, actual: &str) -> Option<String> {
    const SHOWN: usize = 20;
    let [saved, actual] = [saved, actual].map(|text| Vec::from_iter(text.trim_end().lines()));
    let same = |(a, b): &(&&str, &&str)| a == b;
    let start = saved.iter().zip(&actual).take_while(same).count();
    let rest = [&saved[start..], &actual[start..]];
    let ends = rest[0].iter().rev().zip(rest[1].iter().rev());
    let end = ends.take_while(same).count();
    let mut text = format!("it differs from line {}", start + 1);
    let heading = actual[..start].iter().rfind(|line| !line.starts_with(' '));
    text.extend(heading.map(|line| format!("\n  {line}")));
    for (sign, lines) in ['-', '+'].into_iter().zip(rest) {
        let lines = &lines[..lines.len() - end];
        text.extend((lines.iter().take(SHOWN)).map(|line| format!("\n{sign} {line}")));
        text.extend((lines.len() > SHOWN).then(|| format!("\n{sign} …")));
    }
    (saved != actual).then_some(text)
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}{FORMAT}")?;
        for record in &self.0.0.resources {
            self.resource(f, record)?;
        }
        writeln!(f, "\nexports")?;
        fields(f, "", &self.0.0.exports)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Snapshot {
    fn resource(&self, out: &mut dyn Write, record: &Record) -> fmt::Result {
        let kind = match record.kind {
            Kind::Managed => "resource",
            Kind::Read => "read",
            Kind::Component => "component",
        };
        writeln!(out, "\n{kind} {}", short(&record.urn))?;
        let parent = record.parent.as_deref();
        let parent = parent.filter(|urn| self.0.by_urn(urn).is_some());
        lines(out, "parent", parent.map(short))?;
        lines(out, "provider", record.provider.as_deref().map(short))?;
        let dependencies = record.dependencies.iter().map(|urn| short(urn));
        lines(out, "depends_on", dependencies)?;
        if record.kind == Kind::Read {
            lines(out, "id", record.id.as_deref().map(quoted))?;
        }
        options(out, &record.options)?;
        fields(out, "inputs", &record.inputs)
    }
}

fn options(out: &mut dyn Write, options: &Options) -> fmt::Result {
    let flags = [
        ("protect", options.protect.then_some(true)),
        ("retain_on_delete", options.retain_on_delete.then_some(true)),
        ("delete_before_replace", options.delete_before_replace),
    ];
    for (name, flag) in flags {
        lines(out, name, flag)?;
    }
    let (secret, hooks) = (&options.additional_secret_outputs, &options.hooks);
    let texts: [(_, &[String]); 14] = [
        ("replace_on_changes", &options.replace_on_changes),
        ("ignore_changes", &options.ignore_changes),
        ("hide_diffs", &options.hide_diffs),
        ("additional_secret_outputs", secret),
        ("alias", &options.aliases),
        ("import", options.import.as_slice()),
        (
            "plugin_download_url",
            options.plugin_download_url.as_slice(),
        ),
        ("before_create", &hooks.before_create),
        ("after_create", &hooks.after_create),
        ("before_update", &hooks.before_update),
        ("after_update", &hooks.after_update),
        ("before_delete", &hooks.before_delete),
        ("after_delete", &hooks.after_delete),
        ("on_error", &hooks.on_error),
    ];
    for (name, texts) in texts {
        lines(out, name, texts.iter().map(|text| quoted(text)))?;
    }
    let resources = [
        ("deleted_with", Vec::from_iter(&options.deleted_with)),
        ("replace_with", Vec::from_iter(&options.replace_with)),
        ("providers", options.providers.values().collect()),
    ];
    for (name, urns) in resources {
        lines(out, name, urns.iter().map(|urn| short(urn)))?;
    }
    let timeouts = [
        ("create_timeout", options.create_timeout),
        ("update_timeout", options.update_timeout),
        ("delete_timeout", options.delete_timeout),
        ("read_timeout", options.read_timeout),
    ];
    for (name, limit) in timeouts {
        let seconds = limit.map(|limit| format!("{}s", limit.as_secs_f64()));
        lines(out, name, seconds)?;
    }
    for (from, to) in &options.env_var_mappings {
        lines(out, &join("env_var_mapping", from), [quoted(to)])?;
    }
    let migrations = Some(options.state_migrations).filter(|count| *count > 0);
    lines(out, "state_migrations", migrations)?;
    let mut trigger = options.replacement_trigger.iter();
    trigger.try_for_each(|trigger| value(out, "replacement_trigger", trigger))
}

fn lines(
    out: &mut dyn Write,
    name: &str,
    values: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    (values.into_iter()).try_for_each(|value| writeln!(out, "  {name} = {value}"))
}

fn fields(out: &mut dyn Write, path: &str, object: &Value) -> fmt::Result {
    let mut fields = object.as_object().into_iter().flatten();
    fields.try_for_each(|(key, field)| value(out, &join(path, key), field))
}

fn value(out: &mut dyn Write, path: &str, given: &Value) -> fmt::Result {
    let text = match given {
        Value::Output(output) => return value(out, path, &output.value),
        Value::Object(all) if !all.is_empty() => return fields(out, path, given),
        Value::List(items) if !items.is_empty() => {
            let mut items = items.iter().enumerate();
            return items.try_for_each(|(at, item)| value(out, &format!("{path}[{at}]"), item));
        }
        Value::Object(_) => "{}".into(),
        Value::List(_) => "[]".into(),
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(text),
        Value::ByteString(base64) => format!("bytes {}", quoted(base64)),
        Value::Resource(reference) => format!("resource {}", short(&reference.urn)),
        Value::Asset(asset) => match asset.source() {
            AssetSource::Text(text) => format!("asset text {}", quoted(text)),
            AssetSource::Path(file) => format!("asset file {}", quoted(file)),
            AssetSource::Uri(uri) => format!("asset remote {}", quoted(uri)),
            _ => "asset".into(),
        },
        Value::Archive(archive) => match archive.source() {
            ArchiveSource::Entries(entries) => {
                lines(out, path, ["archive"])?;
                return entries.iter().try_for_each(|(name, entry)| {
                    let entry = match entry.clone() {
                        AssetOrArchive::Asset(asset) => Value::Asset(asset),
                        AssetOrArchive::Archive(archive) => Value::Archive(archive),
                    };
                    value(out, &join(path, name), &entry)
                });
            }
            ArchiveSource::Path(file) => format!("archive path {}", quoted(file)),
            ArchiveSource::Uri(uri) => format!("archive remote {}", quoted(uri)),
            _ => "archive".into(),
        },
        Value::Secret(_) => "[secret]".into(),
        Value::Unknown => "[unknown]".into(),
        other => format!("[{}]", other.kind()),
    };
    lines(out, path, [text])
}

fn join(path: &str, key: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    match !key.is_empty() && key.chars().all(plain) {
        true if path.is_empty() => key.into(),
        true => format!("{path}.{key}"),
        false => format!("{path}[{}]", quoted(key)),
    }
}

/// Quotes text as JSON, whose escapes do not vary with the version of Rust or of Unicode.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Returns a URN without the stack and the project, which are the same for all.
fn short(urn: &str) -> String {
    let short = Urn::parse(urn).map(|urn| format!("{}::{}", urn.qualified_type, urn.name));
    quoted(short.as_deref().unwrap_or(urn))
}
