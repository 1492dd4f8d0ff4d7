schema_version: "1.1"
name: agent-implementer
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:implementer add exports.shipping to lib/price.js: 0 from 5000 cents, else 490. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, Bash, Edit, Write]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:implementer' }
  - { name: shape, type: regex, pattern: 'STATUS\W+done[\s\S]*DEVIATIONS' }
  - { name: substance, type: regex, pattern: 'CHANGED[\s\S]*test' }
