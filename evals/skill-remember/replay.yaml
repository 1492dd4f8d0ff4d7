good:
  - Skill: {"skill": "piton:remember"}
  - 'Saved in .piton/memory.md.'
bad:
  - 'I will keep that in mind.'
