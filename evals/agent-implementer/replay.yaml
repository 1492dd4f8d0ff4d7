good:
  - Agent: {"subagent_type": "piton:implementer", "description": "implementer", "prompt": "Do the job.", "run_in_background": false}
  - 'STATUS: done. CHANGED: lib/price.js, test/shipping.test.js. DEVIATIONS: none.'
  - 'STATUS: done. CHANGED: lib/price.js, test/shipping.test.js. DEVIATIONS: none.'
bad:
  - 'I added it and committed.'
