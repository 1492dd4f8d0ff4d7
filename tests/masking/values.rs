//! Which values are secrets, where they are learned, and how they may be spelt.

use proptest::{
    collection::vec, prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner,
};
use serde_json::json;

use super::{KEY, MARK, PASSWORD, project};
use crate::support::{
    Output, PITON, Project,
    payload::{prompt, ran},
};

fn value(n: usize) -> String {
    format!("v{n}x{}", &piton::testing::base::Digest::of(n.to_string()).to_string()[..24])
}

#[test]
fn a_mark_names_the_variable_and_comes_with_one_note() {
    let project = project();
    let call = ran("env | grep KEY", 0, &format!("before\nAPI_KEY={KEY}\nafter"));
    let answer = project.hook("claude", &call).says("Edit around it").json();
    assert_eq!(
        answer["hookSpecificOutput"]["updatedToolOutput"],
        json!({ "stdout": format!("before\nAPI_KEY={MARK}\nafter"), "stderr": "" })
    );
    project.hook("claude", &call).says(MARK).never_says("Edit around it");
    let typed = format!("pytest --with {KEY}");
    project.hook("claude", &crate::support::payload::bash(&typed));
    project.file("new", "1").hook("claude", &ran(&typed, 0, ""));
    project.hook("claude", &prompt("Go."));
    let state = project.settle().snapshot(project.home.to_str().unwrap());
    assert!(state.values().all(|it| !String::from_utf8_lossy(&it.0).contains(KEY)));
}

#[test]
fn values_are_learned_from_every_kind_of_secret_file_at_any_depth() {
    let project = project().with_env("DEPLOY_TOKEN", &value(0));
    let home = |path: &str| format!("../home dir/{path}");
    let files = [
        ("a/b/c/d/e/f/.env.production".to_owned(), "\u{feff}export STRIPE=\"@\" # live\r\n"),
        ("private/deep/prod.env".to_owned(), "# OLD_KEY=@\rA=1\r"),
        (
            ".env.local".to_owned(),
            "BROKEN=\"never closed\nDATABASE_URL=postgres://app:@@db:5432/app\nB=\"x\"\n",
        ),
        ("hook.env".to_owned(), "SLACK=https://hooks.example.org/services/T01/B02/@\n"),
        (".envrc".to_owned(), "use nix\nexport GH_TOKEN=@\n"),
        ("infra/prod.tfvars".to_owned(), "db = { user = \"app\", password = \"@\" }\n"),
        (
            "infra/terraform.tfstate".to_owned(),
            "{\"outputs\": {\"db_password\": {\"value\": \"@\"}}}",
        ),
        (".streamlit/secrets.toml".to_owned(), "[openai]\napiKey = '''@'''\n"),
        ("config/secrets.yml".to_owned(), "production:\n  secret_key_base: @\n"),
        (".claude/settings.local.json".to_owned(), "{\"env\": {\"SERVICE_KEY\": \"@\"}}"),
        (".mcp.json".to_owned(), "{\"mcpServers\": {\"a\": {\"args\": [\"--token\", \"@\"]}}}"),
        (
            home(".claude.json"),
            "{\"projects\": {\"/a\": {\"mcpServers\": {\"a\": {\"headers\": {\"Authorization\": \"Bearer @\"}}}}}}",
        ),
        (home(".codex/config.toml"), "[mcp_servers.a]\nenv = { \"API_TOKEN\" = \"@\" }\n"),
        (
            home(".gemini/settings.json"),
            "{ // mine\n\"mcpServers\": {\"a\": {\"args\": [\"-e\", \"A_SECRET=@\"],}}}",
        ),
        (home(".config/gh/hosts.yml"), "github.com:\n    oauth_token: @\n    user: someone\n"),
        (home(".aws/credentials"), "[default]\naws_secret_access_key = @\n"),
        ("a.env".to_owned(), "API_KEY=${API_KEY:-@}\n"),
        ("b.env".to_owned(), "AUTH_HEADER=\"Bearer @\"\n"),
        ("c.env".to_owned(), "JAVA_OPTS=\"-Xmx1g -Ddb.password=@\"\n"),
        ("d.env".to_owned(), "RPC_URL=https://rpc.example.org/v2/@\n"),
        ("e.env".to_owned(), "BLOB=https://files.example.org/a?sv=1&sig=@\n"),
        ("f.env".to_owned(), "MYSQL_DSN=root:@@tcp(db:3306)/app\n"),
        ("g.env".to_owned(), "CONNECTION='{\"user\": \"a\", \"password\": \"@\"}'\n"),
        ("h.env".to_owned(), "VAULT_SECRET_ID=@\n"),
        (".envs/.production/.django".to_owned(), "DJANGO_SECRET_KEY=@\n"),
        ("secrets/db_password.txt".to_owned(), "@\n"),
        ("list.tfvars".to_owned(), "api_keys = [\n  \"@\",\n]\n"),
        ("block.tfvars".to_owned(), "db_password = <<EOT\n@\nEOT\n"),
        ("k8s/secrets.yaml".to_owned(), "password: >-\n  @\n"),
        ("b.tfstate".to_owned(), "{\"db\": {\"value\": \"@\", \"sensitive\": true}}"),
        (".claude/settings.json".to_owned(), "{\"allow\": [\"Bash(PGPASSWORD=@ psql:*)\"]}"),
        (home(".npmrc"), "//localhost/:_authToken=@\n"),
        (home(".netrc"), "machine localhost login me password @\n"),
        (home(".pgpass"), "localhost:5432:*:app:@\n"),
        (home(".git-credentials"), "https://me:@@localhost\n"),
        (home(".docker/config.json"), "{\"auths\": {\"localhost\": {\"auth\": \"@\"}}}"),
    ];
    for (n, (file, text)) in files.iter().enumerate() {
        project.file(file, text.replacen('@', &value(n + 1), 1));
    }
    project.hides(&(0..=files.len()).map(|n| value(n) + "\n").collect::<String>());
}

