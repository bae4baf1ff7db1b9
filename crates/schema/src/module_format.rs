//! Finds the module in the middle part of a token, by the schema's `moduleFormat`.

use regex_lite::Regex;

/// The format that the Terraform bridge writes. Each of its tokens has a middle part of its own,
/// so matching them all as a regular expression would take as long as reading the schema.
const BEFORE_LAST_SLASH: &str = "(.*)(?:/[^/]*)";

/// Returns the module of a token. The root module is `""`.
pub(crate) fn module_of<'t>(format: Option<&Regex>, token: &'t str) -> &'t str {
    let mut parts = token.split(':');
    let (Some(package), Some(written)) = (parts.next(), parts.next()) else {
        return "";
    };
    if package == "pulumi" && matches!(written, "pulumi" | "providers") {
        return "";
    }
    let module = format.map_or(written, |format| first_group(format, written).unwrap_or(""));
    if module == "index" { "" } else { module }
}

fn first_group<'t>(format: &Regex, text: &'t str) -> Option<&'t str> {
    if format.as_str() == BEFORE_LAST_SLASH && !text.contains('\n') {
        return Some(text.rsplit_once('/')?.0);
    }
    Some(format.captures(text)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bridges_format_gives_what_the_regular_expression_gives() {
        let format = Regex::new(BEFORE_LAST_SLASH).unwrap();
        let mut texts = vec![String::new()];
        for _ in 0..5 {
            let longer = |text: &String| ['é', '/', '\n', '\r'].map(|c| format!("{text}{c}"));
            texts = texts.iter().flat_map(longer).collect();
            for text in &texts {
                let group = format.captures(text).and_then(|groups| groups.get(1));
                let expected = group.map(|group| group.as_str());
                assert_eq!(first_group(&format, text), expected, "{text:?}");
            }
        }
    }
}
