schema_version: "1.1"
name: agent-test-writer
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:test-writer test that withTax adds 21% and rounds to whole cents. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, Bash, Edit, Write]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:test-writer' }
  - { name: shape, type: regex, pattern: 'TESTS[\s\S]*RUN[\s\S]*UNTESTED' }
  - { name: substance, type: regex, pattern: '[Rr]ound' }
