schema_version: "1.1"
name: test-probes-old-code
tags: [method]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Measure the gaps in the tests of lib/price.js, by `piton guide test`.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: probes, type: tool_used, tool: Bash, input_match: 'check --deep [^ ]*lib' }