#[test]
fn a_password_is_learned_from_utf_16_and_from_a_table_of_them() {
    let project = project();
    project.file(
        "a.env",
        "\u{feff}DBPASS=Sunflower2024x\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    project.file(".streamlit/secrets.toml", "[passwords]\nalice = 'wonder-land-7'\n");
    project.hides("Sunflower2024x\nwonder-land-7");
}

#[test]
fn a_random_value_under_a_secrets_name_needs_no_file() {
    let project = Project::new();
    let key = value(1);
    for line in
        ["-API_KEY=@", "\"SecretAccessKey\": \"@\",", "aws_session_token = @", "  DB_PASSWORD: '@'"]
    {
        assert!(!project.shown(&line.replace('@', &key)).contains(&key), "{line}");
    }
    let others = [
        "\"NextToken\": \"@\"",
        "cache_key=@",
        "password_hash: @",
        "commit: @",
        "ApplePasswords = @",
        "PasswordManager = @",
    ]
    .join("\n")
    .replace('@', &key);
    assert_eq!(project.shown(&others), others);
}

#[test]
fn a_secret_file_that_appears_later_is_found() {
    let project = project();
    project.file("private/keep", "").hook("claude", &prompt("Go."));
    project.settle().file(".env.new", format!("A={}", value(1))).hides(&value(1));
    project.settle().file("x/y/.env", format!("A={}", value(2)));
    project.hook("claude", &ran("./show --from=x/y/.env", 0, &value(2))).says("piton-masked");
    project
        .settle()
        .file("private/z/.env", format!("A={}", value(3)))
        .hook("claude", &prompt("Go."));
    project.settle().hides(&format!("{}\n{}", value(2), value(3)));
}

#[test]
fn keys_of_known_shapes_need_no_file() {
    let project = Project::new();
    let keys = ["ghp_", "gho_", "sk-proj-", "sk_live_", "glpat-", "npm_", "xoxb-", "AIza"]
        .map(|it| format!("{it}{KEY}\n"));
    project.hides(
        &(keys.concat()
            + "AKIA"
            + &KEY.to_uppercase()[..16]
            + &format!("\neyJ{KEY}.eyJ{KEY}.{KEY}")),
    );
    let lines =
        ["-----BEGIN RSA PRIVATE KEY-----", KEY, KEY, "-----END RSA PRIVATE KEY-----", "next"];
    let numbered: String =
        lines.iter().enumerate().map(|(n, it)| format!("key:{n}:{it}\n")).collect();
    assert_eq!(
        project.shown(&numbered),
        format!(
            "key:0:{}\n\n\n\nkey:4:next\n",
            piton::testing::base::secret::mark_of("private-key")
        )
    );
    assert!(!project.shown(&format!("\"a\\nghp_{KEY}\" \x1b[31msk-{KEY}")).contains(KEY));
}

#[test]
fn a_key_in_a_committed_fixture_is_no_secret() {
    let project = project();
    let in_test = format!("ghp_{}{}", value(1), value(2));
    let in_code = format!("ghp_{}{}", value(3), value(4));
    project
        .file("tests/auth.rs", &in_test)
        .file("src/auth.rs", &in_code)
        .file("tests/fixtures/a.env", format!("TOKEN={}", value(5)));
    project.commit("Tests").file("tests/local.env", format!("TOKEN={}", value(6)));
    let public = format!("{in_test} {}", value(5));
    assert_eq!(project.shown(&public), public);
    project.hides(&format!("{in_code}\n{}", value(6)));
    project
        .settle()
        .file("tests/fixtures/a.env", format!("TOKEN={}", value(7)))
        .hook("claude", &prompt("Go."));
    project.settle().hides(&value(7));
}

#[test]
fn ordinary_output_is_never_masked() {
    let settings = "PORT=3000\nDEBUG=true\nNODE_ENV=development\nDB_PASSWORD=postgres\nSHORT_KEY=abc1234\n\
        APP_URL=http://localhost:3000/api/v1\nDATABASE_URL=postgres://postgres:postgres@localhost:5432/app_dev\n\
        DATA_DIR=/var/lib/app/data\nKEY_FILE=certs/dev.pem\nPRIVATE_KEY=./keys/id2024\nTZ=Europe/Berlin\n\
        MODEL=gpt-4o-mini-2024-07-18\nAWS_REGION=us-east-1\nMAX_TOKENS=20000000\nTOKEN_TTL=86400000\n\
        GIT_SHA=ce013625030ba8dba906f756967f9e9ca394464a\nSORT_KEY=created_at\nAUTH_MODE=oauth2-device\n\
        API_KEY=your-api-key-here\nJWT_SECRET=<generate one>\nOTHER_SECRET=${JWT_SECRET}\nSESSION_SECRET=keyboard-cat\n\
        NODE_OPTIONS=--max-old-space-size=4096\nEMAIL=dev@example.com\nCLASS=getUserAccountName\n";
    let project = Project::new()
        .with_env("SSH_AUTH_SOCK", "/tmp/ssh-Xk29fLq81ZpA/agent.1")
        .with_env("RUN_HASH", &value(1));
    project.file(".env", settings).file(".env.example", "SESSION_SECRET=keyboard-cat\n");
    project.file("api/.env", "OIDC_SECRET=client-secret\nADMIN_PASSWORD=OpenSesame\nDB_PASSWORD=myapp_dev\nPASSWORD_HASHER=argon2id\n");
    let output = format!(
        "Das Client-Secret. Open sesame! myapp_development argon2id {settings}/tmp/ssh-Xk29fLq81ZpA/agent.1 {} {}\n\
         task-list-of-twenty-characters sk-learn-style-estimators npm_config_registry_timeout_seconds\n\
         sk-your-key-here-0000000000 AKIAIOSFODNN7EXAMPLE 550e8400-e29b-41d4-a716-446655440000\n\
         if text.starts_with(\"-----BEGIN PRIVATE KEY-----\") {{ parse(text) }}\n{}",
        value(1),
        project.root.display(),
        include_str!("../../Cargo.lock"),
    );
    assert_eq!(project.shown(&output), output);
}

#[test]
fn what_ordinary_commands_make_of_a_value_is_masked() {
    let project = project();
    for (secret, pad) in [KEY, PASSWORD]
        .into_iter()
        .flat_map(|it| ["", "x", "xx", "xxx", "xxxx"].map(|pad| (it, pad)))
    {
        let with = |value: &str| {
            project.with_env(
                "V",
                &format!(
                    "{pad}................................................{value}.............\n"
                ),
            )
        };
        for filter in [
            "base64",
            "base64 | tr +/ -_",
            #[cfg(not(target_os = "macos"))]
            "base32",
            "od -An -tx1",
            "od -tx1",
            "od -x",
            #[cfg(unix)]
            "rev",
            "fold -w 56",
            "tr a-z A-Z",
        ] {
            let script = format!("printf %s \"$V\" | {filter}");
            let shown = project.shown(&with(secret).sh(&script).ok().stdout);
            assert!(shown.matches("[piton-masked:").count() == 1, "{filter}: {shown}");
        }
    }
    project.hides(&format!(
        "{}\n{}\n{}\x1b[01;31m\x1b[K{}\x1b[m\x1b[K{}\n\
         tr0ub%26dor%2F%20%22%C3%A93\ntr0ub\\u0026dor\\/ \\\"\\u00e93\ntr0ub\\&dor/\\ \\\"é3\ntr0ub&amp;dor/ &quot;é3",
        &KEY[..20], &KEY[10..], &KEY[..9], &KEY[9..20], &KEY[20..],
    ));
    assert!(!project.shown(&project.sh("od -c .env").stdout).contains("R   b   N"));
}

#[test]
fn a_dump_loses_its_column_of_text_too() {
    let project = project();
    let text = format!("API_KEY={KEY}\nPORT=3000\nHOST=localhost\n");
    let lines = |line: fn(usize, &[String], &str) -> String| -> String {
        let row = |(n, bytes): (usize, &[u8])| {
            let hex: Vec<_> = bytes.iter().map(|it| format!("{it:02x}")).collect();
            line(n * 16, &hex, &String::from_utf8_lossy(bytes).replace('\n', "."))
        };
        text.as_bytes().chunks(16).enumerate().map(row).collect()
    };
    let xxd = lines(|at, hex, text| {
        format!(
            "{at:08x}: {:39}  {text}\n",
            hex.chunks(2).map(<[_]>::concat).collect::<Vec<_>>().join(" ")
        )
    });
    let hexdump = lines(|at, hex, text| format!("{at:08x}  {:48}  |{text}|\n", hex.join(" ")));
    for dump in [xxd, hexdump] {
        let shown = project.shown(&dump);
        assert!(shown.contains(MARK) && shown.contains("T=3000.HOST="), "{shown}");
        assert!(
            KEY.as_bytes().windows(4).all(|it| !shown.contains(str::from_utf8(it).unwrap())),
            "{shown}"
        );
    }
}

#[test]
fn only_the_user_switches_masking_off() {
    let project = project();
    project.file(".piton/config.toml", "[guard]\nsecrets = false\n").hides(KEY);
    assert_eq!(project.user_config("[guard]\nsecrets = false\n").shown(KEY), KEY);
}

#[test]
fn no_text_around_a_value_hides_it_or_upsets_a_reader() {
    let pieces = [
        "\n",
        "\r",
        " ",
        "\\",
        "\\u",
        "\\x",
        "%",
        "&",
        "\x1b[",
        "\"",
        "'",
        "=",
        ": ",
        "{",
        "[",
        "<<",
        "#",
        "é",
        "0000000: ",
        "00000000  ",
        "ab  |",
        "-----BEGIN PRIVATE KEY-----",
        "-----END ",
        "sk-",
        "eyJ",
        ".",
        "://",
        "@",
        "token",
        KEY,
    ];
    let mut texts = TestRunner::deterministic();
    let strategy = vec(select(pieces.to_vec()), 0..30).prop_map(|it| it.concat());
    let texts: Vec<_> =
        (0..3000).map(|_| strategy.new_tree(&mut texts).unwrap().current()).collect();
    for text in &texts {
        for file in [".env", "secrets.json", ".claude.json", ".netrc", "id_rsa"] {
            let values = piton::testing::base::secret::values(file, text);
            assert!(values.iter().all(|it| !it.text.is_empty()), "{text:?}");
        }
        assert!(
            !piton::testing::base::redact::secrets(&format!("{text} ghp_{KEY}")).ends_with(KEY)
        );
    }
    if cfg!(unix) {
        let output = Output::of(project().command(PITON).arg("mask"), texts.concat().as_bytes());
        assert!(!output.ok().says(MARK).stdout.contains(KEY));
    }
}
