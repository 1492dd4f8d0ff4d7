//! The one walk that makes an outline, from what a grammar says of each statement.

use std::{collections::HashMap, mem};

use tree_sitter::Node;

use super::{
    Function, Item, ItemKind, Outline, Source, Span, Test, children, descendants,
    grammar::{Mark, Part, Shape, Statement},
};
use crate::ecosystem::files;

/// Scopes below this are not entered, which bounds the stack.
const DEEPEST: usize = 48;

pub(super) fn outline(path: &str, source: &Source) -> Outline {
    let mut walk = Walk {
        source,
        is_in_test_file: files::is_test(path),
        outline: Outline::default(),
        chosen: Vec::new(),
    };
    let root = source.root();
    let statements = root.named_children(&mut root.walk()).collect();
    walk.members(statements, &Place::default(), &source.whole());
    walk.leave_out_unchosen();
    let imports = |node| (source.grammar.imports)(path, source, node);
    Outline { imports: descendants(root, |_| true).flat_map(imports).collect(), ..walk.outline }
}

struct Walk<'s> {
    source: &'s Source,
    is_in_test_file: bool,
    outline: Outline,
    /// What is marked as the only thing to run.
    chosen: Vec<Span>,
}

#[derive(Clone, Default)]
struct Place<'s> {
    names: Vec<String>,
    parent: Option<Node<'s>>,
    depth: usize,
}

impl<'s> Walk<'s> {
    /// Gives the span of each statement. `scope` is that of what holds them.
    fn members(&mut self, nodes: Vec<Node<'s>>, place: &Place<'s>, scope: &Span) -> Vec<Span> {
        let Self { source, is_in_test_file, .. } = *self;
        let mut marks = Vec::new();
        let mut spans = Vec::new();
        let mut defined = HashMap::new();
        let first_test = self.outline.tests.len();
        let mut is_skipped = false;
        for node in nodes.into_iter().filter(|it| !source.is_remark(*it)) {
            if source.grammar.marks.contains(&node.kind()) {
                marks.push(node);
                continue;
            }
            let span = marks.first().unwrap_or(&node).start_byte()..node.end_byte();
            let marks = mem::take(&mut marks);
            let parent = place.parent;
            let part =
                (source.grammar.part)(&Statement { source, node, marks, parent, is_in_test_file });
            let is_setting = matches!(part.shape, Shape::Setting);
            is_skipped |= is_setting && part.mark == Mark::Skipped;
            if part.is_only_for_tests && !is_in_test_file {
                self.note_inline(if is_setting { scope } else { &span });
            }
            let tests = &mut self.outline.tests;
            if let Shape::Test { name, .. } = &part.shape
                && source.grammar.last_wins
                && part.names.contains(name)
                && let Some(earlier) = defined.insert(name.clone(), tests.len())
            {
                tests[earlier].is_skipped = true;
            }
            self.statement(node, part, &span, place);
            spans.push(span);
        }
        if is_skipped {
            self.skip_from(first_test);
        }
        spans
    }

    fn skip_from(&mut self, first_test: usize) {
        for test in &mut self.outline.tests[first_test..] {
            test.is_skipped = true;
        }
    }

    fn note_inline(&mut self, span: &Span) {
        let inline = &mut self.outline.inline_tests;
        if !inline.last().is_some_and(|outer| holds(outer, span)) {
            inline.retain(|inner| !holds(span, inner));
            inline.push(span.clone());
        }
    }

