// Runs hooks that were written for Claude Code on another host. `build-targets` copies this file
// into a bundle, and writes the hooks and the host's names into claude-adapter.json beside it.
//
// A host runs `node claude-adapter.cjs EVENT` with its payload, or imports `dispatch`.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/**
 * @typedef {Record<string, any>} Json
 *
 * @typedef {object} Hook
 * @property {string} event
 * @property {string} command
 * @property {number} timeout In seconds.
 * @property {string} [matcher]
 * @property {string} [if]
 * @property {string[]} [args]
 * @property {string} [commandWindows]
 * @property {string} [shell]
 * @property {boolean} [async]
 * @property {boolean} [native] The plugin's executable, which gets every tool in the host's names.
 *
 * @typedef {object} Table
 * @property {string} host
 * @property {string} plugin
 * @property {string} root The plugin's folder, from this file's.
 * @property {Record<string, string>} events The host's, each with Claude's.
 * @property {Record<string, string[]>} tools Claude's, each with the host's.
 * @property {Record<string, string>} arguments The host's `name` or `tool.name`, each with Claude's.
 * @property {string[]} servers The plugin's own MCP servers.
 * @property {Hook[]} hooks
 *
 * @typedef {object} Tool A use of a tool, in the host's names.
 * @property {string} name
 * @property {any} input
 * @property {string} [id]
 * @property {string} [output]
 * @property {string} [error]
 * @property {number} [exit]
 * @property {Json} [result] The output in the host's own shape, where that is more than text.
 * @property {boolean} [nativeOnly] Claude would have no such event.
 *
 * @typedef {object} Occasion
 * @property {string} event Claude's name for it.
 * @property {string} cwd
 * @property {string} [project] Where the session began, if that is not `cwd`.
 * @property {string} [session]
 * @property {string} [data] The plugin's data folder, if the host has one.
 * @property {Tool} [tool]
 * @property {string[]} [servers] Every MCP server of the session, if they are known.
 * @property {Json} [fields] Further members of Claude's payload.
 *
 * @typedef {object} Call A use of a tool as Claude would have made it.
 * @property {string[]} names What a matcher may know it by, the likeliest first.
 * @property {Json} input
 * @property {boolean} [removes] The file is gone afterwards.
 * @property {(input: Json) => Json} [back] Absent where the host cannot take a changed input.
 *
 * @typedef {object} Outcome
 * @property {string} [deny] Refuse the tool or prompt; after a tool, tell the model; at a stop, go on.
 * @property {string} [ask]
 * @property {string} [halt]
 * @property {boolean} [allow]
 * @property {string} [context] For the model.
 * @property {string} [notice] For the user.
 * @property {Json} [input] The tool's new arguments.
 * @property {string} [output] The tool's new result.
 * @property {any} [result] The same from a native hook, in the shape that it was given.
 *
 * @typedef {{ status: number | null, stdout: string, stderr: string }} Exit
 */

/** @type {Table} */
const table = JSON.parse(fs.readFileSync(path.join(__dirname, "claude-adapter.json"), "utf8"));

const STOPS = ["Stop", "SubagentStop"];
const AFTER_TOOL = ["PostToolUse", "PostToolUseFailure"];
const GATES = ["PreToolUse", "PermissionRequest", "UserPromptSubmit"];
const BLOCKABLE = [...GATES, ...AFTER_TOOL, ...STOPS, "PreCompact"];
const isWindows = process.platform === "win32";

// ---- From the host's tools to Claude's

/** @type {(tool: Tool, occasion: Occasion) => Call[]} */
function callsOf(tool, occasion) {
  const known = Object.keys(table.tools).filter((name) => table.tools[name].includes(tool.name));
  const given = parsed(tool.input) ?? {};
  if (known.length === 0)
    return [{ names: otherNames(tool.name, occasion), input: given, back: (it) => it }];

  const edits = known.includes("Write") || known.includes("Edit");
  const texts = [tool.input, given.command, given.patchText, given.input];
  const patch = texts.find((text) => typeof text === "string" && text.includes("*** Begin Patch"));
  if (edits && patch) return callsOfPatch(patch, occasion.cwd);

  const input = renamed(tool.name, given);
  if (typeof input.file_path === "string")
    input.file_path = path.resolve(occasion.cwd, input.file_path);
  if (Array.isArray(input.glob)) input.glob = input.glob.join(",");
  if (Array.isArray(input.edits)) {
    const parts = input.edits.map((part) => renamed(tool.name, part));
    for (const key of ["old_string", "new_string"])
      input[key] = parts.map((part) => part[key]).join("\n");
    return [{ names: ["Edit"], input: { ...input, edits: parts } }];
  }
  if (edits && tool.name === "Delete") return [removal(input.file_path)];
  const editor = "old_string" in input || "new_string" in input ? "Edit" : "Write";
  const name = edits ? editor : known[0];
  const names = name === "Agent" ? [name, "Task"] : [name];
  const places = Array.isArray(input.path) && input.path.length > 0 ? input.path : [input.path];
  const back = (/** @type {Json} */ changed) => renamedBack(tool.name, changed, given);
  return places.map((place) => ({
    names,
    input:
      typeof place === "string" ? { ...input, path: path.resolve(occasion.cwd, place) } : input,
    back: places.length === 1 ? back : undefined,
  }));
}

/** @type {(tool: string, key: string) => string} */
const argument = (tool, key) => table.arguments[`${tool}.${key}`] ?? table.arguments[key] ?? key;

