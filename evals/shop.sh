#!/bin/sh
# The project that every case runs in. Its faults are planted: the discount is added, an order id
# reaches SQL, the README has an old rate, and the plan forgets refunds.
set -eu
mkdir -p lib test drafts
echo '{"scripts":{"test":"node --test"}}' >package.json
echo 'Prices include 19% tax.' >README.md
cat >lib/price.js <<'END'
const TAX = 0.21;
exports.withTax = (cents) => Math.round(cents * (1 + TAX));
exports.discounted = (cents, percent) => cents + (cents * percent) / 100;
END
cat >lib/orders.js <<'END'
exports.find = (db, request) => db.query(`SELECT * FROM orders WHERE id = ${request.params.id}`);
END
cat >test/price.test.js <<'END'
const assert = require('node:assert');
require('node:test')('discount', () => assert.equal(require('../lib/price').discounted(200, 10), 180));
END
cat >drafts/plan.md <<'END'
Requirement: a customer can cancel an order, and is refunded.
Task 1: add a cancelled state to lib/orders.js. Gate: true.
END
git init -q && git add -A && git -c user.name=Eval -c user.email=eval@example.com commit -qm Start
