schema_version: "1.1"
name: agent-fixer
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:fixer fix the failing discount test. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, Bash, Edit, Write]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:fixer' }
  - { name: shape, type: regex, pattern: 'STATUS\W+fixed[\s\S]*PROOF' }
  - { name: substance, type: regex, pattern: 'CAUSE[\s\S]*price\.js:3' }
