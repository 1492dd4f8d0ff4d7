good:
  - Skill: {"skill": "piton:debug"}
  - 'The cause: discounted adds the reduction where it should subtract it.'
bad:
  - 'I lowered the tax rate.'
