//! Breaks text into words, and hashes names that their words do not tell apart.

/// Returns the words of an ASCII camelCase name: a run of capitals and what follows up to the next
/// one.
pub(super) fn camel(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let others = rest.bytes().skip(capitals);
        let length = capitals + others.take_while(|b| !b.is_ascii_uppercase()).count();
        let (word, tail) = rest.split_at(length);
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}

/// Returns the ASCII letters and digits of any text, in the runs that other characters separate.
pub(super) fn runs(text: &str) -> Vec<String> {
    let mut ascii = String::new();
    for c in text.chars() {
        match transliterate(c) {
            Some(letters) => ascii.push_str(letters),
            None => ascii.push(c),
        }
    }
    let runs = ascii.split(|c: char| !c.is_ascii_alphanumeric());
    runs.filter(|run| !run.is_empty()).map(Into::into).collect()
}

/// Returns any text in lower snake case, which may be empty.
pub(super) fn snake(text: &str) -> String {
    let runs = runs(text);
    let words: Vec<&str> = runs.iter().flat_map(|run| camel(run)).collect();
    words.join("_").to_ascii_lowercase()
}

/// Returns any text in Pascal case, which may be empty. Numbers that meet stay apart: `v1.2` is
/// `V1_2`.
pub(super) fn pascal(text: &str) -> String {
    let digit = |c: char| c.is_ascii_digit();
    let mut name = String::new();
    for mut run in runs(text) {
        if run.starts_with(digit) && (name.is_empty() || name.ends_with(digit)) {
            name.push('_');
        }
        if !run.starts_with(digit) && !run.contains(|c: char| c.is_ascii_lowercase()) {
            run.make_ascii_lowercase();
        }
        run[..1].make_ascii_uppercase();
        name.push_str(&run);
    }
    name
}

/// Returns four hex digits that depend only on `text`. Programs contain them, so this must never
/// change.
pub(super) fn hash(text: &str) -> String {
    let fnv1a = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{:04x}", (fnv1a >> 16) ^ (fnv1a & 0xffff))
}

/// Spells a letter in ASCII. A library's table could change, and with it the names in programs.
fn transliterate(c: char) -> Option<&'static str> {
    Some(match c {
        'À'..='Å' => "A",
        'Æ' => "Ae",
        'Ç' => "C",
        'È'..='Ë' => "E",
        'Ì'..='Ï' => "I",
        'Ñ' => "N",
        'Ò'..='Ö' | 'Ø' => "O",
        'Ù'..='Ü' => "U",
        'Ý' => "Y",
        'ß' => "ss",
        'à'..='å' => "a",
        'æ' => "ae",
        'ç' => "c",
        'è'..='ë' => "e",
        'ì'..='ï' => "i",
        'ñ' => "n",
        'ò'..='ö' | 'ø' => "o",
        'ù'..='ü' => "u",
        'ý' | 'ÿ' => "y",
        '¹' => "1",
        '²' => "2",
        '³' => "3",
        _ => return None,
    })
}

/// Spells out the symbols that carry an enum value's meaning, so that `<` and `<=` differ.
pub(super) fn spell_symbols(text: &str) -> String {
    let only_symbols = runs(text).is_empty();
    let mut spelled = String::new();
    for (index, c) in text.char_indices() {
        let word = match c {
            '*' => "Star",
            '+' => "Plus",
            '=' => "Equals",
            '!' => "Not",
            '<' => "Less",
            '>' => "Greater",
            '#' => "Hash",
            '%' => "Percent",
            '-' if index == 0 => "Minus",
            _ if !only_symbols => {
                spelled.push(c);
                continue;
            }
            ' ' => "Space",
            '_' => "Underscore",
            '-' => "Minus",
            '/' => "Slash",
            '\\' => "Backslash",
            '.' => "Dot",
            ',' => "Comma",
            ':' => "Colon",
            ';' => "Semicolon",
            '|' => "Pipe",
            '&' => "And",
            '?' => "Question",
            '~' => "Tilde",
            '^' => "Caret",
            '$' => "Dollar",
            '@' => "At",
            _ => &format!("U{:04x}", u32::from(c)),
        };
        spelled.extend([" ", word, " "]);
    }
    spelled
}
