//! Finds many texts at once in a message. Unlike an Aho-Corasick automaton, a radix trie need not
//! be built again when a text is added between two messages.

use std::ops::Range;

/// A longer text is stored in pieces of this size, which bounds the work at each byte of a message.
const PIECE: usize = 256;

/// Where a text counts as found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only with no letter or digit beside it.
    Word,
    Anywhere,
}

#[derive(Default)]
pub struct Trie {
    root: Node,
    /// How many edges have been tried, which is how tests measure the work.
    #[cfg(test)]
    pub steps: usize,
}

#[derive(Default)]
struct Node {
    /// The bytes on the edge that leads here.
    label: Vec<u8>,
    /// It is set if a text ends here.
    end: Option<Scope>,
    /// They are sorted by the first bytes of their labels, which all differ.
    children: Vec<Node>,
}

impl Node {
    fn child(&self, first: u8) -> Result<usize, usize> {
        (self.children).binary_search_by(|child| child.label[0].cmp(&first))
    }
}

impl Trie {
    pub fn insert(&mut self, text: &str, scope: Scope) {
        let mut start = 0;
        while text.len() - start > PIECE {
            let end = text.floor_char_boundary(start + PIECE);
            self.insert_piece(&text.as_bytes()[start..end], scope);
            start = end;
        }
        // The last piece overlaps the one before, since a short one would match too much.
        let start = text.floor_char_boundary(text.len().saturating_sub(PIECE));
        self.insert_piece(&text.as_bytes()[start..], scope);
    }

    fn insert_piece(&mut self, mut rest: &[u8], scope: Scope) {
        let mut node = &mut self.root;
        while let Some(&first) = rest.first() {
            #[cfg(test)]
            {
                self.steps += 1;
            }
            let at = node.child(first).unwrap_or_else(|at| {
                node.children.insert(at, Node::default());
                node.children[at].label = rest.to_vec();
                at
            });
            node = &mut node.children[at];
            if !rest.starts_with(&node.label) {
                let shared = rest.iter().zip(&node.label).take_while(|(a, b)| a == b);
                let shared = shared.count();
                let tail = Node {
                    label: node.label.split_off(shared),
                    end: node.end.take(),
                    children: std::mem::take(&mut node.children),
                };
                node.children.push(tail);
            }
            rest = &rest[node.label.len()..];
        }
        if node.end != Some(Scope::Anywhere) {
            node.end = Some(scope);
        }
    }

    /// Finds the longest text that starts at each byte of the message.
    pub fn find(&mut self, message: &str) -> Vec<Range<usize>> {
        let bytes = message.as_bytes();
        let is_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let mut found = Vec::new();
        for start in 0..bytes.len() {
            let (mut node, mut end, mut longest) = (&self.root, start, start);
            while end < bytes.len() {
                #[cfg(test)]
                {
                    self.steps += 1;
                }
                match node.child(bytes[end]).map(|at| &node.children[at]) {
                    Ok(child) if bytes[end..].starts_with(&child.label) => node = child,
                    _ => break,
                }
                end += node.label.len();
                match node.end {
                    Some(Scope::Word) if is_word(end) || is_word(start.wrapping_sub(1)) => {}
                    Some(_) => longest = end,
                    None => {}
                }
            }
            if longest > start {
                found.push(start..longest);
            }
        }
        found
    }
}
