//! What the real formatters change is no change to the tokens.

use piton::testing::ecosystem::Source;

use crate::support::Project;

const PYTHON: &str = "from shop import alpha_value, beta_value
class Cart():
  '''Holds
  things.'''
  def total(self, first_price, second_price): return (first_price*2)+second_price if self.is_open else {'a':f'{self!r}'}
for (one,other) in zip(alpha_value,beta_value): assert (one==other or not one), 'they differ'
";
const TYPESCRIPT: &str = "type Size = 'small' | 'middling' | 'large' | 'larger'
const total = cart => cart.isOpen && cart.items.length % 2 + 1 || new Cart
const page = () => <p title='a'>Some words that will wrap, <b>and</b> {total({'items': [1, 2]})} more</p>
";
const RUST: &str = "fn total(first_price:u32,second_price:u32)->u32{
let add=|extra_cost|first_price.saturating_add(second_price).saturating_add(extra_cost);
assert!([1].iter().all(|extra_cost|first_price.saturating_add(second_price).pow(2)>*extra_cost));
match first_price{0=>{1} _=>second_price*first_price+second_price*first_price+add(1)}}
";
const GO: &str = "package a\nfunc total(a,b int)int{if (a>b){a++;b--};return ((a+b))*2}\n";

#[test]
fn formatters_leave_the_tokens_as_they_are() {
    let project = Project::new().with_tools(&["black", "ruff", "rustfmt"]);
    project.node_modules(&["prettier"]);
    for (file, text, formatter) in [
        ("a.py", PYTHON, "black --quiet --line-length 40"),
        ("b.py", PYTHON, "ruff format --line-length 40"),
        ("a.tsx", TYPESCRIPT, "node_modules/.bin/prettier --write --print-width 40"),
        ("a.rs", RUST, "rustfmt --config max_width=60"),
        ("a.go", GO, "gofmt -w"),
    ] {
        project.file(file, text).sh(&format!("{formatter} {file}")).ok();
        let [before, after] =
            [text, &project.read(file)].map(|it| Source::parse(file, it.as_bytes()).unwrap());
        assert_ne!(before.text, after.text);
        assert_eq!(before.tokens(&before.whole()), after.tokens(&after.whole()), "{formatter}");
    }
}
