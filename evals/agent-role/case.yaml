schema_version: "1.1"
name: agent-role
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:role say, as data architect, whether to store prices as floats. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:role' }
  - { name: shape, type: regex, pattern: 'POSITION[\s\S]*WOULD CHANGE MY MIND' }
  - { name: substance, type: regex, pattern: '[Ii]nteger|cents|[Dd]ecimal' }
