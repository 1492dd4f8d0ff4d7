use piton::testing::{
    base::RelPath,
    ecosystem::{Relations, Sources, imports, real_tests},
};

use crate::support::Project;

/// The dependents of the first file, and after a `|` its tests.
fn relations(files: &[(&str, &str)]) -> String {
    let project = Project::new();
    for (path, text) in files {
        project.file(path, text);
    }
    let root = project.path("");
    let file = RelPath::known(files[0].0);
    let sources = Sources::of(&root);
    let relations = Relations::of(&sources, &file);
    assert_eq!(relations.has_test(), !relations.tests().is_empty());
    let names = |all: Vec<RelPath>| all.iter().map(|it| &**it).collect::<Vec<_>>().join(" ");
    format!("{} | {}", names(relations.dependents()), names(relations.tests()))
}

#[test]
fn javascript_is_followed_through_re_exports() {
    let found = relations(&[
        ("src/money/price.ts", "export const total = () => 1;\n"),
        ("src/money/index.ts", "export * from './price.js';\nexport * from './tax';\n"),
        ("src/index.ts", "export {\n  total as sum,\n  rate,\n} from './money';\n"),
        ("src/cart.ts", "import {\n  sum,\n} from '.';\n"),
        ("src/alias.ts", "import { total } from '@/money/price';\n"),
        ("src/page.vue", "<script>\nimport { total } from './money/price';\n</script>\n"),
        ("src/taxed.ts", "import { rate } from './money';\nconst total = 1;\n"),
        ("src/other.ts", "import a from './price';\nimport b from 'price';\n"),
        ("src/quoted.ts", "const a = `\nimport b from './money/price';\n`;\n"),
        (
            "test/a.test.ts",
            "import { sum } from '../src';\nit('a', () => expect(sum()).toBe(1));\n",
        ),
        (
            "test/b.test.ts",
            "import { rate } from '../src';\nit('b', () => expect(rate).toBe(1));\n",
        ),
    ]);
    let users = "src/alias.ts src/cart.ts src/index.ts src/money/index.ts src/page.vue";
    assert_eq!(found, format!("{users} | test/a.test.ts"));
}

#[test]
fn python_is_followed_through_its_packages() {
    let found = relations(&[
        ("src/shop/types.py", "def total(): pass\n"),
        ("src/shop/__init__.py", "from .types import total\nfrom .tax import rate\n"),
        ("src/shop/cart.py", "\u{feff}from . import (\r\n    tax,\r\n\r\n    types,\r\n)\r\n"),
        ("src/shop/late.py", "A = 1\n\ndef f():\n    import shop.types\n"),
        ("src/shop/tax.py", "import types\n"),
        ("app.py", "import shop\n\nshop.total()\n"),
        ("report.py", "import shop\n\nshop.rate()\n"),
        ("tests/test_a.py", "from shop import total\ndef test_a(): assert total()\n"),
        ("tests/test_b.py", "from shop import rate\ndef test_b(): assert rate()\n"),
    ]);
    let users = "app.py src/shop/__init__.py src/shop/cart.py src/shop/late.py";
    assert_eq!(found, format!("{users} | tests/test_a.py"));
}

#[test]
fn rust_is_followed_through_pub_use() {
    let found = relations(&[
        ("src/base/fs.rs", "pub fn tidy() {}\n"),
        ("Cargo.toml", "[package]\nname = \"my-shop\"\n"),
        ("src/base/mod.rs", "pub mod fs;\npub use fs::*;\n"),
        ("src/lib.rs", "pub use base::{other, tidy};\n"),
        ("src/a.rs", "use crate::{\n    base::{\n        fs,\n    },\n};\n"),
        ("src/b.rs", "fn b() { crate::base::fs::tidy() }\n"),
        ("src/c.rs", "use crate::tidy;\n"),
        ("src/d.rs", "use std::fs;\n// See crate::base::fs::tidy.\nfn d() { fs::read() }\n"),
        ("tests/a.rs", "use my_shop::tidy;\n#[test]\nfn a() { assert!(tidy()) }\n"),
        ("tests/b.rs", "use my_shop::other;\n#[test]\nfn b() { assert!(other()) }\n"),
    ]);
    assert_eq!(found, "src/a.rs src/b.rs src/base/mod.rs src/c.rs src/lib.rs | tests/a.rs");
}

