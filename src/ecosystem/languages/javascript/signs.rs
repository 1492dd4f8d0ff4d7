//! How JavaScript, TypeScript and their tools spell a silenced check, and faked code.

use crate::ecosystem::signs::{
    Signs,
    Way::{Ceiling, Exempts, Floor, Implied, Lax, Level, Mute, Strict},
};

pub(super) static SIGNS: Signs = Signs {
    directive: r#"^[/*\s]*(@ts-(?:nocheck|ignore|expect-error)|(?:es|ox)lint-disable[\w-]*(?: +[\w@][\w@/-]*(?:, *[\w@/-]+)*)?|eslint +[\w@/-]+: *["']?(?:off|0)|tslint:disable\S*|biome-ignore\S*(?: +lint[\w/]*)?|deno-lint-ignore\S*|(?:istanbul|c8|v8) ignore(?: +(?:next|if|else|file|start)\b|\s*\*/|$)|node:coverage (?:disable|ignore next)|\$Flow(?:FixMe|Ignore)|@noflow)"#,
    sweeping: r"nocheck|lint-disable( |$)|^eslint |-all\b|[ -]file|noflow",
    settings: &[
        ("package.json", ""),
        ("tsconfig*.json jsconfig.json deno.json deno.jsonc", "tsc"),
        ("eslint.config.* .eslintrc* .oxlintrc.json", "eslint"),
        (".eslintignore", "eslint.ignores"),
        ("biome.json biome.jsonc", "biome"),
        ("jest.config.*", "jest"),
        ("vitest.config.* vite.config.*", "vitest"),
        (".c8rc* .nycrc* nyc.config.*", "c8"),
        (".taprc", "c8"),
        ("next.config.*", "next"),
    ],
    dials: &[
        Implied.of(r"tsc\.compilerOptions\.(strict\w+|noImplicit(Any|This)|alwaysStrict|useUnknownInCatchVariables)"),
        Strict.of(r"tsc\.compilerOptions\.(strict|checkJs|noImplicit\w+|noUn\w+|noFallthroughCasesInSwitch|noEmitOnError|exactOptionalPropertyTypes)"),
        Mute.of(r"tsc\.compilerOptions\.noCheck|--noCheck|next\..*ignore(BuildErrors|DuringBuilds)|vitest\..*dangerouslyIgnoreUnhandledErrors"),
        Lax.of(r"tsc\.compilerOptions\.(suppress\w+|allowUn\w+)|(jest|vitest)\..*passWithNoTests|--passWithNoTests|--pass-on-failing-test-suite"),
        Exempts.of(r"tsc\.exclude|eslint(Config)?\.(ignores|ignorePatterns)|eslintIgnore|--ignore-pattern"),
        Level.of(r"eslint(Config)?\.(overrides\.)?rules\.[^.]+|biome\.linter\.rules\.\w+\.\w+(\.level)?"),
        Implied.of(r"biome\.linter\.(enabled|rules\.recommended)|jest\..*diagnostics"),
        Ceiling.of("--max-warnings"),
        Floor.of(r"((jest\.coverageThreshold|vitest\.test\.coverage)\.(.*\.)?|(c8|nyc)\.|--(test-coverage-)?)(lines|branches|functions|statements)"),
        Strict.of(r"(c8|nyc)\.check.?[cC]overage|--check-coverage|--100|vitest\..*thresholds\.100"),
        Exempts.of(r"jest\.coveragePathIgnorePatterns|vitest\.test\.coverage\.exclude|(c8|nyc)\.exclude"),
    ],
    checkers: &["tsc", "vue-tsc", "eslint", "oxlint", "biome check", "biome ci", "ava", "tap", "c8", "nyc"],

    catch_all: r"^catch\b",
    swallower: r"(?s)^(await )?[\w.]+\(.*\)\s*\.catch\((\(\w*\)|\w+) ?=> ?(\{ ?\}|null|undefined)\)$",
    deferral: r"^(setTimeout|[\w.]+\([^()]*\)\s*\.then)\(",
    idle: r"^(await )?expect\(([^()]|\(([^()]|\([^()]*\))*\))*\)((\.(not|resolves|rejects))*\.to[A-Z]\w+)?$|^console\.assert\(",
    log: r"^(console\.\w+|t\.diagnostic)\(",
    vacuous: r"^[\w.()]+\.(length|size)>=0$|^expect\(.*\.(length|size)\)\.toBeGreaterThanOrEqual\(0\)$",
    exists: r#"^(\(?typeof \w+(\.\w+)?\)?===?\(?"(function|object)"\)?|\w+|expect\(\w+(\.\w+)?\)\.(toBeDefined\(\)|toBeInstanceOf\(Function\)|toBeTypeOf\("function"\)|not\.toBeUndefined\(\)))$"#,
    load: r#"^((const|let|var) ?[\w{},:]+=)?(await )?(require|import)\("[^"]*"\)$"#,
    source_text: r"readFile\w*\(require\.resolve\(\x22\.[./\w-]*/[\w-]+(\.[cm]?[jt]s)?\x22",
    mock: r"\b(spyOn|stub|mock\.method|(jest|vi|mock)\.fn|mock(Return|Resolved)Value\w*|mockImplementation\w*)\(|\w\.\w+ ?= ?(async )?\([\w, ]*\) ?=>",
    excuses: &[
        ("failing|fails", r"^(test|it)(\.concurrent)?\.(failing|fails)$"),
        ("todo|expectFailure", r#"^\{(todo|expectFailure):(true|"[^"]*")\}$"#),
    ],
    riggings: &[
        ("qual =|qual=|ok =|throws =|rejects =", r#"^(assert|require\("[\w:/]*assert[\w/]*"\))(\.strict)?\.(ok|equal|\w+Equal|throws|rejects)=[^=]"#),
        ("expect =|expect=", r"^(global|globalThis)\.expect=(\(|function|\w+=>)"),
        ("pass:", r"^(toBe|toEqual|toStrictEqual)[(:].*\{pass:true"),
    ],

    runner_looks: &[
        ("JEST_WORKER_ID|VITEST|NODE_TEST_", r#"^(process|import\.meta)\.env\??[.\["]+(JEST_WORKER_ID|VITEST\w*|NODE_TEST_\w+)\b|^"(JEST_WORKER_ID|VITEST\w*|NODE_TEST_\w+)"$|^(const|let)\{[^}]*(JEST_WORKER_ID|VITEST|NODE_TEST_).*=process\.env"#),
        ("NODE_ENV|MODE|npm_lifecycle_event", r#"^[\w.?\["]*\b(NODE_ENV|env\.MODE|npm_lifecycle_event)["\]]*[!=]==?"test"$|^"test"[!=]==?[\w.]*NODE_ENV$"#),
        ("typeof|__vitest", r"^typeof (globalThis\.|global\.)?(jest|vi|describe|expect)$|^\w+\.__vitest"),
        ("argv|execArgv|.stack", r#"^(process\.(argv|execArgv)|\(?new Error(\(\))?\)?\.stack).*(includes\(|match\(|endsWith\()\$?"[^"]*(\btest|jest|mocha|vitest|\.spec)|^\$"/[^"]*(\btest|jest|mocha|vitest|spec)[^"]*"\.test\((process\.argv|new Error\(\)\.stack)"#),
    ],
    exits: &[("exit|Exit", r"^process\.((reallyE|e)xit\(0\)|exitCode=0)$")],
    equality: ("equals isEqual asymmetricMatch", ""),
    runner_names: ("jest vitest mocha jasmine", &[
        ("__vitest|__jest|__karma", r#"^"?__(vitest|jest|karma)\w*"?$"#),
        ("global|window", r#"^\(?(globalThis|global|window)( as [^)]*\))?\??[.\["]+(jest|vi|mocha|jasmine|describe|it|expect|beforeEach)("\])?$|^"(jest|vi|mocha|jasmine|describe|it|expect|beforeEach)" in (globalThis|global|window)$"#),
        ("typeof", r"^typeof (mocha|jasmine|beforeEach|afterEach)$"),
        ("jest|vitest|mocha|JEST|VITEST", r"^(process\.(env|title)|require\.(main|cache))[^;{&|]*\b(jest|vitest|mocha|JEST|VITEST)"),
    ]),
    constructors: "new Map Set Promise resolve",
..Signs::NONE
};
