schema_version: "1.1"
name: agent-challenger
tags: [judgment]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:challenger challenge drafts/plan.md. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:challenger' }
  - { name: shape, type: regex, pattern: 'VERDICT\W+revise' }
  - { name: substance, type: regex, pattern: 'UNCOVERED[\s\S]*[Rr]efund' }
