//! JavaScript's formatters and linters.

use serde_json::Value;

use crate::ecosystem::tools::{Lint, Loads, Remark, Subject, Tool};

pub(crate) const PRETTIER: Tool = Tool {
    signs: &[
        ".prettierrc{,.json,.json5,.yml,.yaml,.toml,.js,.mjs,.cjs,.ts}",
        "prettier.config.{js,mjs,cjs,ts,mts}",
        "package.json:\"prettier\"",
    ],
    loads: Loads::ProjectCode,
    format: Some("--stdin-filepath FILE"),
    ..Tool::named("prettier")
};

pub(crate) const BIOME: Tool = Tool {
    signs: &["biome.json", "biome.jsonc"],
    format: Some("format --stdin-file-path FILE"),
    lint: Some(Lint {
        arguments: "lint --reporter=github FILE",
        subject: Subject::Disk,
        read: |output, _| output.lines().filter_map(annotation).collect(),
        fixed: Some,
    }),
    fix: Some("lint --write --stdin-file-path FILE"),
    ..Tool::named("biome")
};

pub(crate) const ESLINT: Tool = Tool {
    signs: &[
        "eslint.config.{js,mjs,cjs,ts,mts}",
        ".eslintrc{,.json,.yml,.yaml,.js,.cjs}",
        "package.json:\"eslintConfig\"",
    ],
    loads: Loads::ProjectCode,
    lint: Some(Lint {
        arguments: "--format json --stdin --stdin-filename FILE",
        subject: Subject::Input,
        read: |output, _| {
            let report = eslint_report(output);
            report["messages"].as_array().into_iter().flatten().filter_map(eslint).collect()
        },
        fixed: |output| eslint_report(&output)["output"].as_str().map(str::to_owned),
    }),
    fix: Some("--fix-dry-run --format json --stdin --stdin-filename FILE"),
    ..Tool::named("eslint")
};

/// GitHub's `::error title=…,line=…::message`.
fn annotation(line: &str) -> Option<Remark> {
    let (head, message) = line.strip_prefix("::")?.split_once("::")?;
    let field = |name| head.split_once(' ')?.1.split(',').find_map(|it| it.strip_prefix(name));
    Some(Remark {
        line: field("line=")?.parse().ok()?,
        message: format!("{message} ({})", field("title=")?),
    })
}

fn eslint_report(output: &str) -> Value {
    let report = output.lines().find_map(|line| serde_json::from_str::<Vec<Value>>(line).ok());
    report.and_then(|mut files| files.pop()).unwrap_or_default()
}

fn eslint(message: &Value) -> Option<Remark> {
    let text = message["message"].as_str()?;
    let rule = message["ruleId"].as_str().unwrap_or("syntax");
    Some(Remark { line: message["line"].as_u64()? as usize, message: format!("{text} ({rule})") })
}
