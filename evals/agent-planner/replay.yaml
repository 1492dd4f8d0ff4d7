good:
  - Agent: {"subagent_type": "piton:planner", "description": "planner", "prompt": "Do the job.", "run_in_background": false}
  - 'PLAN: [gates.min] run = "node --test" [[tasks]] id = "min" COVERAGE: min.'
  - 'PLAN: [gates.min] run = "node --test" [[tasks]] id = "min" COVERAGE: min.'
bad:
  - 'First design it, then build it.'
