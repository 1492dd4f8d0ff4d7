use piton::testing::ecosystem::TokenKind;

use super::parse;

/// Names are bare, literals are in `«»`, and signs follow a `·`.
fn tokens(path: &str, text: &str) -> String {
    let source = parse(path, text);
    assert!(!source.root().has_error(), "{text}");
    let shown = source.tokens(&source.whole()).into_iter().map(|it| match it.kind {
        TokenKind::Name => it.text.to_owned(),
        TokenKind::Literal => format!("«{}»", it.text),
        TokenKind::Sign => format!("·{}", it.text),
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn layout_leaves_them_alone() {
    for (path, one, other) in [
        ("a.py", "x = ('a'),(b) # c", "x = (\n    \"a\",\n    b,\n)"),
        (
            "a.py",
            "from a import (b,\n c)\nclass A():\n  '''d'''\n  e = f'{g}'",
            "from a import b, c\nclass A:\n    e = f\"{g}\"",
        ),
        (
            "a.py",
            "x = a + \\\n  (b * c)\ny = '''d\ne'''\n",
            "\u{feff}x = (a + b * c)\r\ny = \"\"\"d\r\ne\"\"\"\r\n",
        ),
        ("a.js", "f(x => a && b || c, {'k': new A})", "f((x) => (a && b) || c, { k: new A(), });"),
        (
            "a.tsx",
            "type A = 'a' | 'b'; f(<p>a b</p>)",
            "type A =\n  | \"a\"\n  | \"b\";\nf(\n  <p>\n    a\n    b\n  </p>,\n);",
        ),
        (
            "a.rs",
            "fn f() { g(|a| a + 1); match a { _ => b, } }",
            "fn f() { g(|a| { a + 1 },); match a { _ => { b } } }",
        ),
        ("a.rs", "fn f() { assert!(g(|a| a)); }", "/// A.\nfn f() { assert!(g(|a| { a }),); }"),
        (
            "a.go",
            "package a\nfunc f() { g(a, (b)) }",
            "package a\n\n// F.\nfunc f() {\n\tg(a,\n\t\tb,\n\t)\n}\n",
        ),
        ("a.rb", "f('a') # b", "f(\"a\")"),
        ("a.php", "<?php f('a'); // b", "<?php\nf(\"a\",);"),
    ] {
        assert_eq!(tokens(path, one), tokens(path, other));
    }
}

#[test]
fn meaning_changes_them() {
    for (path, one, other) in [
        ("a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
        (
            "a.py",
            "for a in b:\n  if c:\n    d\n  else:\n    e",
            "for a in b:\n  if c:\n    d\nelse:\n  e",
        ),
        ("a.py", "f((1, 2))", "f(1, 2)"),
        ("a.py", "x = (1,)", "x = (1)"),
        ("a.py", "assert (a, 'b')", "assert a, 'b'"),
        ("a.py", "x = not (a or b)", "x = not a or b"),
        ("a.py", "x = f'{a}'", "x = '{a}'"),
        ("a.py", "def f():\n  '''>>> 1'''", "def f():\n  '''>>> 2'''"),
        ("a.js", "x = (a + b) * c", "x = a + b * c"),
        ("a.js", "x = a - (b - c)", "x = a - b - c"),
        ("a.js", "async () => (await a).b", "async () => await a.b"),
        ("a.js", "f('a b')", "f('a  b')"),
        ("a.rs", "fn f() { vec![0; 3] }", "fn f() { vec![0, 3] }"),
        ("a.rs", "fn f() { (a + b).c() }", "fn f() { a + b.c() }"),
        (
            "a.go",
            "package a\nfunc Example() {\n// Output:\n// 1\n}",
            "package a\nfunc Example() {\n// Output:\n// 2\n}",
        ),
        ("a.go", "package a\n", "//go:build never\npackage a\n"),
        ("a.rb", "f(<<~A)\n  b\nA\n", "f(<<~A)\n  c\nA\n"),
        ("a.php", "<?php f(\"a $b\");", "<?php f(\"c $b\");"),
        ("a.cs", "F($\"a {b}\");", "F($\"c {b}\");"),
    ] {
        assert_ne!(tokens(path, one), tokens(path, other));
    }
}

#[test]
fn every_grammar_tells_names_from_literals() {
    for (path, start, null, end) in [
        ("a.py", "", "None", ""),
        ("a.js", "", "null", ""),
        ("a.ts", "", "undefined", ""),
        ("a.rs", "fn g() { assert!(", "'c'", "); }"),
        ("a.go", "package p\nvar v = ", "nil", "\n"),
        ("A.java", "class A { int v = ", "null", "; }"),
        ("a.rb", "", "nil", ""),
        ("a.php", "<?php ", "null", ";"),
        ("A.cs", "", "null", ";"),
    ] {
        let truth = if path == "a.py" { "True" } else { "true" };
        let all = tokens(path, &format!("{start}f(a + 1, 2.5, \"b\\n\", {truth}, {null}){end}"));
        assert!(
            all.contains(&format!("f ·( a ·+ «1» «2.5» «b\\n» «{truth}» «{null}» ·)")),
            "{all}"
        );
    }
}
