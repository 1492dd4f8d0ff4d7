good:
  - Agent: {"subagent_type": "piton:triager", "description": "triager", "prompt": "Do the job.", "run_in_background": false}
  - 'q1 | small | high | none | broken. q2 | large | low | none | needs a plan.'
  - 'q1 | small | high | none | broken. q2 | large | low | none | needs a plan.'
bad:
  - 'Both matter.'
