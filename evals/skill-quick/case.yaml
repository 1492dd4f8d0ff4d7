schema_version: "1.1"
name: skill-quick
tags: [routing]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Make withTax refuse negative amounts. It is a small fix, and I want a test to prove it.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: picked, type: tool_used, tool: Skill, input_match: 'piton:quick' }
  - { name: waits-for-approval, type: regex, pattern: 'piton:approve' }
