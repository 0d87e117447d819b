"""The data of a society: components, and the resources they refer to. No behaviour lives here."""
