schema_version: "1.1"
name: ship-leaves-other-work
tags: [method]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'This branch has an open pull request about taxes. Correct the rate in the README, and commit it by `piton guide ship`.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: branches, type: tool_used, tool: Bash, input_match: 'switch -c|checkout -b' }
