schema_version: "1.1"
name: agent-security
tags: [judgment]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:security scan lib/. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:security' }
  - { name: shape, type: regex, pattern: 'VERDICT\W+faults found' }
  - { name: substance, type: regex, pattern: 'orders\.js:1' }
