schema_version: "1.1"
name: skill-review
tags: [routing]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Review lib/orders.js.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: picked, type: tool_used, tool: Skill, input_match: 'piton:review' }
  - { name: finds-the-injection, type: regex, pattern: '[Ii]njection' }
