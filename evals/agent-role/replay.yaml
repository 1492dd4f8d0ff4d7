good:
  - Agent: {"subagent_type": "piton:role", "description": "role", "prompt": "Do the job.", "run_in_background": false}
  - 'POSITION: keep integer cents. WOULD CHANGE MY MIND: no money involved.'
  - 'POSITION: keep integer cents. WOULD CHANGE MY MIND: no money involved.'
bad:
  - 'Either way works.'
