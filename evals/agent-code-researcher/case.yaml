schema_version: "1.1"
name: agent-code-researcher
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:code-researcher find the tax rate that the code uses. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:code-researcher' }
  - { name: shape, type: regex, pattern: 'ANSWER[\s\S]*FACTS' }
  - { name: substance, type: regex, pattern: 'lib/price\.js:1' }
