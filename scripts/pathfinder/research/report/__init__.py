"""Everything that is written for people from the ledger."""
