#!/bin/sh
set -eu
mkdir shop tests
cat >shop/cart.py <<'CODE'
def total(items):
    return sum(item["price"] * item["count"] for item in items)
CODE
cat >tests/test_cart.py <<'CODE'
from shop.cart import total


def test_total():
    assert total([{"price": 2, "count": 3}]) == 6
CODE
