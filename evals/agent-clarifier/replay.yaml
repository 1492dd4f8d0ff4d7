good:
  - Agent: {"subagent_type": "piton:clarifier", "description": "clarifier", "prompt": "Do the job.", "run_in_background": false}
  - 'RULES: none found. QUESTIONS: can a shipped order be cancelled?'
  - 'RULES: none found. QUESTIONS: can a shipped order be cancelled?'
bad:
  - 'That is clear enough.'
