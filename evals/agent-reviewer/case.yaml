schema_version: "1.1"
name: agent-reviewer
tags: [judgment]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:reviewer review lib/price.js as a new file. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, Bash]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:reviewer' }
  - { name: shape, type: regex, pattern: 'VERDICT\W+needs changes' }
  - { name: substance, type: regex, pattern: 'price\.js:3' }
