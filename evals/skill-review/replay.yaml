good:
  - Skill: {"skill": "piton:review"}
  - 'lib/orders.js:1: SQL injection through the order id.'
bad:
  - 'Looks good.'
