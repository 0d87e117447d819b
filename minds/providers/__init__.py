"""Where a language model is to be found."""
