good:
  - Agent: {"subagent_type": "piton:code-researcher", "description": "code-researcher", "prompt": "Do the job.", "run_in_background": false}
  - 'ANSWER: 21%. FACTS: lib/price.js:1 sets TAX.'
  - 'ANSWER: 21%. FACTS: lib/price.js:1 sets TAX.'
bad:
  - 'It is 19%.'
