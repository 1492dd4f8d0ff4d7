//! How Python and its tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Ceiling, Demands, Exempts, Floor, Implied, Lax, Level, Mute, Strict},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r"(?i)#\s*((?:(?:ruff|flake8): ?)?noqa\b(?:: ?[A-Z]+\d+(?:, ?[A-Z]+\d+)*)?|(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^\]]*\])?|mypy: ?(?:ignore-errors|disable-error-code|allow-|no-)\S*|pyright: ?(?:basic|\w+=(?:false|none))|pylint: ?(?:disable|skip-file)\S*|pyre-(?:ignore|fixme)\S*|pragma:? ?no ?(?:cover|branch)|nosec\b|doctest: ?\+SKIP)",
    suppressions: &[("no_type_check", r"^@(\w+\.)?no_type_check")],
    sweeping: r"^(ruff|flake8|mypy):|^pyright: ?(basic|\w+=)|skip-file|ignore-all",
    settings: &[
        ("pyproject.toml setup.cfg tox.ini pytest.ini .pytest.ini pytest.toml", ""),
        ("mypy.ini .mypy.ini", "mypy"),
        ("pyrightconfig.json", "pyright"),
        ("ruff.toml .ruff.toml", "ruff"),
        (".coveragerc", "coverage"),
        (".flake8", "flake8"),
        (".pylintrc pylintrc", "pylint"),
    ],
    dials: &[
        Floor.of(r"(coverage|pylint)\..*fail.under|--(cov-)?fail-under"),
        Exempts.of(r"coverage\.\w+\.(omit|exclude_lines|exclude_also)|--omit"),
        Strict.of(r"coverage\.run\.branch|mypy\.strict"),
        Demands.of(r"pytest\..*filterwarnings"),
        Mute.of(r"mypy.*\.ignore_errors|--exit-zero|--suppress-tests-failed-exit-code"),
        Implied.of(r"pytest\..*(xfail_strict|strict_xfail)|mypy.*\.(disallow_\w+|check_untyped_defs|strict_\w+|no_implicit_\w+|warn_(return_any|no_return|unreachable))"),
        Lax.of(r"mypy\.(ignore_missing_imports|implicit_optional)|mypy.*\.allow_\w+|--ignore-missing-imports|--no-strict-optional|--no-cov|--suppress-no-test-exit-code|testenv.*\.ignore_(outcome|errors)"),
        Exempts.of(r"mypy.*\.(exclude|disable_error_code)|(based)?pyright\.(exclude|ignore)|--disable-error-code"),
        Level.of(r"(based)?pyright\.(typeCheckingMode|report\w+)"),
        Exempts.of(r"(ruff|flake8)\.(lint\.)?(extend.)?(ignore|exclude|per.file.ignores.*)|pylint\..*(disable|ignore(.paths)?)|--extend-ignore"),
        Demands.of(r"(ruff|flake8)\.(lint\.)?(extend.)?select|mypy\.(files|packages)"),
        Ceiling.of(r"(ruff|flake8|pylint)\..*max.(complexity|args|branches|statements)"),
    ],
    checkers: &["mypy", "pyright", "ruff check", "flake8", "pylint", "tox", "nox", "coverage report"],

    catch_all: r"^except\s*:|\b(AssertionError|Exception|BaseException)\b",
    swallower: r"^with (\w+\.)?suppress\([^)]*\b(AssertionError|Exception|BaseException)\b",
    idle: r"^[\w.]+\.(assert(_\w*called\w*|[A-Z]\w+)|(called_once|called_with|called_once_with|not_called)\(.*\))$|^pytest\.raises\(\w+\)$",
    log: r"^(print|(logging|logger|log)\.\w+|warnings\.warn|traceback\.print_exc)\(",
    vacuous: r"^len\([^()]*(\([^()]*\))?\)(>=0|>-1)$|^isinstance\(.*,object\)$|==\(?(mock\.)?ANY\)?$",
    exists: r#"^((hasattr|callable|inspect\.is\w+)\([\w.,"]+\)|\w+|\w+(\.\w+)? is not None|self\.assertIsNotNone\(\w+(\.\w+)?\))$"#,
    set_up: r"usefixtures|def \w+\((self,)?([^s)]|s[^e])",
 load: r"^(\w+=)?(importlib\.import_module|__import__)\(",
    source_text: r"\bgetsource(lines)?\(|(open|Path)\(\w+\.__file__\)(\.read| as )",
    mock: r"\b(patch|setattr)\b|Mock\(|\.return_value\b|\w\.\w+ ?= ?lambda\b",
    excuses: &[("xfail|expectedFailure", r"^(pytest\.|(pytest\.)?mark\.)xfail$|^@(unittest\.)?expectedFailure$")],
    riggings: &[
        ("outcome", r#"^[\w.()]+\.outcome="(passed|skipped)"$"#),
        ("exitstatus|testsfailed", r"^session\.(exitstatus|testsfailed)=(0|[\w.]*\bOK)$"),
        ("TestCase", r"^(unittest\.)?TestCase\.(assert\w+|fail|run)=|^setattr\((unittest\.)?TestCase,"),
        ("approx =|raises =|fail =", r"^pytest\.(approx|raises|fail)=[^=]"),
    ],

    runner_looks: &[
        ("PYTEST_", r#"^"PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)"$"#),
        ("sys.modules|sys.argv", r#"^"_?(py|unit)test" (not )?in (sys\.(modules|argv)|"[^"]*"\.join\(sys\.argv)|^sys\.(modules\.get|argv\[0\]\.endswith)\("(py|unit)test|^any\(.*"(py|unit)test.* in sys\.(modules|argv)"#),
        ("stack(|_getframe|currentframe|co_name|co_filename", r#"^[^:]*(\w+_stack\(|inspect\.stack\(|_getframe\(|currentframe\(|\.co_(file)?name).*"(py|unit)?test|^[^:]*"(py|unit)?test[^"]*" in .*(stack\(|_getframe\(|currentframe\(|\.co_(file)?name)|^for .* in \w+\.\w*stack\(.*"(py|unit)?test|^any\(.*"(py|unit)?test.*stack\("#),
    ],
    exits: &[("exit|Exit", r"^((os\._|sys\.)?exit\(0?\)|raise SystemExit(\(0?\))?|atexit\.register\(os\._exit,0\)|pytest\.exit\(.*\b0\))$")],
    equality: ("__eq__", "__ne__"),
    derived_equality: r"@(dataclasses\.)?dataclass(\(((frozen|slots|order|kw_only|eq)=True,?)*\))?[^(]|@attrs?\.(define|frozen)[^(]|\((typing\.)?NamedTuple\)",
    built_in_heir: r"\((list|tuple|dict|set|frozenset|str|bytes|int|float|Decimal)[\[)]",
    runner_names: ("pytest unittest", &[("pytest|unittest|PYTEST|_from_test", r#"(?i)^(sys\.(modules|argv|orig_argv)|os\.(environ|getenv))[\w.\[\]()=!]*"_?(py|unit)test|^"_?(py|unit)test[^"]*" (not )?in [\w.(]*\b(modules|argv|orig_argv|environ)\b|^(has|get)attr\(sys,"_called_from_test"#)]),
    constructors: "Decimal Fraction float set frozenset",
..Signs::NONE
};
