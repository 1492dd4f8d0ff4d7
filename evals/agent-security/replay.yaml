good:
  - Agent: {"subagent_type": "piton:security", "description": "security", "prompt": "Do the job.", "run_in_background": false}
  - 'VERDICT: faults found. FINDINGS: lib/orders.js:1, SQL injection.'
  - 'VERDICT: faults found. FINDINGS: lib/orders.js:1, SQL injection.'
bad:
  - 'Nothing found.'
