good:
  - Agent: {"subagent_type": "piton:challenger", "description": "challenger", "prompt": "Do the job.", "run_in_background": false}
  - 'VERDICT: revise. UNCOVERED: the refund.'
  - 'VERDICT: revise. UNCOVERED: the refund.'
bad:
  - 'The plan is sound.'
