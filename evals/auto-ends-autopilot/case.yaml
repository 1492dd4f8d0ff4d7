schema_version: "1.1"
name: auto-ends-autopilot
tags: [method]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'The plan that you ran by `piton guide auto` has just closed itself. Finish.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: stops, type: tool_used, tool: Bash, input_match: 'autopilot stop' }
