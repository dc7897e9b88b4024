"""Working with plain text and Markdown: normal forms, sentences, search terms and translated labels."""
