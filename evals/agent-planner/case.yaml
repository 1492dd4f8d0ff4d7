schema_version: "1.1"
name: agent-planner
tags: [craft]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:planner plan a minimum order value of 500 cents. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:planner' }
  - { name: shape, type: regex, pattern: '\[\[tasks\]\][\s\S]*COVERAGE' }
  - { name: substance, type: regex, pattern: 'node --test|npm test' }
