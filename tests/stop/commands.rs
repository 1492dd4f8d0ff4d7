//! Finding the command for each kind of project.

use crate::support::Project;

type Files = &'static [(&'static str, &'static str)];

const SCRIPTS: &str = r#"{"scripts":{"test":"vitest"}}"#;
/// A project, a file that changes in it, and the commands for that.
const CASES: &[(Files, &str, &str)] = &[
    (&[("package.json", SCRIPTS), ("pnpm-lock.yaml", "")], "a.ts", "pnpm test"),
    (&[("package.json", SCRIPTS), ("yarn.lock", "")], "a.ts", "yarn test"),
    (&[("package.json", SCRIPTS), ("bun.lock", "")], "a.ts", "bun run test"),
    (
        &[
            ("package.json", "\u{feff}{\"packageManager\":\"pnpm@9\"}\r\n"),
            ("my app/package.json", SCRIPTS),
        ],
        "my app/a.ts",
        "cd 'my app' && pnpm test",
    ),
    (
        &[
            ("package.json", r#"{"scripts":{"test":"echo \"Error: no test specified\""}}"#),
            ("Makefile", "test: all\n"),
        ],
        "a.js",
        "make test",
    ),
    (&[("justfile", "test *args:\n")], "a.c", "just test"),
    (&[("scripts/test", "")], "a.rb", "sh scripts/test"),
    (
        &[("Cargo.toml", "[workspace]\nmembers = []\n"), ("a/Cargo.toml", "")],
        "a/src/lib.rs",
        "cargo test --workspace",
    ),
    (
        &[("package.json", SCRIPTS), ("pytest.ini", ""), (".venv/bin/pytest", "")],
        "a.py",
        ".venv/bin/pytest",
    ),
    (
        &[("package.json", SCRIPTS), (".piton/config.toml", "[stop]\ntest = \"./mine\"\n")],
        "a.js",
        "./mine",
    ),
    (
        &[("pom.xml", "<module>a</module>"), ("mvnw", ""), ("a/pom.xml", "")],
        "a/src/A.java",
        "./mvnw test",
    ),
    (&[("settings.gradle.kts", ""), ("a/build.gradle.kts", "")], "a/A.kt", "gradle test"),
    (&[("Gemfile", ""), (".rspec", "")], "lib/a.rb", "bundle exec rspec"),
    (&[("Rakefile", "Rake::TestTask.new")], "lib/a.rb", "rake test"),
    (&[("composer.json", r#"{"scripts":{"test":["phpunit"]}}"#)], "a.php", "composer test"),
    (&[("phpunit.xml.dist", ""), ("vendor/bin/phpunit", "")], "a.php", "vendor/bin/phpunit"),
    (
        &[
            ("CMakeLists.txt", "ENABLE_TESTING()"),
            ("out/CMakeCache.txt", ""),
            ("a/CMakeLists.txt", ""),
        ],
        "a/a.c",
        "cmake -S . -B out && cmake --build out && ctest --test-dir out --output-on-failure",
    ),
    (&[("My App.sln", ""), ("A/A.csproj", "")], "A/A.cs", "dotnet test 'My App.sln'"),
    (&[("mix.exs", "apps_path: 1"), ("apps/a/mix.exs", "")], "apps/a/a.ex", "mix test"),
    (&[("Package.swift", "")], "Sources/a.swift", "swift test"),
    (&[("pubspec.yaml", "  sdk: flutter"), ("test/a_test.dart", "")], "lib/a.dart", "flutter test"),
    (&[("bun.lock", "")], "a.ts", "bun test"),
    (
        &[(
            "tox.ini",
            "[tox]\r\n[testenv]\r\nsetenv =\r\n  DJANGO_SETTINGS_MODULE=tests.s\r\ncommands =\r\n  coverage run -m django test {posargs}\r\n",
        )],
        "a.py",
        "python3 -m django test --settings tests.s",
    ),
    (
        &[("Makefile", "test:\n\tno-such-linter\n\tgo test\n"), ("go.mod", "")],
        "a.go",
        "go test ./...",
    ),
    (
        &[
            ("a/go.mod", "module x.org/a"),
            ("b/go.mod", ""),
            ("b/b.go", "import \"x.org/a/c\""),
            ("b/b_test.go", ""),
            ("c/go.mod", ""),
        ],
        "a/a.go",
        "cd a && go test ./...\n  cd b && go test ./...",
    ),
    (
        &[
            ("a/Cargo.toml", ""),
            ("b/Cargo.toml", "a = { path = \"../a\" }"),
            ("c/Cargo.toml", "b = { path = \"../b\" }"),
            ("b/tests/b.rs", ""),
            ("c/src/lib.rs", "#[test]\nfn t() {}"),
            ("fuzz/Cargo.toml", "a = { path = \"../a\" }"),
            ("d/Cargo.toml", ""),
            ("d/tests/d.rs", ""),
        ],
        "a/src/lib.rs",
        "cd a && cargo test\n  cd b && cargo test\n  cd c && cargo test",
    ),
];

#[test]
fn the_command_is_found_for_each_kind_of_project() {
    for (files, changed, command) in CASES {
        let project = Project::new();
        for (path, content) in *files {
            project.file(path, content);
        }
        let reason = project.begin().file(changed, "1\n").stop().blocks().json()["reason"].clone();
        assert_eq!(reason.as_str().unwrap().split_once("\n  ").unwrap().1, *command);
    }
}
