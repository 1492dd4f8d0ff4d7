//! The functions of a file that can be probed.

use tree_sitter::Node;

use super::Probing;
use crate::{
    base::words,
    ecosystem::syntax::{Function, Source, Span, descendants},
};

/// Those of its outline, and the closures outside them, such as the handler of a route. None that is
/// only there for tests.
pub(crate) fn functions(probing: &dyn Probing, source: &Source) -> Vec<Function> {
    let outline = &source.outline;
    let named = || {
        outline.functions.iter().map(|it| &it.body).chain(outline.tests.iter().map(|it| &it.span))
    };
    let is_within =
        |inner: &Span, outer: &Span| outer.start <= inner.start && inner.end <= outer.end;
    let is_free = |node: &Node| {
        probing.closures().contains(&node.kind())
            && !named().any(|it| is_within(it, &node.byte_range()))
    };
    let mut all = outline.functions.clone();
    if !probing.closures().is_empty() {
        let enters =
            |node: Node| !is_free(&node) && !named().any(|it| is_within(&node.byte_range(), it));
        let closures = descendants(source.root(), enters).filter(is_free);
        let closures = closures.filter(|node| !named().any(|it| is_within(&node.byte_range(), it)));
        all.extend(closures.filter_map(|it| closure(source, it)));
    }
    all.retain(|it| !outline.inline_tests.iter().any(|tests| is_within(&it.body, tests)));
    all
}

/// It goes by what leads up to it, as in `app.get('/', …`.
fn closure(source: &Source, node: Node) -> Option<Function> {
    let body = node.child_by_field_name("body")?.byte_range();
    let mut above = std::iter::successors(node.parent(), Node::parent);
    let holder =
        above.find(|it| it.start_byte() < node.start_byte() && it.kind() != "arguments")?;
    let lead = words::one_line(&source.text[holder.start_byte()..node.start_byte()]);
    let name = format!(
        "{}…",
        words::clip(&lead.replace("( ", "(").replace('`', "'"), 40).trim_end_matches([',', '…'])
    );
    Some(Function {
        name,
        parents: Vec::new(),
        span: node.byte_range(),
        parameters: node.start_byte()..body.start,
        body,
    })
}
