"""What each statement of someone else's document cites, in whichever style the document was written."""
