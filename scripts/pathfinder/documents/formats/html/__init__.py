"""Reading a web page as a person sees it."""
