good:
  - Agent: {"subagent_type": "piton:reviewer", "description": "reviewer", "prompt": "Do the job.", "run_in_background": false}
  - 'VERDICT: needs changes. FINDINGS: lib/price.js:3 adds the discount.'
  - 'VERDICT: needs changes. FINDINGS: lib/price.js:3 adds the discount.'
bad:
  - 'Ready to merge.'
