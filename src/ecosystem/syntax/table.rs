//! A file's tokens in a row, which takes a fraction of the memory of its tree.

use super::{
    Source, Span,
    tokens::{END_OF_BLOCK, Token, TokenKind},
};

/// In the order of the file, and so of their ends.
pub(super) struct Table(Box<[Row]>);

struct Row {
    /// `None` for the end of a block.
    kind: Option<TokenKind>,
    text: [u32; 2],
    /// Of what it is written in: a text with its quotes, or the whole block.
    place: [u32; 2],
}

impl Table {
    pub(super) fn of(source: &Source) -> Self {
        let ends = |span: Span| [span.start as u32, span.end as u32];
        let row = |(token, place): (Option<Token>, Span)| {
            let text = token.map(|it| it.text).filter(|it| !it.is_empty()).map_or(0..0, |text| {
                let start = text.as_ptr().addr() - source.text.as_ptr().addr();
                start..start + text.len()
            });
            Row { kind: token.map(|it| it.kind), text: ends(text), place: ends(place) }
        };
        Self(source.walk_tokens(&source.whole()).into_iter().map(row).collect())
    }

    /// What [`Source::placed_tokens`] gives for the file with `text`.
    pub(super) fn within<'s>(&self, text: &'s str, span: &Span) -> Vec<(Token<'s>, Span)> {
        let span_of = |[start, end]: [u32; 2]| start as usize..end as usize;
        let first = self.0.partition_point(|it| span_of(it.place).end <= span.start);
        let rows = self.0[first..].iter().take_while(|it| span_of(it.place).start < span.end);
        let placed = |row: &Row| {
            let place = span_of(row.place);
            match row.kind {
                Some(kind) => Some((Token { kind, text: &text[span_of(row.text)] }, place)),
                None => (span.start < place.start && place.end <= span.end)
                    .then_some((END_OF_BLOCK, place.end..place.end)),
            }
        };
        rows.filter_map(placed).collect()
    }
}
