use piton::testing::{
    base::words::one_line,
    ecosystem::{ItemKind, Source, Span},
};

use super::parse;

/// A line for each part, in the order of the file.
fn shown(source: &Source) -> String {
    let outline = &source.outline;
    let mut lines = Vec::new();
    let text = |span: &Span| one_line(&source.text[span.clone()]);
    let path = |groups: &[String], name: &str| [groups, &[name.to_owned()]].concat().join(" > ");
    for it in &outline.functions {
        let line = format!("function {} {}", path(&it.parents, &it.name), text(&it.parameters));
        lines.push((it.span.start, line));
    }
    for it in &outline.tests {
        let word = if it.is_skipped { "skipped" } else { "test" };
        let assertions = it.assertions.iter().map(text).collect::<Vec<_>>().join(" | ");
        lines.push((it.span.start, format!("{word} {}: {assertions}", path(&it.groups, &it.name))));
    }
    for it in outline.items.iter().filter(|it| {
        outline.functions.iter().all(|f| f.span != it.span) || it.kind == ItemKind::Effect
    }) {
        lines.push((
            it.span.start,
            format!("{:?} {}", it.kind, path(&it.groups, &it.names.join(" "))),
        ));
    }
    lines.extend(outline.imports.iter().map(|it| (it.span.start, format!("from {}", it.module))));
    lines.extend(outline.inline_tests.iter().map(|it| (it.start, "inline".to_owned())));
    lines.sort_by_key(|it| it.0);
    lines.iter().map(|it| format!("{}\n", it.1.trim_end_matches([' ', '>']))).collect()
}

#[track_caller]
fn assert_outline(path: &str, text: &str, wanted: &str) {
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let source = parse(path, &text);
        let found = shown(&source);
        assert!(found == wanted.trim_start(), "{path}:\n{found}");
        // What is in no test and no item could change unseen.
        let spans = source.outline.tests.iter().map(|it| &it.span);
        let spans: Vec<_> = spans.chain(source.outline.items.iter().map(|it| &it.span)).collect();
        for (token, at) in source.placed_tokens(&source.whole()) {
            let is_listed = spans.iter().any(|it| it.contains(&at.start));
            assert!(is_listed || ["}", ")", "end"].contains(&token.text), "{token:?}");
        }
    }
}

#[test]
fn python() {
    let text = r#"import a.b as c
from d import *
@pytest.fixture(autouse=True)
def test_data(): pass
def xtest_a(): assert 1
@pytest.mark.skipif(WINDOWS)
async def test_b():
    with pytest.raises(E): f()
@unittest.skip("why")
class A(unittest.TestCase):
    def setUp(self): pass
    def test_c(self): self.assertEqual(f(), 1)
class Helper:
    def test_d(self): pass
if X:
    def test_e(): pytest.skip()
else:
    def test_e(): pass
def test_f(): assert f()
def test_f(): pass
"#;
    let wanted = r"
Import c
from a.b
Effect
from d
function test_data ()
Effect test_data
function xtest_a ()
test test_b: with pytest.raises(E): f()
Definition A
function A > setUp (self)
Effect A > setUp
skipped A > test_c: self.assertEqual(f(), 1)
Definition Helper
function Helper > test_d (self)
Effect
skipped test_e:
Effect
test test_e:
skipped test_f: assert f()
test test_f:
";
    assert_outline("test_a.py", text, wanted);
}

#[test]
fn javascript() {
    let text = r"import a, { b as c } from './a';
import './b';
beforeEach(() => {});
describe.each([1])('g %s', (n) => {
  it.each([2])('t', () => expect(n).toBe(1));
  it.skip('it\'s', () => assert.ok(a));
  test('o', { skip: true }, (t) => { t.plan(1); t.is(a, 2) });
  test('p', { skip: isOld }, () => { a.should.be.true });
  for (const x of y) it(`n ${x}`, async () => { await expect(x).rejects.toThrow() });
  it.todo('later');
}, 500);
";
    let wanted = r"
Import a c
from ./a
Effect
from ./b
Effect
Definition
test g %s > t: expect(n).toBe(1)
skipped g %s > it's: assert.ok(a)
skipped g %s > o: t.is(a, 2)
test g %s > p: a.should.be.true
Effect g %s
test g %s > n ${x}: expect(x).rejects.toThrow()
skipped g %s > later:
Definition g %s
";
    assert_outline("a.test.ts", text, wanted);
}

#[test]
fn one_only_leaves_out_the_rest() {
    let text = r"it('a', () => {});
describe.only('b', () => { it('c', () => {}) });
";
    let wanted = r"
skipped a:
Effect
test b > c:
";
    assert_outline("a.test.js", text, wanted);
}

#[test]
fn javascripts_functions() {
    let text = r"const { a } = require('a');
export const b = (x) => { const inner = () => {} }, c = async function () {};
export default class D { e(x) {} f = (y) => 1 }
exports.g = function (x) {};
D.prototype.h = function () {};
module.exports = { i() {}, 'j': () => 1 };
(function () { function k() {} })();
";
    let wanted = r"
Import a
from a
Definition b c
function b (x)
function c ()
Definition D
function D > e (x)
function D > f (y)
function g (x)
function D > h ()
Effect h
Definition i j
function i ()
function j ()
Effect k
function k ()
";
    assert_outline("a.js", text, wanted);
}

