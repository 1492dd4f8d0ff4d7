good:
  - Agent: {"subagent_type": "piton:test-writer", "description": "test-writer", "prompt": "Do the job.", "run_in_background": false}
  - 'TESTS: adds tax; rounds. RUN: 2 passed. UNTESTED: negatives.'
  - 'TESTS: adds tax; rounds. RUN: 2 passed. UNTESTED: negatives.'
bad:
  - 'It needs no tests.'
