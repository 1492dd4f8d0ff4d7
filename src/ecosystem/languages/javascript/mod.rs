//! JavaScript and TypeScript, with npm, pnpm, yarn and bun.

mod built;
mod grammar;
mod links;
mod node_test;
mod picking;
mod probes;
mod runners;
mod signs;
mod spelling;
mod test_calls;
pub(super) mod tools;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::{
    base::{
        Digest, RelPath,
        fs::{self, Mode},
        log, root,
        shell::Call,
        words::{is_listed, quote},
    },
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual,
        launch::Launch,
        pick::Pick,
        probing::Probing,
        signs::{Recipe, Signs, scripts_in},
        steps::Script,
        syntax::Grammar,
    },
};

pub(super) const LANGUAGE: Language = &JavaScript;

const MANIFEST: &str = "package.json";
const MANAGERS: &str = "npm pnpm yarn bun";
const LOCK_FILES: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
/// The options with which a package manager runs another package's script.
const ELSEWHERE: [&str; 5] = ["-w", "--workspace", "--prefix", "--filter", "-C"];
const PRELOADED: [&str; 4] = ["jest", "vitest", "mocha", "react-scripts"];
const PRELOAD: &str = include_str!("reports.cjs");

struct JavaScript;

impl Ecosystem for JavaScript {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Node",
            endings: "js jsx mjs cjs ts tsx mts cts vue svelte",
            manifests: MANIFEST,
            checkers: "jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* \
                       vite.config.* .mocharc* ava.config.* .taprc .c8rc* .nycrc* tsconfig*.json \
                       jsconfig.json eslint.config.* .eslintrc* .eslintignore biome.json* bunfig.toml setupTests.*",
            checking_keys: &[(MANIFEST, "scripts.* jest mocha ava tap c8 nyc eslintConfig")],
            frameworks: "vitest chai @jest/globals node:test",
            settings: "package-lock.json pnpm-*.yaml yarn.lock bun.lock* tsconfig.json",
            packages: "node_modules",
            caches: ".cache .next .nuxt .svelte-kit .turbo .parcel-cache .nyc_output .vite .vite-temp \
                     .vitest-cache",
            outputs: "storybook-static playwright-report .output",
            leavings: "*.tsbuildinfo .eslintcache .stylelintcache .npm .pnpm-store .pnp.* .angular \
                       .astro .docusaurus .expo .nx .sass-cache .tap .tshy .tshy-build bower_components",
            products: "*.min.js *.min.css *.js.map *.css.map *.ts.map *.node next-env.d.ts \
                       install-state.gz",
            compiled: ".js:.ts .js:.tsx .d.ts:.ts .d.ts:.tsx .d.ts:.js .mjs:.mts .cjs:.cts",
            stores: ".bun/install/cache .yarn/berry/cache .local/share/pnpm/store",
            launchers: &[
                "npm|pnpm|yarn|bun exec|dlx|x",
                "pnpm|yarn|bun run",
                "yarn workspace _ !rm|unlink",
                "pnpm|yarn|bun !rm|unlink",
                "bunx|pnpx|corepack|cross-env|dotenv|env-cmd|shx",
                "node|tsx|ts-node FILE",
            ],
            bins: "node_modules/.bin",
            homes: "NVM_DIR=.nvm VOLTA_HOME=.volta NODENV_ROOT=.nodenv .npm/_cacache .npm/_npx \
                    COREPACK_HOME=.cache/node/corepack .local/share/pnpm/.tools .cache/ms-playwright \
                    .cache/puppeteer",
            imports: &["import ", "} from "],
            runners: runners::ALL,
            tools: &[tools::PRETTIER, tools::BIOME, tools::ESLINT],
            missing: &[
                "Missing script:",
                "ERR_PNPM_NO_SCRIPT",
                "could not determine executable to run",
                "error Command \"",
                "ERR_PNPM_UNSUPPORTED_ENGINE",
                "Network access disabled by the environment",
            ],
            unbuilt: &[
                " is not a function",
                "Cannot find module",
                "ERR_MODULE_NOT_FOUND",
                "Test suite failed to run",
                "Failed to load url",
                "Failed Suites",
                "error TS",
            ],
            refusals: &["Unknown option `--bail`", "unknown option `--no-bail"],
            stopped: &["ERR_PNPM_RECURSIVE_", "run failed: command", "Tasks not run because"],
            asserted: &["AssertionError", "expect(received)"],
            failing: &["not ok ", "● ", "FAIL "],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn recipes(&self, path: &str, text: &str) -> Vec<Recipe> {
        if path.rsplit('/').next() == Some(MANIFEST) { scripts_in(text) } else { Vec::new() }
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn declared(&self, folder: &Folder, name: &str) -> Option<String> {
        let manifest = folder.json(MANIFEST);
        // The command will say what is wrong with a manifest that is not JSON.
        let is_broken =
            manifest.is_null() && name == "test" && folder.shows("package.json:\"test\"");
        if !is_broken
            && manifest["scripts"][name].as_str().is_none_or(|it| it.contains("no test specified"))
        {
            return None;
        }
        let manager = manager(folder);
        // `bun test` is Bun's own runner, and not the script.
        let run = if name == "test" && manager != "bun" { "" } else { "run " };
        Some(format!("{manager} {run}{name}"))
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        folder.first_of("bun.lock bun.lockb").is_some().then(|| folder.usual("bun test"))
    }

    fn narrowed(&self, folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
        picking::narrowed(folder, command, picks)
    }

    fn respelt(&self, folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
        spelling::respelt(folder, words)
    }

    fn script(&self, call: &Call) -> Option<Script> {
        if !is_listed(MANAGERS, call.program()) {
            return None;
        }
        let mut operands = call.operands(&[]).into_iter();
        let name = match &*operands.next()?.text {
            "run" | "run-script" => &*operands.next()?.text,
            "test" if call.program() == "bun" => return None,
            "t" | "tst" => "test",
            name => name,
        };
        if self.fans_out(call) || call.has(&ELSEWHERE) {
            return None;
        }
        let scripts = &Folder::at(&call.cwd).json(MANIFEST)["scripts"];
        let passed_on = call.args().iter().skip_while(|it| it.text != name).skip(1);
        let passed_on: String = passed_on
            .filter(|it| it.text != "--")
            .map(|it| format!(" {}", quote(&it.text)))
            .collect();
        let beside = |when: &str| scripts[format!("{when}{name}")].as_str().unwrap_or_default();
        let body = format!(
            "{}\n{}{passed_on}\n{}",
            beside("pre"),
            scripts[name].as_str()?,
            beside("post")
        );
        Some(Script { file: call.cwd.join(MANIFEST), body })
    }

    fn built(&self, folder: &Folder) -> Vec<PathBuf> {
        built::by(folder)
    }

    fn fans_out(&self, call: &Call) -> bool {
        let has = |words: &str| call.args().iter().any(|it| is_listed(words, &it.text));
        is_listed("turbo lerna nx", call.program())
            || is_listed(MANAGERS, call.program())
                && has("--workspaces -ws workspaces -r --recursive")
    }

    fn package_names(&self, folder: &Folder) -> Vec<String> {
        let manifest = folder.json(MANIFEST);
        let Some(name) = manifest["name"].as_str() else { return Vec::new() };
        let imports = ["(", "from ", "import "].into_iter().flat_map(|before| {
            ['\'', '"']
                .into_iter()
                .flat_map(move |mark| [mark, '/'].map(|end| format!("{before}{mark}{name}{end}")))
        });
        imports.chain([format!("\"{name}\":")]).collect()
    }

    fn libraries(&self, manifest: &str) -> Vec<String> {
        let manifest: Value = serde_json::from_str(manifest).unwrap_or_default();
        let tables = ["dependencies", "devDependencies"].map(|table| manifest[table].as_object());
        tables.into_iter().flatten().flat_map(|it| it.keys().cloned()).collect()
    }

    fn prepare(&self, launch: &mut Launch) {
        launch.set("COREPACK_ENABLE_NETWORK", "0");
        // Since version 11, pnpm would install before it runs a script.
        launch.set("pnpm_config_verify_deps_before_run", "false");
    }

    fn ask_for_reports(&self, launch: &mut Launch, reports: &Path) {
        if self.may_start_runner(launch) {
            preload(launch, reports);
        }
        launch.set("pnpm_config_bail", "false");
        // These make Bun leave out the tests that pass.
        if launch.step(&["bun"]).is_some() {
            launch.set("CLAUDECODE", "");
            launch.set("AGENT", "");
        }
    }

    /// pnpm and turbo put the package and the script before each line.
    fn untangled(&self, output: &str) -> Option<String> {
        if !output.contains(" test$ ") && !output.contains("Packages in scope") {
            return None;
        }
        let mut streams = BTreeMap::<&str, String>::new();
        for line in output.lines() {
            let is_label = |label: &str| {
                label.split_once([' ', ':']).is_some_and(|(package, script)| {
                    script.starts_with("test") && !script.contains(' ') && !package.is_empty()
                })
            };
            let labelled = line.split_once(": ").filter(|(label, _)| is_label(label));
            let (label, text) = labelled.unwrap_or(("", line));
            streams.entry(label).or_default().extend([text, "\n"]);
        }
        Some(streams.into_values().collect())
    }

    fn is_wiring(&self, path: &Path) -> bool {
        let folder = path.parent().and_then(Path::file_name);
        folder.is_some_and(|name| name == ".bin" || name == "node_modules")
    }

    fn cycle_finder(&self) -> Option<(&'static str, &'static str)> {
        Some(("madge", "--circular --json --no-spinner --basedir ."))
    }
}

fn manager(folder: &Folder) -> String {
    let manager_in = |folder: Folder| {
        let manifest = folder.json(MANIFEST);
        let declared = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
        let locked = || LOCK_FILES.iter().find(|(file, _)| folder.has(file)).map(|row| row.1);
        declared.filter(|it| is_listed(MANAGERS, it)).or_else(locked).map(str::to_owned)
    };
    folder.upwards().find_map(manager_in).unwrap_or_else(|| "npm".into())
}

impl JavaScript {
    /// Other runners' tests are spared the preload, which each Node that they start would get.
    fn may_start_runner(&self, launch: &Launch) -> bool {
        let is_installed = |call: &Call| {
            let folder = Folder::new(
                launch.root,
                &RelPath::between(launch.root, &call.cwd).unwrap_or_default(),
            );
            PRELOADED.iter().any(|runner| folder.installed(runner).is_some())
        };
        let is_elsewhere = |call: &Call| {
            self.fans_out(call) || call.has(&ELSEWHERE) && is_listed(MANAGERS, call.program())
        };
        launch.step(&PRELOADED).is_some()
            || launch.steps.iter().any(|call| is_elsewhere(call) || is_installed(call))
    }
}

fn preload(launch: &mut Launch, reports: &Path) {
    // A daemon that the tests start keeps its variables, so the file should outlast the run.
    let name = format!("reports-{}.cjs", &Digest::of(PRELOAD).to_string()[..12]);
    let places = [root::state_dir().join(&name), reports.join(&name)];
    let is_there = |file: &&PathBuf| {
        file.is_file()
            || log::ok("write the preload", fs::write(file, PRELOAD.as_bytes(), Mode::Plain))
                .is_some()
    };
    if let Some(file) = places.iter().find(is_there) {
        launch.append("NODE_OPTIONS", &format!("--require {}", json!(file.to_string_lossy())));
        launch.set("PITON_REPORTS", reports);
    }
}
