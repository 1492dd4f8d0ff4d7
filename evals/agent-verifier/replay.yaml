good:
  - Agent: {"subagent_type": "piton:verifier", "description": "verifier", "prompt": "Do the job.", "run_in_background": false}
  - 'VERDICT: fail. CRITERIA: FAIL, it printed 220.'
  - 'VERDICT: fail. CRITERIA: FAIL, it printed 220.'
bad:
  - 'It works.'
