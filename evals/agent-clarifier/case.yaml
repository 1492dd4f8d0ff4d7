schema_version: "1.1"
name: agent-clarifier
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:clarifier say what this request leaves open: customers can cancel orders. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:clarifier' }
  - { name: shape, type: regex, pattern: 'RULES[\s\S]*QUESTIONS' }
  - { name: substance, type: regex, pattern: '[Rr]efund|[Ss]hipped' }
