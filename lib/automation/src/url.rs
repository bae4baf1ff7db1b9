//! Finds the parts of URLs that must be hidden, and the link in the CLI's display.

/// Returns what a URL has between its scheme and its path, such as `user:password@host:port`.
pub(crate) fn authority(url: &str) -> Option<&str> {
    url.split_once("://")?.1.split(['/', '?', '#']).next()
}

/// Returns the password in a URL as it is written: after the user, or in the query, where
/// PostgreSQL takes it too.
pub(crate) fn password(url: &str) -> Option<&str> {
    let after_user = || Some(authority(url)?.rsplit_once('@')?.0.split_once(':')?.1);
    let in_query = || {
        let mut pairs = url.split_once('?')?.1.split('&');
        pairs.find_map(|pair| pair.strip_prefix("password="))
    };
    after_user().or_else(in_query).filter(|it| !it.is_empty())
}

/// Returns a URL with `[secret]` in place of its password.
pub(crate) fn without_password(url: &str) -> String {
    let Some(password) = password(url) else {
        return url.to_owned();
    };
    url.replace(&format!(":{password}@"), ":[secret]@")
        .replace(&format!("password={password}"), "password=[secret]")
}

/// Finds the link to an operation. The CLI indents what a program prints, so that cannot pass for it.
pub(crate) fn permalink(display: &str) -> Option<&str> {
    display.lines().find_map(|line| {
        let (label, link) = line.split_once(": ")?;
        (["View Live", "View in Browser", "Permalink"].contains(&label)).then(|| link.trim())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_password_is_cut() {
        for (url, shown) in [
            ("postgres://db:db@db:5/db", "postgres://db:[secret]@db:5/db"),
            (
                "postgres://h/d?a=1&password=p&b=2",
                "postgres://h/d?a=1&password=[secret]&b=2",
            ),
            ("https://user@host:80/a:b@c", "https://user@host:80/a:b@c"),
        ] {
            assert_eq!(without_password(url), shown);
        }
    }

    #[test]
    fn the_link_is_the_engines_and_never_a_programs() {
        let printed = "Updating (dev)\n    Permalink: https://false\n";
        assert_eq!(permalink(printed), None);
        let display = format!("{printed}View Live: https://true/1\r\n");
        assert_eq!(permalink(&display), Some("https://true/1"));
    }
}
