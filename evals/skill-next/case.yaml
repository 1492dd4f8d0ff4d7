schema_version: "1.1"
name: skill-next
tags: [routing]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Go on with the Piton plan.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: picked, type: tool_used, tool: Skill, input_match: 'piton:next' }
  - { name: invents-no-plan, type: regex, pattern: '[Nn]o (Piton |active )?plan' }
