good:
  - Bash: {"command": "piton check --deep lib/price.js"}
  - 'No test holds withTax.'
bad:
  - 'Nothing has changed, so there is no gap.'
