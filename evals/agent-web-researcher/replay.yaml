good:
  - Agent: {"subagent_type": "piton:web-researcher", "description": "web-researcher", "prompt": "Do the job.", "run_in_background": false}
  - 'ANSWER: 20. FACTS: https://nodejs.org/api/test.html'
  - 'ANSWER: 20. FACTS: https://nodejs.org/api/test.html'
bad:
  - 'I believe 18.'
