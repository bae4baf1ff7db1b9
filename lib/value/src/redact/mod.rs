//! Collects secrets, and cuts them out of messages.

mod escapes;
mod parts;
#[cfg(test)]
mod tests;
mod trie;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use trie::Trie;

use crate::{AssetSource, Properties, Value};

/// A shorter secret would match all over a message, and so give itself away: it is cut only where
/// it stands alone between quotes. The engine's own filter has the same limit.
const SHORTEST_SECRET: usize = 3;

/// How many bytes in a row count as a fragment of a secret.
const FRAGMENT: usize = 4;

/// Every set in the process that holds a secret, for the panic hook.
static LIVE: Mutex<Vec<Weak<Mutex<Set>>>> = Mutex::new(Vec::new());

/// A set of secrets to keep out of messages. Its clones share it.
///
/// To add a secret takes time in proportion to that secret, and to redact a message in proportion
/// to that message, however many secrets there are.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Set>>);

#[derive(Default)]
struct Set {
    texts: BTreeSet<Arc<str>>,
    /// The texts that are not in the trie yet. Most runs never redact a message.
    pending: Vec<Arc<str>>,
    trie: Trie,
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secrets]")
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Secrets {
    /// The secrets among some properties.
    pub fn of(properties: &Properties) -> Secrets {
        Secrets::default().and([properties])
    }

    /// A new set with these secrets, and those among some properties.
    pub fn and<'a>(&self, more: impl IntoIterator<Item = &'a Properties>) -> Secrets {
        let all = self.copy_into(Secrets::default());
        for value in more.into_iter().flat_map(Properties::values) {
            all.add_within(value);
        }
        all
    }

    /// The secrets of every set that exists in this process.
    pub(crate) fn of_process() -> Secrets {
        let live = Vec::from_iter(lock(&LIVE).iter().filter_map(Weak::upgrade));
        (live.into_iter()).fold(Secrets::default(), |all, set| Secrets(set).copy_into(all))
    }

    fn copy_into(&self, other: Secrets) -> Secrets {
        for text in &lock(&self.0).texts {
            other.add_text(text);
        }
        other
    }

    /// Adds one secret text, and returns whether it is new.
    pub fn add_text(&self, text: &str) -> bool {
        let mut set = lock(&self.0);
        if text.is_empty() || set.texts.contains(text) {
            return false;
        }
        if set.texts.is_empty() {
            let mut live = lock(&LIVE);
            if live.len() == live.capacity() {
                live.retain(|set| set.strong_count() > 0);
                let kept = live.len();
                live.reserve(kept);
            }
            live.push(Arc::downgrade(&self.0));
        }
        let text = Arc::from(text);
        set.pending.push(Arc::clone(&text));
        set.texts.insert(text)
    }

    /// Adds every text in a value that is secret as a whole, and returns those that are new.
    pub fn add(&self, secret: &Value) -> BTreeSet<String> {
        let mut new = BTreeSet::new();
        let mut add = |text: &str| {
            if self.add_text(text) {
                new.insert(text.to_owned());
            }
        };
        secret.any(&mut |value| {
            match value {
                Value::String(text) => add(text),
                Value::Number(number) => add(&number.to_string()),
                Value::Asset(asset) => {
                    if let AssetSource::Text(text) = asset.source() {
                        add(text);
                    }
                }
                _ => {}
            }
            false
        });
        new
    }

    /// Adds the parts of a value that are marked as secret, and returns the texts that are new.
    pub fn add_within(&self, value: &Value) -> BTreeSet<String> {
        let mut new = BTreeSet::new();
        value.any(&mut |part| {
            if let Value::Secret(secret) = part {
                new.extend(self.add(secret));
            }
            false
        });
        new
    }

    /// Cuts each secret, each of its lines and each value in it if it is JSON, be they plain or
    /// escaped as by JSON or `{:?}`.
    pub fn redact(&self, message: &str) -> String {
        self.cut(message, false)
    }

    /// Cuts what [`redact`](Secrets::redact) does, and any four bytes in a row of a secret. Code
    /// that fails on a secret quotes it cut short, split or parsed.
    ///
    /// This would blot out too much of other messages, and it reads every secret each time.
    pub fn redact_fragments(&self, message: &str) -> String {
        self.cut(message, true)
    }

    fn cut(&self, message: &str, with_fragments: bool) -> String {
        let set = &mut *lock(&self.0);
        if set.texts.is_empty() {
            return message.to_owned();
        }
        for text in set.pending.drain(..) {
            parts::index(&text, &mut set.trie);
        }
        let found = escapes::search(message, &mut |text| {
            let mut found = set.trie.find(text);
            if with_fragments {
                found.extend(fragments(text, &set.texts));
            }
            found
        });
        replace(message, found)
    }

    /// Makes a secret of each string that holds a whole one, such as a URL with a password in it.
    pub fn taint(&self, properties: &mut Properties) {
        (properties.values_mut()).for_each(|value| self.taint_value(value));
    }

    fn taint_value(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.is_in(text) => *value = std::mem::take(value).into_secret(),
            Value::List(items) => items.iter_mut().for_each(|item| self.taint_value(item)),
            Value::Object(fields) => self.taint(fields),
            _ => {}
        }
    }

    fn is_in(&self, text: &str) -> bool {
        let holds = |secret: &str| secret.len() >= SHORTEST_SECRET && text.contains(secret);
        let secrets = &lock(&self.0).texts;
        secrets.contains(text) || secrets.iter().any(|it| holds(it) || holds(it.trim()))
    }
}

/// [Cuts the fragments](Secrets::redact_fragments) of one secret value.
pub fn without_parts(message: &str, secret: &Value) -> String {
    let secrets = Secrets::default();
    secrets.add(secret);
    secrets.redact_fragments(message)
}

/// Finds where a message has a fragment of one of the secrets.
fn fragments(message: &str, secrets: &BTreeSet<Arc<str>>) -> Vec<Range<usize>> {
    let mut starts = HashMap::<&[u8], Vec<usize>>::new();
    for (start, fragment) in message.as_bytes().windows(FRAGMENT).enumerate() {
        starts.entry(fragment).or_default().push(start);
    }
    let mut found = Vec::new();
    for secret in secrets {
        for fragment in secret.as_bytes().windows(FRAGMENT) {
            for start in starts.remove(fragment).unwrap_or_default() {
                let end = message.ceil_char_boundary(start + FRAGMENT);
                found.push(message.floor_char_boundary(start)..end);
            }
        }
    }
    found
}

/// Writes one `[secret]` for each stretch of ranges that overlap or touch.
fn replace(message: &str, mut found: Vec<Range<usize>>) -> String {
    found.sort_unstable_by_key(|range| range.start);
    let (mut shown, mut done) = (String::new(), 0);
    for range in found {
        if range.start > done || shown.is_empty() {
            shown.push_str(&message[done..range.start]);
            shown.push_str("[secret]");
        }
        done = done.max(range.end);
    }
    shown + &message[done..]
}
