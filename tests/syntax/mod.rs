//! Source files as the grammars read them, and what follows from that.

mod outlines;
mod relations;
mod tokens;

use piton::testing::ecosystem::Source;

/// Every text of these tests must also give the same tokens without its tree.
fn parse(path: &str, text: &str) -> Source {
    let [source, mut shrunk] = [(); 2].map(|()| Source::parse(path, text.as_bytes()).expect(path));
    shrunk.shrink();
    let outline = &source.outline;
    let of_tests =
        outline.tests.iter().flat_map(|it| it.assertions.iter().chain([&it.span, &it.body]));
    let of_functions = outline.functions.iter().flat_map(|it| [&it.span, &it.parameters, &it.body]);
    let items = outline.items.iter().map(|it| &it.span);
    for span in of_tests.chain(of_functions).chain(items).chain([&source.whole()]) {
        assert_eq!(shrunk.placed_tokens(span), source.placed_tokens(span), "{path} {span:?}");
    }
    source
}

#[test]
fn files_with_no_grammar_are_not_parsed() {
    for path in ["a.kt", "a.scala", "a.fs", "a.vue", "a.sh", "a.txt"] {
        assert!(Source::parse(path, b"a").is_none(), "{path}");
    }
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let nests = [
        ("a.test.js", "describe('a', () => {", "it('b', () => {})", "})"),
        ("a.ts", "x = (", "1", ")"),
        ("a.js", "", "a", ".b()"),
        ("a.rs", "mod a {", "#[test] fn b() {}", "}"),
        ("a.rs", "use a::{", "b", "}"),
        ("test_a.py", "f(", "1", ")"),
        ("a_test.go", "func TestA(t *T) { if a {", "b()", "}}"),
        ("ATest.java", "class A {", "", "}"),
        ("a_spec.rb", "describe 'a' do\n", "it('b') { c }\n", "end\n"),
        ("ATest.php", "<?php if (a) {", "", "}"),
        ("ATest.cs", "class A {", "", "}"),
    ];
    let read = move || {
        for (path, open, middle, close) in nests {
            let source = parse(path, &[&open.repeat(1500), middle, &close.repeat(1500)].concat());
            assert!(source.tokens(&source.whole()).len() > 1000, "{path}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(read).unwrap().join().unwrap();
}

#[test]
fn inline_tests_that_end_a_file_are_all_of_its_end() {
    let tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n// The end.\n";
    let inline = |text: &str| {
        Source::parse_if_tested_inline("a.rs", text.as_bytes()).map(|it| it.inline_text())
    };
    assert_eq!(inline(&format!("fn f() {{}}\n\n{tests}")).as_deref(), Some(tests));
    assert_eq!(
        inline(&format!("{tests}fn f() {{ 1 }}")),
        inline(&format!("{tests}fn f() {{ 2 }}"))
    );
    assert_eq!(inline("const A: &str = \"#[test] fn a() {}\";\n#[cfg(test)]\nmod tests;\n"), None);
}
