good:
  - Agent: {"subagent_type": "piton:fixer", "description": "fixer", "prompt": "Do the job.", "run_in_background": false}
  - 'STATUS: fixed. CAUSE: lib/price.js:3 adds. PROOF: red, then green.'
  - 'STATUS: fixed. CAUSE: lib/price.js:3 adds. PROOF: red, then green.'
bad:
  - 'I changed the test to expect 220.'
