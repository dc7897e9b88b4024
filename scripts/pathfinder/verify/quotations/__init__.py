"""Finding a quotation in a document."""
