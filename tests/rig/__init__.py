"""What the tests run against: a scripted model, the real host, and pages on loopback."""
