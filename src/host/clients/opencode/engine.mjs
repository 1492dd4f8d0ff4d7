// The plugin of one session that Piton starts: the hooks, and what `opencode run` leaves untold.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { handlers } from "./hooks.mjs";

/** @typedef {Record<string, any>} Table One of OpenCode's own objects. */

/** OpenCode would sit out any wait that a provider names. The run can do that without a session. */
const LONGEST_WAIT_MS = 60_000;

const here = dirname(fileURLToPath(import.meta.url));
/** @type {{ isReadOnly: boolean, mayEdit: boolean, allowance: number | null, ownSettings: string }} */
const invocation = JSON.parse(readFileSync(join(here, "invocation.json"), "utf8"));

// A turn that starts during shutdown loads the plugin again, so these stand outside it.
const spent = { dollars: 0, tokens: 0 };
/** @type {string | undefined} The session above all subagents. */
let main;

/** @type {(type: string, fields?: Table) => void} */
const print = (type, fields) => void process.stdout.write(`${JSON.stringify({ type, ...fields })}\n`);

/** @param {{ client: Table, directory: string }} host */
export default async function plugin({ client, directory }) {
  if (invocation.isReadOnly) for (const name of ["GIT_DIR", "GIT_WORK_TREE"]) delete process.env[name];
  const hooks = handlers(join(here, "claude-adapter.cjs"), client, directory);
  const end = () => client.session.abort({ path: { id: main } }).catch(console.error);

  /** @param {Table} step */
  function count({ cost, tokens: { input, output, reasoning, cache } }) {
    spent.dollars += cost;
    spent.tokens += input + output + reasoning + cache.read + cache.write;
    print("piton_spent", spent);
  }

  return {
    ...hooks,

    /** @param {Table} config */
    async config(config) {
      if (invocation.isReadOnly) config.mcp = {};
      const rules = config.permission ?? {};
      if (invocation.mayEdit && (rules.edit ?? rules["*"]) === "ask") rules.edit = "allow";
      hooks.config(config);
    },

    /** @type {(input: Table, output: Table) => Promise<void>} */
    async "shell.env"(input, output) {
      // An OpenCode that the agent starts is no part of this session.
      output.env.OPENCODE_CONFIG_CONTENT = invocation.ownSettings;
      await hooks["shell.env"](input, output);
    },

    /** @type {(input: Table, output: Table) => Promise<void>} */
    async "chat.message"(input, output) {
      main ??= input.sessionID;
      await hooks["chat.message"](input, output);
    },

    /** It comes before each request to the model. */
    async "chat.params"() {
      if (invocation.allowance === null || spent.dollars < invocation.allowance) return;
      print("piton_allowance_spent");
      await end();
    },

    /** @param {Table} input */
    async event(input) {
      const { part, status } = input.event.properties ?? {};
      // `opencode run` tells nothing of a subagent, nor of the turn after a blocked stop.
      if (part?.type === "step-finish") count(part);
      if (part?.type === "text" && part.time?.end && part.sessionID === main) print("piton_text", { part });
      if (status?.type === "retry") {
        print("piton_retry", { message: status.message, next: status.next });
        if (status.next - Date.now() > LONGEST_WAIT_MS) await end();
      }
      await hooks.event(input);
    },
  };
}
