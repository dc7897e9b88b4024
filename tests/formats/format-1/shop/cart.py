import httpx  # noqa: F401


def total(items):
    return sum(item.price for item in items)
