//! Templates and heredocs.
//!
//! HCL defines `~` and the indentation of `<<-` on a flat sequence of lines and markers. hcl-edit
//! leaves `~` to its caller, and can take more than indentation from a line, so both are done here.

use hcl_edit::Span;
use hcl_edit::template::{Directive, Element, HeredocTemplate, StringTemplate, Strip};

use super::lower::{Lowered, Lowerer};
use super::{Expr, For, Kind};
use crate::Location;

enum Token {
    Text(String),
    /// An interpolation, or one tag of a directive.
    Marker(Strip),
}

/// The tokens of a template that are yet to be put back into its tree.
type Tokens = std::iter::Peekable<std::vec::IntoIter<Token>>;

impl Lowerer<'_> {
    pub(super) fn quoted(
        &mut self,
        template: &StringTemplate,
        location: &Location,
    ) -> Lowered<Kind> {
        // A lone interpolation is its value, of whatever type.
        if let Some(Element::Interpolation(only)) = template.as_single_element() {
            return Ok(self.expr(&only.expr)?.kind);
        }
        let mut tokens = Vec::new();
        flatten(template.iter(), None, &mut tokens);
        strip(&mut tokens);
        Ok(self
            .rebuild(
                template.iter(),
                &mut tokens.into_iter().peekable(),
                location,
            )?
            .kind)
    }

    pub(super) fn heredoc(&mut self, heredoc: &HeredocTemplate, start: usize) -> Lowered<Kind> {
        let source = self.lines.text;
        let mut tokens = Vec::new();
        flatten(heredoc.template.iter(), Some(source), &mut tokens);
        strip(&mut tokens);
        if source.get(start..).is_some_and(|it| it.starts_with("<<-")) {
            unindent(&mut tokens);
        }
        let (mut tokens, location) = (tokens.into_iter().peekable(), self.lines.at(start));
        Ok(self
            .rebuild(heredoc.template.iter(), &mut tokens, &location)?
            .kind)
    }

    /// Walks the elements as [`flatten`] did, and takes their text from the tokens.
    fn rebuild<'e>(
        &mut self,
        elements: impl Iterator<Item = &'e Element>,
        tokens: &mut Tokens,
        location: &Location,
    ) -> Lowered<Expr> {
        let here = |kind| Expr {
            kind,
            location: location.clone(),
        };
        let mut parts = Vec::new();
        for element in elements {
            parts.push(match element {
                Element::Literal(_) => {
                    let mut text = String::new();
                    while let Some(Token::Text(line)) =
                        tokens.next_if(|it| matches!(it, Token::Text(_)))
                    {
                        text.push_str(&line);
                    }
                    here(Kind::String(text))
                }
                Element::Interpolation(it) => {
                    tokens.next();
                    self.expr(&it.expr)?
                }
                Element::Directive(it) => {
                    here(self.deeper(3, location, |s| s.directive(it, tokens, location))?)
                }
            });
        }
        Ok(here(match parts.iter().map(Expr::as_str).collect() {
            Some(text) => Kind::String(text),
            None => Kind::Template(parts),
        }))
    }

    fn directive(
        &mut self,
        directive: &Directive,
        tokens: &mut Tokens,
        location: &Location,
    ) -> Lowered<Kind> {
        tokens.next();
        let kind = match directive {
            Directive::If(it) => {
                let condition = self.expr(&it.if_expr.cond_expr)?;
                let yes = self.rebuild(it.if_expr.template.iter(), tokens, location)?;
                let otherwise = it.else_expr.as_ref().inspect(|_| drop(tokens.next()));
                let elements = otherwise.into_iter().flat_map(|it| it.template.iter());
                let no = self.rebuild(elements, tokens, location)?;
                Kind::Conditional(Box::new(condition), Box::new(yes), Box::new(no))
            }
            Directive::For(it) => {
                let it = &it.for_expr;
                let each = For {
                    key_name: it.key_var.as_ref().map(|name| name.as_str().to_owned()),
                    value_name: it.value_var.as_str().to_owned(),
                    collection: self.expr(&it.collection_expr)?,
                    key: None,
                    value: self.rebuild(it.template.iter(), tokens, location)?,
                    condition: None,
                    group: false,
                };
                let (kind, location) = (Kind::For(Box::new(each)), location.clone());
                Kind::Concat(Box::new(Expr { kind, location }))
            }
        };
        tokens.next();
        Ok(kind)
    }
}

/// Lists a template's tokens. A heredoc's text is read from its `source`, a token for each line.
fn flatten<'e>(
    elements: impl Iterator<Item = &'e Element>,
    source: Option<&str>,
    tokens: &mut Vec<Token>,
) {
    for element in elements {
        match element {
            Element::Literal(literal) => match source
                .zip(literal.span())
                .and_then(|(text, span)| text.get(span))
            {
                Some(written) => tokens.extend(
                    written
                        .split_inclusive('\n')
                        .map(|line| Token::Text(line.replace("$${", "${").replace("%%{", "%{"))),
                ),
                None => tokens.push(Token::Text(literal.value().clone())),
            },
            Element::Interpolation(it) => tokens.push(Token::Marker(it.strip)),
            Element::Directive(directive) => {
                let (sections, end) = match &**directive {
                    Directive::If(it) => {
                        let otherwise = it.else_expr.as_ref().map(|it| (it.strip, &it.template));
                        (
                            [Some((it.if_expr.strip, &it.if_expr.template)), otherwise],
                            it.endif_expr.strip,
                        )
                    }
                    Directive::For(it) => (
                        [Some((it.for_expr.strip, &it.for_expr.template)), None],
                        it.endfor_expr.strip,
                    ),
                };
                for (strip, template) in sections.into_iter().flatten() {
                    tokens.push(Token::Marker(strip));
                    flatten(template.iter(), source, tokens);
                }
                tokens.push(Token::Marker(end));
            }
        }
    }
}

fn strip(tokens: &mut [Token]) {
    for at in 1..tokens.len() {
        match &mut tokens[at - 1..=at] {
            [Token::Text(text), Token::Marker(marker)] if marker.strip_start() => {
                text.truncate(text.trim_end().len())
            }
            [Token::Marker(marker), Token::Text(text)] if marker.strip_end() => {
                *text = text.trim_start().to_owned()
            }
            _ => {}
        }
    }
}

/// Takes from each line that is not blank the indentation that all of them have.
fn unindent(tokens: &mut [Token]) {
    let mut lines = Vec::new();
    let mut common = usize::MAX;
    let mut starts_line = true;
    for token in tokens {
        let Token::Text(text) = token else {
            if std::mem::take(&mut starts_line) {
                common = 0;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim().is_empty()) {
            common = common.min(text.chars().take_while(|c| c.is_whitespace()).count());
            lines.push(text);
        }
        starts_line = ends_line;
    }
    for line in lines {
        *line = line.chars().skip(common).collect();
    }
}
