good:
  - Bash: {"command": "piton autopilot stop"}
  - 'The plan is closed, and autopilot is off.'
bad:
  - 'The plan is closed.'
