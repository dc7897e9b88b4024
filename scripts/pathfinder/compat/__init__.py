"""Reading the files of other tools and of earlier versions."""
