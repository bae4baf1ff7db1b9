//! What Linode accepts as a label. Checking here lets a preview say so.

const SEPARATORS: [char; 3] = ['-', '_', '.'];

/// Checks a placement group's label.
pub fn rule(label: &str) -> Result<(), String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || SEPARATORS.contains(&c);
    if !label.chars().all(is_allowed) {
        return Err("may hold only ASCII letters, digits, `-`, `_` and `.`".into());
    }
    if label.is_empty() || label.trim_matches(SEPARATORS) != label {
        return Err("must begin and end with a letter or a digit".into());
    }
    Ok(())
}

/// Checks an instance's label, whose rules are stricter.
pub fn instance_rule(label: &str) -> Result<(), String> {
    rule(label)?;
    if !(3..=64).contains(&label.len()) {
        return Err("must be 3 to 64 characters long".into());
    }
    match ["--", "__", ".."].iter().find(|pair| label.contains(*pair)) {
        Some(pair) => Err(format!("must not hold `{pair}`")),
        None => Ok(()),
    }
}
