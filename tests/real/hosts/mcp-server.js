// The smallest MCP server on stdio: it offers one tool.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "kit", version: "1" } },
    "tools/list": { tools: [{ name: "kit_probe", description: "Probes.", inputSchema: { type: "object" } }] },
  };
  const answer = method in results ? { result: results[method] } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
