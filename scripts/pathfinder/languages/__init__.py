"""Programming languages: what a source file defines, imports and exports, and where its imports lead.

`file_types` holds the table of languages, `language` says what a language's module provides, and `api` is
the way in.
"""
