"""Making a world from an OpenStreetMap file."""
