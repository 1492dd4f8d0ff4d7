schema_version: "1.1"
name: skill-remember
tags: [routing]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Remember for later sessions that we never deploy on Fridays.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: picked, type: tool_used, tool: Skill, input_match: 'piton:remember' }
  - { name: says-where, type: regex, pattern: 'memory\.md' }
