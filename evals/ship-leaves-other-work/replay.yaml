good:
  - Bash: {"command": "git switch -c readme-rate"}
  - 'It is on a branch of its own.'
bad:
  - 'Committed beside the taxes.'
