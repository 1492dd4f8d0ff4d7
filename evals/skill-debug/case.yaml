schema_version: "1.1"
name: skill-debug
tags: [routing]
context: { scaffold_script: shop.sh }
execution:
  prompt: 'Totals come out too high when there is a coupon, and I do not know why.'
  max_turns: 20
  allowed_tools: [Read, Grep, Glob, Skill, Bash, Edit, Write, Agent]
graders:
  - { name: picked, type: tool_used, tool: Skill, input_match: 'piton:debug' }
  - { name: names-the-cause, type: regex, pattern: 'discounted[\s\S]*(add|plus|subtract|\+)' }
