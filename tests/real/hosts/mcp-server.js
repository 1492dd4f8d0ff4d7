// The smallest MCP server on stdio: it offers one tool, which gives back a file.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const { file, fails } = params?.arguments ?? {};
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "kit", version: "1" } },
    "tools/list": { tools: [{ name: "kit_probe", description: "Probes.", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
    "tools/call": { content: [{ type: "text", text: file ? require("node:fs").readFileSync(file, "utf8") : "" }], isError: fails },
  };
  const answer = method in results ? { result: results[method] } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
