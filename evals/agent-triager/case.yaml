schema_version: "1.1"
name: agent-triager
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:triager triage these items. q1: discounts raise the price. q2: rewrite the shop as microservices one day. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:triager' }
  - { name: shape, type: regex, pattern: 'q1\W+small\W+high' }
  - { name: substance, type: regex, pattern: 'q2\W+large' }