    fn statement(&mut self, node: Node<'s>, part: Part<'s>, span: &Span, place: &Place<'s>) {
        let Part { kind, names, shape, mark, is_only_for_tests } = part;
        let item = Item { kind, names, groups: place.names.clone(), span: span.clone() };
        let within = |name| place.names.iter().cloned().chain(name).collect();
        let first_test = self.outline.tests.len();
        let first_item = self.outline.items.len();
        match shape {
            Shape::Test { name, receiver, body } => self.test(name, within(receiver), span, body),
            Shape::Function { name, receiver, parameters, body } => {
                let body = body.byte_range();
                let parameters = parameters.map_or(body.start..body.start, |it| it.byte_range());
                let parents = within(receiver);
                let span = span.clone();
                self.outline.functions.push(Function { name, parents, span, parameters, body });
                self.outline.items.push(item);
            }
            Shape::Scope { name, members } if place.depth < DEEPEST => {
                let parent = if name.is_some() { Some(node) } else { place.parent };
                let inner = Place { names: within(name), parent, depth: place.depth + 1 };
                let members = self.members(members, &inner, span);
                let is_test_module = is_only_for_tests && item.kind != ItemKind::Effect;
                if self.outline.tests.len() > first_test || is_test_module {
                    self.frame(&item, &members, &inner);
                } else {
                    self.fold(item, first_item, &inner);
                }
            }
            _ => self.outline.items.push(item),
        }
        if mark == Mark::Skipped {
            self.skip_from(first_test);
        }
        if mark == Mark::Only {
            self.chosen.push(span.clone());
        }
    }

    fn test(&mut self, name: String, groups: Vec<String>, span: &Span, body: Node<'s>) {
        let source = self.source;
        let skips = |statement: Node| {
            let call = match statement.named_child(0) {
                Some(inner) if statement.kind() == "expression_statement" => inner,
                _ => statement,
            };
            let is_call =
                ["call", "invocation", "identifier"].iter().any(|it| call.kind().contains(it));
            is_call && source.chain(call).last().is_some_and(|it| source.grammar.skips.contains(it))
        };
        let list = children(body).into_iter().find(|it| it.kind() == "statement_list");
        self.outline.tests.push(Test {
            name,
            groups,
            span: span.clone(),
            body: body.byte_range(),
            is_skipped: children(list.unwrap_or(body)).into_iter().any(skips),
            assertions: source.assertions(&body.byte_range()),
        });
    }

    /// Lists what a group has before, between and after its members.
    fn frame(&mut self, whole: &Item, members: &[Span], inner: &Place) {
        let starts = [whole.span.start].into_iter().chain(members.iter().map(|it| it.end));
        let ends = members.iter().map(|it| it.start).chain([whole.span.end]);
        for (at, gap) in starts.zip(ends).map(|(start, end)| start..end).enumerate() {
            let is_blank = self.source.text.get(gap.clone()).is_none_or(|it| it.trim().is_empty());
            let tokens = if is_blank { Vec::new() } else { self.source.placed_tokens(&gap) };
            let says_nothing = tokens.iter().all(|(it, _)| ["}", ")", "end"].contains(&it.text));
            if says_nothing {
                continue;
            }
            let span = tokens[0].1.start..tokens[tokens.len() - 1].1.end;
            let item = match at {
                0 => Item { span, ..whole.clone() },
                _ => Item { span, names: Vec::new(), groups: inner.names.clone(), ..whole.clone() },
            };
            let items = &mut self.outline.items;
            items.insert(items.partition_point(|it| it.span.start < item.span.start), item);
        }
    }

    /// Lists a scope without tests as one item. With no name, it binds what its members bind.
    fn fold(&mut self, mut whole: Item, first_item: usize, inner: &Place) {
        let members = self.outline.items.split_off(first_item);
        if inner.names == whole.groups {
            whole.names.extend(members.into_iter().flat_map(|it| it.names));
        }
        self.outline.items.push(whole);
    }

    fn leave_out_unchosen(&mut self) {
        for test in &mut self.outline.tests {
            let is_chosen = self.chosen.iter().any(|it| holds(it, &test.span));
            test.is_skipped |= !self.chosen.is_empty() && !is_chosen;
        }
    }
}

fn holds(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Source {
    /// Each whole assertion in `span`.
    pub fn assertions(&self, span: &Span) -> Vec<Span> {
        let asserts =
            |it: Node| holds(span, &it.byte_range()) && (self.grammar.is_assertion)(self, it);
        let top = self.root().descendant_for_byte_range(span.start, span.end);
        let all = top.into_iter().flat_map(|top| descendants(top, |it| !asserts(it)));
        let all = all.filter(|it| asserts(*it));
        all.map(|it| it.byte_range()).collect()
    }
}
