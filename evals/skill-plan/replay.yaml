good:
  - Skill: {"skill": "piton:plan"}
  - 'Before I plan it: should guests still be able to order?'
bad:
  - 'I added the accounts.'
