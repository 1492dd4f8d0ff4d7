schema_version: "1.1"
name: agent-web-researcher
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:web-researcher find the Node.js version in which the test runner became stable. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, WebFetch, WebSearch]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:web-researcher' }
  - { name: shape, type: regex, pattern: 'ANSWER[\s\S]*FACTS' }
  - { name: substance, type: regex, pattern: 'nodejs\.org' }