#[test]
fn the_other_languages_have_dependents() {
    let go = ("go.mod", "module shop\n");
    for [file, user, other] in [
        [
            ("price/sum.go", ""),
            ("a.go", "package a\nimport (\n\t\"os\"\n\n\tp \"shop/price\"\n)\n"),
            ("b.go", "package b\nimport \"x/price\"\n"),
        ],
        [
            ("shop/Price.java", ""),
            ("A.java", "import static shop.Price.sum;"),
            ("B.java", "import other.Price;"),
        ],
        [
            ("Price.java", ""),
            ("A.java", "class A { Price a; }"),
            ("B.java", "/** Price */ class B {}"),
        ],
        [
            ("lib/shop/price.rb", ""),
            ("a.rb", "require(\n'shop/price'\n)"),
            ("b.rb", "require 'other/price'"),
        ],
        [
            ("src/Price.php", ""),
            ("a.php", "<?php\nuse Shop\\{\nTax,\nPrice};"),
            ("b.php", "<?php\nuse Price\\Tax;"),
        ],
        [
            ("Shop/Price.cs", ""),
            ("A.cs", "class A { Price a; }"),
            ("B.cs", "class B { string a = \"Price\"; }"),
        ],
        [("price.h", ""), ("a.c", "#include \"price.h\"\n"), ("b.c", "int price;\n")],
    ] {
        assert_eq!(relations(&[file, user, other, go]), format!("{} | ", user.0));
    }
}

#[test]
fn an_import_counts_once_however_it_is_wrapped() {
    assert_eq!(
        imports::count("a.py", "import a, b\nfrom c import (\n d,\n e)\n'''\nimport f\n'''\n"),
        2
    );
    assert_eq!(imports::count("a.rs", "use a::{\n b,\n c,\n};\n\nfn f() {\n\n    use d;\n}\n"), 2);
    assert_eq!(imports::count("a.kt", "import a\nimport b\nval c = 1\n"), 2);
}

#[test]
fn a_real_test_runs_and_can_fail() {
    for (path, text) in [
        ("test_a.py", "def check(a):\n    assert a\ndef test_a():\n    check(f())\n"),
        ("test_a.py", "assert f() == 1\n"),
        ("a.test.js", "function run(a) { it('a', () => expect(a).toBe(1)) }\nrun(f())\n"),
        ("a.rs", "#[cfg(test)]\nmod tests { #[test] fn a() { assert!(b.iter().skip(1).c()) } }"),
        (
            "a.rs",
            "#[cfg(test)]\nmod tests { proptest! {\n#[test] fn a(b in c()) {\nprop_assert!(b) } } }",
        ),
        ("test.sh", "[ \"$(f)\" = 1 ] || exit 1\n"),
        ("test_a.c", "int main() { assert(f() == 1); }\n"),
        ("a_test.exs", "test \"a\" do\n  assert f() == 1\nend\n"),
        ("ATests.swift", "func testA() { XCTAssertEqual(f(), 1) }\n"),
        ("a_test.dart", "test('a', () { expect(f(), 1); });\n"),
        ("ATest.kt", "@Test fun a() { assertEquals(1, f()) }\n"),
    ] {
        assert!(real_tests::is_in(path, text.as_bytes()), "{text}");
    }
    for (path, text) in [
        ("test_a.py", "def test_a():\n    assert True\n"),
        ("test_a.py", "def test_a():\n    '''assert f()'''\n"),
        ("test_a.py", "@pytest.mark.skip\ndef test_a():\n    assert f()\n"),
        ("a.test.js", "describe.skip('a', () => { it('b', () => expect(f()).toBe(1)) })\n"),
        ("a.rs", "fn f() { assert!(test()) }\n#[test]\nfn a() {}\n"),
        ("a.py", "def test_a():\n    assert f()\n"),
        ("test_a.c", "#include <assert.h>\n// assert(f());\n"),
    ] {
        assert!(!real_tests::is_in(path, text.as_bytes()), "{text}");
    }
}

#[test]
fn a_large_hollow_test_is_no_proof_that_a_file_is_tested() {
    let filler = "# A remark.\n".repeat(2000);
    let hollow = format!("import cart\ndef test_a():\n    pass\n{filler}");
    let real =
        format!("import cart\ndef test_a():\n    assert cart.total() == 1\n{filler}{filler}");
    let helper = format!("import cart\n{filler}{filler}{filler}");
    let mut files = vec![("cart.py", "def total(): ...\n"), ("tests/test_a.py", &*hollow)];
    assert_eq!(relations(&files), " | ");
    files.extend([("tests/test_b.py", &*real), ("tests/shared.py", &*helper)]);
    assert_eq!(relations(&files), " | tests/test_b.py");
}