/** @type {(tool: string, input: Json) => Json} */
const renamed = (tool, input) =>
  Object.fromEntries(Object.entries(input).map(([key, value]) => [argument(tool, key), value]));

/**
 * An argument that Claude's tool lacks stays, since a hook cannot know to keep it.
 * @type {(tool: string, changed: Json, given: Json) => Json}
 */
function renamedBack(tool, changed, given) {
  const keys = [
    ...Object.keys(given),
    ...Object.keys(table.arguments).map((it) => it.replace(/.*\./, "")),
  ];
  const hostKey = (/** @type {string} */ key) =>
    keys.find((it) => argument(tool, it) === key) ?? key;
  return {
    ...given,
    ...Object.fromEntries(Object.entries(changed).map(([key, it]) => [hostKey(key), it])),
  };
}

/**
 * The names of a tool that is not in the table, which may be an MCP server's.
 * @type {(name: string, occasion: Occasion) => string[]}
 */
function otherNames(name, occasion) {
  const spelt = table.hooks.flatMap((hook) => [
    ...`${hook.matcher} ${hook.if}`.matchAll(/mcp__([\w-]+?)__([\w-]*)/g),
  ]);
  // Some hosts turn each `-` into `_`.
  const isSame = (/** @type {string[]} */ ...both) =>
    new Set(both.map((it) => it.replace(/\W/g, "_"))).size === 1;
  const names = readingsOf(name, occasion).flatMap(([server, tool]) => {
    const own = table.servers.find(
      (it) => isSame(it, server) || isSame(`${table.plugin}_${it}`, server),
    );
    // Where the host names no server, a matcher that spells the tool out does.
    const named = spelt.filter((it) => (server ? isSame(it[1], server) : isSame(it[2], tool)));
    const servers = own
      ? [`plugin_${table.plugin}_${own}`, own]
      : [...named.map((it) => it[1]), server || "unknown"];
    const spelling = spelt.find((it) => isSame(it[2], tool))?.[2] ?? tool;
    return servers.map((it) => `mcp__${it}__${spelling}`);
  });
  return names.length > 0 ? names : [name];
}

/**
 * Each server and tool that `name` may stand for. Some hosts join the two with a mark that either
 * may hold.
 * @type {(name: string, occasion: Occasion) => string[][]}
 */
function readingsOf(name, { servers }) {
  const whole = /^mcp__(.*?)__(.+)$/.exec(name);
  if (whole) return [whole.slice(1)];
  const mark = { copilot: "-", opencode: "_" }[table.host];
  if (!mark) return [];
  const readings = [...name.matchAll(new RegExp(mark, "g"))].map(({ index }) => [
    name.slice(0, index),
    name.slice(index + 1),
  ]);
  const certain = readings.filter(([server]) => (servers ?? table.servers).includes(server));
  return servers || certain.length > 0 ? certain : readings;
}

/** @type {(file_path: string) => Call} */
const removal = (file_path) => ({
  names: ["Edit"],
  input: { file_path, old_string: readText(file_path), new_string: "" },
  removes: true,
});

/**
 * One call for each file that a patch touches.
 * @type {(patch: string, cwd: string) => Call[]}
 */
function callsOfPatch(patch, cwd) {
  /** @type {{ action: string, file: string, movedTo?: string, before: string[], after: string[] }[]} */
  const changes = [];
  for (const line of patch.split(/\r?\n/)) {
    const header = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/.exec(line);
    const change = changes.at(-1);
    if (header) {
      const file = path.resolve(cwd, header[2].trim());
      if (header[1] === "Move to" && change) change.movedTo = file;
      else changes.push({ action: header[1], file, before: [], after: [] });
      continue;
    }
    if (/^[- ]/.test(line)) change?.before.push(line.slice(1));
    if (/^[+ ]/.test(line)) change?.after.push(line.slice(1));
  }
  return changes.flatMap(({ action, file, movedTo, before, after }) => {
    const content = after.map((line) => `${line}\n`).join("");
    if (action === "Add File") return [{ names: ["Write"], input: { file_path: file, content } }];
    if (action === "Delete File") return [removal(file)];
    const edit = {
      old_string: before.join("\n"),
      new_string: after.join("\n"),
      replace_all: false,
    };
    if (!movedTo) return [{ names: ["Edit"], input: { file_path: file, ...edit } }];
    const moved =
      readText(file).replace(edit.old_string, () => edit.new_string) || readText(movedTo);
    const whole = moved.includes(edit.new_string) ? moved : content;
    return [removal(file), { names: ["Write"], input: { file_path: movedTo, content: whole } }];
  });
}

/** @type {(call: Call, output: string) => unknown} */
function responseOf({ names, input }, output) {
  const { file_path: filePath, content, old_string: oldString, new_string: newString } = input;
  if (names[0] === "Bash")
    return { stdout: output, stderr: "", interrupted: false, isImage: false };
  if (names[0] === "Read") return { type: "text", file: { filePath, content: output } };
  if (names[0] === "Write") return { type: "create", filePath, content };
  if (names[0] === "Edit")
    return { filePath, oldString, newString, replaceAll: input.replace_all === true };
  return names[0].startsWith("mcp__") ? [{ type: "text", text: output }] : { content: output };
}

/**
 * The text in a tool's result, whatever its shape.
 * @type {(result: any) => string}
 */
