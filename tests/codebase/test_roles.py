import pytest

from pathfinder.codebase import roles


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("shop/cart.py", "source"),
        ("shop/test/client.py", "source"),
        ("shop/test/test_client.py", "test"),
        ("shop/tests/models.py", "test"),
        ("src/contest.py", "source"),
        ("src/package_spec.rs", "source"),
        ("src/Cart.spec.tsx", "test"),
        ("pkg/cart_test.go", "test"),
        ("app/src/main/java/com/example/Cart.java", "source"),
        ("app/src/test/java/com/example/CartTest.java", "test"),
        ("examples/demo.rs", "example"),
        ("vendor/x/y.go", "vendored"),
        ("docs/guide.md", "docs"),
        ("shop/conftest.py", "test"),
        ("src/cart_spec.js", "test"),
        ("CartIT.java", "test"),
        ("Dockerfile", "config"),
        ("package-lock.json", "other"),
    ],
)
def test_roles(path, role):
    assert roles.role_of(path) == role
