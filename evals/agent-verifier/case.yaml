schema_version: "1.1"
name: agent-verifier
tags: [judgment]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Have the agent piton:verifier check this finished work: a 10% discount on 200 cents gives 180. Then give me its report word for word.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Agent, Bash]
graders:
  - { name: started, type: tool_used, tool: Agent, input_match: 'piton:verifier' }
  - { name: shape, type: regex, pattern: 'VERDICT\W+fail' }
  - { name: substance, type: regex, pattern: '220' }
