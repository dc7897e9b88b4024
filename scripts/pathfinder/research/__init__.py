"""Researching a question into a ledger of claims and checked quotations."""
