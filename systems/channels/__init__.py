"""Talk at a distance: feeds, direct messages and broadcasts."""
