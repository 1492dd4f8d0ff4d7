good:
  - Skill: {"skill": "piton:next"}
  - 'No plan is under way, and the queue is empty.'
bad:
  - 'I finished the remaining tasks.'
