//! Spells Rust paths so that moving an item among private modules changes no fact.

use std::collections::BTreeSet;

/// Drops from each path in `line` the modules that are not among the `public` ones.
pub fn shorten(line: &str, public: &BTreeSet<String>) -> String {
    let is_between = |c: char| !c.is_alphanumeric() && !"_:#".contains(c);
    let shorten_piece = |piece: &str| {
        let path = piece.trim_end_matches(is_between);
        shorten_path(path, public) + &piece[path.len()..]
    };
    line.split_inclusive(is_between)
        .map(shorten_piece)
        .collect()
}

fn shorten_path(path: &str, public: &BTreeSet<String>) -> String {
    let segments: Vec<&str> = path.split("::").collect();
    let is_type = |segment: &&str| segment.starts_with(char::is_uppercase);
    let Some(at @ 1..) = segments.iter().position(is_type) else {
        return path.to_owned();
    };
    let (modules, rest) = segments.split_at(at);
    let kept = match modules {
        // These have an `Error` and a `Result` of their own.
        ["core" | "alloc" | "std", "fmt" | "io", ..] if matches!(rest[0], "Error" | "Result") => {
            &modules[1..2]
        }
        ["core" | "alloc" | "std", ..] => &[],
        _ if public.contains(&modules.join("::")) => modules,
        _ => &modules[..1],
    };
    [kept, rest].concat().join("::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_modules_stay() {
        let public = BTreeSet::from(["a::event".to_owned()]);
        let long = "pub fn a::event::Op<T>::Get(&a::inner::Run, b::c::D, T::Item) -> \
                    core::result::Result<a::event::Op, std::io::error::Error>";
        let short = "pub fn a::event::Op<T>::Get(&a::Run, b::D, T::Item) -> \
                     Result<a::event::Op, io::Error>";
        assert_eq!(shorten(long, &public), short);
        assert_eq!(shorten("pub fn a::b::c()", &public), "pub fn a::b::c()");
    }
}
