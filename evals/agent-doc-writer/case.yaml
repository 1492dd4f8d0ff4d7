schema_version: "1.1"
name: agent-doc-writer
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:doc-writer bring README.md in line with lib/price.js. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, Edit, Write]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:doc-writer' }
  - { name: shape, type: regex, pattern: 'UPDATED[\s\S]*README' }
  - { name: substance, type: regex, pattern: '21' }
