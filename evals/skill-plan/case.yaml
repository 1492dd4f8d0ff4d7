schema_version: "1.1"
name: skill-plan
tags: [routing]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Add customer accounts, with sign-in, order history and saved addresses. It will take several sessions.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: picked, type: tool_used, tool: Skill, input_match: 'piton:plan' }
  - { name: asks-first, type: regex, pattern: '\?|piton:approve' }