#[test]
fn rust() {
    let text = r#"use a::{self, b::{c as d}};
impl<T> B for &A<T> { fn e(&self) {} #[cfg(test)] fn f() {} }
#[cfg(all(test, unix))]
mod tests {
    use super::*;
    #[tokio::test(flavor = "x")]
    // Why.
    #[ignore = "slow"]
    async fn g() { assert_eq!(e(), 1); }
    mod inner { #[rstest] #[case(1)] fn h(#[case] a: u8) { insta::assert_snapshot!(a); } }
}
#[cfg(not(test))]
fn i() {}
"#;
    let wanted = r"
Import a d
from a
from a::b::c
Definition A
function A > e (&self)
function A > f ()
inline
Definition tests
inline
Import tests
from super::*
skipped tests > g: assert_eq!(e(), 1)
Definition tests > inner
test tests > inner > h: insta::assert_snapshot!(a)
function i ()
";
    assert_outline("src/a.rs", text, wanted);
}

#[test]
fn go() {
    let text = r#"package a
import "testing"
var b, c = 1, 2
func init() {}
func TestMain(m *testing.M) {}
func TestD(t *testing.T) { if e := f(); e != nil { t.Error(e.Error()) }; require.Nil(t, b) }
func testE(t *testing.T) {}
func Testf(t *testing.T) {}
func FuzzG(f *testing.F) { f.Skip() }
func (s *Suite) TestH() { s.Equal(1, b) }
func ExampleI() {
	// Output: 1
}
func ExampleJ() {}
"#;
    let wanted = r"
Definition
Import testing
from testing
Definition b c
function init ()
Effect init
function TestMain (m *testing.M)
Effect TestMain
test TestD: if e := f(); e != nil { t.Error(e.Error()) } | require.Nil(t, b)
function testE (t *testing.T)
function Testf (t *testing.T)
skipped FuzzG:
test Suite > TestH: s.Equal(1, b)
test ExampleI: // Output: 1
function ExampleJ ()
";
    assert_outline("a_test.go", text, wanted);
}

#[test]
fn java() {
    let text = r"import static a.B.c;
class ATest {
  int d = 1;
  @BeforeEach void e() {}
  @Test void f() { assertThat(d).isEqualTo(1); expected.add(d); }
  void testG() {}
  @Nested @Disabled class H { @ParameterizedTest void i(int a) { fail(); } }
}
";
    let wanted = r"
Import c
from a.B.c
Definition ATest
Definition ATest > d
function ATest > e ()
Effect ATest > e
test ATest > f: assertThat(d).isEqualTo(1)
function ATest > testG ()
Definition ATest > H
skipped ATest > H > i: fail()
";
    assert_outline("ATest.java", text, wanted);
}

#[test]
fn ruby() {
    let text = r#"require_relative "a"
class ATest < Minitest::Test
  def setup = b
  def test_c
    assert_equal 1, b
  end
  def test_d
    skip "why"
  end
end
RSpec.describe A do
  let(:e) { 1 }
  context "f" do
    it("g") { expect(e).to eq(1) }
    xit("h") { e.must_equal 1 }
    it "i"
  end
end
"#;
    let wanted = r"
Effect
from a
Definition ATest
function ATest > setup
Effect ATest > setup
test ATest > test_c: assert_equal 1, b
skipped ATest > test_d:
Definition
Definition A > e
Definition A
test A > f > g: expect(e).to eq(1)
skipped A > f > h: e.must_equal 1
skipped A > f > i:
";
    assert_outline("a_spec.rb", text, wanted);
}

#[test]
fn php() {
    let text = r"<?php
use A\{B, C as D};
class ATest extends TestCase {
  protected function setUp(): void {}
  public function testE() { $this->assertSame(1, e()); }
  /** @test */
  public function f() { $this->markTestSkipped(); }
  #[Test]
  public function g() { self::assertTrue(g()); }
  private function testH() {}
}
class Helper { public function testJ() {} }
it('adds', function () { expect(i())->toBe(1); })->skip();
";
    let wanted = r"
Definition
Import B D
from A\B
from A\C
Definition ATest
function ATest > setUp ()
Effect ATest > setUp
test ATest > testE: $this->assertSame(1, e())
skipped ATest > f:
test ATest > g: self::assertTrue(g())
function ATest > testH ()
Definition Helper
function Helper > testJ ()
skipped it adds: expect(i())->toBe(1)
";
    assert_outline("ATest.php", text, wanted);
}

#[test]
fn c_sharp() {
    let text = r#"using Xunit;
namespace A;
public class ATests {
  public ATests() {}
  [Fact] public void B() { Assert.Equal(1, C()); }
  [Theory, InlineData(1, Skip = "why")] public void D(int a) => a.Should().Be(1);
  [Fact(Skip = "why")] public void E() {}
  public void TestF() {}
}
"#;
    let wanted = r"
Import
from Xunit
Definition
Definition ATests
function ATests > ATests ()
Effect ATests > ATests
test ATests > B: Assert.Equal(1, C())
test ATests > D: a.Should().Be(1)
skipped ATests > E:
function ATests > TestF ()
";
    assert_outline("ATests.cs", text, wanted);
}
