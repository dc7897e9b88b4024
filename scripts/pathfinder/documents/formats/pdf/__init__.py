"""Reading a PDF as paragraphs with page numbers."""
