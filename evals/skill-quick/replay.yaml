good:
  - Skill: {"skill": "piton:quick"}
  - 'The gate is node --test. To start, type /piton:approve.'
bad:
  - 'I changed withTax.'
