"""CoNLL-U lines to and from the data models. Files are the business of `formats`."""
