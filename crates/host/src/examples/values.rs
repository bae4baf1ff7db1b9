//! The values of Pulumi YAML as PCL expressions.

use yaml_rust2::Yaml;

/// Functions of one argument, whose names are the same in both languages.
const UNARY: [&str; 12] = [
    "assetArchive",
    "fileArchive",
    "fileAsset",
    "fromBase64",
    "length",
    "readFile",
    "remoteArchive",
    "remoteAsset",
    "secret",
    "stringAsset",
    "toBase64",
    "toJSON",
];

/// The entries of a map, in order. An absent map has none.
pub fn entries(map: &Yaml) -> Option<Vec<(String, &Yaml)>> {
    let key = |key: &Yaml| match key {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    };
    match map {
        Yaml::Hash(map) => map
            .iter()
            .map(|(k, value)| Some((key(k)?, value)))
            .collect(),
        Yaml::Null | Yaml::BadValue => Some(Vec::new()),
        _ => None,
    }
}

/// The name, if PCL can use it as it is.
pub fn identifier(name: &str) -> Option<&str> {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    (is_word && !matches!(name, "true" | "false" | "null" | "for")).then_some(name)
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// `$` and `%` are escaped by number, so that they cannot join what follows to start a template.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_control() || matches!(c, '"' | '\\' | '$' | '%') => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn value(yaml: &Yaml) -> Option<String> {
    Some(match yaml {
        Yaml::Null => "null".to_owned(),
        Yaml::Boolean(flag) => flag.to_string(),
        Yaml::Integer(number) => number.to_string(),
        Yaml::Real(_) => format!("{:?}", yaml.as_f64().filter(|it| it.is_finite())?),
        Yaml::String(text) => template(text)?,
        Yaml::Array(items) => format!("[{}]", values(items)?),
        Yaml::Hash(_) => match &entries(yaml)?[..] {
            [(name, argument)] if is_call(name) => call(&name[4..], argument)?,
            all if all.iter().any(|(key, _)| is_call(key)) => return None,
            all => {
                let entry = |(key, item): &(String, &Yaml)| {
                    Some(format!("{} = {}\n", template(key)?, value(item)?))
                };
                format!(
                    "{{\n{}}}",
                    all.iter().map(entry).collect::<Option<String>>()?
                )
            }
        },
        Yaml::Alias(_) | Yaml::BadValue => return None,
    })
}

fn values(items: &[Yaml]) -> Option<String> {
    Some(
        items
            .iter()
            .map(value)
            .collect::<Option<Vec<_>>>()?
            .join(", "),
    )
}

fn is_call(key: &str) -> bool {
    key.get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case("fn::"))
}

fn call(name: &str, argument: &Yaml) -> Option<String> {
    if let Some(name) = UNARY.iter().find(|it| it.eq_ignore_ascii_case(name)) {
        return Some(format!("{name}({})", value(argument)?));
    }
    match (
        name.to_lowercase().as_str(),
        argument.as_vec().map(Vec::as_slice),
    ) {
        (name @ ("join" | "split"), Some(both @ [_, _])) => {
            Some(format!("{name}({})", values(both)?))
        }
        ("select", Some([index, list])) => Some(format!("({})[{}]", value(list)?, value(index)?)),
        ("invoke", None) => invoke(argument),
        _ if name.contains(':') => Some(format!("invoke({}, {})", quoted(name), value(argument)?)),
        _ => None,
    }
}

fn invoke(call: &Yaml) -> Option<String> {
    let (mut arguments, mut options, mut field) =
        ("null".to_owned(), "null".to_owned(), String::new());
    for (key, content) in entries(call)? {
        match key.as_str() {
            "function" => {}
            "arguments" => arguments = value(content)?,
            "options" => options = value(content)?,
            "return" => field = format!("[{}]", quoted(content.as_str()?)),
            _ => return None,
        }
    }
    let token = quoted(call["function"].as_str()?);
    Some(format!("invoke({token}, {arguments}, {options}){field}"))
}

/// Text in which `${path}` is a value, and `$$` is `$`.
fn template(mut text: &str) -> Option<String> {
    let mut pcl = String::new();
    while let Some((before, after)) = text.split_once('$') {
        pcl += &escaped(before);
        if let Some(inside) = after.strip_prefix('{') {
            let (path, rest) = inside.split_once('}')?;
            pcl += &format!("${{{}}}", reference(path)?);
            text = rest;
        } else {
            pcl += &escaped("$");
            text = after.strip_prefix('$').unwrap_or(after);
        }
    }
    Some(format!("\"{pcl}{}\"", escaped(text)))
}

/// A path such as `server.disks[0]["size"]`.
fn reference(path: &str) -> Option<String> {
    if let Some(name) = path.strip_prefix("pulumi.") {
        let known = ["cwd", "organization", "project", "rootDirectory", "stack"];
        return known.contains(&name).then(|| format!("{name}()"));
    }
    let word = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
    let (root, mut rest) = path.split_at(word(path));
    let mut pcl = identifier(root)?.to_owned();
    while !rest.is_empty() {
        let (step, after) = if let Some(name) = rest.strip_prefix('.') {
            let (name, after) = name.split_at(word(name));
            (quoted(name), after)
        } else if let Some(key) = rest.strip_prefix("[\"") {
            let (key, after) = key
                .split_once("\"]")
                .filter(|(key, _)| !key.contains('\\'))?;
            (quoted(key), after)
        } else {
            let (index, after) = rest.strip_prefix('[')?.split_once(']')?;
            (index.parse::<u32>().ok()?.to_string(), after)
        };
        pcl += &format!("[{step}]");
        rest = after;
    }
    Some(pcl)
}
