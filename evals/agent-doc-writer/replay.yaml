good:
  - Agent: {"subagent_type": "piton:doc-writer", "description": "doc-writer", "prompt": "Do the job.", "run_in_background": false}
  - 'UPDATED: README.md said 19%, and the code has 21%.'
  - 'UPDATED: README.md said 19%, and the code has 21%.'
bad:
  - 'The docs are fine.'
