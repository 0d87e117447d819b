"""Tables of everybody in a world: trips, occupancy and contacts."""