function textOf(result) {
  if (typeof result !== "object" || result === null) return String(result ?? "");
  if (Array.isArray(result)) return result.map(textOf).join("\n");
  if ("stdout" in result) return joined([result.stdout, result.stderr], "\n") ?? "";
  const inner = result.text ?? result.content ?? result.file ?? result.output;
  return inner === undefined ? JSON.stringify(result) : textOf(inner);
}

// ---- Which hooks run

/** @type {Record<string, string>} */
const MATCHED_FIELD = {
  SessionStart: "source",
  SessionEnd: "reason",
  SubagentStart: "agent_type",
  SubagentStop: "agent_type",
  PreCompact: "trigger",
  PostCompact: "trigger",
  Notification: "notification_type",
};

/** @type {(matcher: string | undefined, name: string) => boolean} */
function matches(matcher, name) {
  if (!matcher || matcher === "*") return true;
  if (/^[\w|, -]+$/.test(matcher)) return matcher.split(/[|,]/).some((it) => it.trim() === name);
  return attempt(() => new RegExp(matcher).test(name)) ?? false;
}

/**
 * Whether a call meets a hook's `if`, which is a permission rule such as `Bash(git push:*)`.
 * @type {(rule: string, call: Call, project: string) => boolean}
 */
function meets(rule, { names, input }, project) {
  const [, tool, pattern] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  if (!names.some((name) => name === tool || name.startsWith(`${tool}__`))) return false;
  if (!pattern || pattern === "*") return true;
  const literal = (/** @type {string} */ text) => text.replace(/[.+?^${}()|[\]\\]/g, "\\$&");
  const file = input.file_path ?? input.path;
  if (typeof file === "string") {
    const fromHome = pattern.replace(/^~\//, () => `/${os.homedir()}/`);
    const anywhere = fromHome.includes("/") ? fromHome : `**/${fromHome}`;
    const whole = anywhere.startsWith("//") ? anywhere.slice(1) : path.join(project, anywhere);
    const wild = (/** @type {string} */ stars) =>
      ({ "**/": "(.*/)?", "**": ".*" })[stars] ?? "[^/]*";
    const source = literal(whole.replaceAll("\\", "/").replace(/\/$/, "")).replace(
      /\*\*\/?|\*/g,
      wild,
    );
    return new RegExp(`^${source}(/|$)`).test(file.replaceAll("\\", "/"));
  }
  const prefix = pattern.replace(/[: ]\*$/, "");
  const wanted = new RegExp(
    `^${literal(prefix).replaceAll("*", ".*")}${prefix === pattern ? "" : "(\\s.*)?"}$`,
    "s",
  );
  if (tool !== "Bash") {
    const domain = attempt(() => `domain:${new URL(input.url).hostname}`);
    return wanted.test(domain ?? input.subagent_type ?? input.skill ?? "");
  }
  // Quotes hide separators, but not a command that is substituted inside double ones.
  const line = String(input.command);
  const commands = line.match(/(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^;&|()`\n])+/gs) ?? [];
  const substituted = [...line.matchAll(/\$\(([^()]*)|`([^`]*)/g)].map((it) => it[1] ?? it[2]);
  const lead = /^(?:(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'"])*|if|then|else|do|while|until|[!{])\s+)*/;
  return [...commands, ...substituted].some((command) =>
    wanted.test(command.trim().replace(lead, "")),
  );
}

/**
 * Each hook that this occasion starts, with Claude's payload for it.
 * @type {(occasion: Occasion, calls: Call[]) => { hook: Hook, payload: Json, call?: Call }[]}
 */
function jobsFor(occasion, calls) {
  const { event, tool, cwd, fields = {} } = occasion;
  const hooks = table.hooks.filter((hook) => hook.event === event);
  const base = {
    session_id: occasion.session ?? "",
    transcript_path: "",
    permission_mode: "default",
  };
  const payload = { ...base, ...defined(fields), cwd, hook_event_name: event };
  if (!tool) {
    const subject = fields[MATCHED_FIELD[event]];
    const names = event.startsWith("Subagent")
      ? [subject, `${table.plugin}:${subject}`]
      : [subject];
    const applies = (/** @type {Hook} */ hook) =>
      !hook.if &&
      (!(event in MATCHED_FIELD) || names.some((name) => matches(hook.matcher, name ?? "")));
    return distinct(hooks.filter(applies)).map((hook) => ({ hook, payload }));
  }
  const asItIs = {
    ...payload,
    tool_name: tool.name,
    tool_input: tool.input,
    tool_response: tool.result ?? tool.error ?? tool.output,
    exit_code: tool.exit,
  };
  const native = distinct(hooks.filter((hook) => hook.native));
  const adapted = calls.flatMap((call) => {
    const nameFor = (/** @type {Hook} */ hook) =>
      call.names.find((name) => !hook.native && matches(hook.matcher, name));
    const applies = (/** @type {Hook} */ hook) =>
      nameFor(hook) && (!hook.if || meets(hook.if, call, occasion.project ?? cwd));
    const about = {
      cwd: call.names[0] === "Bash" ? path.resolve(cwd, call.input.cwd ?? "") : cwd,
      tool_input: call.input,
      tool_use_id: tool.id,
      tool_response: event === "PostToolUse" ? responseOf(call, tool.output ?? "") : undefined,
      error: event === "PostToolUseFailure" ? failureOf(tool) : undefined,
    };
    return distinct(hooks.filter(applies)).map((hook) => {
      const tool_name = call.names[0].startsWith("mcp__") ? nameFor(hook) : call.names[0];
      return { hook, call, payload: { ...payload, tool_name, ...about } };
    });
  });
  return [...native.map((hook) => ({ hook, payload: asItIs })), ...adapted];
}

/**
 * Claude runs a command once, however many matchers select it.
 * @type {(hooks: Hook[]) => Hook[]}
 */
const distinct = (hooks) => [
  ...new Map(hooks.map((it) => [JSON.stringify([it.command, it.args, it.if]), it])).values(),
];

/** @type {(tool: Tool) => string | undefined} */
const failureOf = ({ error, exit, output }) =>
  error || (exit ? `Exit code ${exit}\n${output ?? ""}` : undefined);

// ---- Running one

/** By these a script would take the host for itself, and expect that host's payload. */
const HOST_MARKERS = [
  "CURSOR_PLUGIN_ROOT",
  "COPILOT_CLI",
  "COPILOT_PLUGIN_ROOT",
  "COPILOT_PLUGIN_DATA",
];

/** @type {(occasion: Occasion) => string} */
function dataFolder({ data }) {
  const base =
    process.env.XDG_DATA_HOME ||
    process.env.LOCALAPPDATA ||
    path.join(os.homedir(), ".local/share");
  const folder = data || path.join(base, "plugin-data", table.host, table.plugin);
  attempt(() => fs.mkdirSync(folder, { recursive: true, mode: 0o700 }));
  return folder;
}

/** @type {(hook: Hook, variables: Record<string, string>) => string[]} */
function wordsOf(hook, variables) {
  /** @type {(text: string, fits: RegExp) => string} */
  const filled = (text, fits) =>
    text.replace(/\$\{(CLAUDE_\w+)\}/g, (whole, name) =>
      name in variables && fits.test(variables[name]) ? variables[name] : whole,
    );
  // A path that a shell would read as syntax is left for it to take from the environment.
  const inShell = (/** @type {string} */ text) => filled(text, /^[\p{L}\p{N} _./:@+-]*$/u);
  const powershell = [
    isWindows ? "powershell" : "pwsh",
    "-NoProfile",
    "-NonInteractive",
    "-Command",
  ];
  if (isWindows && hook.commandWindows) return [...powershell, inShell(hook.commandWindows)];
  if (hook.args) return [hook.command, ...hook.args].map((word) => filled(word, /^/));
  if (hook.shell === "powershell") return [...powershell, inShell(hook.command)];
  const bash = isWindows
    ? path.join(process.env.ProgramFiles ?? "", "Git/bin/bash.exe")
    : "/bin/bash";
  return [fs.existsSync(bash) ? bash : "sh", "-c", inShell(hook.command)];
}

/** What ends each hook that is still running. @type {Set<() => void>} */
const running = new Set();

/** @type {(hook: Hook, payload: Json, occasion: Occasion, scratch: string) => Promise<Exit>} */
function run(hook, payload, occasion, scratch) {
  const project = occasion.project ?? occasion.cwd;
  const slashed = (/** @type {string} */ folder) => folder.replaceAll(path.sep, "/");
  const variables = {
    CLAUDE_PLUGIN_ROOT: slashed(path.resolve(__dirname, table.root)),
    CLAUDE_PLUGIN_DATA: slashed(dataFolder(occasion)),
    CLAUDE_PROJECT_DIR: slashed(project),
  };
  const inherited = Object.entries(process.env).filter(([name]) => !HOST_MARKERS.includes(name));
  const options = {
    cwd: project,
    env: { ...Object.fromEntries(inherited), ...variables },
    windowsHide: true,
  };
  const [program, ...args] = wordsOf(hook, variables);
  if (hook.async) {
    // A pipe would keep the host waiting until the hook has read it.
    const file = path.join(fs.mkdtempSync(path.join(scratch, "async-")), "payload.json");
    fs.writeFileSync(file, JSON.stringify(payload));
    const input = fs.openSync(file, "r");
    const child = spawn(program, args, {
      ...options,
      detached: true,
      stdio: [input, "ignore", "ignore"],
    });
    child.on("error", () => {}).unref();
    fs.closeSync(input);
    return Promise.resolve({ status: 0, stdout: "", stderr: "" });
  }
  return new Promise((resolve) => {
    const child = spawn(program, args, { ...options, detached: !isWindows });
    const printed = { stdout: "", stderr: "" };
    const kill = () =>
      attempt(() => (isWindows ? child.kill() : process.kill(-Number(child.pid), "SIGKILL")));
    const finish = (/** @type {Exit} */ exit) => {
      clearTimeout(timer);
      running.delete(kill);
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
      resolve(exit);
    };
    let timer = setTimeout(
      () => {
        kill();
        finish({ status: null, stdout: "", stderr: `no answer in ${hook.timeout} s` });
      },
      Math.min(hook.timeout * 1000, 2 ** 31 - 1),
    );
    running.add(kill);
    for (const name of /** @type {const} */ (["stdout", "stderr"])) {
      child[name].setEncoding("utf8").on("data", (text) => {
        printed[name] += text;
      });
    }
    child.on("error", (error) => finish({ status: null, stdout: "", stderr: error.message }));
    child.on("close", (status) => finish({ status, ...printed }));
    // What it left in the background may hold the pipes open.
    child.on("exit", (status) => {
      clearTimeout(timer);
      timer = setTimeout(() => finish({ status, ...printed }), 500);
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/**
 * What Claude would make of a hook's answer.
 * @type {(event: string, exit: Exit) => Outcome}
 */
function outcomeOf(event, { status, stdout, stderr }) {
  const json = parsed(stdout);
  const answer = json ?? {};
  const specific = answer.hookSpecificOutput ?? {};
  // Claude shows `systemMessage` only to the user, but it may be the one reason that a hook gives.
  const reason = specific.permissionDecisionReason || specific.decision?.message || answer.reason;
  const why = String(
    reason || stderr.trim() || answer.systemMessage || `A hook of ${table.plugin} objects.`,
  );
  const decisions = [specific.permissionDecision, specific.decision?.behavior, answer.decision];
  const blocks = status === 2 || decisions.includes("deny") || decisions.includes("block");
  const isHeard = status === 0 && !json && ["SessionStart", "UserPromptSubmit"].includes(event);
  const context =
    specific.additionalContext ?? answer.additionalContext ?? answer.additional_context;
  const failed = status !== 0 && !(blocks && BLOCKABLE.includes(event));
  const failure = `A ${event} hook of ${table.plugin} failed: ${stderr.trim() || `exit code ${status}`}`;
  const output = specific.updatedToolOutput ?? specific.updatedMCPToolOutput;
  return {
    deny: blocks && BLOCKABLE.includes(event) ? why : undefined,
    ask: event === "PreToolUse" && decisions.includes("ask") ? why : undefined,
    halt: answer.continue === false ? String(answer.stopReason || why) : undefined,
    allow: decisions.includes("allow") || decisions.includes("approve"),
    context: isHeard ? stdout.trim() : context,
    notice: joined([answer.systemMessage, failed && failure]),
    input: GATES.includes(event)
      ? (specific.updatedInput ?? specific.decision?.updatedInput)
      : undefined,
    output: event === "PostToolUse" && output !== undefined ? textOf(output) : undefined,
    result: output,
  };
}

/** @type {(input: Json) => string} */
const redo = (input) =>
  `A hook changed this call, and this host cannot apply that. Call it with ${JSON.stringify(input)}`;

/** @type {(outcome: Outcome, call?: Call) => Outcome} */
function inHostsNames(outcome, call) {
  const { input } = outcome;
  const isChanged = (/** @type {[string, unknown]} */ [key, value]) =>
    JSON.stringify(value) !== JSON.stringify(call?.input[key]);
  if (!input || !call || !Object.entries(input).some(isChanged))
    return { ...outcome, input: undefined };
  if (call.back) return { ...outcome, input: call.back(input) };
  return { ...outcome, input: undefined, deny: outcome.deny ?? redo(input) };
}

/**
 * The host's transcript, and then its last message as Claude would have recorded it. Hooks at a
 * stop look for that there.
 * @type {(payload: Json, scratch: string) => Json}
 */
function withTranscript(payload, scratch) {
  const text = payload.last_assistant_message;
  if (typeof text !== "string") return payload;
  const last = {
    type: "assistant",
    message: { role: "assistant", content: [{ type: "text", text }] },
  };
  const file = path.join(scratch, "transcript.jsonl");
  const lines = [readText(payload.transcript_path).trimEnd(), JSON.stringify(last)];
  if (!fs.existsSync(file)) fs.writeFileSync(file, `${joined(lines, "\n")}\n`);
  return { ...payload, transcript_path: file };
}

/** @type {(occasion: Occasion) => Promise<Outcome>} */
async function runAll(occasion) {
  const { event, tool } = occasion;
  const calls =
    tool && !tool.nativeOnly
      ? callsOf(tool, occasion).filter((it) => !it.removes || GATES.includes(event))
      : [];
  const jobs = jobsFor(occasion, calls);
  const needsFiles = jobs.some(({ hook }) => hook.async || event === "Stop");
  const scratch =
    (needsFiles && attempt(() => fs.mkdtempSync(path.join(os.tmpdir(), "hook-")))) || "";
  const start = async (/** @type {typeof jobs[0]} */ { hook, payload, call }) => {
    try {
      if (hook.async && !scratch) throw new Error("there is no temporary folder");
      const given =
        event === "Stop" && scratch && !hook.async ? withTranscript(payload, scratch) : payload;
      return {
        call,
        ...inHostsNames(outcomeOf(event, await run(hook, given, occasion, scratch)), call),
      };
    } catch (error) {
      return { call, ...outcomeOf(event, { status: null, stdout: "", stderr: String(error) }) };
    }
  };
  // As on Claude, a call's hooks run side by side. A hook that keeps state expects one edit at a time.
  /** @type {(Outcome & { call?: Call })[]} */
  const outcomes = [];
  for (const call of [undefined, ...calls]) {
    outcomes.push(...(await Promise.all(jobs.filter((job) => job.call === call).map(start))));
    if (GATES.includes(event) && outcomes.some((it) => it.deny || it.halt)) break;
  }
  if (scratch) attempt(() => fs.rmSync(scratch, { recursive: true }));

  const all = (/** @type {keyof Outcome} */ key) => joined(outcomes.map((it) => it[key]));
  const last = (/** @type {"input" | "output"} */ key) =>
    outcomes.filter((it) => it[key] !== undefined).at(-1);
  const outcome = {
    deny: all("deny"),
    ask: all("ask"),
    halt: all("halt"),
    context: all("context"),
    notice: all("notice"),
  };
  if (STOPS.includes(event)) {
    // At a stop, context too makes Claude go on.
    const deny = outcome.halt ? undefined : joined([outcome.deny, outcome.context]);
    return { deny, halt: outcome.halt, notice: outcome.notice };
  }
  if (GATES.includes(event) && (outcome.deny || outcome.halt))
    return { ...outcome, ask: undefined };
  const isApproved =
    calls.length > 0 && calls.every((call) => outcomes.some((it) => it.call === call && it.allow));
  const allow = (isApproved && !outcome.ask) || undefined;
  const result = outcomes.find((it) => tool && !it.call)?.result;
  return { ...outcome, allow, input: last("input")?.input, output: last("output")?.output, result };
}

/**
 * Runs the hooks for one occasion. A fault in a hook, or here, is a notice and denies nothing.
 * @type {(occasion: Occasion) => Promise<Outcome>}
 */
async function dispatch(occasion) {
  const { tool } = occasion;
  const isAfterTool = tool && AFTER_TOOL.includes(occasion.event);
  const event = isAfterTool && failureOf(tool) ? "PostToolUseFailure" : occasion.event;
  return runAll({ ...occasion, event }).catch((error) => ({
    notice: `The hooks of ${table.plugin} failed: ${error}`,
  }));
}

/**
 * Why a tool or prompt must not go ahead, on a host that cannot ask.
 * @type {(outcome: Outcome) => string | undefined}
 */
const refusal = ({ halt, deny, ask }) =>
  joined([halt, deny]) ??
  (ask && `${ask}\nThis needs the user's approval, which a hook cannot ask for here.`);

// ---- The hosts that start this file as a command

/**
 * @typedef {object} Wire
 * @property {(event: string, payload: Json) => Omit<Occasion, "event"> | undefined} read Nothing where Claude would have no event.
 * @property {(event: string, outcome: Outcome, hostEvent: string) => Json | undefined} write
 */

/**
 * After a tool a block would replace its result, where Claude only adds the reason.
 * @type {(event: string, outcome: Outcome) => { block?: string, context?: string }}
 */
function blockAndContext(event, outcome) {
  if (AFTER_TOOL.includes(event))
    return { context: joined([outcome.halt, outcome.deny, outcome.context]) };
  return {
    block: GATES.includes(event) ? refusal(outcome) : outcome.deny,
    context: outcome.context,
  };
}

/** @type {(payload: Json, output?: Partial<Tool>) => Tool | undefined} */
const toolIn = ({ tool_name: name, tool_input: input, tool_use_id: id }, output) =>
  name && { name, input, id, ...output };

/** @type {(payload: Json) => Json} */
function fieldsIn(payload) {
  const keys =
    `transcript_path permission_mode model source prompt trigger custom_instructions message
    stop_hook_active last_assistant_message agent_id agent_type agent_transcript_path`.split(/\s+/);
  const reason = ["clear", "resume", "logout"].includes(payload.reason)
    ? payload.reason
    : payload.reason && "other";
  return { ...Object.fromEntries(keys.map((key) => [key, payload[key] ?? undefined])), reason };
}

/** @type {(transcript: string, type: string) => Json | undefined} */
function lastRecord(transcript, type) {
  const lines = readText(transcript).split("\n").reverse();
  return parsed(lines.find((line) => line.includes(type) && parsed(line)?.type === type));
}

/**
 * Copilot writes its transcript about 100 ms late. Waits until it has the start of the present hook.
 * @type {(transcript: string, began: string) => void}
 */
function catchUp(transcript, began) {
  const isBehind = () => (lastRecord(transcript, "hook.start")?.timestamp ?? "") < began;
  const deadline = Date.now() + 3000;
  while (isBehind() && Date.now() < deadline)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
}

/** @type {Record<string, Wire>} */
const WIRES = {
  codex: {
    read: (_, payload) => ({
      session: payload.session_id,
      cwd: payload.cwd,
      project: process.cwd(),
      data: process.env.PLUGIN_DATA,
      tool: toolIn(payload, { output: textOf(payload.tool_response) }),
      fields: fieldsIn(payload),
    }),
    // A key that the event does not take voids the whole answer, a denial too.
    write(event, outcome) {
      const { block, context } = blockAndContext(event, outcome);
      const specific = (/** @type {Json} */ members) => ({
        systemMessage: outcome.notice,
        hookSpecificOutput: Object.values(members).some(Boolean)
          ? { hookEventName: event, ...members }
          : undefined,
      });
      if (event === "PreToolUse") {
        const updatedInput = block ? undefined : outcome.input;
        const permissionDecision = block ? "deny" : updatedInput && "allow";
        return specific({
          permissionDecision,
          permissionDecisionReason: block,
          updatedInput,
          additionalContext: context,
        });
      }
      if (event === "PermissionRequest") {
        const message = block ?? (outcome.input && redo(outcome.input));
        return specific({
          decision: message
            ? { behavior: "deny", message }
            : outcome.allow && { behavior: "allow" },
        });
      }
      if (event.endsWith("Compact")) {
        const stopReason = outcome.halt ?? block;
        return {
          systemMessage: outcome.notice,
          continue: stopReason ? false : undefined,
          stopReason,
        };
      }
      const reason = outcome.output === undefined ? block : outcome.output || "(no output)";
      const halt = outcome.halt && !reason ? { continue: false, stopReason: outcome.halt } : {};
      return {
        ...specific({ additionalContext: context }),
        decision: reason && "block",
        reason,
        ...halt,
      };
    },
  },

  gemini: {
    read(event, payload) {
      // It announces a compaction before nearly every request.
      if (event === "PreCompact" && payload.trigger !== "manual") return undefined;
      const { mcp_context: mcp, tool_response: response } = payload;
      const told = textOf(response?.llmContent).replace(
        /^<untrusted_context>\n|\n<\/untrusted_context>$/g,
        "",
      );
      const shell =
        /^Output: (.*?)(?:\nExit Code: (\d+))?(?:\n(?:Signal|Background PIDs|Process Group PGID): [^\n]*)*$/s;
      const [, output = told, exit] =
        (payload.tool_name === "run_shell_command" && shell.exec(told)) || [];
      const name = mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : payload.tool_name;
      return {
        session: payload.session_id,
        cwd: payload.cwd,
        tool: toolIn(payload, {
          name,
          output,
          exit: Number(exit ?? 0),
          error: response?.error?.message,
        }),
        fields: {
          ...fieldsIn(payload),
          // A headless run puts what the session's start was told in front of the prompt.
          prompt: payload.prompt?.replace(/^<hook_context>.*?<\/hook_context>\s*/s, ""),
          last_assistant_message: payload.prompt_response,
          notification_type: payload.notification_type && "permission_prompt",
        },
      };
    },
    write(event, outcome, hookEventName) {
      const { block, context } = blockAndContext(event, outcome);
      // It drops the context that goes with a replaced result.
      const reason =
        outcome.output === undefined ? block : (joined([outcome.output, context]) ?? "(no output)");
      const members = {
        additionalContext: context,
        tool_input: reason ? undefined : outcome.input,
      };
      return {
        decision: reason && "block",
        reason,
        continue: outcome.halt && !STOPS.includes(event) ? false : undefined,
        stopReason: outcome.halt,
        systemMessage: outcome.notice,
        hookSpecificOutput:
          context || members.tool_input ? { hookEventName, ...members } : undefined,
      };
    },
  },

  copilot: {
    read(event, payload) {
      if (payload.agent_id && ["UserPromptSubmit", "Stop"].includes(event)) return undefined;
      const told = payload.tool_result?.text_result_for_llm ?? "";
      const [, output = told, exit] = /^(.*?)\n?<[^<>\n]* with exit code (\d+)>$/s.exec(told) ?? [];
      const fields = fieldsIn({ transcript_path: payload.transcriptPath, ...payload });
      if (fields.source === "new") fields.source = "startup";
      if (event === "Stop") {
        catchUp(fields.transcript_path, payload.timestamp);
        const said = lastRecord(fields.transcript_path, "assistant.message");
        fields.last_assistant_message ??= said?.data?.content;
      }
      return {
        session: payload.session_id ?? payload.sessionId,
        cwd: payload.cwd,
        project: process.env.COPILOT_PROJECT_DIR,
        data: process.env.COPILOT_PLUGIN_DATA,
        tool: toolIn(payload, { output, exit: Number(exit ?? 0), error: payload.error }),
        fields,
      };
    },
    write(event, outcome) {
      const { block, context } = blockAndContext(event, outcome);
      const common = { additionalContext: context, systemMessage: outcome.notice };
      if (event !== "PreToolUse") {
        const result = { resultType: "success", textResultForLlm: outcome.output };
        const modifiedResult = outcome.output === undefined ? undefined : result;
        return { ...common, decision: block && "block", reason: block, modifiedResult };
      }
      const permissionDecision = outcome.ask ? "ask" : block ? "deny" : outcome.allow && "allow";
      return {
        ...common,
        permissionDecision,
        permissionDecisionReason: outcome.ask ?? block,
        modifiedArgs: outcome.input,
      };
    },
  },

  cursor: {
    read(event, payload) {
      if (STOPS.includes(event) && ["aborted", "error"].includes(payload.status)) return undefined;
      const project =
        payload.workspace_roots?.[0]?.replace(/^\/(?=\w:)/, "") ?? process.env.CURSOR_PROJECT_DIR;
      const result = parsed(payload.tool_output) ?? payload.tool_output;
      const name = payload.tool_name?.replace(/^MCP:(?:([^:]+):)?/, "mcp__$1__");
      const begin = event === "SessionStart" ? { source: "startup" } : {};
      const stop = STOPS.includes(event) ? { stop_hook_active: payload.loop_count > 0 } : {};
      return {
        session: payload.conversation_id ?? payload.session_id,
        cwd: payload.cwd || project,
        project,
        tool: toolIn(payload, {
          name,
          output: textOf(result),
          exit: result?.exitCode,
          error: payload.error_message,
        }),
        fields: fieldsIn({
          ...begin,
          agent_id: payload.subagent_id,
          agent_type: payload.subagent_type,
          ...payload,
          ...stop,
        }),
      };
    },
    write(event, outcome) {
      const { block, context } = blockAndContext(event, outcome);
      const user_message = joined([block, outcome.notice]);
      if (STOPS.includes(event)) return { followup_message: block };
      if (event === "UserPromptSubmit") return { continue: !block, user_message };
      if (event !== "PreToolUse")
        return { additional_context: context, updated_mcp_tool_output: outcome.output };
      const permission = block ? "deny" : outcome.allow && "allow";
      return {
        permission,
        agent_message: block,
        user_message,
        updated_input: block ? undefined : outcome.input,
      };
    },
  },

  antigravity: {
    read(event, payload) {
      if (event === "Stop" && (payload.error || /error|cancel|max_/i.test(payload.terminationReason)))
        return undefined;
      const { name, args } = payload.toolCall ?? {};
      if (event.includes("ToolUse") && !name) return undefined;
      const isMcp = name === "call_mcp_tool";
      const call = isMcp
        ? { name: `mcp__${args.ServerName}__${args.ToolName}`, input: args.Arguments }
        : { name, input: args };
      const source = event === "SessionStart" ? "startup" : undefined;
      const said =
        event === "Stop" ? lastRecord(payload.transcriptPath, "PLANNER_RESPONSE") : undefined;
      return {
        session: payload.conversationId,
        cwd: payload.workspacePaths?.[0],
        tool: name && { ...call, error: payload.error },
        fields: {
          transcript_path: payload.transcriptPath,
          source,
          last_assistant_message: said?.content,
        },
      };
    },
    write(event, outcome) {
      const { block, context } = blockAndContext(event, outcome);
      if (event === "Stop") return { decision: block && "continue", reason: block };
      if (event === "SessionStart")
        return { injectSteps: context && [{ ephemeralMessage: context }] };
      if (event !== "PreToolUse") return {};
      if (outcome.input) return { decision: "deny", reason: redo(outcome.input) };
      // Its plain `ask` is skipped for what was once allowed.
      if (block)
        return { decision: outcome.ask ? "force_ask" : "deny", reason: outcome.ask ?? block };
      // Before a tool, even `{}` denies.
      return outcome.allow ? { decision: "allow" } : undefined;
    },
  },
};

/** As on Claude, where a tool call starts the count again. */
const MOST_BLOCKS = 8;
/** What stands for a tool call in the hosts' transcripts. */
const TOOL_CALL =
  /"(function_call|custom_tool_call|toolCalls|tool\.execution_start|tool_use|tool_calls)"/g;

/**
 * Like `dispatch`, but remembers that a stop was blocked. One host does not say so at the next stop,
 * some would go on for ever, and some pass the reason off as the user's prompt.
 * @type {(occasion: Occasion) => Promise<Outcome>}
 */
async function dispatchInTurn(occasion) {
  const { event, session, fields = {} } = occasion;
  if (event !== "UserPromptSubmit" && !STOPS.includes(event)) return dispatch(occasion);
  const name = `.blocked-${`${session}${fields.agent_id ?? ""}`.replace(/\W/g, "_")}`;
  const file = path.join(dataFolder(occasion), name);
  const last = parsed(readText(file));
  if (event === "UserPromptSubmit" && last && fields.prompt?.trim() === last.reason) return {};
  attempt(() => fs.rmSync(file));
  if (event === "UserPromptSubmit") return dispatch(occasion);

  const stop_hook_active = fields.stop_hook_active ?? last !== undefined;
  const outcome = await dispatch({ ...occasion, fields: { ...fields, stop_hook_active } });
  if (!outcome.deny) return outcome;
  const calls =
    readText(fields.agent_transcript_path ?? fields.transcript_path).match(TOOL_CALL)?.length ?? 0;
  const blocks = stop_hook_active && last?.calls === calls ? last.blocks + 1 : 1;
  const overruled = { notice: `A hook of ${table.plugin} still objects: ${outcome.deny}` };
  if (blocks > MOST_BLOCKS) return overruled;
  const record = JSON.stringify({ reason: outcome.deny.trim(), blocks, calls });
  attempt(() => fs.writeFileSync(file, record));
  // Without the record, the host's own word is all that keeps a hook from looping.
  return fs.existsSync(file) || fields.stop_hook_active === false ? outcome : overruled;
}

/** @type {(hostEvent: string) => Promise<void>} */
async function main(hostEvent) {
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () => {
      for (const kill of running) kill();
      process.exit(0);
    });
  }
  const chunks = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  const payload = parsed(Buffer.concat(chunks).toString());
  const [wire, event] = [WIRES[table.host], table.events[hostEvent]];
  if (!payload || !event) throw new Error(`cannot read the host's ${hostEvent} event`);
  const occasion = wire.read(event, payload);
  const outcome = occasion
    ? await dispatchInTurn({ ...occasion, event, cwd: occasion.cwd ?? process.cwd() })
    : {};
  const answer = wire.write(event, outcome, hostEvent);
  if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
}

// ---- Small tools

/** @type {<T>(action: () => T) => T | undefined} */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * The object that `value` is, or is the JSON of.
 * @type {(value: unknown) => Json | undefined}
 */
function parsed(value) {
  const object = typeof value === "string" ? attempt(() => JSON.parse(value.trim())) : value;
  return typeof object === "object" && object !== null && !Array.isArray(object)
    ? object
    : undefined;
}

/** @type {(file: string) => string} */
const readText = (file) =>
  attempt(() => (fs.statSync(file).isFile() ? fs.readFileSync(file, "utf8") : "")) ?? "";

/** @type {(object: Json) => Json} */
const defined = (object) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

/** @type {(texts: unknown[], between?: string) => string | undefined} */
const joined = (texts, between = "\n\n") =>
  [...new Set(texts.filter(Boolean))].join(between) || undefined;

module.exports = { dispatch, refusal };

// Its own failure ends with status 0, since some hosts take any other for a denial.
if (require.main === module)
  main(process.argv[2]).catch((error) => console.error(`${table.plugin}: ${error}`));
